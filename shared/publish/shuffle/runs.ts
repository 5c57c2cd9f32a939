/**
 * Stages hand each other lines of tab-separated fields. A line's first field is its group, and its first two are its
 * key. Each task sorts what it emits into runs, which later tasks read by ranges of keys.
 */
import pMap from 'p-map';
import { compress, compressJson, decompress, decompressJson } from '../../storage/compression.ts';
import type { Locator, ObjectStore } from '../../storage/interfaces.ts';

export const READS_AT_ONCE = 32;

/** Sorted lines, in compressed blocks. The locator is that of the blocks' index. */
export interface Run extends Locator {
  first: string;
  last: string;
  weight: number;
}

export type Block = [firstKey: string, offset: number, length: number, weight: number, lines: number];

/** The lines from `low` up to, and without, `high`. */
export interface Range {
  low: string;
  high: string;
  runs: Locator[];
  /** When `low` cuts a group in two: the runs that hold the group's first lines. */
  leadRuns: Locator[];
}

export function groupOf(line: string): string {
  return line.slice(0, line.indexOf('\t'));
}

function keyOf(line: string): string {
  const end = line.indexOf('\t', line.indexOf('\t') + 1);
  return end < 0 ? line : line.slice(0, end + 1);
}

/** Lays a task's runs out in one object. */
export class RunWriter {
  readonly #key: string;
  readonly #blockWeight: number;
  readonly #chunks: Uint8Array[] = [];
  #offset = 0;

  constructor(key: string, blockWeight: number) {
    this.#key = key;
    this.#blockWeight = blockWeight;
  }

  add(lines: string[], weigh: (line: string) => number): Run {
    lines.sort();
    const blocks: Block[] = [];
    let [start, weight, total] = [0, 0, 0];
    for (let at = 0; at < lines.length; at++) {
      weight += weigh(lines[at] as string);
      if (weight < this.#blockWeight && at + 1 < lines.length) continue;
      const { offset, length } = this.#append(compress(lines.slice(start, at + 1).join('\n')));
      // Every block counts as full, which also bounds the number of tiny runs in a range.
      weight = Math.ceil(Math.max(weight, this.#blockWeight));
      blocks.push([keyOf(lines[start] as string), offset, length, weight, at + 1 - start]);
      total += weight;
      [start, weight] = [at + 1, 0];
    }
    const [first, last] = [keyOf(lines[0] as string), keyOf(lines.at(-1) as string)];
    return { ...this.#append(compressJson(blocks)), first, last, weight: total };
  }

  async write(store: ObjectStore): Promise<void> {
    if (this.#offset > 0) await store.put(this.#key, Buffer.concat(this.#chunks));
  }

  #append(bytes: Uint8Array): Locator {
    // zlib returns a slice of a larger buffer, which would stay in memory with it.
    this.#chunks.push(new Uint8Array(bytes));
    this.#offset += bytes.length;
    return { key: this.#key, offset: this.#offset - bytes.length, length: bytes.length };
  }
}

export async function readBlocks(store: ObjectStore, run: Locator): Promise<Block[]> {
  return decompressJson(await store.get(run.key, run));
}

/** A range's lines, sorted. */
export async function readRange(store: ObjectStore, { low, high, runs }: Range): Promise<string[]> {
  return mergeRuns(runs, (run) => readRun(store, run, low, high, Number.POSITIVE_INFINITY));
}

/** The first lines of the group that a range starts in the middle of, as far as they lie before the range. */
export async function readLead(
  store: ObjectStore,
  { low, leadRuns }: Range,
  most: number,
): Promise<string[]> {
  const lines = await mergeRuns(leadRuns, (run) => readRun(store, run, `${groupOf(low)}\t`, low, most));
  return lines.slice(0, most);
}

async function mergeRuns(runs: Locator[], read: (run: Locator) => Promise<string[]>): Promise<string[]> {
  const slices = (await pMap(runs, read, { concurrency: READS_AT_ONCE })).filter((lines) => lines.length > 0);
  if (slices.length <= 1) return slices[0] ?? [];
  // The sort finds the sorted stretches and only merges them.
  return ([] as string[]).concat(...slices).sort();
}

async function readRun(
  store: ObjectStore,
  run: Locator,
  low: string,
  high: string,
  mostLines: number,
): Promise<string[]> {
  const overlapping = (await readBlocks(store, run)).filter(
    ([first], at, all) => first < high && (all[at + 1]?.[0] ?? low) >= low,
  );
  // The first block may hold nothing but lines before `low`.
  const blocks = overlapping.slice(0, 1);
  for (let held = 0; held < mostLines && blocks.length < overlapping.length; ) {
    const block = overlapping[blocks.length] as Block;
    blocks.push(block);
    held += block[4];
  }
  const [head, tail] = [blocks[0], blocks.at(-1)];
  if (!head || !tail) return [];
  const bytes = await store.get(run.key, { offset: head[1], length: tail[1] + tail[2] - head[1] });
  const lines: string[] = [];
  for (const block of blocks) {
    const start = block[1] - head[1];
    const isEdge = block === head || block === tail;
    for (const line of decompress(bytes.subarray(start, start + block[2]))
      .toString()
      .split('\n')) {
      if (!isEdge || (line >= low && line < high)) lines.push(line);
    }
  }
  return lines.length > mostLines ? lines.slice(0, mostLines) : lines;
}

/** The stretches of sorted lines that share a group, each line split into its fields. */
export function* groupsOf(lines: Iterable<string>): Generator<[group: string, rows: string[][]]> {
  let rows: string[][] = [];
  let group = '';
  for (const line of lines) {
    const fields = line.split('\t');
    if (fields[0] !== group && rows.length > 0) {
      yield [group, rows];
      rows = [];
    }
    group = fields[0] as string;
    rows.push(fields);
  }
  if (rows.length > 0) yield [group, rows];
}
