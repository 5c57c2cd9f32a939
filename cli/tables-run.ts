import { checkDestination } from '../shared/collection/exports/destination.ts';
import { writeWholeFile } from '../shared/collection/exports/export.ts';
import { type Collection, openCollection } from '../shared/collection/reader.ts';
import {
  type FoundTable,
  findTables,
  isWorthListing,
  tableNamed,
} from '../shared/collection/tables/found-tables.ts';
import { parseExamples, tableLike } from '../shared/collection/tables/like.ts';
import { TABLE_FORMATS } from '../shared/collection/tables/table-files.ts';
import { type Cell, flatCell, readTable } from '../shared/collection/tables/table-rows.ts';
import { InputError } from '../shared/errors.ts';
import { shown, writeRows, writeText } from './row-output.ts';
import { counted } from './summary.ts';

type Format = 'table' | keyof typeof TABLE_FORMATS;

export interface TablesFlags {
  like?: string;
  out?: string;
  format?: Format;
  all?: boolean;
}

const LISTED_TABLES = 10;
const LISTED_COLUMNS = 30;
const SAMPLE_WIDTH = 70;

export async function runTables(dir: string, given: string[], flags: TablesFlags): Promise<void> {
  const { like, out, all } = flags;
  if (like === undefined && given.some((text) => text.includes('=')))
    throw new InputError('Columns by example need the page that they are from: --like URL.');
  if (like === undefined && given.length > 1) throw new InputError('Give one table at a time.');
  const examples = like === undefined ? [] : parseExamples(given);
  const format = formatOf(flags);
  await using collection = await openCollection(dir);
  if (out !== undefined) await checkDestination(out, false);
  const tables = await findTables(collection);
  if (like === undefined && given.length === 0 && format === 'table')
    return await listTables(collection, dir, tables, all);

  const table =
    like === undefined
      ? tableNamed(tables, given[0] ?? '1')
      : await tableLike(collection, tables, like, examples);
  const { columns, rows } = readTable(collection, table, { all });
  let count = 0;
  async function* counting(change: (row: Cell[]) => Cell[]): AsyncGenerator<Cell[]> {
    for await (const row of rows) {
      count++;
      yield change(row);
    }
  }
  if (format === 'table') {
    await writeRows(
      counting((row) => row.map(flatCell)),
      columns.map(({ name }) => name),
      format,
      process.stdout,
    );
  } else {
    const pieces: AsyncIterable<string | Uint8Array> = TABLE_FORMATS[format]({
      columns,
      rows: counting((row) => row),
    });
    await (out === undefined
      ? writeText(pieces, process.stdout)
      : writeWholeFile(out, format === 'csv' ? markedAsUtf8(pieces) : pieces, /\.gz$/i.test(out)));
  }
  console.error(`${counted(count, 'row')} of ${table.name}, in ${counted(columns.length, 'column')}.`);
  for (const { name, fields, filled } of examples.length > 0 ? table.columns : [])
    console.error(
      shown(`  ${name} is the field ${fields[0]}, which ${counted(filled, 'row')} of ${table.name} have`),
    );
}

/** Without a byte order mark, Excel garbles every € and £. */
async function* markedAsUtf8(
  pieces: AsyncIterable<string | Uint8Array>,
): AsyncGenerator<string | Uint8Array> {
  yield '\ufeff';
  yield* pieces;
}

function formatOf({ format, out }: TablesFlags): Format {
  if (out === undefined) {
    if (format === 'parquet') throw new InputError('--format parquet writes a file: give --out.');
    return format ?? 'table';
  }
  const chosen =
    format ?? (/\.(csv|jsonl|parquet)(?:\.gz)?$/.exec(out.toLowerCase())?.[1] as Format | undefined);
  if (chosen && chosen !== 'table') return chosen;
  throw new InputError('Name --out .csv, .jsonl or .parquet, or give one of these as --format.');
}

async function listTables(
  collection: Collection,
  dir: string,
  tables: FoundTable[],
  all = false,
): Promise<void> {
  const worthy = all ? tables : tables.filter(isWorthListing);
  const listed = all ? worthy : worthy.slice(0, LISTED_TABLES);
  for (const table of listed) console.log(`${await describe(collection, table, all)}\n`);
  if (worthy.length > listed.length)
    console.log(
      `${counted(worthy.length - listed.length, 'smaller table')} not shown; --all lists every one.`,
    );
  const [first] = listed;
  if (!first)
    return console.log(
      'No table was found: the pages state nothing, and no two fill in one template with more than a title.',
    );
  const name = tables.filter((table) => table.name === first.name).length > 1 ? first.number : first.name;
  console.log(`To export one: sitefold tables ${dir} ${name} --out ${first.name}.csv`);
}

/** With the fullest of its first rows. */
async function describe(collection: Collection, table: FoundTable, all: boolean): Promise<string> {
  const { columns, rows } = readTable(collection, table, { limit: 20 });
  const filled = (row: Cell[]): number => row.filter(Boolean).length;
  const sample = (await Array.fromAsync(rows)).reduce((a, b) => (filled(b) > filled(a) ? b : a), []);
  const listed = columns.slice(0, all ? undefined : LISTED_COLUMNS).map(({ name }) => shown(name));
  const width = Math.max(...listed.map((name) => name.length));
  const lines = listed.map((name, at) => {
    const value = shown(flatCell(sample[at] ?? null));
    const isLong = value.length > SAMPLE_WIDTH && at > 0;
    return `   ${name.padEnd(width)}  ${isLong ? `${[...value].slice(0, SAMPLE_WIDTH - 1).join('')}…` : value}`.trimEnd();
  });
  if (columns.length > listed.length)
    lines.push(`   and ${counted(columns.length - listed.length, 'more column')}`);
  const size = `${counted(table.rows, 'row')} from ${counted(table.pages, 'page')} of ${table.site}`;
  return [shown(`${table.number}. ${table.name}: ${size}`), ...lines].join('\n');
}
