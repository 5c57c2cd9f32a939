import { realpath } from 'node:fs/promises';
import {
  type DuckDBConnection,
  type DuckDBInstance,
  type DuckDBResult,
  StatementType,
} from '@duckdb/node-api';
import { InputError, messageOf } from '../errors.ts';
import { filesOf, type Manifest } from '../schema/manifest.ts';
import { type Table, tablesOf } from '../schema/tables.ts';
import { createTempFolder } from '../storage/temp-folders.ts';
import { openDatabase, sqlColumns, sqlPath, sqlText } from './database.ts';
import { type Edition, openEdition } from './edition.ts';
import { plainValue } from './sql-values.ts';

const COMMENT = /--.*|\/\*[\s\S]*?(?:\*\/|$)/g;
const WRITING =
  /^[\s;]*(?:insert|update|delete|merge|truncate|create|alter|drop)\b|\)\s*(?:insert\s+into|delete\s+from|update\s+\w+\s+set)\b/i;
const READ_ONLY = 'A collection is read-only: give a SELECT, DESCRIBE, SHOW or SUMMARIZE statement.';

export type Row = Record<string, unknown>;
export type SqlParameter = string | number | boolean | null;

/** Rows of plain JSON values, read once as they come. */
export interface Rows<T = Row> extends AsyncIterable<T> {
  /** Runs the query if it has not started. A repeated name gets a suffix. */
  columns(): Promise<string[]>;
}

export interface Collection {
  /** Absolute. */
  folder: string;
  manifest: Manifest;
  /** One statement that only reads, with `?` or `$1` for parameters. A fault in it is an `InputError`. */
  sql<T = Row>(query: string, parameters?: SqlParameter[], signal?: AbortSignal): Rows<T>;
  /** The same, all at once. */
  rows<T = Row>(query: string, parameters?: SqlParameter[], signal?: AbortSignal): Promise<T[]>;
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

/** Opens a published collection. Queries can read its tables and lists, and can reach nothing else. */
export async function openCollection(dir: string): Promise<Collection> {
  const edition = await openEdition(dir);
  const { manifest } = edition;
  const folder = await realpath(dir);
  const scratch = createTempFolder('sql');
  const database = await openDatabase(scratch.path);
  const close = async (): Promise<void> => {
    database.closeSync();
    scratch[Symbol.dispose]();
    edition[Symbol.dispose]();
  };
  try {
    await createViews(database, edition);
  } catch (error) {
    await close();
    throw new Error(`${dir} is damaged; \`sitefold verify\` says how. ${messageOf(error).split('\n')[0]}`);
  }
  const sql = <T>(query: string, parameters: SqlParameter[] = [], signal?: AbortSignal): Rows<T> =>
    rowsOf(database, query, parameters, signal);
  const rows = <T>(query: string, parameters?: SqlParameter[], signal?: AbortSignal): Promise<T[]> =>
    Array.fromAsync(sql<T>(query, parameters, signal));
  return { folder, manifest, sql, rows, close, [Symbol.asyncDispose]: close };
}

async function createViews(database: DuckDBInstance, { manifest, pathOf }: Edition): Promise<void> {
  const pathsOf = (table: string): string[] =>
    filesOf({ ...manifest, stagedIn: undefined }, table).map(({ path }) => pathOf(path));
  // A collection of an earlier version may lack a table.
  const tables = Object.entries(tablesOf(manifest.settings)).filter(([name]) => pathsOf(name).length > 0);
  const folders = tables.map(([, table]) => pathOf(`${table.folder}/`));
  const statements = [
    "SET GLOBAL TimeZone = 'UTC'",
    ...tables.map(([name, table]) => `CREATE VIEW "${name}" AS FROM ${scanOf(table, pathsOf(name))}`),
    // DuckDB checks a path both as a pattern and as the file that the pattern finds.
    `SET allowed_directories = [${[...folders.map(sqlPath), ...folders.map(sqlText)].join(', ')}]`,
    'SET enable_external_access = false',
    'SET lock_configuration = true',
  ];
  const connection = await database.connect();
  try {
    await connection.run(statements.join(';\n'));
  } finally {
    connection.closeSync();
  }
}

function scanOf({ format, columns }: Table, paths: string[]): string {
  // Without this, a folder such as crawl=2026 in the path would become a column.
  const files = `[${paths.map(sqlPath).join(', ')}], hive_partitioning = false`;
  if (format === 'parquet') return `read_parquet(${files})`;
  return `read_csv(${files}, columns = ${sqlColumns(columns)}, delim = '\t', quote = '', escape = '',
    header = false, auto_detect = false)`;
}

function rowsOf<T>(
  database: DuckDBInstance,
  query: string,
  parameters: SqlParameter[],
  signal?: AbortSignal,
): Rows<T> {
  /** Yields the column names, and then each chunk's rows. */
  async function* run(): AsyncGenerator<unknown[]> {
    const connection = await database.connect();
    // An interrupt is lost if it comes between two of DuckDB's calls, so it is repeated.
    const watch = signal && setInterval(() => signal.aborted && connection.interrupt(), 50).unref();
    try {
      const result = await execute(connection, query, parameters);
      const columns = result.deduplicatedColumnNames();
      yield columns;
      for await (const chunk of result) {
        signal?.throwIfAborted();
        yield chunk
          .convertRows(plainValue)
          .map((values) => Object.fromEntries(columns.map((name, at) => [name, values[at]])));
      }
      signal?.throwIfAborted();
    } catch (error) {
      throw signal?.aborted ? signal.reason : explain(error);
    } finally {
      clearInterval(watch);
      connection.closeSync();
    }
  }
  const chunks = run();
  let names: Promise<string[]> | undefined;
  const columns = (): Promise<string[]> => (names ??= chunks.next().then(({ value }) => value));
  return {
    columns,
    async *[Symbol.asyncIterator](): AsyncGenerator<T> {
      await columns();
      for await (const rows of chunks) yield* rows as T[];
    },
  };
}

async function execute(
  connection: DuckDBConnection,
  query: string,
  parameters: SqlParameter[],
): Promise<DuckDBResult> {
  const code = query.replace(COMMENT, ' ');
  if (/^[\s;]*$/.test(code)) throw new InputError('The query is empty.');
  const statements = await connection.extractStatements(query);
  if (statements.count !== 1) throw new InputError('Give one SQL statement at a time.');
  // The tables are views, so a statement that writes to one fails before its type is known.
  const statement = await statements.prepare(0).catch((error) => {
    throw WRITING.test(code) ? new InputError(READ_ONLY) : error;
  });
  if (statement.statementType !== StatementType.SELECT) {
    // DuckDB finds a pivot's columns by creating a type.
    if (/\bpivot\b/i.test(query))
      throw new InputError("PIVOT needs its values, as in ON language IN ('en', 'ja').");
    throw new InputError(READ_ONLY);
  }
  if (parameters.length > 0) statement.bind(parameters);
  return statement.stream();
}

/** DuckDB's message starts with the kind of error. All but a few kinds are the query's fault. */
function explain(error: unknown): unknown {
  const message = messageOf(error).replace(/^Failed to extract statements: /, '');
  if (/^(IO|Out of Memory|INTERNAL|FATAL) Error/.test(message)) return error;
  if (message.startsWith('Permission Error')) {
    return new InputError(
      'A query can read only the tables and lists of the collection, and can write nothing.',
    );
  }
  return new InputError(message);
}
