import { pipeline } from 'node:stream';
import { CsvError, type Options, parse } from 'csv-parse';
import { parse as parseAll } from 'csv-parse/sync';
import { InputError } from '../../errors.ts';
import type { Row, Source } from '../plan/plan.ts';

type CsvSource = Source & { source: 'csv' };

const SEPARATORS = [',', ';', '\t', '|'];
const NO_SEPARATOR = '\0';
const SAMPLE_LINES = 200;
const READING: Options = {
  relax_column_count: true,
  relax_quotes: true,
  trim: true,
  max_record_size: 16 << 20,
};

/** Rows of text under the file's header. Empty cells are null, and empty rows and a title above are passed over. */
export async function* csvRows(
  lines: AsyncIterable<string>,
  source: CsvSource,
  columns: Set<string>,
  wanted: readonly string[] = [],
): AsyncIterable<Row> {
  const { location } = source;
  const rest = lines[Symbol.asyncIterator]();
  const sample: string[] = [];
  for (let next = await rest.next(); !next.done; next = await rest.next()) {
    if (sample.push(next.value) >= SAMPLE_LINES) break;
  }
  const { delimiter, titleLines } = layoutOf(sample, source, wanted);
  async function* text(): AsyncIterable<string> {
    // The title's lines are emptied, not removed, to keep the line numbers.
    yield `${sample.fill('', 0, titleLines).join('\n')}\n`;
    for await (const line of { [Symbol.asyncIterator]: () => rest }) yield `${line}\n`;
  }

  let header = source.columns;
  let titles = header;
  for (const name of header ?? []) columns.add(name);
  try {
    for await (const { record, info } of pipeline(
      text(),
      parse({ ...READING, delimiter, info: true }),
      () => {},
    )) {
      const cells = filledCells(record);
      if (cells.length === 0 || /^```\w*$/.test(cells.join()) || repeatsHeader(cells, titles)) continue;
      if (header) yield rowOf(header, cells, `${location}: line ${info.lines}`);
      else {
        titles = cells;
        header = headerOf(cells, location).map((name) => spelledAs(wanted, name, cells));
        for (const name of header) if (name) columns.add(name);
      }
    }
  } catch (error) {
    throw error instanceof CsvError ? new InputError(`${location}: ${error.message}`) : error;
  }
  if (!header) throw new InputError(`${location} has no header`);
}

/** The header is the first line that names every column that the query reads, or else the first of several cells. */
function layoutOf(
  sample: string[],
  source: CsvSource,
  wanted: readonly string[],
): { delimiter: string; titleLines: number } {
  // Excel may name the separator on a first line of its own.
  const named = /^"?sep=(.)"?$/.exec(sample[0] ?? '')?.[1];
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
    .normalize()
    .toLowerCase()
    .replace(/[\s_"-]/g, '');
}

function rowOf(header: string[], cells: string[], place: string): Row {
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

/** Trimmed, and without the empty cells that a spreadsheet leaves at the end. */
function filledCells(record: string[]): string[] {
  const cells = record.map((cell) => cell.trim());
  return cells.slice(0, cells.findLastIndex(Boolean) + 1);
}

function recordsOf(sample: string[], delimiter: string): string[][] {
  const records: string[][] = parseAll(sample.join('\n'), {
    ...READING,
    delimiter,
    skip_records_with_error: true,
  });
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
