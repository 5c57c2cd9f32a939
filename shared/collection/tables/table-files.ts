import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createTempFolder } from '../../storage/temp-folders.ts';
import { csvLine } from '../csv.ts';
import { openDatabase, sqlColumns, sqlPath, sqlText } from '../database.ts';
import { flatCell, type WideTable } from './table-rows.ts';

export const TABLE_FORMATS = { csv: csvOf, jsonl: jsonLinesOf, parquet: parquetOf };

async function* csvOf({ columns, rows }: WideTable): AsyncGenerator<string> {
  yield csvLine(columns.map(({ name }) => name));
  for await (const row of rows) yield csvLine(row.map(flatCell));
}

async function* jsonLinesOf({ columns, rows }: WideTable): AsyncGenerator<string> {
  // Written by hand, since an object would put names such as "2026" first.
  const keys = columns.map(({ name }) => JSON.stringify(name));
  for await (const row of rows)
    yield `{${keys.map((key, at) => `${key}:${JSON.stringify(row[at])}`).join(',')}}\n`;
}

async function* parquetOf({ columns, rows }: WideTable): AsyncGenerator<Uint8Array> {
  using scratch = createTempFolder('table');
  const [source, target] = [join(scratch.path, 'rows.jsonl'), join(scratch.path, 'rows.parquet')];
  const staged = columns.map(
    ({ isList }, at) => ({ name: `c${at}`, isList, type: isList ? 'array<string>' : 'string' }) as const,
  );
  await writeFile(source, jsonLinesOf({ columns: staged, rows }));
  const named = columns.map(({ name }, at) => `c${at} AS "${name.replaceAll('"', '""')}"`);
  const database = await openDatabase(scratch.path);
  try {
    const connection = await database.connect();
    await connection.run(`COPY (
      SELECT ${named.join(', ')} FROM read_json(${sqlPath(source)}, format = 'newline_delimited', columns = ${sqlColumns(staged)})
    ) TO ${sqlText(target)} (FORMAT parquet, COMPRESSION zstd)`);
    connection.closeSync();
  } finally {
    database.closeSync();
  }
  yield* createReadStream(target);
}
