import pMap from 'p-map';
import type { ObjectStore } from '../../storage/interfaces.ts';
import { type Key, type KeyedMemory, SharedWork } from '../../storage/keyed-memory.ts';
import {
  findInRun,
  mergePairs,
  type Pair,
  readRun,
  type SortedRun,
  storedKey,
  writeRun,
} from './sorted-run.ts';

/** Where a stored queue starts and ends. Its owner keeps it, and the table keeps the items. */
export interface Span {
  head: number;
  tail: number;
}

/** The name of a stored queue of such items. */
export type Queue<T> = Key<{ item: T }>;

export function queuesOf<T>(kind: string): (id?: string) => Queue<T> {
  return (id) => (id === undefined ? kind : `${kind} ${id}`) as Queue<T>;
}

const PARALLEL_READS = 32;
const DELETED = 'null';
/** A run is merged into the next older one once that is no more than this many times as large. */
const MERGE_RATIO = 2;

/**
 * All that a lane remembers, as a log-structured map. A turn reads the blocks that it needs and appends one
 * run, so its cost follows its own work and not the size of the lane.
 */
export class LaneTable implements KeyedMemory {
  /** For values that take a request to work out. */
  readonly work: SharedWork = new SharedWork();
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

  async get<T>(key: Key<T>): Promise<T | undefined> {
    if (!this.#values.has(key)) {
      const stored = await this.#find(key);
      if (!this.#values.has(key)) this.#values.set(key, stored);
    }
    return this.loaded(key);
  }

  /** Reads the blocks of these keys side by side, so that a `get` of each in turn waits for no store. */
  async warm(keys: () => string[]): Promise<void> {
    if (this.#runs.length === 0) return;
    const unread = [...new Set(keys())].filter((key) => !this.#values.has(key));
    await pMap(unread, (key) => this.#find(key), { concurrency: PARALLEL_READS });
  }

  /** The value of a key that `get` has read, for code that must not yield between a read and a write. */
  loaded<T>(key: Key<T>): T | undefined {
    return this.#values.get(key) as T | undefined;
  }

  set<T>(key: Key<T>, value: NoInfer<T> | undefined): void {
    this.#values.set(key, value);
    this.#changed.add(key);
  }

  push<T>(queue: Queue<T>, span: Span, item: NoInfer<T>): void {
    this.set(itemKey(queue, span.tail++), item);
  }

  async first<T>(queue: Queue<T>, span: Span): Promise<T | undefined> {
    return span.head === span.tail ? undefined : this.get(itemKey(queue, span.head));
  }

  async shift<T>(queue: Queue<T>, span: Span): Promise<T | undefined> {
    if (span.head === span.tail) return undefined;
    const key = itemKey(queue, span.head++);
    const item = await this.get(key);
    if (item === undefined) throw new Error(`The crawl's stored work is damaged: "${key}" is missing.`);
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
    const keys = new Map([...this.#changed].map((key) => [storedKey(key), key]));
    for (const stored of [...keys.keys()].sort())
      yield [stored, JSON.stringify(this.#values.get(keys.get(stored) as string) ?? null)];
  }

  async #find(key: string): Promise<unknown> {
    const stored = storedKey(key);
    for (const run of this.#runs) {
      const json = await findInRun(this.#store, run, stored);
      if (json !== undefined) return JSON.parse(json) ?? undefined;
    }
    return undefined;
  }
}

function itemKey<T>(queue: Queue<T>, index: number): Key<T> {
  return `${queue} ${index.toString(36).padStart(7, '0')}` as Key<T>;
}

async function* withoutDeleted(pairs: AsyncIterable<Pair> | Iterable<Pair>): AsyncIterable<Pair> {
  for await (const pair of pairs) if (pair[1] !== DELETED) yield pair;
}
