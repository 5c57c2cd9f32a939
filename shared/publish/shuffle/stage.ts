import type { Dataset } from './datasets.ts';
import type { Crawled, PublishTask } from './publish-task.ts';
import type { Range } from './runs.ts';
import type { Shard } from './shard.ts';

export interface ShardLimits {
  /** What one task reads, in about the bytes that its lines take in memory. */
  weight: number;
  /** The most overlapping runs that one task reads. More are first merged in groups of this many. */
  fanIn: number;
  /** The most tasks in one step. Every tick reads all of a step's leases, and one tick all of its results. */
  wave: number;
}

const SHARD_LIMITS: ShardLimits = { weight: 8 << 20, fanIn: 128, wave: 1000 };
/** Larger shards would not fit in the memory that `publish` has by default. */
export const LARGEST_LIMITS: ShardLimits = { ...SHARD_LIMITS, weight: 64 << 20 };
const DOCUMENTS_PER_SIZE = 4_000_000;

/** A very large crawl has larger shards, since the planner and the manifest hold a line for each. */
export function limitsFor({ packs }: Pick<Crawled, 'packs'>): ShardLimits {
  const documents = packs.reduce((sum, pack) => sum + pack.documents, 0);
  const weight = SHARD_LIMITS.weight * (1 + Math.floor(documents / DOCUMENTS_PER_SIZE));
  return { ...SHARD_LIMITS, weight: Math.min(weight, LARGEST_LIMITS.weight) };
}

interface Planning<Previous> {
  task: PublishTask;
  limits: ShardLimits;
  crawled(): Promise<Crawled>;
  /** Of the dataset that the stage reads. */
  ranges: Range[];
  /** The outputs of the last stage that ran, in order. */
  previous: Previous[];
}

/** A set of tasks that can run at once. Inputs and outputs are small JSON; bulk data goes through datasets. */
export interface Stage<Input = Range, Output = void, Previous = unknown> {
  /** Used up by the stage. */
  reads?: Dataset;
  isNeeded?(previous: Previous[]): boolean;
  /** One input per task. By default, the ranges. */
  plan?(planning: Planning<Previous>): Input[] | Promise<Input[]>;
  run(shard: Shard, input: Input): Promise<Output>;
}

export type AnyStage = Stage<unknown, unknown, unknown>;

/** Consecutive items, as many at a time as stay within the weight. */
export function batchesOf<T>(items: T[], weigh: (item: T) => number, most: number): T[][] {
  const batches: T[][] = [];
  let room = 0;
  for (const item of items) {
    if (weigh(item) > room || batches.length === 0) {
      batches.push([]);
      room = most;
    }
    batches.at(-1)?.push(item);
    room -= weigh(item);
  }
  return batches;
}
