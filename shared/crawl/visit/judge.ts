/** Whether a response is a page, and whether that page belongs in the collection. */
import { formatOf, mediaTypeOf } from '../../page/dom/formats.ts';
import type { Outcome } from '../../schema/outcomes.ts';
import type { Refusal } from '../../schema/refusals.ts';
import { decodeBody, type Exchange, header, isSuccess, redirectTarget } from '../../web/http/exchange.ts';
import { isTdmReserved, parseTdmRep } from '../../web/robots/directives.ts';
import { withoutTracking } from '../../web/tracking.ts';
import { type Capture, FIELDS } from '../analysis/capture.ts';
import type { Entry } from '../lane-state/messages.ts';
import { type FetchedPage, firstRefusal, type OpenSite, type Visited } from './open-site.ts';
import { fetchOptional } from './page-fetcher.ts';

/** Redirects, or nested sitemaps, in a row. */
export const MOST_HOPS = 10;
/** The outcomes of sound pages that may not be kept, or were filtered. They are followed, and not archived. */
export const LEFT_OUT: ReadonlySet<Outcome> = new Set([
  'noindex',
  'opted_out',
  'other_language',
  'probed',
  'scripts_disallowed',
  'scripts_failed',
]);

export const WALL_OUTCOMES = { login: 'login_required', consent: 'consent_required' } as const;

/** The statuses with which block pages and walls come, besides 200. */
const BLOCK_STATUSES = new Set([401, 403, 405, 406, 429, 503]);
const TDM_BYTES = 64 << 10;

/** Whether the response is worth reading as a page. */
export function isPage(entry: Entry, exchange: Exchange): boolean {
  if (entry.via === 'sitemap' || exchange.truncated === 'time' || exchange.truncated === 'unspecified')
    return false;
  const contentType = header(exchange, 'content-type');
  // It may be the shell of a scripted site.
  if (exchange.status === 404) return exchange.body.length > 0 && mediaTypeOf(contentType) === 'text/html';
  if (!isSuccess(exchange)) return BLOCK_STATUSES.has(exchange.status);
  const format = formatOf(contentType, exchange.url, exchange.body);
  const mayBeSitemap =
    entry.depth === 0 && entry.via !== 'archive' && (format === 'xml' || entry.url.endsWith('.gz'));
  return !mayBeSitemap && failureOf(exchange) === undefined;
}

/** The row of a response that is no page. A sitemap has none yet. */
export function judgeResponse(entry: Entry, exchange: Exchange): Visited['row'] | undefined {
  const location = redirectTarget(exchange);
  return location ? redirectRow(entry, exchange, location) : failureOf(exchange);
}

export function redirectRow({ url, via, hops = 0 }: Entry, { status }: Exchange, location: string): Refusal {
  // A site that sends the clean URL to one with a session's ID cannot be read without it. An archive has what it has.
  const clean = withoutTracking(location);
  const target = clean === url || via === 'archive' ? location : clean;
  return hops < MOST_HOPS
    ? { outcome: 'redirect', status, detail: target, target }
    : { outcome: 'trap', status, detail: `more than ${MOST_HOPS} redirects in a row` };
}

export async function judgePage(open: OpenSite, page: FetchedPage): Promise<Refusal | { optOuts: string[] }> {
  const { capture, facts } = page;
  const { languages, skipOptOuts } = open.turn.settings;
  const refusal = isReplayed(capture) ? undefined : await judgeContent(open, page);
  if (refusal) return refusal;
  // A page with too little text to tell, such as a frameset, is in no other language.
  if (languages.length > 0 && facts.language !== 'und' && !languages.includes(facts.language)) {
    return { outcome: 'other_language', detail: facts.language };
  }
  const sitewide = await sitewideOptOuts(open, capture);
  const optOuts = [...new Set([...facts.optOuts, ...(facts.liftsReservation ? [] : sitewide)])].sort();
  // `noimageai` is about the page's images, which are not collected.
  const refusing = optOuts.filter((optOut) => optOut !== 'noimageai');
  return skipOptOuts && refusing.length > 0
    ? { outcome: 'opted_out', detail: refusing.join(' ') }
    : { optOuts };
}

/** The row of a page that is not kept. Its response is archived as evidence, unless the page was left out. */
export function refusePage({ turn }: OpenSite, { exchange }: Capture, refusal: Refusal): Refusal {
  if (!LEFT_OUT.has(refusal.outcome)) turn.output.archive(exchange, 'evidence');
  return { ...refusal, status: exchange.status };
}

async function judgeContent(open: OpenSite, page: FetchedPage): Promise<Refusal | undefined> {
  const { capture, facts } = page;
  const { status } = capture.exchange;
  if (facts.blocked && status !== 404) return { outcome: 'blocked' };
  if (facts.wall && (status === 401 || status === 403)) return { outcome: WALL_OUTCOMES[facts.wall.kind] };
  // What a shell shows is for the rules to judge, whatever its host says.
  const failure = status === 404 && facts.isScripted ? undefined : failureOf(capture.exchange);
  const refusal = failure ?? (await firstRefusal(open, (rule) => rule.judge?.(open, page)));
  // Sites mark their result pages noindex to keep them out of search engines, and a harvest asks for just those.
  const isHarvested = open.turn.policy?.searchedFor?.(page.entry.note) !== undefined;
  if (refusal || !facts.noindex || isHarvested) return refusal;
  const { length } = facts.barred;
  return {
    outcome: 'noindex',
    detail: length > 0 ? `nofollow too; links not followed: ${length}` : undefined,
  };
}

export function failureOf(exchange: Exchange): Refusal | undefined {
  const { status, truncated } = exchange;
  if (status === 429) return { outcome: 'rate_limited', status };
  if (!isSuccess(exchange)) return { outcome: 'http_error', status };
  if (truncated === 'time') return { outcome: 'timeout', status, detail: 'time ran out during the body' };
  if (truncated === 'unspecified')
    return { outcome: 'unsupported_type', status, detail: header(exchange, 'content-type') };
  return status === 204 || status === 205
    ? { outcome: 'unreadable', status, detail: 'no content' }
    : undefined;
}

/** A document of Sitefold's own archive has been judged by the crawl that could ask the site. */
function isReplayed({ fields }: Capture): boolean {
  return fields[FIELDS.use] === 'document';
}

export async function sitewideOptOuts({ turn, site }: OpenSite, capture: Capture): Promise<string[]> {
  if (isReplayed(capture)) return capture.fields[FIELDS.optOuts]?.split(' ') ?? [];
  if (site.tdm === undefined) {
    const request = { url: `${site.name}/.well-known/tdmrep.json`, maxBodyBytes: TDM_BYTES };
    const result = await fetchOptional(turn, request);
    const exchange = 'exchange' in result && isSuccess(result.exchange) ? result.exchange : undefined;
    const body = exchange && decodeBody(exchange, TDM_BYTES);
    site.tdm = body?.kind === 'ok' ? parseTdmRep(body.bytes) : null;
    if (exchange && site.tdm?.length) turn.output.archive(exchange, 'evidence');
  }
  return site.tdm && isTdmReserved(site.tdm, capture.exchange.url) ? ['tdm'] : [];
}
