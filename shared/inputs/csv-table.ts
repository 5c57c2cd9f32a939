import { InputError } from '../errors.ts';
import {
  CsvReader,
  type CsvRecord,
  csvRecords,
  NO_SEPARATOR,
  namedSeparator,
  SAMPLE_LINES,
  SEPARATORS,
} from './csv.ts';
import { type NumberedRow, withoutFurniture } from './csv-furniture.ts';

const LONGEST_RECORD = 16 << 20;

export interface CsvSource {
  /** For messages. */
  location: string;
  separator?: string;
  /** The names of the columns, for a file that has no header. */
  columns?: string[];
  /** Reads rows that look like units or totals as data. */
  everyRow?: boolean;
}

export type CsvRow = Record<string, string | null>;

/**
 * Rows of text under the file's header. Empty cells are null, and empty rows and a title above are passed over.
 * `columns` gets the header's names, spelled as `wanted` has them.
 */
export async function* csvRows(
  lines: Iterable<string> | AsyncIterable<string>,
  source: CsvSource,
  columns: Set<string>,
  wanted: readonly string[] = [],
): AsyncIterable<CsvRow> {
  const rows = rowsUnderHeader(recordsIn(lines, source, wanted), source, columns, wanted);
  for await (const { row } of source.everyRow ? rows : withoutFurniture(rows, source.location)) yield row;
}

async function* recordsIn(
  lines: Iterable<string> | AsyncIterable<string>,
  source: CsvSource,
  wanted: readonly string[],
): AsyncIterable<CsvRecord> {
  const sample: string[] = [];
  let reader: CsvReader | undefined;
  function* begin(): Generator<CsvRecord, CsvReader> {
    const { delimiter, titleLines } = layoutOf(sample, source, wanted);
    const begun = new CsvReader(delimiter, LONGEST_RECORD);
    // The title's lines are emptied, not removed, to keep the line numbers.
    for (const line of sample.fill('', 0, titleLines)) yield* begun.push(line);
    return begun;
  }
  for await (const line of lines) {
    if (reader) for (const record of reader.push(line)) yield record;
    else if (sample.push(line) === SAMPLE_LINES) reader = yield* begin();
  }
  yield* (reader ?? (yield* begin())).end();
}

async function* rowsUnderHeader(
  records: AsyncIterable<CsvRecord>,
  { location, columns: given }: CsvSource,
  columns: Set<string>,
  wanted: readonly string[],
): AsyncIterable<NumberedRow> {
  let [header, titles] = [given, given];
  for (const name of header ?? []) columns.add(name);
  for await (const { line, cells: all, isBroken } of records) {
    if (isBroken)
      throw new InputError(`${location}: line ${line} has a quote that is not closed at the end of its cell`);
    const cells = filledCells(all);
    if (cells.length === 0 || /^```\w*$/.test(cells.join()) || repeatsHeader(cells, titles)) continue;
    if (header) yield { line, row: rowOf(header, cells, `${location}: line ${line}`) };
    else {
      titles = cells;
      header = headerOf(cells, location).map((name) => spelledAs(wanted, name, cells));
      for (const name of header.filter(Boolean)) columns.add(name);
    }
  }
  if (!header) throw new InputError(`${location} has no header`);
}

/** The header is the first line that names every column that the query reads, or else the first of several cells. */
function layoutOf(
  sample: string[],
  source: CsvSource,
  wanted: readonly string[],
): { delimiter: string; titleLines: number } {
  const named = namedSeparator(sample[0] ?? '');
  const isList = wanted.length === 1 && sample.some((line) => folded(line) === folded(wanted[0] ?? ''));
  const delimiter = source.separator ?? named ?? (isList ? NO_SEPARATOR : likeliestSeparator(sample));
  const first = named ? 1 : 0;
  if (source.columns) return { delimiter, titleLines: first };
  const lines = sample.map((line) => line.split(delimiter).map(folded).filter(Boolean));
  const isWide = usualWidth(recordsOf(sample, delimiter)) > 1;
  const naming = lines.findIndex(
    (cells) => wanted.length > 0 && wanted.every((name) => cells.includes(folded(name))),
  );
  const wide = isWide ? lines.findIndex((cells) => cells.length > 1) : -1;
  return { delimiter, titleLines: Math.max(naming < 0 ? wide : naming, first) };
}

function folded(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_"-]/g, '');
}

function rowOf(header: string[], cells: string[], place: string): CsvRow {
  if (cells.length > header.length) {
    const advice = 'put quotes around a cell that holds the separator';
    throw new InputError(`${place} has ${cells.length} cells under ${header.length} columns; ${advice}`);
  }
  const stray = cells.findIndex((cell, index) => cell && !header[index]);
  if (stray >= 0)
    throw new InputError(`${place} has a value in column ${stray + 1}, which the header does not name`);
  return Object.fromEntries(header.flatMap((name, index) => (name ? [[name, cells[index] || null]] : [])));
}

/** As in files that were joined end to end. In a list with one column it could be a value. */
function repeatsHeader(cells: string[], titles: string[] = []): boolean {
  return titles.length > 1 && titles.every((title, index) => title === cells[index]);
}

/** The header "Shop URL" is the column that a query calls shop_url or shopUrl. */
function spelledAs(wanted: readonly string[], name: string, header: string[]): string {
  const isAlike = (other: string): boolean => folded(other) === folded(name);
  return (header.filter(isAlike).length === 1 && wanted.find(isAlike)) || name;
}

function headerOf(cells: string[], location: string): string[] {
  const repeated = cells.find((name, index) => name && cells.indexOf(name) < index);
  if (repeated) throw new InputError(`${location}: the header names ${repeated} twice`);
  if (cells.some((name) => /^(https?|ftp|s3n?):\/\/|^__proto__$/.test(name))) {
    throw new InputError(
      `${location} seems to have no header; add one, or name the columns with { columns: […] }`,
    );
  }
  return cells;
}

/** Without the empty cells that a spreadsheet leaves at the end. */
function filledCells(cells: string[]): string[] {
  return cells.slice(0, cells.findLastIndex(Boolean) + 1);
}

function recordsOf(sample: string[], delimiter: string): string[][] {
  const records = [...csvRecords(sample, delimiter)].flatMap(({ cells, isBroken }) =>
    isBroken ? [] : [cells],
  );
  return records.filter((record) => filledCells(record).length > 0);
}

/** The most common number of cells, and the larger of two that are as common. */
function usualWidth(records: string[][]): number {
  const widths = [...Map.groupBy(records, (record) => filledCells(record).length)];
  return widths.sort(([a, many], [b, more]) => more.length - many.length || b - a)[0]?.[0] ?? 1;
}

/** The one that gives most lines one width. A list with one column may hold any of them, and is not split. */
function likeliestSeparator(sample: string[]): string {
  const scores = SEPARATORS.map((separator) => {
    const records = recordsOf(sample, separator);
    const groups = [...Map.groupBy(records, (record) => record.length)].filter(([width]) => width > 1);
    const [width = 0, lines = []] = groups.sort(([, a], [, b]) => b.length - a.length)[0] ?? [];
    const isAddress = /:\/\//.test(lines[0]?.[0] ?? '') && records[0] !== lines[0];
    // A share, since a wrong separator also splits the line breaks in quoted cells.
    const share = lines.length / records.length;
    return share > 0.5 && !isAddress ? share * 100 * SAMPLE_LINES + width : 0;
  });
  const best = Math.max(...scores);
  if (best > 0) return SEPARATORS[scores.indexOf(best)] as string;
  const first = sample.find((line) => line.trim()) ?? '';
  return SEPARATORS.find((separator) => first.includes(separator)) ?? NO_SEPARATOR;
}
