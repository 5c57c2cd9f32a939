import type { ObjectStore } from '../../storage/interfaces.ts';
import { findInRun, mergePairs, type Pair, readRun, type SortedRun, writeRun } from './sorted-run.ts';

/** Where a stored queue starts and ends. Its owner keeps it, and the table keeps the items. */
export interface Span {
  head: number;
  tail: number;
}

const DELETED = 'null';
/** A run is merged into the next older one once that is no more than this many times as large. */
const MERGE_RATIO = 2;

/**
 * All that a lane remembers, as a log-structured map. A turn reads the blocks that it needs and appends one
 * run, so its cost follows its own work and not the size of the lane.
 */
export class LaneTable {
  readonly #store: ObjectStore;
  /** Newest first. */
  readonly #runs: readonly SortedRun[];
  readonly #values = new Map<string, unknown>();
  readonly #changed = new Set<string>();

  constructor(store: ObjectStore, runs: readonly SortedRun[]) {
    this.#store = store;
    this.#runs = runs;
  }

  /** How many keys this turn holds in memory. */
  get touched(): number {
    return this.#values.size;
  }

  /** Every call gives the same object. After changing it, call `set`. */
  async get<T>(key: string): Promise<T | undefined> {
    if (!this.#values.has(key)) {
      const stored = await this.#find(key);
      if (!this.#values.has(key)) this.#values.set(key, stored);
    }
    return this.loaded(key);
  }

  /** The value of a key that `get` has read, for code that must not yield between a read and a write. */
  loaded<T>(key: string): T | undefined {
    return this.#values.get(key) as T | undefined;
  }

  set(key: string, value: unknown): void {
    this.#values.set(key, value);
    this.#changed.add(key);
  }

  push(queue: string, span: Span, item: unknown): void {
    this.set(itemKey(queue, span.tail++), item);
  }

  async first<T>(queue: string, span: Span): Promise<T | undefined> {
    return span.head === span.tail ? undefined : this.get(itemKey(queue, span.head));
  }

  async shift<T>(queue: string, span: Span): Promise<T | undefined> {
    if (span.head === span.tail) return undefined;
    const key = itemKey(queue, span.head++);
    const item = await this.get<T>(key);
    // An item that came and went within one turn is never stored.
    if (this.#changed.delete(key)) this.#values.delete(key);
    else this.set(key, undefined);
    return item;
  }

  /** Writes the changes. `obsolete` names the objects that can go once the new runs are committed. */
  async save(prefix: string): Promise<{ runs: SortedRun[]; obsolete: string[] }> {
    const runs = [...this.#runs];
    const obsolete: string[] = [];
    if (this.#changed.size === 0) return { runs, obsolete };

    let pairs: AsyncIterable<Pair> | Iterable<Pair> = this.#changedPairs();
    let size = this.#changed.size;
    for (let run = runs[0]; run && run.pairs <= size * MERGE_RATIO; run = runs[0]) {
      pairs = mergePairs(readRun(this.#store, run), pairs);
      size += run.pairs;
      obsolete.push(...run.files.map(({ index }) => index.key));
      runs.shift();
    }
    const merged = await writeRun(this.#store, prefix, runs.length === 0 ? withoutDeleted(pairs) : pairs);
    return { runs: [merged, ...runs], obsolete };
  }

  *#changedPairs(): Iterable<Pair> {
    for (const key of [...this.#changed].sort()) yield [key, JSON.stringify(this.#values.get(key) ?? null)];
  }

  async #find(key: string): Promise<unknown> {
    for (const run of this.#runs) {
      const json = await findInRun(this.#store, run, key);
      if (json !== undefined) return JSON.parse(json) ?? undefined;
    }
    return undefined;
  }
}

function itemKey(queue: string, index: number): string {
  return `${queue} ${index.toString(36).padStart(7, '0')}`;
}

async function* withoutDeleted(pairs: AsyncIterable<Pair> | Iterable<Pair>): AsyncIterable<Pair> {
  for await (const pair of pairs) if (pair[1] !== DELETED) yield pair;
}
