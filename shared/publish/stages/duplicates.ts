import { sketchOf } from '../../page/text/fingerprint.ts';
import { BUCKET_LEADERS } from '../shuffle/datasets.ts';
import { groupsOf } from '../shuffle/runs.ts';
import type { Shard } from '../shuffle/shard.ts';
import type { Stage } from '../shuffle/stage.ts';

/** Texts that share 80% of their shingles meet in some band with a probability of 0.99. */
const BANDS = 12;
const BAND_PLACES = 5;
const LEAST_AGREEMENT = 0.8;
const EXACT = '=';

/** Puts a document in the bucket of its body's digest, and in one for each band of its main text's MinHash. */
export function emitBuckets(shard: Shard, docId: string, contentDigest: string, mainText: string): void {
  shard.emit('buckets', `${EXACT}${contentDigest}\t${docId}\t`);
  const sketch = sketchOf(mainText);
  if (sketch.length === 0) return;
  // Six bits of each place are enough to compare by: unequal places then agree once in 64 times.
  const signature = String.fromCharCode(...sketch.map((value) => 48 + ((value >>> 4) & 63)));
  for (let band = 0; band < BANDS; band++) {
    const bucket = hashBand(band, sketch.slice(band * BAND_PLACES, (band + 1) * BAND_PLACES));
    shard.emit('buckets', `${bucket}\t${docId}\t${signature}`);
  }
}

/** Compares each document with the first few of its bucket, so a bucket of millions costs no more per document. */
export const findDuplicates: Stage = {
  reads: 'buckets',
  async run(shard, range): Promise<void> {
    const [lead, lines] = await Promise.all([shard.readLead('buckets', range), shard.read(range)]);
    const leaders = new Map(groupsOf(lead));
    const found = new Set<string>();
    for (const [bucket, rows] of groupsOf(lines)) {
      const first = [...(leaders.get(bucket) ?? []), ...rows.slice(0, BUCKET_LEADERS)].slice(
        0,
        BUCKET_LEADERS,
      );
      const kind = bucket.startsWith(EXACT) ? 'exact' : 'near';
      for (const [, docId = '', signature = ''] of rows) {
        const original = first.find(([, id = '', other = '']) => id < docId && agree(signature, other));
        if (original) found.add(`${docId}\t${kind}\t${original[1]}`);
      }
    }
    for (const line of found) shard.emit('facts', line);
  },
};

function hashBand(band: number, values: number[]): string {
  let [low, high] = [band, ~band];
  for (const value of values) {
    low = Math.imul(low ^ (low >>> 15) ^ value, 0x85ebca6b);
    high = Math.imul(high ^ (high >>> 13) ^ value, 0xc2b2ae35);
  }
  return ((high >>> 11) * 2 ** 32 + (low >>> 0)).toString(36);
}

function agree(signature: string, other: string): boolean {
  let same = 0;
  for (let at = 0; at < signature.length; at++) same += Number(signature[at] === other[at]);
  return same >= LEAST_AGREEMENT * signature.length;
}
