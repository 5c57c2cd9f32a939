/** What the pipeline needs from the place where it runs. `local/` and `aws/` implement all of it. */

export interface ByteRange {
  offset: number;
  length: number;
}

/** A range of a stored object. */
export interface Locator extends ByteRange {
  key: string;
}

export interface StoredObject {
  key: string;
  size: number;
}

/** Objects under one prefix. A write is atomic: readers see the whole object or none. */
export interface ObjectStore {
  put(key: string, body: Uint8Array): Promise<void>;
  /** Rejects with `MissingObjectError` when there is no such key. */
  get(key: string, range?: ByteRange): Promise<Uint8Array>;
  /** Like `get`, for objects too large to hold in memory. */
  stream(key: string): AsyncIterable<Uint8Array>;
  /** Stores a local file, which is the caller's to remove afterwards. */
  upload(key: string, path: string): Promise<void>;
  /** Makes the object readable at a local path. The caller must not write to that file. */
  download(key: string, path: string): Promise<void>;
  /** In the UTF-8 byte order of the keys. */
  list(prefix: string): AsyncIterable<StoredObject>;
  /** Keys that do not exist are passed over. */
  delete(keys: readonly string[]): Promise<void>;
}

export class MissingObjectError extends Error {
  override readonly name: string = 'MissingObjectError';

  constructor(key: string) {
    super(`The stored object ${key} is missing.`);
  }
}

export interface StoredRecord<T> {
  id: string;
  /** 1 after the first write, and one higher after each later one. */
  version: number;
  value: T;
}

/** Small JSON values, read with strong consistency. A value must stay under 300 KB. */
export interface RecordStore {
  get<T>(partition: string, id: string): Promise<StoredRecord<T> | undefined>;
  /** The records whose ID starts with the prefix, in ID order. */
  list<T>(partition: string, prefix?: string): Promise<StoredRecord<T>[]>;
  /**
   * Writes only if the record is still at `version` (0: it does not exist), and says whether it did.
   * After a rejection, and after a `false` that followed a retry, the write may have happened.
   */
  put<T>(partition: string, id: string, value: T, version: number): Promise<boolean>;
  delete(partition: string, id: string): Promise<void>;
}

/** A hint that there is work. It may be lost, doubled or late: records are the truth. */
export type Message =
  | { kind: 'tick'; crawl: string }
  /** A lane's turn, an archive's import or a policy's merge. */
  | { kind: 'crawl'; crawl: string; step: number; task: number }
  | { kind: 'publish'; crawl: string; step: number; task: number };

export interface Queue {
  /** A delay longer than the queue allows is cut short. */
  send(messages: readonly Message[], delayMs?: number): Promise<void>;
}

export interface Clock {
  now(): number;
  /** Resolves early, without an error, when the signal aborts. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}
