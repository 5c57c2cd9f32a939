import { html } from 'hono/html';
import type { Fate, UrlReport } from '../../../shared/collection/url-fates.ts';
import {
  type Content,
  crawled,
  documentLink,
  documentPath,
  type Markup,
  note,
  number,
  plural,
  readableUrl,
  table,
  urlPath,
  urlText,
} from '../parts/markup.ts';
import { toneOf } from '../parts/outcomes.ts';
import { anchorList } from './document-links.ts';

export function urlView({ url, fates, document, linkedFrom, linkingPages, similar }: UrlReport): Content {
  const step = ({ url, outcome, reason }: Fate): Markup =>
    html`<li class="${toneOf(outcome ?? '')}">${crawled(reason, 1000)} ${outcome && html`<code>${outcome}</code>`}${urlText(url)}</li>`;
  const links = table<UrlReport['linkedFrom'][number]>('Pages that link to it', linkedFrom, [
    { heading: 'From', kind: 'wide', cell: documentLink },
    { heading: 'Anchors', kind: 'wide', cell: ({ anchors }) => anchorList(anchors) },
  ]);
  const all =
    document?.url === url && html` <a href="${documentPath(document.doc_key)}?view=in">Show all in-links</a>`;
  return html`<h2>What happened to this URL</h2>
    <div class="card"><ol class="fates">${fates.map(step)}</ol>
      ${document && html`<p class="found">Its document: <a href="${documentPath(document.doc_key)}">${crawled(document.title.trim() || 'Untitled', 200)}</a></p>`}
      ${similar.map((other) => html`<p class="found">Similar: <a href="${urlPath(other)}">${crawled(readableUrl(other))}</a></p>`)}
    </div>
    ${linkingPages > 0 && [html`<h2>Linked from ${plural(linkingPages, 'page')}</h2>`, links]}
    ${linkingPages > linkedFrom.length && note([`These are the first ${number(linkedFrom.length)}.`, all])}`;
}
