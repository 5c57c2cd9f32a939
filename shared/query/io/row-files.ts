import { createWriteStream } from 'node:fs';
import { mkdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, extname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { csvLine } from '../../collection/csv.ts';
import { openDatabase, sqlPath, sqlText } from '../../collection/database.ts';
import { InputError, messageOf } from '../../errors.ts';
import { createTempFolder } from '../../storage/temp-folders.ts';
import { type ColumnType, columnsOf, noteTypes, type SeenType } from '../plan/column-types.ts';
import type { Row } from '../plan/plan.ts';
import type { Profile } from '../plan/profile.ts';

export type FileFormat = 'csv' | 'jsonl' | 'parquet';

const FORMATS: Record<string, FileFormat> = {
  '.csv': 'csv',
  '.jsonl': 'jsonl',
  '.ndjson': 'jsonl',
  '.parquet': 'parquet',
};
const DUCKDB_TYPES: Record<ColumnType, string> = {
  string: 'VARCHAR',
  bigint: 'BIGINT',
  double: 'DOUBLE',
  boolean: 'BOOLEAN',
  json: 'VARCHAR',
  'array<string>': 'VARCHAR[]',
  'array<bigint>': 'BIGINT[]',
  'array<double>': 'DOUBLE[]',
};

export function formatByName(path: string): FileFormat {
  const format = FORMATS[extname(path).toLowerCase()];
  if (format) return format;
  throw new InputError(`${path} does not end in .csv, .jsonl or .parquet, so the format must be given.`);
}

/** Has `write` make a draft, which takes the file's place only when it is whole. */
export async function replaceFile(path: string, write: (draft: string) => Promise<unknown>): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  if (existing?.isDirectory()) throw new InputError(`${path} is a folder; name a file.`);
  // A device or a pipe, such as /dev/stdout, must not be replaced.
  if (existing && !existing.isFile()) return void (await write(path));
  // The name is fixed, so that the next run replaces what a killed one left.
  const draft = join(dirname(path), `.${basename(path)}.draft`);
  await mkdir(dirname(path), { recursive: true })
    .then(() => writeFile(draft, ''))
    .catch((error: unknown) => {
      throw new InputError(`${path} cannot be written: ${messageOf(error)}`);
    });
  try {
    await write(draft);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

export async function writeRowFile(
  rows: AsyncIterable<Row>,
  names: string[],
  path: string,
  format: FileFormat,
): Promise<void> {
  if (format === 'parquet') return writeParquet(rows, names, path);
  async function* lines(): AsyncIterable<string> {
    if (format === 'csv') yield csvLine(names);
    for await (const row of rows) {
      yield format === 'csv' ? csvLine(names.map((name) => row[name])) : `${JSON.stringify(row)}\n`;
    }
  }
  await pipeline(lines, createWriteStream(path));
}

/** A column's type is known only after its last value, so the rows wait in a file. */
async function writeParquet(rows: AsyncIterable<Row>, names: string[], path: string): Promise<void> {
  if (names.length === 0) throw new InputError('Parquet needs at least one column.');
  const types: SeenType[] = [];
  using scratch = createTempFolder('rows');
  const waiting = join(scratch.path, 'rows.jsonl');
  async function* lines(): AsyncIterable<string> {
    for await (const row of rows) {
      noteTypes(types, names, row);
      yield `${JSON.stringify({ ...names.map((name) => row[name] ?? null) }, wellFormed)}\n`;
    }
  }
  await pipeline(lines, createWriteStream(waiting));
  const columns = columnsOf(types, names);
  const schema = columns.map(({ type }, index) => `'${index}': '${DUCKDB_TYPES[type]}'`);
  const named = columns.map(({ name }, index) => `"${index}" AS "${name.replaceAll('"', '""')}"`);
  const database = await openDatabase(scratch.path, { threads: '1' });
  try {
    const connection = await database.connect();
    await connection.run(
      `COPY (SELECT ${named.join(', ')} FROM read_json(${sqlPath(waiting)}, format = 'newline_delimited',
        maximum_object_size = 134217728, columns = {${schema.join(', ')}})) TO ${sqlText(path)} (FORMAT parquet, COMPRESSION zstd)`,
    );
    connection.closeSync();
  } finally {
    database.closeSync();
  }
}

/** How full an earlier result is. Nothing for a file that is missing or holds no rows that can be read. */
export async function profileOfFile(path: string, format: FileFormat): Promise<Profile | undefined> {
  const file = await stat(path).catch(() => undefined);
  if (!file?.isFile() || file.size === 0) return undefined;
  const scans = {
    csv: `read_csv(${sqlPath(path)}, header = true, all_varchar = true, delim = ',', quote = '"', escape = '"', max_line_size = 33554432)`,
    jsonl: `read_json(${sqlPath(path)}, format = 'newline_delimited', maximum_depth = 1)`,
    parquet: `read_parquet(${sqlPath(path)})`,
  };
  using scratch = createTempFolder('rows');
  const database = await openDatabase(scratch.path, { threads: '1' });
  const connection = await database.connect();
  try {
    const result = await connection.runAndReadAll(
      `SELECT count(*), count_if(COLUMNS(*)::VARCHAR NOT IN ('', '""', '[]', 'null')) FROM ${scans[format]}`,
    );
    const [rows = 0, ...counts] = result.getRows()[0]?.map(Number) ?? [];
    const names = result.columnNames().slice(1);
    return { rows, filled: Object.fromEntries(names.map((name, at) => [name, counts[at] ?? 0])) };
  } catch {
    return undefined;
  } finally {
    connection.closeSync();
    database.closeSync();
  }
}

function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? value.toWellFormed() : value;
}
