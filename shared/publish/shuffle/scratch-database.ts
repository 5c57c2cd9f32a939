import { join } from 'node:path';
import type { DuckDBInstance, JS } from '@duckdb/node-api';
import pLimit from 'p-limit';
import { openDatabase } from '../../collection/database.ts';
import type { CollectionFile } from '../../schema/manifest.ts';
import { createTempFolder } from '../../storage/temp-folders.ts';

/** A publish task's scratch folder, its database, and the files that it is writing. */
export class ScratchDatabase {
  readonly #folder = createTempFolder('publish');
  #database?: Promise<DuckDBInstance>;
  readonly #inTurn = pLimit(1);
  #paths = 0;
  readonly #files: Promise<CollectionFile>[] = [];

  newPath(): string {
    return join(this.#folder.path, String(this.#paths++));
  }

  /** DuckDB and zlib have threads of their own, so the task goes on while they write a file. */
  expect(file: Promise<CollectionFile>): void {
    this.#files.push(file);
    // A failure is reported by `files`.
    file.catch(() => undefined);
  }

  files(): Promise<CollectionFile[]> {
    return Promise.all(this.#files);
  }

  /** One at a time, since a single page of tens of millions of words needs most of the memory. */
  query(sql: string): Promise<JS[][]> {
    return this.#inTurn(() => this.#run(sql));
  }

  async #run(sql: string): Promise<JS[][]> {
    // One thread, so that a shard's bytes are the same on every attempt.
    this.#database ??= openDatabase(this.#folder.path, { threads: '1', memory_limit: '2500MB' });
    const connection = await (await this.#database).connect();
    try {
      return (await connection.runAndReadAll(sql)).getRowsJS();
    } finally {
      connection.closeSync();
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.allSettled(this.#files);
    (await this.#database?.catch(() => undefined))?.closeSync();
    this.#folder[Symbol.dispose]();
  }
}
