import { expect, test } from 'vitest';
import { readInbox } from '../../shared/crawl/intake.ts';
import { LaneTable } from '../../shared/crawl/lane-state/lane-table.ts';
import { FileObjects } from '../../shared/storage/local/file-objects.ts';
import { tempFolder } from '../support/folders.ts';

test('a turn leaves the bundles that it has no time for to the next', async () => {
  let now = 0;
  const admitted = [];
  const turn = {
    task: { platform: { clock: { now: () => now } } },
    slice: { deadline: 5500 },
    table: { touched: 0 },
    output: { bytes: 0, attached: async (bundle) => [{ url: bundle, via: 'link' }] },
    frontier: {
      outgoing: new Map(),
      warm: async () => undefined,
      admit: async ([{ url }]) => (now = 1000 * admitted.push(url)),
    },
  };

  expect(await readInbox(turn, [...'abcdefghi'])).toEqual([...'ghi']);
  expect(admitted).toEqual([...'abcdef']);
});

test('keys that are warmed are read side by side, and then cost no read', async () => {
  const store = new FileObjects(tempFolder());
  const keys = Array.from({ length: 40 }, (_, index) => `url ${index}`);
  const written = new LaneTable(store, []);
  for (const key of keys) written.set(key, 'x'.repeat(40_000));
  let [running, most, reads] = [0, 0, 0];
  const get = async (key, range) => {
    [most, reads] = [Math.max(most, ++running), reads + 1];
    return store.get(key, range).finally(() => running--);
  };
  const table = new LaneTable({ get }, (await written.save('warm-')).runs);

  await table.warm(() => keys);
  const readsToWarm = reads;
  for (const key of keys) await table.get(key);
  expect(most).toBeGreaterThan(16);
  expect(reads).toBe(readsToWarm);
});
