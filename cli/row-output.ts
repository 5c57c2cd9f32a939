import { once } from 'node:events';
import type { Writable } from 'node:stream';
import stringWidth from 'string-width';
import { cellText, csvLine } from '../shared/collection/csv.ts';

export type RowFormat = 'table' | 'csv' | 'jsonl';

/** Values by column name, or in the columns' order. */
type Row = Record<string, unknown> | unknown[];
type Rows = Iterable<Row> | AsyncIterable<Row>;

/** A table's columns are as wide as its first rows need, so that any number of rows can stream. */
const MEASURED_ROWS = 1000;
const MAX_CELL_WIDTH = 120;
const WRITE_LENGTH = 1 << 16;
const ESCAPES: Record<string, string> = { '\n': '\\n', '\t': '\\t', '\r': '\\r' };

/** Gives the number of rows. A reader that stops early, as `head` does, is no error. */
export async function writeRows(
  rows: Rows,
  columns: string[],
  format: RowFormat,
  stream: Writable,
): Promise<number> {
  let count = 0;
  async function* values(): AsyncGenerator<unknown[]> {
    for await (const row of rows) {
      count++;
      yield Array.isArray(row) ? row : columns.map((name) => row[name]);
    }
  }
  await writeText({ table: tableLines, csv: csvLines, jsonl: jsonLines }[format](values(), columns), stream);
  return count;
}

/** Writes as fast as the stream takes it, and leaves the stream open. */
export async function writeText(pieces: AsyncIterable<string | Uint8Array>, stream: Writable): Promise<void> {
  let failure: NodeJS.ErrnoException | undefined;
  stream.once('error', (error) => {
    failure = error;
  });
  const write = async (chunk: string | Uint8Array): Promise<void> => {
    if (!failure && chunk.length > 0 && !stream.write(chunk))
      await once(stream, 'drain').catch(() => undefined);
  };
  let text = '';
  try {
    for await (const piece of pieces) {
      if (typeof piece === 'string') text += piece;
      if (typeof piece === 'string' && text.length < WRITE_LENGTH) continue;
      await write(text);
      text = '';
      if (typeof piece !== 'string') await write(piece);
      if (failure) break;
    }
  } finally {
    await write(text);
  }
  if (failure && failure.code !== 'EPIPE') throw failure;
}

async function* csvLines(rows: AsyncIterable<unknown[]>, columns: string[]): AsyncGenerator<string> {
  yield csvLine(columns);
  for await (const row of rows) yield csvLine(row);
}

async function* jsonLines(rows: AsyncIterable<unknown[]>, columns: string[]): AsyncGenerator<string> {
  for await (const row of rows) {
    yield `${JSON.stringify(Object.fromEntries(columns.map((name, at) => [name, row[at] ?? null])))}\n`;
  }
}

async function* tableLines(rows: AsyncGenerator<unknown[]>, columns: string[]): AsyncGenerator<string> {
  const first: string[][] = [];
  const isText = columns.map(() => false);
  while (first.length < MEASURED_ROWS) {
    const { done, value: row } = await rows.next();
    if (done) break;
    for (const [at, value] of row.entries()) isText[at] ||= typeof value !== 'number' && value !== null;
    first.push(row.map(shown));
  }
  const names = columns.map(shown);
  const widths = names.map((name, at) =>
    Math.max(...[name, ...first.map((row) => row[at] ?? '')].map(widthOf)),
  );
  const line = (cells: string[]): string => {
    const padded = cells.map((cell, at) => {
      const space = ' '.repeat(Math.max(0, (widths[at] ?? 0) - widthOf(cell)));
      return isText[at] ? cell + space : space + cell;
    });
    return `${padded.join('  ').trimEnd()}\n`;
  };
  yield line(names);
  yield line(widths.map((width) => '-'.repeat(width)));
  yield* first.map(line);
  for await (const row of rows) yield line(row.map(shown));
}

function widthOf(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : stringWidth(text);
}

/** On one line, and with nothing that a terminal would act on. A URL is never cut. */
export function shown(value: unknown): string {
  const text = cellText(value);
  const isLong = text.length > MAX_CELL_WIDTH && !/^https?:\/\/\S+$/.test(text);
  const kept = isLong ? `${text.slice(0, MAX_CELL_WIDTH - 1).replace(/\p{Cs}$/u, '')}…` : text;
  return kept.replace(
    /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (control) => ESCAPES[control] ?? `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
