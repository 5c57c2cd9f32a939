import { globSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, relative, sep } from 'node:path';
import type { DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import pLimit, { type LimitFunction } from 'p-limit';
import pMap from 'p-map';
import { openDatabase, sqlPath, sqlText, TRINO_DIALECT } from '../../collection/database.ts';
import { plainValue } from '../../collection/sql-values.ts';
import { type Column, DUCKDB_TYPES } from '../../schema/tables.ts';
import type { ObjectStore, StoredObject } from '../../storage/interfaces.ts';
import { createTempFolder } from '../../storage/temp-folders.ts';
import { type Columns, type Relation, type Statement, typed } from './relation.ts';

/** Joins and sorts spill to disk, so they can do with little. A single page of tens of millions of words cannot. */
const RESOURCES = {
  shard: "SET threads = 1; SET memory_limit = '2500MB'; SET preserve_insertion_order = true",
  crawl: `SET threads = ${Math.min(availableParallelism(), 4)}; SET memory_limit = '400MB'; SET preserve_insertion_order = false`,
};

/** Dictionaries would double the time to write files that are read once or twice. */
const WORK_FILES = 'FORMAT parquet, COMPRESSION snappy, DICTIONARY_SIZE_LIMIT 0';
/** A row group of each open file is held in memory. */
const PARTITIONED = 'PARTITION_BY (part), ROW_GROUP_SIZE 8192';
const SMALL_BUFFERS = 'SET GLOBAL partitioned_write_flush_threshold = 65536';
const TYPE_NAMES = new Map(
  Object.entries(DUCKDB_TYPES).map(([type, name]) => [String(name), type as Column['type']]),
);

/**
 * DuckDB, over local copies of relations. What it writes stays on local disk until `store` is called, so a crawl that
 * is published by one task stores none of it.
 */
export class ScratchDatabase {
  readonly #folder = createTempFolder('publish');
  readonly #work: ObjectStore;
  readonly #prefix: string;
  /** One file at a time, since a single page of tens of millions of words needs most of the memory. */
  readonly #filesInTurn = pLimit(1);
  readonly #inTurn = pLimit(1);
  readonly #background: Promise<void>[] = [];
  readonly #copies = new Map<string, Promise<string>>();
  readonly #unstored: [key: string, path: string][] = [];
  #opened?: Promise<DuckDBInstance>;
  #scale?: keyof typeof RESOURCES;
  #paths = 0;

  constructor(work: ObjectStore, prefix: string) {
    this.#work = work;
    this.#prefix = prefix;
  }

  newPath(): string {
    return join(this.#folder.path, String(this.#paths++));
  }

  /** Whether the statements to come are over a whole crawl, or over one shard. */
  async scaleTo(scale: keyof typeof RESOURCES): Promise<void> {
    if (scale === this.#scale) return;
    this.#scale = scale;
    await this.awaitBackground();
    await this.#connected((connection) => connection.run(RESOURCES[scale]));
  }

  /** The SELECT with its inputs defined, as local files. */
  async bind({ select, inputs }: Statement): Promise<string> {
    const definitions = await pMap(Object.entries(inputs), async ([name, { files, columns = [] }]) => {
      const paths = await pMap(files, ({ key }) => this.copyOf(key), { concurrency: 16 });
      const nulls = columns.map(({ name }) => `NULL AS "${name}"`);
      const rows =
        paths.length > 0
          ? `FROM read_parquet([${paths.map(sqlPath).join(', ')}], hive_partitioning = false)`
          : typed(`SELECT ${nulls.join(', ')} LIMIT 0`, columns);
      return `${name} AS NOT MATERIALIZED (${rows})`;
    });
    return definitions.length > 0 ? `WITH ${definitions.join(', ')} FROM (${select})` : select;
  }

  /** Reads one file of each input at most. */
  async describe({ select, inputs }: Statement): Promise<Columns> {
    const samples = Object.entries(inputs).map(([name, { files, columns }]) => [
      name,
      { files: columns ? [] : files.slice(0, 1), columns },
    ]);
    const sql = await this.bind({ select, inputs: Object.fromEntries(samples) });
    const described = await this.rows<{ column_name: string; column_type: string }>(`DESCRIBE ${sql}`);
    return described.map(({ column_name: name, column_type }) => {
      const type = TYPE_NAMES.get(column_type);
      if (!type) throw new Error(`The column ${name} is of type ${column_type}, and needs a CAST.`);
      return { name, type };
    });
  }

  rows<Row>(sql: string): Promise<Row[]> {
    return this.#connected(
      async (connection) => (await connection.runAndReadAll(sql)).convertRowObjects(plainValue) as Row[],
    );
  }

  /** Hands over a large result some rows at a time, by column. */
  eachChunk(sql: string, visit: (columns: unknown[][]) => void): Promise<void> {
    return this.#connected(async (connection) => {
      for await (const chunk of await connection.stream(sql)) visit(chunk.getColumns());
    });
  }

  /** Gives the number of rows. A file of the collection is written beside any other statement. */
  writeFile(
    sql: string,
    path: string,
    options: string,
    inTurn: LimitFunction = this.#filesInTurn,
  ): Promise<number> {
    const copy = `COPY (${sql}) TO ${sqlText(path)} (${options})`;
    return this.#connected(async (connection) => (await connection.run(copy)).rowsChanged, inTurn);
  }

  /** Work that no later statement needs, and that goes on meanwhile. */
  inBackground(work: Promise<void>): void {
    // A failure is reported by `awaitBackground`.
    work.catch(() => undefined);
    this.#background.push(work);
  }

  async awaitBackground(): Promise<void> {
    await Promise.all(this.#background);
  }

  async materialize(statement: Statement, isPartitioned = false): Promise<Relation> {
    const path = this.newPath();
    const options = isPartitioned ? `${WORK_FILES}, ${PARTITIONED}` : WORK_FILES;
    const rows = await this.writeFile(await this.bind(statement), path, options, this.#inTurn);
    if (!isPartitioned) return { files: [this.keep(path)], rows };
    if (rows === 0) return { files: [], columns: await this.describe(statement), rows };
    return { files: globSync('*/*', { cwd: path }).map((file) => this.keep(join(path, file))), rows };
  }

  /** Makes a file at a `newPath` an object of the work store. */
  keep(path: string): StoredObject {
    const key = this.#prefix + relative(this.#folder.path, path).replaceAll(sep, '/');
    this.#copies.set(key, Promise.resolve(path));
    this.#unstored.push([key, path]);
    return { key, size: statSync(path).size };
  }

  async download(store: ObjectStore, key: string): Promise<string> {
    const path = this.newPath();
    await store.download(key, path);
    return path;
  }

  /** The local path of an object of the work store. */
  copyOf(key: string): Promise<string> {
    const copy = this.#copies.get(key) ?? this.download(this.#work, key);
    this.#copies.set(key, copy);
    return copy;
  }

  async store(): Promise<void> {
    await this.awaitBackground();
    await pMap(this.#unstored.splice(0), ([key, path]) => this.#work.upload(key, path), { concurrency: 8 });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.allSettled([...this.#background, ...this.#copies.values()]);
    await this.#inTurn(async () => (await this.#opened?.catch(() => undefined))?.closeSync());
    this.#folder[Symbol.dispose]();
  }

  #connected<T>(use: (connection: DuckDBConnection) => Promise<T>, inTurn = this.#inTurn): Promise<T> {
    return inTurn(async () => {
      this.#opened ??= openScratch(this.#folder.path);
      const connection = await (await this.#opened).connect();
      return use(connection).finally(() => connection.closeSync());
    });
  }
}

async function openScratch(folder: string): Promise<DuckDBInstance> {
  const database = await openDatabase(folder, { threads: '1', enable_external_file_cache: 'false' });
  const connection = await database.connect();
  await connection.run(`${TRINO_DIALECT}; ${SMALL_BUFFERS}`).finally(() => connection.closeSync());
  return database;
}
