import { randomUUID } from 'node:crypto';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { findInRun, mergePairs, readRun, writeRun } from '../../../shared/crawl/lane-state/sorted-run.ts';
import { fuzzing } from '../../web/wire.ts';

const objects = new Map();
const store = {
  put: async (key, bytes) => void objects.set(key, bytes),
  get: async (key, range) => objects.get(key).subarray(range?.offset, range && range.offset + range.length),
};
const sorted = (entries) => [...new Map(entries)].sort(([a], [b]) => (a < b ? -1 : 1));

test('merged runs hold what a map would, across their blocks', async () => {
  const key = fc.string({ unit: fc.constantFrom(...'ab é😀\uffff'), maxLength: 3 });
  const value = fc.oneof(
    { arbitrary: fc.json({ maxDepth: 1 }), weight: 3 },
    fc.constant(`"${'x'.repeat(70_000)}"`),
  );
  const pairs = fc.array(fc.tuple(key, value)).map(sorted);
  const property = fc.asyncProperty(pairs, pairs, key, async (older, newer, probe) => {
    objects.clear();
    const first = await writeRun(store, randomUUID(), older);
    const merged = await writeRun(store, randomUUID(), mergePairs(readRun(store, first), newer));
    const model = new Map(sorted([...older, ...newer]));

    expect(await Array.fromAsync(readRun(store, merged))).toEqual([...model]);
    for (const wanted of [probe, ...model.keys()])
      expect(await findInRun(store, merged, wanted)).toBe(model.get(wanted));
  });
  await fc.assert(property, { ...fuzzing, numRuns: fuzzing.numRuns / 4 });
});
