import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { chainsOf, cutRanges } from '../../shared/publish/shuffle/ranges.ts';
import { groupOf, RunWriter, readLead, readRange } from '../../shared/publish/shuffle/runs.ts';
import { Shard } from '../../shared/publish/shuffle/shard.ts';
import { RANK_STAGES } from '../../shared/publish/stages/ranks.ts';
import { formatId } from '../../shared/schema/keys.ts';

function memoryStore() {
  const objects = new Map();
  return {
    put: async (key, bytes) => objects.set(key, bytes),
    get: async (key, { offset = 0, length = Number.POSITIVE_INFINITY } = {}) =>
      objects.get(key).subarray(offset, offset + length),
  };
}

async function writeRuns(store, lists, blockLines) {
  const writer = new RunWriter('runs', blockLines);
  const runs = lists.map((lines) => writer.add([...lines], () => 1));
  await writer.write(store);
  return runs;
}

test("ranges hold every line once and in order, and can read their first group's first lines", async () => {
  const field = fc.stringMatching(/^[ab]{0,2}$/);
  const line = fc.tuple(fc.stringMatching(/^[ab.]{1,2}$/), field, field).map((fields) => fields.join('\t'));
  const lists = fc.array(fc.array(line, { minLength: 1, maxLength: 20 }), { maxLength: 6 });
  const cutting = fc.record({
    weight: fc.integer({ min: 1, max: 20 }),
    lead: fc.constantFrom(undefined, 0, 1, 3),
  });
  const property = fc.asyncProperty(
    lists,
    cutting,
    fc.integer({ min: 1, max: 4 }),
    async (lists, cutting, blockLines) => {
      const store = memoryStore();
      const runs = await writeRuns(store, lists, blockLines);
      const seen = [];
      for (const range of await cutRanges(store, runs, cutting)) {
        const lines = await readRange(store, range);
        const earlier = seen.filter((other) => groupOf(other) === groupOf(range.low));
        if (cutting.lead === undefined) expect(earlier).toEqual([]);
        else expect(await readLead(store, range, cutting.lead)).toEqual(earlier.slice(0, cutting.lead));
        seen.push(...lines);
      }
      expect(seen).toEqual(lists.flat().sort());
      for (const chain of chainsOf(runs))
        expect(chain.every((run, at) => at === 0 || chain[at - 1].last <= run.first)).toBe(true);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test('ranges are of similar size when one group has half of the lines', async () => {
  const store = memoryStore();
  const lines = Array.from({ length: 20_000 }, (_, at) => `${at % 2 ? 'hub' : (at * 7919) % 3000}\t${at}\t`);
  const runs = await writeRuns(store, Object.values(Object.groupBy(lines, (_, at) => at % 7)), 30);
  const ranges = await cutRanges(store, runs, { weight: 1000, lead: 1 });
  const sizes = await Promise.all(ranges.map(async (range) => (await readRange(store, range)).length));
  expect(ranges.length).toBeLessThanOrEqual(21);
  expect(Math.max(...sizes)).toBeLessThan(2000);
});

test('ranges are of similar size from a few samples of runs that all hold like keys', async () => {
  const store = memoryStore();
  const lists = Array.from({ length: 64 }, (_, run) =>
    Array.from({ length: 1024 }, (_, at) => `${formatId(at * 64 + run)}\t\t`),
  );
  const ranges = await cutRanges(store, await writeRuns(store, lists, 4), { weight: 1024, samples: 1024 });
  const sizes = await Promise.all(ranges.map(async (range) => (await readRange(store, range)).length));
  expect(ranges.length).toBeGreaterThan(60);
  expect(Math.max(...sizes)).toBeLessThan(1500);
});

test('a graph that is cut over several tasks gets exactly the ranks of one that is not', async () => {
  const graph = (id, nodes) =>
    Array.from({ length: nodes }, (_, at) => {
      const targets = new Set(at % 5 ? [1, ((at * at) % nodes) + 1, ((at * 3) % nodes) + 1] : []);
      return `${formatId(id)}\t${formatId(at + 1)}\t${[...targets].map(formatId).join(' ')}`;
    });
  const rank = async (weight) => {
    const work = memoryStore();
    const ranges = await cutRanges(
      work,
      await writeRuns(work, [[...graph(0, 25), ...graph(1, 3), ...graph(2, 30)]], 1),
      { weight, lead: 0 },
    );
    const facts = [];
    let [previous, tasks] = [[], 0];
    for (const stage of RANK_STAGES) {
      const outputs = [];
      for (const input of stage.plan?.({ previous }) ?? ranges) {
        const shard = new Shard(
          { work },
          undefined,
          { weight: 1e6, fanIn: 1 },
          { index: 0, count: 1, prefix: `${tasks++}/` },
        );
        shard.emit = (_, line) => facts.push(line);
        outputs.push(await stage.run(shard, input));
      }
      previous = outputs;
    }
    return { facts: facts.sort(), tasks };
  };
  const [whole, cut] = [await rank(100), await rank(12)];
  expect([whole.tasks, whole.facts.length]).toEqual([1, 58]);
  expect(cut.tasks).toBeGreaterThan(300);
  expect(cut.facts).toEqual(whole.facts);
});
