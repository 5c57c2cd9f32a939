/** Endless families of URLs. A page that says something new is always followed. */

import type { Refusal } from '../../schema/refusals.ts';
import type { Entry } from '../lane-state/messages.ts';
import type { Site } from './site.ts';

const MOST_REPEATS = 3;
const MOST_SEGMENTS = 64;
const MOST_STALE_PAGES = 40;
const LONGEST_STREAK = 500;
const MOST_PATTERNS = 100;

const DATE =
  /(?<!\d)(19|2[01])\d\d[-/._](0?[1-9]|1[0-2])(?!\d)|\b(cal|calendar|agenda|year|month|week|day|date|events?|schedule)\b.*(?<!\d)[12]\d{3}/i;

/** The URL with its numbers and its query's values blanked. */
export function patternOf(url: string): string {
  const pathAt = url.indexOf('/', 8);
  return (
    url.slice(0, pathAt) +
    url
      .slice(pathAt)
      .replace(/=[^&;]*/g, '=*')
      .replace(/(%[\dA-F]{2})|\d+/g, (_, escaped) => escaped ?? '*')
  );
}

/** A path that grows by itself, as when a relative link is served under every folder. */
export function growingPath(url: string, mostRepeats = MOST_REPEATS): Refusal | undefined {
  const [scheme, , host, ...segments] = (url.split('?', 1)[0] ?? '').split('/');
  if (segments.length <= mostRepeats) return undefined;
  const repeated = [...Map.groupBy(segments, (segment) => segment)]
    .filter(([segment, all]) => all.length > mostRepeats && /\D/.test(segment))
    .map(([segment]) => segment);
  if (repeated.length > 0) return trap(`${scheme}//${host}/**/(${repeated.join('/')}/)+`);
  return segments.length > MOST_SEGMENTS ? trap(`${scheme}//${host}/${segments[0]}/**`) : undefined;
}

/** Counts a page that said nothing new, where its URL looks like a calendar's or it differs only in its query. */
export function countStalePage(site: Site, entry: Entry, copyOf: string | undefined): void {
  const { url } = entry;
  const sessionCopy = copyOf?.split('?')[0] === url.split('?')[0];
  if (!sessionCopy && !looksLikeDate(entry)) return;
  const pattern = patternOf(url);
  if (pattern in site.stalePages || Object.keys(site.stalePages).length < MOST_PATTERNS) {
    site.stalePages[pattern] = (site.stalePages[pattern] ?? 0) + 1;
  }
}

/** For a URL that was reached from a page that said nothing new. */
export function endlessSeries(site: Site, { url, streak }: Entry): Refusal | undefined {
  if (!streak) return undefined;
  const pattern = patternOf(url);
  return streak > LONGEST_STREAK || (site.stalePages[pattern] ?? 0) >= MOST_STALE_PAGES
    ? trap(pattern)
    : undefined;
}

/** A date by its spelling, or a series that has counted up or down from about this century. */
function looksLikeDate({ url, streak = 0 }: Entry): boolean {
  const path = url.slice(url.indexOf('/', 8));
  if (DATE.test(path)) return true;
  return (
    streak >= 10 &&
    (path.match(/(?<!\d)\d{4}(?!\d)/g) ?? []).some((year) => Math.abs(Number(year) - 2020) <= streak + 30)
  );
}

function trap(pattern: string): Refusal {
  return { outcome: 'trap', detail: pattern };
}
