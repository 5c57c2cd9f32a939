import type { Pack } from '../schema/pack.ts';

/** What bounds one task, one step or one statement. */
export interface Limits {
  /** Of the rows of packs, decompressed. */
  packBytes: number;
  /** Of the contents of pages, decompressed. */
  pageBytes: number;
  /** In a shard of in-links, or of a table that is sorted by site. */
  rows: number;
  /** Links of a graph times iterations of PageRank. */
  rankSteps: number;
  /** Of files to digest or to copy. */
  fileBytes: number;
  /** Tasks in one step. Every tick reads all of a step's leases, and one tick all of its results. */
  wave: number;
  /** Of a statement's Parquet inputs. A larger statement goes to the warehouse, if there is one. */
  statementBytes: number;
  /** That one statement of the warehouse may write. */
  partitions: number;
}

const DOCUMENTS_PER_SIZE = 4_000_000;
/** Larger shards would not fit in the memory that `publish` has by default. */
const LARGEST_SIZE = 8;

/** A very large crawl has larger shards, since the planner and the manifest hold a line for each. */
export function limitsFor(packs: Pick<Pack, 'documents'>[]): Limits {
  const documents = packs.reduce((sum, pack) => sum + pack.documents, 0);
  const size = Math.min(LARGEST_SIZE, 1 + Math.floor(documents / DOCUMENTS_PER_SIZE));
  return {
    packBytes: size * (32 << 20),
    pageBytes: size * (190 << 20),
    rows: size * 400_000,
    rankSteps: 2e10,
    fileBytes: size * (512 << 20),
    wave: 1000,
    statementBytes: 512 << 20,
    partitions: 100,
  };
}

/** Consecutive items, as many at a time as weigh `most`, and 1,024 at most. */
export function batchesOf<T>(items: T[], weigh: (item: T) => number, most: number): T[][] {
  const batches: T[][] = [];
  let room = 0;
  for (const item of items) {
    const weight = weigh(item) + most / 1024;
    if (weight > room) {
      batches.push([]);
      room = most;
    }
    batches.at(-1)?.push(item);
    room -= weight;
  }
  return batches;
}
