import { sketchOf } from '../../page/text/fingerprint.ts';

/** Texts that share 80% of their shingles meet in some band with a probability of 0.99. */
const BANDS = [...Array(12).keys()];
const BAND_PLACES = 5;

/** A bucket for each band of the text's sketch, and a character for each place. A text with no words has neither. */
export function minHashOf(text: string): { signature: string; buckets: string[] } {
  const sketch = sketchOf(text);
  // Six bits of each place are enough to compare by: unequal places then agree once in 64 times.
  const signature = String.fromCharCode(...sketch.map((value) => 48 + ((value >>> 4) & 63)));
  const buckets = sketch.length > 0 ? BANDS.map((band) => hashBand(band, sketch)) : [];
  return { signature, buckets };
}

/** 56 bits, as digits. Two small integers are printed several times as fast as one large. */
function hashBand(band: number, sketch: number[]): string {
  let [low, high] = [band, ~band];
  for (let place = band * BAND_PLACES; place < (band + 1) * BAND_PLACES; place++) {
    const value = sketch[place] as number;
    low = Math.imul(low ^ (low >>> 15) ^ value, 0x85ebca6b);
    high = Math.imul(high ^ (high >>> 13) ^ value, 0xc2b2ae35);
  }
  return `${high >>> 6}${2 ** 30 + (low >>> 2)}`;
}
