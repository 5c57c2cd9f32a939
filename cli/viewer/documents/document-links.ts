import { html } from 'hono/html';
import type { Collection } from '../../../shared/collection/reader.ts';
import { fatesOf } from '../../../shared/collection/url-fates.ts';
import {
  type Content,
  crawled,
  documentLink,
  documentPath,
  note,
  number,
  plural,
  type Query,
  table,
  urlPath,
  urlText,
} from '../parts/markup.ts';
import { readPage } from '../parts/paging.ts';

/** The document at the link's other end, which an out-link may lack. */
interface LinkRow {
  doc_key: string | null;
  title: string | null;
  url: string;
  anchors: string[];
  type: string;
  nofollow: boolean;
}

const DIRECTIONS = {
  in: { own: 'target_id', other: 'source_id', heading: 'From' },
  out: { own: 'source_id', other: 'target_id', heading: 'To' },
};

/** A row is a line of the linklist, as `in_degree` counts them, with all of its anchors. */
export async function linksView(
  direction: keyof typeof DIRECTIONS,
  collection: Collection,
  document: { doc_id: string; doc_key: string; out_degree: number },
  query: Query,
): Promise<Content> {
  const { own, other, heading } = DIRECTIONS[direction];
  const { rows, total, pager } = await readPage<LinkRow>(
    collection,
    { path: documentPath(document.doc_key), query, perPage: 100 },
    {
      select: `SELECT doc_id, doc_key, title, coalesce(url, target_url) AS url, type,
          list_sort(list(DISTINCT anchor)) AS anchors, bool_and(nofollow) AS nofollow
        FROM links LEFT JOIN documents ON doc_id = ${other} WHERE ${own} = ? GROUP BY ALL`,
      order: 'doc_id, url, type',
      parameters: [document.doc_id],
    },
  );
  const fates = await fatesOf(
    collection,
    rows.flatMap(({ doc_key, url }) => (doc_key ? [] : url)),
  );
  const otherEnd = ({ doc_key, title, url }: LinkRow): Content => {
    if (doc_key) return documentLink({ doc_key, title: title ?? '', url });
    const reasons = fates.get(url)?.map(({ reason }) => reason) ?? [];
    return html`<a class="fate" href="${urlPath(url)}">${crawled(reasons.join(' → '), 500)}</a>${urlText(url)}`;
  };
  const list = table('Links', rows, [
    { heading, kind: 'wide', cell: otherEnd },
    { heading: 'Anchors', kind: 'wide', cell: ({ anchors }) => anchorList(anchors) },
    { heading: 'Type', cell: ({ type, nofollow }) => (nofollow ? `${type}, nofollow` : type) },
  ]);
  const within =
    direction === 'out' &&
    total > document.out_degree &&
    `, ${number(document.out_degree)} within the collection`;
  return [note([plural(total, `${direction}-link`), within]), total > 0 && list, pager];
}

const MOST_ANCHORS = 10;

export function anchorList(anchors: string[]): Content {
  const texts = anchors.filter(Boolean);
  return [
    texts.slice(0, MOST_ANCHORS).map((anchor, at) => [at > 0 && ' · ', crawled(anchor)]),
    texts.length > MOST_ANCHORS && html` <i>and ${number(texts.length - MOST_ANCHORS)} more</i>`,
  ];
}
