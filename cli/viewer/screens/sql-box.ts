import { html } from 'hono/html';
import { cellText, csvLine } from '../../../shared/collection/csv.ts';
import type { Collection, Row } from '../../../shared/collection/reader.ts';
import { messageOf } from '../../../shared/errors.ts';
import { TABLES } from '../../../shared/schema/tables.ts';
import { csvResponse } from '../parts/download.ts';
import type { Screen } from '../parts/frame.ts';
import {
  address,
  alert,
  type Content,
  crawled,
  documentPath,
  type Markup,
  note,
  plural,
  shorten,
  table,
} from '../parts/markup.ts';

const EXAMPLE = 'SELECT doc_id, url, title, language\nFROM documents\nORDER BY in_degree DESC\nLIMIT 20';
const MOST_ROWS = 200;
const LIMIT_SECONDS = 30;
const SHORT_CELL = 300;
/** The long cells of a screen share this many characters. */
const MOST_CHARACTERS = 4_000_000;
const DOCUMENT_ID = /^\d{7,}_\d{7,}$/;

export async function sqlScreen(
  collection: Collection,
  sql: string | undefined,
  left: AbortSignal,
): Promise<Screen> {
  if (sql === undefined) return screenOf(EXAMPLE, undefined);
  const overdue = AbortSignal.timeout(LIMIT_SECONDS * 1000);
  try {
    return screenOf(sql, await firstRows(collection, sql, AbortSignal.any([left, overdue])));
  } catch (error) {
    const late = `The query was stopped after ${LIMIT_SECONDS} seconds. The CSV download and \`sitefold sql\` have no limit.`;
    return refusal(sql, overdue.aborted ? late : messageOf(error));
  }
}

/** A fault in the query gives the screen. */
export function csvDownload(
  collection: Collection,
  sql: string | undefined = '',
  left: AbortSignal,
): Promise<Screen | Response> {
  return csvResponse(csvLines(collection, sql, left), 'query.csv').catch((error) =>
    refusal(sql, messageOf(error)),
  );
}

async function* csvLines(collection: Collection, sql: string, signal: AbortSignal): AsyncGenerator<string> {
  const rows = collection.sql(sql, [], signal);
  const columns = await rows.columns();
  yield csvLine(columns);
  for await (const row of rows) yield csvLine(columns.map((name) => row[name]));
}

async function firstRows(collection: Collection, sql: string, signal: AbortSignal): Promise<Content> {
  const began = performance.now();
  const result = collection.sql(sql, [], signal);
  const columns = await result.columns();
  const rows: Row[] = [];
  for await (const row of result) if (rows.push(row) > MOST_ROWS) break;
  const count =
    rows.length > MOST_ROWS ? `The first ${MOST_ROWS} rows; the CSV has all` : plural(rows.length, 'row');
  const longCells = rows.flatMap(Object.values).filter((value) => cellText(value).length > SHORT_CELL).length;
  const keys = await documentKeys(collection, rows);
  return [
    note(`${count} (${Math.round(performance.now() - began)} ms)`),
    table(
      'Result',
      rows.slice(0, MOST_ROWS),
      columns.map((name) => ({
        heading: name,
        cell: (row) => cell(row[name], keys, MOST_CHARACTERS / longCells),
        kind: rows.some((row) => typeof row[name] === 'number') ? 'number' : undefined,
      })),
    ),
  ];
}

/** By ID, for the cells that name a document. */
async function documentKeys(collection: Collection, rows: Row[]): Promise<Map<string, string>> {
  const ids = rows
    .flatMap(Object.values)
    .filter((value) => typeof value === 'string' && DOCUMENT_ID.test(value));
  const found = await collection.rows<{ doc_id: string; doc_key: string }>(
    "SELECT doc_id, doc_key FROM documents WHERE doc_id IN (SELECT unnest(string_split(?, ' ')))",
    [ids.join(' ')],
  );
  return new Map(found.map(({ doc_id, doc_key }) => [doc_id, doc_key]));
}

function cell(value: unknown, keys: Map<string, string>, mostLength: number): Markup {
  if (value === null) return html`<i>null</i>`;
  const text = cellText(value);
  const key = keys.get(text);
  if (key) return html`<a href="${documentPath(key)}">${text}</a>`;
  if (text.length <= SHORT_CELL) return crawled(text);
  const rest =
    text.length > mostLength && note('The rest is in the CSV, and is shown for a query of fewer rows.');
  return html`<details class="cell"><summary>${crawled(text, SHORT_CELL / 2)} <small>${plural(text.length, 'character')}</small></summary>
    <pre>${shorten(text, mostLength)}</pre>${rest}</details>`;
}

function refusal(sql: string, message: string): Screen {
  return { ...screenOf(sql, alert(message)), status: 400 };
}

function screenOf(sql: string, result: Content): Screen {
  // A parser drops the first line break in a textarea, so one is given for it to drop.
  const body = html`<h1>SQL</h1>
    <form class="controls" action="/sql" autocomplete="off">
      <label class="whole">One read-only statement, in DuckDB's dialect. Ctrl+Enter runs it.
        <textarea name="q" rows="6" spellcheck="false" autocapitalize="off" required>${'\n'}${sql}</textarea></label>
      <button class="primary">Run</button>
      <button name="format" value="csv">Download CSV</button>
    </form>
    <div class="result">${result}</div>
    <h2>Tables</h2>
    <div class="schema card">${Object.entries(TABLES).map(
      ([
        name,
        { description, columns },
      ]) => html`<details><summary><code>${name}</code> ${description.replaceAll('`', '')}</summary>
        <p><a href="${address('/sql', { q: `SELECT * FROM ${name} LIMIT 20` })}">Show 20 rows</a></p>
        <ul>${columns.map(({ name, description }) => html`<li><code>${name}</code> ${description.replaceAll('`', '')}</li>`)}</ul>
      </details>`,
    )}</div>`;
  return { title: 'SQL', body };
}
