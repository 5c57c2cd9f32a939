import { randomUUID } from 'node:crypto';
import { DatabaseSync, type StatementSync } from 'node:sqlite';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { ObjectStore } from '../../storage/interfaces.ts';
import type { Redaction } from './redaction.ts';

const SEGMENT_WEIGHT = 1 << 19;
const JOURNAL_ENTRIES = 20_000;

/** Objects that hold what does not fit in memory. One that was read is deleted only after the next checkpoint. */
export class Spill {
  readonly #work: ObjectStore;
  readonly #redaction: Redaction;
  #spent: string[] = [];

  constructor(work: ObjectStore, redaction: Redaction) {
    this.#work = work;
    this.#redaction = redaction;
  }

  /** A row under way may hold any part of a page, and so a secret that the page repeats. */
  put(key: string, value: unknown): Promise<void> {
    const stripped = this.#redaction.strip(Buffer.from(JSON.stringify(value)));
    return this.#work.put(key, gzipSync(stripped, { level: 1 }));
  }

  async get<T>(key: string): Promise<T> {
    return JSON.parse(
      new TextDecoder().decode(this.#redaction.restore(gunzipSync(await this.#work.get(key)))),
    );
  }

  async write(items: unknown[]): Promise<string> {
    const key = `spill/${randomUUID()}`;
    await this.put(key, items);
    return key;
  }

  release(key: string): void {
    this.#spent.push(key);
  }

  async deleteSpent(): Promise<void> {
    const spent = this.#spent;
    this.#spent = [];
    if (spent.length > 0) await this.#work.delete(spent);
  }
}

export interface QueueState<T> {
  head: T[];
  segments: string[];
  tail: T[];
  length: number;
}

/** First in, first out, with its middle in the store. */
export class SpillQueue<T> {
  readonly #spill: Spill;
  readonly #segments: string[];
  /** Reversed, so that taking the first item is cheap. */
  #head: T[];
  #tail: T[];
  #tailWeight: number;
  length: number;

  constructor(spill: Spill, state: QueueState<T> = { head: [], segments: [], tail: [], length: 0 }) {
    this.#spill = spill;
    this.#head = state.head;
    this.#segments = state.segments;
    this.#tail = state.tail;
    this.#tailWeight = weightOf(state.tail);
    this.length = state.length;
  }

  async push(item: T): Promise<void> {
    this.length++;
    this.#tail.push(item);
    this.#tailWeight += weightOf(item);
    if (this.#tailWeight >= SEGMENT_WEIGHT) this.#segments.push(await this.#spill.write(this.#takeTail()));
  }

  async peek(): Promise<T> {
    if (this.#head.length === 0) {
      const key = this.#segments.shift();
      this.#head = (key ? await this.#spill.get<T[]>(key) : this.#takeTail()).reverse();
      if (key) this.#spill.release(key);
    }
    return this.#head.at(-1) as T;
  }

  async shift(): Promise<T> {
    if (this.#head.length === 0) await this.peek();
    this.length--;
    return this.#head.pop() as T;
  }

  save(): QueueState<T> {
    return { head: this.#head, segments: this.#segments, tail: this.#tail, length: this.length };
  }

  #takeTail(): T[] {
    const tail = this.#tail;
    this.#tail = [];
    this.#tailWeight = 0;
    return tail;
  }
}

/** Roughly the bytes that a JSON value takes. */
export function weightOf(root: unknown): number {
  let weight = 0;
  const pending = [root];
  while (pending.length > 0) {
    const value = pending.pop();
    weight += typeof value === 'string' ? value.length + 16 : 16;
    if (typeof value === 'object' && value !== null)
      for (const item of Object.values(value)) pending.push(item);
  }
  return weight;
}

/** A map on the local disk, of any size. Its journal in the store lets the next slice build it again. */
export class SpillMap {
  readonly #spill: Spill;
  readonly #journal: string[];
  // With no name, SQLite keeps a temporary file that goes when the process does.
  readonly #database = new DatabaseSync('');
  readonly #select: StatementSync;
  readonly #insert: StatementSync;
  #added: [key: string, value: string][] = [];

  private constructor(spill: Spill, journal: string[]) {
    this.#spill = spill;
    this.#journal = journal;
    this.#database.exec(
      'PRAGMA journal_mode = OFF; CREATE TABLE map (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID; BEGIN',
    );
    this.#select = this.#database.prepare('SELECT value FROM map WHERE key = ?');
    this.#insert = this.#database.prepare('INSERT OR IGNORE INTO map VALUES (?, ?)');
  }

  static async open(spill: Spill, journal: string[]): Promise<SpillMap> {
    const map = new SpillMap(spill, journal);
    for (const segment of journal) {
      for (const [key, value] of await spill.get<[string, string][]>(segment)) map.#insert.run(key, value);
    }
    return map;
  }

  get(key: string): string | undefined {
    return this.#select.get(key)?.value as string | undefined;
  }

  /** Says whether the key was new. An earlier value stays. */
  add(key: string, value = ''): boolean {
    const isNew = this.#insert.run(key, value).changes > 0;
    if (isNew) this.#added.push([key, value]);
    return isNew;
  }

  async trim(): Promise<void> {
    if (this.#added.length >= JOURNAL_ENTRIES) await this.save();
  }

  async save(): Promise<string[]> {
    const added = this.#added;
    this.#added = [];
    if (added.length > 0) this.#journal.push(await this.#spill.write(added));
    return this.#journal;
  }

  close(): void {
    this.#database.close();
  }
}
