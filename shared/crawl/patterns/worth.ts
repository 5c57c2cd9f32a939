/** What one visit says about the patterns of its URL. */
import type { Passage } from '../../page/main-text/passages.ts';
import { type Key, keysOf } from '../../storage/keyed-memory.ts';
import { splitUrl } from '../../web/tracking.ts';
import { siteOf } from '../../web/urls.ts';
import type { PageFacts } from '../analysis/analysis-task.ts';
import type { LaneTable } from '../lane-state/lane-table.ts';
import type { Entry } from '../lane-state/messages.ts';
import type { Visited } from '../visit/open-site.ts';
import { WEIGHT } from './evidence.ts';
import { isDated, isPaged, isRefiltered, isRefinedBy, isSeries, type UrlPattern } from './url-patterns.ts';

/**
 * - `needless`: the site says `noindex`, or names another page as the original and is right; or the page is one more
 *   filter or step of a series, with nothing of its own.
 * - `repeat`: the same content as an earlier page, or none.
 * - `unknown`: a failure that may pass, or a page that the settings leave out.
 */
export type Worth = 'new' | 'needless' | 'repeat' | 'unknown';

/** New passages that a list gains from one more filter, such as its count of results. */
const NEW_IN_FILTERED = 2;
const LEAST_FILTERS = 3;
/** Passages by which a page is judged and remembered. */
const SAMPLE_SIZE = 24;
const LANGUAGE = /[/=][a-z]{2}([-_][a-z]{2,4})?(?=[/&?]|$)/i;

const contentKey = keysOf<1>('content');
const passageKey = keysOf<1>('passage');

/** Judges the visit, and remembers what its page says. `pattern` is the URL's narrowest. */
export async function weighVisit(table: LaneTable, visited: Visited, pattern?: UrlPattern): Promise<Worth> {
  const { entry, kept, facts } = visited;
  if (!kept || !facts) return worthOfRefusal(visited);
  const site = siteOf(entry.url);
  const isElsewhere =
    facts.canonical !== undefined && facts.canonical !== entry.url && siteOf(facts.canonical) === site;
  // Taking a filter off a needless list gives a URL of any shape.
  const mayBeFilter =
    pattern !== undefined && (pattern.kind !== 'shape' || entry.reachedThrough !== undefined);
  const isFiltered = mayBeFilter && offersFilters(visited);
  const content = contentKey(`${site} ${facts.passages.digest}`);
  if (await table.get(content)) return isElsewhere || isFiltered ? 'needless' : 'repeat';
  table.set(content, 1);

  const isStacked =
    (isFiltered && isRefiltered(entry.url, entry.linkedFrom as string)) ||
    continuesNeedlessList(entry, pattern);
  // Many sites name one canonical URL on all their pages, so that claim counts only where the text bears it out.
  const isSuspect =
    isFiltered ||
    leavesEmptyDate(entry) ||
    (pattern && (isSeries(pattern) || (isElsewhere && pattern.kind !== 'shape')));
  const fresh = await rememberPassages(table, entry.url, facts, Boolean(isSuspect));
  return isSuspect && fresh <= (isStacked ? NEW_IN_FILTERED : 0) ? 'needless' : 'new';
}

/** Returns how many of the page's sample are new, if it `counts` them. */
async function rememberPassages(
  table: LaneTable,
  url: string,
  { passages, follow }: PageFacts,
  counts: boolean,
): Promise<number> {
  const { ranked } = passages;
  const site = siteOf(url);
  const keyOf = (code: number): Key<1> => passageKey(`${site} ${code.toString(36)}`);
  const isKnown = async ([bare, whole]: Passage): Promise<boolean> =>
    Boolean((await table.get(keyOf(bare))) ?? (await table.get(keyOf(whole))));
  const known = counts ? await Promise.all(ranked.slice(0, SAMPLE_SIZE).map(isKnown)) : [];
  // A filter may pick any few items of a list, so a list is remembered whole.
  const remembered = isList(url, follow) ? ranked : ranked.slice(0, SAMPLE_SIZE);
  for (const [at, passage] of remembered.entries()) {
    if (!known[at]) for (const code of new Set(passage)) table.set(keyOf(code), 1);
  }
  return known.filter((isOld) => !isOld).length;
}

function isList(url: string, links: string[]): boolean {
  const { path } = splitUrl(url);
  const variants = links.values().filter((link) => link !== url && link.startsWith(path));
  return isPaged(url) || variants.take(LEAST_FILTERS).toArray().length === LEAST_FILTERS;
}

/** How much a visit that gave nothing new counts against a pattern. */
export function wasteOf(worth: Worth, pattern: UrlPattern): number {
  if (worth === 'new' || worth === 'unknown') return 0;
  if (worth === 'needless' || isSeries(pattern)) return WEIGHT.strong;
  // A translation is often a copy of the original, until someone translates it.
  if (LANGUAGE.test(pattern.text)) return 0;
  // A folder of files is finite, and one version of a manual repeats most of another.
  return pattern.kind === 'shape' && !pattern.text.includes('?') ? 0 : WEIGHT.weak;
}

function worthOfRefusal({ row: { outcome, status = 0 } }: Visited): Worth {
  if (outcome === 'noindex') return 'needless';
  const isEmpty =
    outcome === 'redirect' ||
    outcome === 'soft_404' ||
    (outcome === 'http_error' && [403, 404, 410].includes(status));
  return isEmpty ? 'repeat' : 'unknown';
}

/** Its "Showing 25 to 48 of 90" is no more news than the first page's count. */
function continuesNeedlessList({ url, reachedThrough = [] }: Entry, pattern?: UrlPattern): boolean {
  return pattern?.kind === 'series' && isPaged(url) && reachedThrough.some((id) => id.includes('{page'));
}

/** As from an empty month to its list view. */
function leavesEmptyDate({ url, linkedFrom = '', reachedThrough }: Entry): boolean {
  return reachedThrough !== undefined && isDated(url) && isDated(linkedFrom);
}

/** Whether the page links to several further edits on top of the one that led to it. */
function offersFilters({ entry: { url, linkedFrom }, facts }: Visited): boolean {
  if (!linkedFrom || !facts) return false;
  const refining = facts.follow.values().filter(isRefinedBy(url, linkedFrom));
  return refining.take(LEAST_FILTERS).toArray().length === LEAST_FILTERS;
}
