import { escapeByte, normalizeEscapes } from '../urls.ts';

/** Spells a robots.txt pattern, held as Latin-1 text, as `matchTarget` spells a URL. */
export function normalizePattern(pattern: string): string {
  return normalizeEscapes(pattern).replace(/\$(?!$)|'/g, escapeByte);
}

/** A URL's path and query. A pattern can name a literal * or $ only by its escape. */
export function matchTarget(url: string): string {
  const { pathname, search, href } = new URL(url);
  const query = search || (href.endsWith('?') ? '?' : '');
  return normalizeEscapes(pathname + query).replace(/[*$']/g, escapeByte);
}

/** Each piece between wildcards takes its leftmost place, which is never wrong, so nothing backtracks. */
export function matchesPattern(pattern: string, target: string): boolean {
  const isAnchored = pattern.endsWith('$');
  let star = pattern.indexOf('*');
  if (star < 0) return isAnchored ? target === pattern.slice(0, -1) : target.startsWith(pattern);
  if (!target.startsWith(pattern.slice(0, star))) return false;
  let at = star;
  for (let next = pattern.indexOf('*', star + 1); next >= 0; next = pattern.indexOf('*', star + 1)) {
    const found = target.indexOf(pattern.slice(star + 1, next), at);
    if (found < 0) return false;
    at = found + next - star - 1;
    star = next;
  }
  const last = pattern.slice(star + 1, isAnchored ? -1 : undefined);
  return isAnchored ? target.endsWith(last) && target.length - last.length >= at : target.includes(last, at);
}
