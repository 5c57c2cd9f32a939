import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { LaneTable } from '../../../shared/crawl/lane-state/lane-table.ts';
import { FileObjects } from '../../../shared/storage/local/file-objects.ts';
import { tempFolder } from '../../support/folders.ts';

async function turn(store, runs, work) {
  const table = new LaneTable(store, runs);
  await work(table);
  const saved = await table.save(`${randomUUID()}/table-`);
  await store.delete(saved.obsolete);
  return saved.runs;
}

test('values and queues survive many turns and compactions', async () => {
  const store = new FileObjects(tempFolder());
  const [model, span, taken] = [new Map(), { head: 0, tail: 0 }, []];
  let runs = [];
  for (let round = 0; round < 40; round++) {
    runs = await turn(store, runs, async (table) => {
      for (let index = 0; index < 200; index++) {
        const key = `url ${(round * 7919 + index * 104_729) % 3001}`;
        model.set(key, index % 9 === 0 ? undefined : { round, text: `\t\n${'x'.repeat(index)}` });
        table.set(key, model.get(key));
      }
      for (const item of [0, 1, 2]) table.push('queue', span, round * 3 + item);
      taken.push(await table.shift('queue', span), await table.shift('queue', span));
    });
  }
  const table = new LaneTable(store, runs);

  expect(runs.length).toBeLessThan(6);
  expect(taken).toEqual([...Array(80).keys()]);
  for (const [key, value] of model) expect(await table.get(key)).toEqual(value);
});

test('a small turn reads and writes little of a large table', async () => {
  const store = new FileObjects(tempFolder());
  const large = await turn(store, [], (table) => {
    for (let index = 0; index < 60_000; index++) table.set(`url ${index}`, randomUUID());
  });
  let moved = 0;
  const count = (bytes) => {
    moved += bytes.length;
    return bytes;
  };
  const counted = {
    get: async (key, range) => count(await store.get(key, range)),
    put: async (key, bytes) => store.put(key, count(bytes)),
    delete: (keys) => store.delete(keys),
  };
  await turn(counted, large, async (table) => table.set('new', await table.get('url 777')));

  expect(moved).toBeGreaterThan(0);
  expect(moved).toBeLessThan(large[0].files[0].index.offset / 10);
});

test('looking up keys that are new reads almost no block', async () => {
  const store = new FileObjects(tempFolder());
  const runs = await turn(store, [], (table) => {
    for (let index = 0; index < 3000; index++) table.set(`url ${index}`, 'x'.repeat(3000));
  });
  let reads = 0;
  const table = new LaneTable({ get: (key, range) => ++reads && store.get(key, range) }, runs);

  for (let index = 0; index < 1000; index++) expect(await table.get(`url ${3 * index}?`)).toBeUndefined();
  expect(reads).toBeLessThan(25);
});

test('a run that has no filter is read like any other', async () => {
  const store = new FileObjects(tempFolder());
  const [run] = await turn(store, [], (table) => table.set('url', 1));
  const files = run.files.map((file) => ({ ...file, filter: undefined }));

  expect(await new LaneTable(store, [{ ...run, files }]).get('url')).toBe(1);
});

test("a key may be any text from a page, and costs no other key's value", async () => {
  const store = new FileObjects(tempFolder());
  const odd = [
    '\n',
    '\nA',
    '\nzz',
    '\t',
    'a\tb\nc',
    '\r\n',
    '\ud800',
    '\udc00',
    '\ufffd',
    '\0',
    '\x000a',
    '😀',
  ];
  const model = new Map();
  let runs = [];
  for (let round = 0; round < 6; round++) {
    runs = await turn(store, runs, (table) => {
      const plain = Array.from({ length: 300 }, (_, at) => `${'amz'[at % 3]} ${round} ${at}`);
      for (const key of [...plain, ...odd.map((text) => `notice ${round % 4}${text}`)]) {
        model.set(key, `${model.size} ${'x'.repeat(200)}`);
        table.set(key, model.get(key));
      }
    });
  }
  const table = new LaneTable(store, runs);

  for (const [key, value] of model) expect([key, await table.get(key)]).toEqual([key, value]);
});

test('a queue that has lost an item says so, and is not taken for done', async () => {
  const table = new LaneTable(new FileObjects(tempFolder()), []);

  await expect(table.shift('queue', { head: 0, tail: 1 })).rejects.toThrow('is damaged');
});
