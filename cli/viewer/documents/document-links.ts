import { html } from 'hono/html';
import type { Collection } from '../../../shared/collection/reader.ts';
import {
  type Content,
  crawled,
  documentLink,
  documentPath,
  note,
  plural,
  type Query,
  table,
  urlText,
} from '../parts/markup.ts';
import { readPage } from '../parts/paging.ts';

/** The document at the link's other end, which an out-link may lack. */
interface LinkRow {
  doc_id: string | null;
  title: string | null;
  url: string;
  anchor: string;
  type: string;
  nofollow: boolean;
}

const DIRECTIONS = {
  in: { own: 'target_id', other: 'source_id', heading: 'From' },
  out: { own: 'source_id', other: 'target_id', heading: 'To' },
};

export async function linksView(
  direction: keyof typeof DIRECTIONS,
  collection: Collection,
  { doc_id }: { doc_id: string },
  query: Query,
): Promise<Content> {
  const { own, other, heading } = DIRECTIONS[direction];
  const { rows, total, pager } = await readPage<LinkRow>(
    collection,
    { path: documentPath(doc_id), query, perPage: 100 },
    {
      select: `SELECT doc_id, title, coalesce(url, target_url) AS url, anchor, type, nofollow
        FROM links LEFT JOIN documents ON doc_id = ${other} WHERE ${own} = ?`,
      order: 'doc_id, url, anchor, type, nofollow',
      parameters: [doc_id],
    },
  );
  const list = table('Links', rows, [
    { heading: 'Anchor', kind: 'wide', cell: ({ anchor }) => crawled(anchor) },
    {
      heading,
      kind: 'wide',
      cell: ({ doc_id, title, url }) =>
        doc_id
          ? documentLink({ doc_id, title: title ?? '', url })
          : html`Not in the collection${urlText(url)}`,
    },
    { heading: 'Type', cell: ({ type, nofollow }) => (nofollow ? `${type}, nofollow` : type) },
  ]);
  return [note(plural(total, `${direction}-link`)), total > 0 && list, pager];
}
