import { html } from 'hono/html';
import type { Collection, SqlParameter } from '../../../shared/collection/reader.ts';
import { address, type Content, number, type Query } from './markup.ts';

export interface Listing {
  path: string;
  /** Its `page` counts from 1. */
  query: Query;
  perPage: number;
}

export interface Page<Row> {
  rows: Row[];
  total: number;
  pager: Content;
}

/** One page of a statement's rows. A page past the end gives the first. */
export async function readPage<Row>(
  collection: Collection,
  listing: Listing,
  { select, order, parameters }: { select: string; order: string; parameters?: SqlParameter[] },
): Promise<Page<Row>> {
  const { query, perPage } = listing;
  const page = pageNumber(query);
  const skipped = (page - 1) * perPage;
  const rows = await collection.rows<Row & { total: number }>(
    `SELECT *, count(*) OVER () AS total FROM (${select}) ORDER BY ${order} LIMIT ${perPage} OFFSET ${skipped}`,
    parameters,
  );
  if (rows.length === 0 && page > 1) {
    return readPage(
      collection,
      { ...listing, query: { ...query, page: '1' } },
      { select, order, parameters },
    );
  }
  const total = rows[0]?.total ?? 0;
  return { rows, total, pager: pagerOf(listing, total) };
}

export function pageNumber({ page = '' }: Query): number {
  return /^[1-9]\d{0,8}$/.test(page) ? Number(page) : 1;
}

export function pagerOf({ path, query, perPage }: Listing, total: number): Content {
  const page = pageNumber(query);
  const link = (rel: string, text: string, to: number): Content =>
    html`<a class="button" rel="${rel}" href="${address(path, { ...query, page: to })}">${text}</a>`;
  return (
    total > perPage &&
    html`<nav class="pager" aria-label="Pages">
      <span>${number((page - 1) * perPage + 1)}–${number(Math.min(total, page * perPage))} of ${number(total)}</span>
      ${page > 1 && link('prev', 'Previous', page - 1)}
      ${page * perPage < total && link('next', 'Next', page + 1)}
    </nav>`
  );
}
