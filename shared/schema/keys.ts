import { siteOf } from '../web/urls.ts';

export const ID_DIGITS = 7;

/** Sorts by site and then by URL. URLs alone do not: `http://a.jp.net/` comes before `http://a.jp/`. */
export function urlKey(url: string): string {
  const site = siteOf(url);
  return `${site} ${url.slice(site.length)}`;
}

export function urlOfKey(key: string): string {
  return key.replace(' ', '');
}

export function formatId(number: number): string {
  if (number >= 10 ** ID_DIGITS) {
    throw new Error('A collection holds at most 9,999,999 sites, and a site as many documents.');
  }
  return String(number).padStart(ID_DIGITS, '0');
}

export function docIdOf(site: number, page: number): string {
  return `${formatId(site)}_${formatId(page)}`;
}

export function siteIdOf(docId: string): string {
  return docId.slice(0, ID_DIGITS);
}

export function pageIdOf(docId: string): string {
  return docId.slice(ID_DIGITS + 1);
}

/** A whole number that sorts as text. */
export function sortable(number: number): string {
  return String(number).padStart(10, '0');
}

export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** JavaScript compares UTF-16 units, which puts emoji before half-width katakana. `LC_ALL=C sort` does not. */
export function compareBytes(a: string, b: string): number {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}
