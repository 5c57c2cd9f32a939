/** What each document and site adds to the statistics. */
import { isIP } from 'node:net';
import type { FullRow } from '../../schema/tables.ts';
import { siteOf } from '../../web/urls.ts';
import type { Tally } from './tally.ts';

/** Agreements are summed as whole millionths. */
export const AGREEMENT_SCALE = 1e6;
export const DAY_MS = 86_400_000;

export function tallyDocument(tally: Tally, row: FullRow<'documents'>): void {
  const [path = ''] = row.url.slice(siteOf(row.url).length).split('?');
  const values = {
    fetchDay: Math.floor(row.fetched_at / DAY_MS),
    rawSize: row.bytes,
    cookedSize: row.text_bytes,
    inDegree: row.in_degree,
    outDegree: row.out_degree,
    urlLength: row.url.length,
    urlDepth: path.split('/').length - 1,
    extension: extensionOf(path),
    images: row.images,
    imagesWithAlt: row.images_with_alt,
    language: row.language,
    charset: row.charset,
    layout: row.layout,
  };
  for (const [figure, value] of Object.entries(values)) tally.add(figure, value, 1);
  for (const type of new Set(row.embeds.split(' '))) if (type) tally.add('embed', type, 1);
  for (const optOut of row.opt_outs.split(' ')) if (optOut) tally.add('optOut', optOut, 1);
  if (row.duplicate_kind) tally.add('duplicate', row.duplicate_kind, 1);
  if (typeof row.audit_agreement === 'number') {
    tally.add('audit', 'all', 1, Math.round(row.audit_agreement * AGREEMENT_SCALE));
  }
}

export function tallySite(tally: Tally, site: string, pages: number, bytes: number): void {
  const { hostname } = new URL(site);
  const labels = hostname.split('.');
  const isAddress = hostname.startsWith('[') || isIP(hostname) !== 0;
  const top = isAddress ? '(address)' : `.${labels.at(-1)}`;
  tally.add('siteSize', pages, 1);
  tally.add('topLevel', top, pages, 1, bytes);
  if (!isAddress) tally.add(`secondLevel${top}`, labels.slice(-2).join('.'), pages, 1, bytes);
}

function extensionOf(path: string): string {
  if (path.endsWith('/')) return '(dir)';
  return /\.[^./]+$/.exec(path)?.[0].toLowerCase() ?? '(empty)';
}
