/** One URL's way from the frontier to its outcome. */
import { formatOf } from '../../page/dom/formats.ts';
import { type Exchange, header, redirectTarget } from '../../web/http/exchange.ts';
import { type Capture, FIELDS, packCapture, unpackCapture } from '../analysis/capture.ts';
import type { SiteScope } from '../frontier/scope.ts';
import type { PendingFetch, Site } from '../frontier/site.ts';
import { endlessSeries } from '../frontier/traps.ts';
import type { Entry } from '../lane-state/mail.ts';
import { keepDocument } from './document.ts';
import { analyseAhead, type EarlyAnalysis, finishAnalysis } from './page-analysis.ts';
import type { PageFetcher } from './page-fetcher.ts';
import { isSuccess, type Refusal } from './polite-fetch.ts';
import { followRedirect, followSitemap, type Settled } from './settlement.ts';
import type { SiteTemplates } from './site-templates.ts';
import type { Turn } from './turn-context.ts';
import { noteRefusal } from './verdict.ts';

export interface OpenSite {
  turn: Turn;
  site: Site;
  scope: SiteScope;
  fetcher: PageFetcher;
  templates: SiteTemplates;
}

export interface Visit {
  entry: Entry;
  result: Capture | Refusal;
  early?: EarlyAnalysis;
  /** The host may have begun to refuse. */
  suspicious?: boolean;
}

const DEATHS_BEFORE_SETTING_ASIDE = 2;
/** The statuses with which block pages come, besides 200. */
const BLOCK_STATUSES = new Set([401, 403, 405, 406, 429, 503]);

/** Gets the response, and starts its analysis without waiting for it. */
export async function beginVisit(open: OpenSite, { entry, capture }: PendingFetch): Promise<Visit> {
  const { turn, site } = open;
  const { platform, lease } = turn.task;
  const refusal = entry.row ?? entry.refusal ?? endlessSeries(site, entry);
  if (refusal) return { entry, result: refusal };
  if (lease.record.suspects.filter((url) => url === entry.url).length >= DEATHS_BEFORE_SETTING_ASIDE) {
    // Committed at once, before another page can kill this turn too.
    turn.slice.close();
    return { entry, result: { outcome: 'set_aside', detail: 'the worker died twice on this page alone' } };
  }
  if (turn.isolatesPages) await lease.announce(entry.url);

  await platform.analyser.ready();
  const result = capture
    ? unpackCapture(await turn.output.attachedBytes(capture))
    : await open.fetcher.fetch(entry);
  if ('outcome' in result || !isPage(entry, result.exchange)) return { entry, result };
  return {
    entry,
    result,
    early: analyseAhead(open, result),
    suspicious: open.fetcher.looksLikeRefusal(result.exchange),
  };
}

export function holdVisit({ output, offline }: Turn, { entry, result }: Visit): PendingFetch {
  if ('outcome' in result) return { entry: { ...entry, refusal: result } };
  return { entry, capture: offline ? undefined : output.attachments.append(packCapture(result)) };
}

/** Says whether the URL became a document. When it is postponed, it has changed nothing that a repeat would double. */
export async function settleVisit(open: OpenSite, visit: Visit): Promise<boolean> {
  const { turn, site } = open;
  const { entry } = visit;
  const { row, kept = false, facts, links, redirect } = await settle(open, visit);
  turn.output.addFetch(entry.url, { at: timeOfFetch(turn, visit), ...row }, kept);
  if (entry.row) return false;
  const follows = !turn.offline && !turn.policy;
  await turn.frontier.finish(entry, {
    links: follows ? links : undefined,
    redirect: turn.offline ? undefined : redirect,
  });
  if (turn.policy) {
    const { url, depth, note } = entry;
    const observed = { url, depth, note, site: site.name, outcome: row.outcome, page: facts?.observed };
    site.policy = turn.policy.visited(observed, site.policy);
  }
  return kept;
}

/** A copy that the server has just confirmed bears its original date, which is not that of this fetch. */
function timeOfFetch({ offline }: Turn, { result }: Visit): number | undefined {
  if ('outcome' in result || (result.fields[FIELDS.notModified] && !offline)) return undefined;
  return result.exchange.date;
}

async function settle(open: OpenSite, { entry, result, early }: Visit): Promise<Settled> {
  const { turn, site } = open;
  // Checked again, since the fetch may have run ahead of the page that ended the series.
  const trap = endlessSeries(site, entry);
  if (trap) return { row: trap };
  if ('outcome' in result) return { row: result };
  const { exchange } = result;
  if (!early) {
    const settled = await settleUnread(open, entry, exchange);
    if (exchange.truncated !== 'unspecified') turn.output.archive(exchange, 'evidence');
    return settled;
  }

  const analysed = await finishAnalysis(open, entry, result, early);
  if (analysed.kind === 'document') return keepDocument(open, entry, result, analysed);
  const { facts } = analysed;
  const refusal =
    analysed.refusal.outcome === 'blocked' ? analysed.refusal : (failureOf(exchange) ?? analysed.refusal);
  const row = { ...refusal, status: exchange.status };
  return noteRefusal(open, { entry, capture: result, row, facts });
}

async function settleUnread(open: OpenSite, entry: Entry, exchange: Exchange): Promise<Settled> {
  if (redirectTarget(exchange)) return followRedirect(open, entry, exchange);
  const failure = failureOf(exchange);
  // One sitemap at a time, since each may fill a turn.
  return failure ? { row: failure } : open.turn.sitemapLine(() => followSitemap(open.turn, entry, exchange));
}

function isPage(entry: Entry, exchange: Exchange): boolean {
  if (entry.via === 'sitemap' || exchange.truncated === 'time' || exchange.truncated === 'unspecified')
    return false;
  if (!isSuccess(exchange)) return BLOCK_STATUSES.has(exchange.status);
  const format = formatOf(header(exchange, 'content-type'), exchange.url, exchange.body);
  const mayBeSitemap =
    entry.depth === 0 && entry.via !== 'archive' && (format === 'xml' || entry.url.endsWith('.gz'));
  return !mayBeSitemap && failureOf(exchange) === undefined;
}

function failureOf(exchange: Exchange): Refusal | undefined {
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
