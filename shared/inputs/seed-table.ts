import { InputError } from '../errors.ts';
import {
  csvRecords,
  NO_SEPARATOR,
  namedSeparator,
  type CsvRecord as Row,
  SAMPLE_LINES,
  SEPARATORS,
} from './csv.ts';
import { LONGEST_LINE, linesOf } from './seed-limits.ts';
import { hasScheme, parseSeed, type SeedEntry } from './seed-urls.ts';

interface Column {
  index: number;
  /** The line of the header, or 0. */
  headerLine: number;
}

/** A first cell of "#" or "#12" numbers rows, and is no comment. */
const COMMENT = /^\s*"?#(?!\d*"?[,;\t|])/;
const OPENS_CELL = /(^|[\t,;|]) *"[^"]*$/;
/** Names of the seed column, the surest first. */
const HEADERS = [
  /^((seed|start) ?)?ur[li]s?$|^seeds?$/,
  /^(web ?sites?|home ?pages?|links?|web address)$|^\w+ ur[li]s?$/,
  /^(sites?|domains?|hosts?)( ?names?)?$/,
];

/** The seeds of a list or a table. `isTable` is what the file's name says; the content may say so too. */
export function readSeedTable(text: string, isTable: boolean): Iterable<SeedEntry> {
  const lines = (): Generator<string> => withoutComments(text);
  const filled = lines().filter((line) => line.trim());
  const separator = chooseSeparator(
    sampleOf(filled, (line) => line.length),
    isTable,
  );
  const sample = sampleOf(readRows(lines(), separator), ({ cells }) => cells.length);
  const column = namedColumn(sample) ?? likeliestColumn(sample);
  const rows = readRows(lines(), separator);
  const entry = ({ line }: Row, cell: string): SeedEntry => ({ place: `line ${line}`, text: cell });
  if (!column) return rows.flatMap((row) => row.cells.flatMap(seedTexts).map((cell) => entry(row, cell)));
  const header = sample.find(({ line }) => line === column.headerLine)?.cells[column.index];
  return rows
    .filter(({ line, cells }) => line > column.headerLine && cells[column.index] !== header)
    .map((row) => entry(row, row.cells[column.index] ?? ''));
}

/** Comments are emptied, to keep the line numbers. A line that ends a quoted cell is none, though it starts with #. */
function* withoutComments(text: string): Generator<string> {
  let isInCell = false;
  for (const line of linesOf(text)) {
    const bare = line.includes('"') ? line.replaceAll('""', '') : '';
    const isComment =
      (COMMENT.test(line) || namedSeparator(line) !== undefined) && !(isInCell && /^\s*#.*"/.test(bare));
    if (!isComment && bare.includes('"')) isInCell = OPENS_CELL.test(bare);
    yield isComment ? '' : line;
  }
}

function sampleOf<T>(items: Iterable<T>, sizeOf: (item: T) => number): T[] {
  const sample: T[] = [];
  let size = 0;
  for (const item of items) {
    size += sizeOf(item);
    if (sample.push(item) === SAMPLE_LINES || size > LONGEST_LINE) break;
  }
  return sample;
}

/** Several seeds may share a line, but a line with other words stays whole, to be reported. */
function seedTexts(cell: string): string[] {
  const words = cell.split(/[,;]?\s+/).filter(Boolean);
  return words.length < 2 || words.every(parseSeed) ? words : [cell];
}

function* readRows(lines: Iterable<string>, separator: string): Generator<Row> {
  for (const { line, cells } of separator === NO_SEPARATOR ? listRows(lines) : csvRecords(lines, separator)) {
    const trimmed = cells.map((cell) => cell.replace(/\s#.*/s, '').trim());
    if (trimmed.some(Boolean)) yield { line, cells: trimmed };
  }
}

function* listRows(lines: Iterable<string>): Generator<Row> {
  let line = 0;
  for (const text of lines) yield { line: ++line, cells: [text.replace(/^\s*"(.*)"\s*$/, '$1')] };
}

function chooseSeparator(sample: string[], isTable: boolean): string {
  const list = [...readRows(sample, NO_SEPARATOR)];
  if (namedColumn(list)) return NO_SEPARATOR;
  const seedRows = (rows: Row[]): Row[] => rows.filter(({ cells }) => cells.some(parseSeed));
  const listed = seedRows(list).length;
  // Of two that do as well, a tab is the one that no URL holds.
  const candidates = [...new Set(['\t', ...SEPARATORS])].map((separator) => {
    const rows = [...readRows(sample, separator)];
    const seeded = seedRows(rows);
    const split = seeded.filter(({ cells }) => cells.length > 1).length;
    const isNamed = namedColumn(rows) !== undefined;
    const fits = isNamed || (split > seeded.length / 2 && (isTable || seeded.length > listed));
    return { separator, score: fits ? split + (isNamed ? SAMPLE_LINES : 0) : 0 };
  });
  const best = candidates.reduce((a, b) => (b.score > a.score ? b : a));
  return best.score > 0 ? best.separator : NO_SEPARATOR;
}

/** The column under a header that names it. Of the rows above the header, one may mention a site. */
function namedColumn(rows: Row[]): Column | undefined {
  const seeded = rows.filter(({ cells }) => cells.some(parseSeed));
  const holdsSeeds = (index: number, line: number): boolean => {
    const above = seeded.filter((row) => row.line <= line);
    if (above.length > 1 || above.some(({ cells }) => cells.length === 1 || hasScheme(cells[index] ?? '')))
      return false;
    return seeded.length === 0 || seeded.some((row) => row.line > line && parseSeed(row.cells[index] ?? ''));
  };
  for (const name of HEADERS) {
    for (const { line, cells } of rows.filter((row) => !seeded.includes(row))) {
      const index = cells.findIndex(
        (cell, at) =>
          name.test(cell.toLowerCase().replace(/(?:[^\S\t]|[_-])+/g, ' ')) && holdsSeeds(at, line),
      );
      if (index >= 0) return { index, headerLine: line };
    }
  }
  return undefined;
}

/** The column that holds the most seeds. None when every cell is meant as one. */
function likeliestColumn(rows: Row[]): Column | undefined {
  if (rows.every(({ cells }) => cells.length === 1 || cells.every((cell) => !cell || parseSeed(cell))))
    return undefined;
  const scores: number[] = [];
  for (const { cells } of rows) {
    for (const [index, cell] of cells.entries()) {
      scores[index] = (scores[index] ?? 0) + (parseSeed(cell) ? 1 + Number(hasScheme(cell)) : 0);
    }
  }
  const best = scores.reduce((a, b) => Math.max(a, b));
  const [index, last] = [scores.indexOf(best), scores.lastIndexOf(best)];
  if (index !== last) {
    throw new InputError(`columns ${index + 1} and ${last + 1} both hold URLs; head the seeds' column "url"`);
  }
  const firstSeed = rows.findIndex(({ cells }) => parseSeed(cells[index] ?? ''));
  // A title and a header in words of their own are no bad lines, but a broken URL is one.
  const header = rows.slice(0, firstSeed).findLast(({ cells }) => !/:\/|\w\.\w/.test(cells[index] ?? ''));
  return { index, headerLine: header?.line ?? 0 };
}
