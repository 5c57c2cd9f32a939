import '@exodus/bytes/encoding.js';
import { percentEncodeAfterEncoding } from '@exodus/bytes/whatwg.js';

/** Browsers send a path as UTF-8, and a query in the page's own encoding. */
export function withEncodedQuery(href: string, charset: string): string {
  if (/^(utf-|replacement)/i.test(charset)) return href;
  const [, path, query, fragment] = /^([^?#]*\?)([^#]*)(.*)$/s.exec(href.trim()) ?? [];
  if (!query || !/\P{ASCII}/u.test(query)) return href;
  return path + percentEncodeAfterEncoding(charset, query.replace(/[\t\r\n]/g, ''), ' "#\'<>') + fragment;
}
