import { html } from 'hono/html';
import { cellText, csvLine } from '../../../shared/collection/csv.ts';
import type { Collection, Row } from '../../../shared/collection/reader.ts';
import { messageOf } from '../../../shared/errors.ts';
import { TABLES } from '../../../shared/schema/tables.ts';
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
  table,
} from '../parts/markup.ts';

const EXAMPLE = 'SELECT doc_id, url, title, language\nFROM documents\nORDER BY in_degree DESC\nLIMIT 20';
const MOST_ROWS = 200;
const LIMIT_SECONDS = 30;
const CSV_CHUNK_LENGTH = 1 << 16;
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

/** Every row, as it comes. A fault before the first chunk gives the screen; a later one breaks the download. */
export async function csvDownload(
  collection: Collection,
  sql: string | undefined = '',
  left: AbortSignal,
): Promise<Screen | Response> {
  const chunks = csvChunks(collection, sql, left);
  let next: IteratorResult<string>;
  try {
    next = await chunks.next();
  } catch (error) {
    return refusal(sql, messageOf(error));
  }
  const body = new ReadableStream<Uint8Array>({
    async pull(controller): Promise<void> {
      if (next.done) return controller.close();
      controller.enqueue(Buffer.from(next.value));
      next = await chunks.next();
    },
    cancel: async () => void (await chunks.return()),
  });
  return new Response(body, {
    headers: {
      'content-type': 'text/csv; charset=utf-8',
      'content-disposition': 'attachment; filename="query.csv"',
    },
  });
}

async function* csvChunks(
  collection: Collection,
  sql: string,
  signal: AbortSignal,
): AsyncGenerator<string, void> {
  const rows = collection.sql(sql, [], signal);
  const columns = await rows.columns();
  // Without the mark, Excel reads a CSV file in the system's legacy encoding.
  let chunk = `\uFEFF${csvLine(columns)}`;
  for await (const row of rows) {
    chunk += csvLine(columns.map((name) => row[name]));
    if (chunk.length < CSV_CHUNK_LENGTH) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}

async function firstRows(collection: Collection, sql: string, signal: AbortSignal): Promise<Content> {
  const began = performance.now();
  const result = collection.sql(sql, [], signal);
  const columns = await result.columns();
  const rows: Row[] = [];
  for await (const row of result) if (rows.push(row) > MOST_ROWS) break;
  const count =
    rows.length > MOST_ROWS ? `The first ${MOST_ROWS} rows; the CSV has all` : plural(rows.length, 'row');
  return [
    note(`${count} (${Math.round(performance.now() - began)} ms)`),
    table(
      'Result',
      rows.slice(0, MOST_ROWS),
      columns.map((name) => ({
        heading: name,
        cell: (row) => cell(row[name]),
        kind: rows.some((row) => typeof row[name] === 'number') ? 'number' : undefined,
      })),
    ),
  ];
}

function cell(value: unknown): Markup {
  if (value === null) return html`<i>null</i>`;
  const text = cellText(value);
  return DOCUMENT_ID.test(text) ? html`<a href="${documentPath(text)}">${text}</a>` : crawled(text);
}

function refusal(sql: string, message: string): Screen {
  return { ...screenOf(sql, alert(message)), status: 400 };
}

function screenOf(sql: string, result: Content): Screen {
  // A parser drops the first line break in a textarea, so one is given for it to drop.
  const body = html`<h1>SQL</h1>
    <form class="controls" action="/sql">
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
