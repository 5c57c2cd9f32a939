import { globSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, relative, sep } from 'node:path';
import type { DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import pLimit from 'p-limit';
import pMap from 'p-map';
import { openDatabase, sqlPath, sqlText, TRINO_DIALECT } from '../../collection/database.ts';
import { plainValue } from '../../collection/sql-values.ts';
import { type Column, DUCKDB_TYPES } from '../../schema/tables.ts';
import type { ObjectStore, StoredObject } from '../../storage/interfaces.ts';
import { createTempFolder } from '../../storage/temp-folders.ts';
import { type Columns, noRows, type Relation, type Statement } from './relation.ts';

/** Joins and sorts spill to disk, so they can do with little. A single page of tens of millions of words cannot. */
const RESOURCES = {
  shard: "SET threads = 1; SET memory_limit = '2500MB'; SET preserve_insertion_order = true",
  crawl: `SET threads = ${Math.min(availableParallelism(), 4)}; SET memory_limit = '400MB'; SET preserve_insertion_order = false;
    SET GLOBAL partitioned_write_flush_threshold = 65536`,
};

/** Otherwise the allocator keeps what a statement has freed, about 100 MB for each database. */
const ALLOCATOR = { allocator_background_threads: 'true', allocator_flush_threshold: '4MB' };

/** Dictionaries would double the time to write files that are read once or twice. */
const WORK_FILES = 'FORMAT parquet, COMPRESSION snappy, DICTIONARY_SIZE_LIMIT 0';
/** A row group of each open file is held in memory. */
const PARTITIONED = 'PARTITION_BY (part), ROW_GROUP_SIZE 8192';
const TYPE_NAMES = new Map(
  Object.entries(DUCKDB_TYPES).map(([type, name]) => [String(name), type as Column['type']]),
);

type Use<T> = (sql: string, connection: DuckDBConnection) => Promise<T>;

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
  readonly #background: Promise<unknown>[] = [];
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
    await this.rows({ select: RESOURCES[scale] });
  }

  /** Reads one file of each input at most. */
  async describe({ select, inputs = {} }: Statement): Promise<Columns> {
    const samples = Object.entries(inputs).map(([name, { files, columns }]) => [
      name,
      { files: columns ? [] : files.slice(0, 1), columns },
    ]);
    const sql = await this.#bind({ select, inputs: Object.fromEntries(samples) });
    const described = await this.rows<{ column_name: string; column_type: string }>({
      select: `DESCRIBE ${sql}`,
    });
    return described.map(({ column_name: name, column_type }) => {
      const type = TYPE_NAMES.get(column_type);
      if (!type) throw new Error(`The column ${name} is of type ${column_type}, and needs a CAST.`);
      return { name, type };
    });
  }

  rows<Row>(statement: Statement): Promise<Row[]> {
    return this.#run(statement, async (sql, connection) => {
      return (await connection.runAndReadAll(sql)).convertRowObjects(plainValue) as Row[];
    });
  }

  /** Hands over a large result some rows at a time, by column. */
  eachChunk(statement: Statement, visit: (columns: unknown[][]) => void): Promise<void> {
    return this.#run(statement, async (sql, connection) => {
      for await (const chunk of await connection.stream(sql)) visit(chunk.getColumns());
    });
  }

  /** Writes a file of the collection beside any other statement. Gives the number of rows. */
  writeFile(statement: Statement, path: string, options: string): Promise<number> {
    return this.#run(statement, copyTo(path, options), this.#filesInTurn);
  }

  /** Work that no later statement needs, and that goes on meanwhile. */
  inBackground(work: Promise<unknown>): void {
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
    const rows = await this.#run(statement, copyTo(path, options));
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

  #run<T>(statement: Statement, use: Use<T>, inTurn = this.#inTurn): Promise<T> {
    return inTurn(async () => {
      const sql = await this.#bind(statement);
      this.#opened ??= openScratch(this.#folder.path);
      const connection = await (await this.#opened).connect();
      return use(sql, connection).finally(() => connection.closeSync());
    });
  }

  /** The SELECT with its inputs defined, as local files. */
  async #bind({ select, inputs = {} }: Statement): Promise<string> {
    const definitions = await pMap(Object.entries(inputs), async ([name, { files, columns = [] }]) => {
      const paths = await pMap(files, ({ key }) => this.copyOf(key), { concurrency: 16 });
      const rows = `FROM read_parquet([${paths.map(sqlPath).join(', ')}], hive_partitioning = false)`;
      return `${name} AS NOT MATERIALIZED (${paths.length > 0 ? rows : noRows(columns)})`;
    });
    return definitions.length > 0 ? `WITH ${definitions.join(', ')} FROM (${select})` : select;
  }
}

function copyTo(path: string, options: string): Use<number> {
  return async (sql, connection) =>
    (await connection.run(`COPY (${sql}) TO ${sqlText(path)} (${options})`)).rowsChanged;
}

async function openScratch(folder: string): Promise<DuckDBInstance> {
  const database = await openDatabase(folder, {
    threads: '1',
    enable_external_file_cache: 'false',
    ...ALLOCATOR,
  });
  const connection = await database.connect();
  await connection.run(TRINO_DIALECT).finally(() => connection.closeSync());
  return database;
}
