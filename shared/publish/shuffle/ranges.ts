import pMap from 'p-map';
import { compareText } from '../../schema/keys.ts';
import type { Locator, ObjectStore } from '../../storage/interfaces.ts';
import { groupOf, type Range, READS_AT_ONCE, type Run, readBlocks } from './runs.ts';

/** After every key. Groups start with an ASCII character. */
const END = '\uffff';
const MOST_SAMPLES = 500_000;
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

export interface Cutting {
  /** What a range should weigh. None weighs much more than twice this, unless one key does. */
  weight: number;
  /**
   * A heavy group may be cut between two keys, and the later range can then read this many of its first lines.
   * Without it, groups stay whole.
   */
  lead?: number;
  /** The most keys that are held in order to choose the bounds. */
  samples?: number;
}

/** The ranges of a dataset or, when more than `fanIn` of its runs overlap, those of a merge that must come first. */
export async function planRanges(
  store: ObjectStore,
  runs: Run[],
  { fanIn, ...cutting }: Cutting & { fanIn: number },
): Promise<{ ranges: Range[]; isMerge: boolean }> {
  const chains = chainsOf(runs);
  if (chains.length <= fanIn) return { ranges: await cutRanges(store, runs, cutting), isMerge: false };
  const groups: Range[][] = [];
  for (let at = 0; at < chains.length; at += fanIn) {
    groups.push(await cutRanges(store, chains.slice(at, at + fanIn).flat(), { ...cutting, lead: 0 }));
  }
  return { ranges: groups.flat(), isMerge: true };
}

/** Divides a dataset into ranges of similar weight. An empty dataset has one range. */
export async function cutRanges(store: ObjectStore, runs: Run[], cutting: Cutting): Promise<Range[]> {
  const total = runs.reduce((sum, { weight }) => sum + weight, 0);
  const bounds = total > cutting.weight ? await findBounds(store, runs, total, cutting) : [];
  const waiting = runs.toSorted((a, b) => compareText(b.first, a.first));
  const locators = new Map(
    runs.map((run) => [run, { key: run.key, offset: run.offset, length: run.length }]),
  );
  const locatorOf = (run: Run): Locator => locators.get(run) as Locator;
  let open: Run[] = [];
  let lead: Run[] = [];
  return ['', ...bounds].map((low, at) => {
    const high = bounds[at] ?? END;
    lead = leadRunsOf([...new Set([...lead, ...open])], low, cutting.lead ?? 0);
    open = open.filter(({ last }) => last >= low);
    while ((waiting.at(-1)?.first ?? END) < high) open.push(waiting.pop() as Run);
    return { low, high, runs: open.map(locatorOf), leadRuns: lead.map(locatorOf) };
  });
}

/** The group's first lines are in the runs that reach into it, and in the first few that start inside it. */
function leadRunsOf(earlier: Run[], low: string, lines: number): Run[] {
  const start = `${groupOf(low)}\t`;
  if (lines === 0 || low <= start) return [];
  const runs = earlier.filter(({ last }) => last >= start).sort((a, b) => compareText(a.first, b.first));
  const reaching = runs.filter(({ first }) => first < start).length;
  const cutoff = runs[reaching + lines - 1]?.first ?? END;
  return runs.filter(({ first }) => first <= cutoff);
}

async function findBounds(
  store: ObjectStore,
  runs: Run[],
  total: number,
  cutting: Cutting,
): Promise<string[]> {
  const target = total / Math.ceil(total / cutting.weight);
  const step = Math.max(target / (4 * chainsOf(runs).length), total / (cutting.samples ?? MOST_SAMPLES));
  const samples = await sampleKeys(store, runs, step);
  const bounds: string[] = [];
  let previous = samples[0]?.key ?? '';
  let [before, cuts] = [0, 1];
  for (const { key, weight } of samples) {
    if (before >= cuts * target) {
      // Between groups where that makes progress, so that only a group heavier than a range is cut.
      const groupStart = `${groupOf(key)}\t`;
      const bound = groupStart > previous || cutting.lead === undefined ? groupStart : key;
      if (bound > previous) {
        bounds.push(bound);
        previous = bound;
        cuts = Math.floor(before / target) + 1;
      }
    }
    before += weight;
  }
  return bounds;
}

/** A key for every `step` of weight in each run, sorted. */
async function sampleKeys(
  store: ObjectStore,
  runs: Run[],
  step: number,
): Promise<{ key: string; weight: number }[]> {
  const sample = async (run: Run, index: number): Promise<{ key: string; weight: number }[]> => {
    const samples: { key: string; weight: number }[] = [];
    // Runs of like keys would all be sampled at the same places, if each did not start at a place of its own.
    let steps = (index * GOLDEN_RATIO) % 1;
    for (const [key, , , weight] of await readBlocks(store, run)) {
      steps += weight / step;
      if (steps >= 1) samples.push({ key, weight: Math.floor(steps) * step });
      steps %= 1;
    }
    return samples;
  };
  const samples = await pMap(runs, sample, { concurrency: READS_AT_ONCE });
  return samples.flat().sort((a, b) => compareText(a.key, b.key));
}

/** The fewest sequences of runs in which no two runs overlap. A range has to read from each sequence. */
export function chainsOf(runs: Run[]): Run[][] {
  const byFirst = runs.toSorted((a, b) => compareText(a.first, b.first) || compareText(a.last, b.last));
  const byLast = byFirst.toSorted((a, b) => compareText(a.last, b.last));
  const chainOf = new Map<Run, Run[]>();
  const chains: Run[][] = [];
  let ended = 0;
  for (const run of byFirst) {
    const earliest = byLast[ended] as Run;
    let chain = earliest.last <= run.first ? chainOf.get(earliest) : undefined;
    if (chain) ended++;
    else {
      chain = [];
      chains.push(chain);
    }
    chain.push(run);
    chainOf.set(run, chain);
  }
  return chains;
}
