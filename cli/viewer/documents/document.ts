import { html } from 'hono/html';
import { HTTPException } from 'hono/http-exception';
import type { Collection } from '../../../shared/collection/reader.ts';
import type { FullRow } from '../../../shared/schema/tables.ts';
import { normalizeUrl } from '../../../shared/web/urls.ts';
import type { Screen } from '../parts/frame.ts';
import {
  address,
  type Content,
  crawled,
  documentPath,
  facts,
  type Markup,
  moment,
  note,
  type Query,
  readableUrl,
  size,
  tabs,
  urlPath,
} from '../parts/markup.ts';
import { linksView } from './document-links.ts';
import { cookedView, normalizedView, rawView, tokenizedView } from './variants.ts';

type DocumentRow = FullRow<'documents'>;
type View = (collection: Collection, document: DocumentRow, query: Query) => Promise<Content>;

const VIEWS: [name: string, label: string, view: View][] = [
  ['areas', 'Areas', async (_, document) => areasPlaceholder(document)],
  ['raw', 'Raw', rawView],
  ['normalized', 'Normalized', normalizedView],
  ['cooked', 'Cooked', cookedView],
  ['tokenized', 'Tokenized', tokenizedView],
  ['in', 'In-links', (...given) => linksView('in', ...given)],
  ['out', 'Out-links', (...given) => linksView('out', ...given)],
];

/** By its `doc_key` or its ID. */
export async function readDocument(collection: Collection, name = ''): Promise<DocumentRow> {
  const column = name.includes('_') ? 'doc_id' : 'doc_key';
  const [document] = await collection.rows<DocumentRow>(`FROM documents WHERE ${column} = ?`, [name]);
  if (!document) throw new HTTPException(404, { message: `This collection has no document ${name}.` });
  return document;
}

/** The document's address or, if the collection no longer has it, the one that says why. */
export async function pathOfUrl(collection: Collection, url = ''): Promise<string> {
  const [document] = await collection.rows<DocumentRow>('SELECT doc_key FROM documents WHERE url = ?', [url]);
  return document ? documentPath(document.doc_key) : urlPath(url);
}

export async function documentScreen(
  collection: Collection,
  document: DocumentRow,
  query: Query,
): Promise<Screen> {
  const current = VIEWS.find(([name]) => name === (query.view ?? 'areas'));
  if (!current) throw new HTTPException(404, { message: `A document has no view named ${query.view}.` });
  const title = document.title.trim() || 'Untitled';
  const live = normalizeUrl(document.url);
  const original = document.duplicate_of ? await readDocument(collection, document.duplicate_of) : undefined;
  const body = html`<h1 lang="${document.language}">${crawled(title)}</h1>
    <p class="source">${crawled(readableUrl(document.url), 2048)}
      ${live && html`<a href="${live}" rel="noreferrer" target="_blank">Open the live page</a>`}</p>
    ${describe(document, original)}
    ${tabs(
      'Views of the document',
      VIEWS.map(([name, label]) => [
        address(documentPath(document.doc_key), { view: name }),
        label,
        name === current[0],
      ]),
    )}
    ${await current[2](collection, document, query)}`;
  return { title, body };
}

function describe(document: DocumentRow, original: DocumentRow | undefined): Markup {
  const { template_id: template, site_id: site } = document;
  return facts('facts', [
    ['ID', document.doc_id],
    ['Fetched', moment(document.fetched_at)],
    ['Type', `${document.content_type}, ${document.charset}`],
    ['Size', size(document.bytes)],
    ['Language', document.language],
    ['Layout', [document.layout, document.layout_detail && ` (${document.layout_detail})`]],
    ['Template', template && html`<a href="${address('/documents', { site, template })}">${template}</a>`],
    [
      'Repeats',
      original &&
        html`<a href="${documentPath(original.doc_key)}">${original.doc_id}</a> (${document.duplicate_kind})`,
    ],
    ['Truncated', document.truncated],
    ['Opts out', [document.opt_outs].flat().join(', ')],
  ]);
}

/** A render can take seconds, so the script fetches the areas once the screen is up. */
function areasPlaceholder({ doc_key }: DocumentRow): Markup {
  return html`<div data-load="/_/areas/${doc_key}" aria-live="polite">${note('Laying the page out…')}
    <noscript>${note('Drawing the areas needs JavaScript. The other views do not.')}</noscript></div>`;
}
