/** The four variants of a document, each shown as text. */
import { html } from 'hono/html';
import type { Collection } from '../../../shared/collection/reader.ts';
import { decodePage } from '../../../shared/page/dom/decode.ts';
import { formatOf } from '../../../shared/page/dom/formats.ts';
import type { FullRow } from '../../../shared/schema/tables.ts';
import { header } from '../../../shared/web/http/exchange.ts';
import { bodyOf, readExchange } from '../areas/archive.ts';
import { type Content, type Markup, note, number, plural, shorten, size } from '../parts/markup.ts';

type DocumentRow = FullRow<'documents'>;

const MOST_CHARACTERS = 100_000;
const MOST_TOKENS = 5000;

export async function rawView(collection: Collection, document: DocumentRow): Promise<Content> {
  const exchange = await readExchange(collection, document);
  const [body, type] = [bodyOf(exchange), header(exchange, 'content-type')];
  const isText = body && !['pdf', 'office'].includes(formatOf(type, document.url, body));
  return [
    note(
      html`As received, from <code>${document.warc_filename}</code> at byte ${number(document.warc_record_offset)}.`,
    ),
    passage('Status and headers', Buffer.from(exchange.head).toString('latin1').trimEnd()),
    isText
      ? passage('Body', decodePage(body, type, document.url).text)
      : note(`The body, of ${size(exchange.body.length)}, cannot be shown as text.`),
  ];
}

export async function normalizedView(collection: Collection, { doc_id }: DocumentRow): Promise<Content> {
  const [row] = await collection.rows<{ html: string }>('SELECT html FROM normalized WHERE doc_id = ?', [
    doc_id,
  ]);
  return passage('Markup in UTF-8', row?.html ?? '');
}

export async function cookedView(
  collection: Collection,
  { doc_id, language }: DocumentRow,
): Promise<Content> {
  const [row] = await collection.rows<FullRow<'cooked'>>('FROM cooked WHERE doc_id = ?', [doc_id]);
  return html`<div class="columns">
    ${passage('Main text', row?.main_text ?? '', language)}
    ${passage('All text', row?.text ?? '', language)}
    ${passage('Markdown', row?.markdown ?? '')}
  </div>`;
}

export async function tokenizedView(
  collection: Collection,
  { doc_id, language }: DocumentRow,
): Promise<Content> {
  const [{ tokens, count } = { tokens: [], count: 0 }] = await collection.rows<{
    tokens: string[];
    count: number;
  }>(`SELECT tokens[:${MOST_TOKENS}] AS tokens, len(tokens) AS count FROM tokenized WHERE doc_id = ?`, [
    doc_id,
  ]);
  return html`${note(`${count > MOST_TOKENS ? `The first ${number(MOST_TOKENS)} of ` : ''}${plural(count, 'token')}`)}
    <p class="tokens card" lang="${language}">${tokens.map((token) => html`<bdi>${shorten(token, 200)}</bdi> `)}</p>`;
}

/** Running text has a language, and code has none. */
function passage(heading: string, text: string, language?: string): Markup {
  return html`<section><h2>${heading}</h2>
    ${text.length > MOST_CHARACTERS && note(`The first ${number(MOST_CHARACTERS)} of ${number(text.length)} characters`)}
    <pre class="card ${language && 'prose'}" lang="${language}">${shorten(text, MOST_CHARACTERS) || html`<i>Empty</i>`}</pre>
  </section>`;
}
