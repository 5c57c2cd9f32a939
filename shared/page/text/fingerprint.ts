import { codeAt } from '../dom/characters.ts';

export const SKETCH_LENGTH = 64;

const SHINGLE_WORDS = 4;
const EMPTY = 2 ** 31 - 1;
const FIRST_UNSPACED = 0x2e80;

/**
 * A MinHash of the text's four-word shingles, in 31-bit integers. The share of places at which two sketches agree
 * estimates the Jaccard similarity of the texts. A text with no words has an empty sketch.
 *
 * It is one-permutation hashing (Li, Owen and Zhang, 2012): one hash a shingle, not one for each place.
 */
export function sketchOf(text: string): number[] {
  const words = wordHashes(text);
  if (words.length === 0) return [];
  const least = new Int32Array(SKETCH_LENGTH).fill(EMPTY);
  for (let start = 0; start === 0 || start + SHINGLE_WORDS <= words.length; start++) {
    let hash = 0;
    for (let at = start; at < start + SHINGLE_WORDS; at++) hash = mix(hash + (words[at] ?? 0));
    const place = hash & (SKETCH_LENGTH - 1);
    least[place] = Math.min(least[place] ?? EMPTY, hash >>> 2);
  }
  const sketch: number[] = [];
  for (let place = 0; place < SKETCH_LENGTH; place++) sketch.push(filled(least, place));
  return sketch;
}

/** Case and punctuation do not count. In scripts written without spaces, each character is a word. */
export function wordHashes(text: string): number[] {
  const lower = text.toLowerCase();
  const hashes: number[] = [];
  let hash = 0;
  for (let at = 0; at <= lower.length; at++) {
    const code = at < lower.length ? codeAt(lower, at) : 0;
    const isLetter = isWordCharacter(code);
    if (isLetter) hash = Math.imul(hash ^ code, 0x01000193);
    if (hash !== 0 && (!isLetter || code >= FIRST_UNSPACED || (code >= 0xe00 && code < 0xf00))) {
      hashes.push(hash);
      hash = 0;
    }
  }
  return hashes;
}

function isWordCharacter(code: number): boolean {
  if (code < 0xc0) return (code >= 0x61 && code <= 0x7a) || (code >= 0x30 && code <= 0x39);
  return code < 0x2000 || code > 0x3040;
}

/** A short text leaves places empty. Each borrows from a fixed sequence of others, the same for every text. */
function filled(least: Int32Array, place: number): number {
  let value = least[place] ?? EMPTY;
  for (let attempt = 1; value === EMPTY; attempt++) {
    value = least[mix(attempt * SKETCH_LENGTH + place) & (SKETCH_LENGTH - 1)] ?? EMPTY;
  }
  return value;
}

/** MurmurHash3's finalizer. */
function mix(value: number): number {
  let hash = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}
