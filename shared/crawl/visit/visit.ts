/**
 * One URL's way from the frontier to its outcome: fetch, judge, analyse, keep. A visit begins as soon as the host
 * allows. It is settled, which gives the URL its outcome, once every earlier URL of its site has one.
 */
import { HARVESTED_FOR } from '../../schema/discovery-settings.ts';
import type { Refusal } from '../../schema/refusals.ts';
import type { Locator } from '../../storage/interfaces.ts';
import { Postponed } from '../../web/politeness/pacer.ts';
import { type Capture, FIELDS } from '../analysis/capture.ts';
import type { PendingFetch } from '../frontier/site.ts';
import type { Entry } from '../lane-state/messages.ts';
import { type EarlyAnalysis, PageAnalysis, readAhead } from './analyse.ts';
import type { BodyPlace } from './body-room.ts';
import { placeForAnalysis } from './first-pages.ts';
import { failureOf, isPage, judgePage, judgeResponse, redirectRow, refusePage } from './judge.ts';
import { keepDocument } from './keep.ts';
import { firstRefusal, type OpenSite, type Visited } from './open-site.ts';
import { followSitemap } from './sitemaps.ts';
import { isolatesPages, type Turn } from './turn-context.ts';

export interface Visit {
  entry: Entry;
  result: Capture | Refusal;
  /** Where an earlier turn put the response. */
  stored?: Locator;
  /** Absent when the response is no page. */
  early?: EarlyAnalysis;
  /** The host may have begun to refuse. */
  suspicious?: boolean;
  /** To be left once the visit is settled or postponed. */
  place?: BodyPlace;
}

const DEATHS_BEFORE_SETTING_ASIDE = 2;

/** Gets the response, and starts to read it without waiting for that. */
export async function beginVisit(open: OpenSite, pending: PendingFetch): Promise<Visit> {
  const { turn } = open;
  const { entry } = pending;
  const refusal = entry.refusal ?? (await skipped(open, entry)) ?? (await setAside(turn, entry));
  if (refusal) return { entry, result: refusal };

  await turn.task.platform.analyser.ready();
  // A response that is stored already is not even read before it can be analysed.
  const isStored = pending.capture !== undefined || turn.task.plan.source === 'archive';
  let fetched = isStored ? undefined : await open.fetcher.fetch(entry);
  if (fetched && !isAnalysable(entry, fetched)) return { entry, result: fetched };

  const { bodies } = turn.budgets;
  const hasToWait = bodies.isFull;
  if (hasToWait && fetched) {
    pending.capture = turn.source.store(fetched);
    fetched = undefined;
  }
  const place = await bodies.enter();
  try {
    if (hasToWait && turn.slice.closing.aborted) throw new Postponed();
    if (fetched) place.weigh(fetched.exchange.body.length);
    const visit = await beginAnalysis(open, pending, fetched);
    place.weigh('exchange' in visit.result ? visit.result.exchange.body.length : 0);
    return { ...visit, place };
  } catch (error) {
    place.leave();
    throw error;
  }
}

async function beginAnalysis(open: OpenSite, pending: PendingFetch, fetched?: Capture): Promise<Visit> {
  const { turn } = open;
  const { entry, capture } = pending;
  const leave = await placeForAnalysis(open);
  if (!leave) {
    if (fetched) pending.capture = turn.source.store(fetched);
    throw new Postponed();
  }
  let early: EarlyAnalysis | undefined;
  try {
    const waiting = capture && (await turn.output.storedResponse(capture));
    const result = fetched ?? waiting ?? (await open.fetcher.fetch(entry));
    const stored = waiting && capture;
    if (!isAnalysable(entry, result)) return { entry, result, stored };
    early = readAhead(open, result);
    return { entry, result, stored, early, suspicious: open.fetcher.looksLikeRefusal(result.exchange) };
  } finally {
    void Promise.allSettled([early?.analysis]).then(leave);
  }
}

function isAnalysable(entry: Entry, result: Capture | Refusal): result is Capture {
  return !('outcome' in result) && isPage(entry, result.exchange);
}

/** Says whether the URL became a document. When it is postponed, it has changed nothing that a repeat would double. */
export async function settleVisit(open: OpenSite, visit: Visit): Promise<boolean> {
  const { output, frontier } = open.turn;
  const { entry, result } = visit;
  const visited: Visited = {
    entry,
    capture: 'outcome' in result ? undefined : result,
    ...(await judgeAnalyseKeep(open, visit)),
  };
  const term = visited.kept ? open.turn.policy?.searchedFor?.(entry.note) : undefined;
  if (term !== undefined) visited.row.detail ??= `${HARVESTED_FOR}${term}`;
  // Nobody linked to a sitemap that was only guessed at, so none is missing.
  if (!entry.isGuess || visited.row.outcome === 'sitemap')
    output.addFetch(entry.url, { at: timeOfFetch(result), ...visited.row }, visited.kept);
  if (entry.row) return false;
  for (const rule of open.rules) await rule.observe?.(open, visited);
  await frontier.finish(entry, visited);
  return visited.kept ?? false;
}

/** What a later turn needs in order to settle the visit with no second fetch. */
export function postponeVisit({ source }: Turn, { entry, result, stored }: Visit): PendingFetch {
  return 'outcome' in result
    ? { entry: { ...entry, refusal: result } }
    : { entry, capture: stored ?? source.store(result) };
}

async function judgeAnalyseKeep(
  open: OpenSite,
  { entry, result: capture, early }: Visit,
): Promise<Pick<Visited, 'row' | 'facts' | 'kept'>> {
  const skip = await skipped(open, entry);
  if (skip) return { row: skip };
  if ('outcome' in capture) return { row: capture };
  if (!early) {
    const { exchange } = capture;
    const row = judgeResponse(entry, exchange) ?? (await followSitemap(open.turn, entry, exchange));
    if (exchange.truncated !== 'unspecified') open.turn.output.archive(exchange, 'evidence');
    return { row };
  }

  const analysis = new PageAnalysis(open, capture, early);
  const facts = await analysis.read();
  if ('outcome' in facts) {
    const { exchange } = capture;
    const refusal = facts.target
      ? redirectRow(entry, exchange, facts.target)
      : (failureOf(exchange) ?? facts);
    return { row: refusePage(open, capture, refusal) };
  }
  if (analysis.emptyShell) return { row: refusePage(open, capture, analysis.emptyShell), facts };

  const first = await judgePage(open, { entry, capture, facts });
  if ('outcome' in first) return { row: refusePage(open, capture, first), facts };

  const document = await analysis.layOut();
  if ('outcome' in document) return { row: refusePage(open, capture, document) };

  // A layout may hide text, and so change the verdict.
  const shown = document.page.facts;
  const verdict = shown === facts ? first : await judgePage(open, { entry, capture, facts: shown });
  if ('outcome' in verdict) return { row: refusePage(open, capture, verdict), facts: shown };

  return {
    row: await keepDocument(open, entry, capture, { ...document, ...verdict }),
    facts: shown.nofollow
      ? shown
      : { ...shown, follow: [...new Set([...shown.follow, ...analysis.passedLinks])] },
    kept: true,
  };
}

async function skipped(open: OpenSite, entry: Entry): Promise<Refusal | undefined> {
  return entry.row ?? firstRefusal(open, (rule) => rule.skip?.(open, entry));
}

/** Gives up on a URL that keeps killing workers, and leaves word of one that may. */
async function setAside(turn: Turn, { url }: Entry): Promise<Refusal | undefined> {
  const { lease } = turn.task;
  if (lease.record.suspects.filter((suspect) => suspect === url).length >= DEATHS_BEFORE_SETTING_ASIDE) {
    // Committed at once, before another page can kill this turn too.
    turn.slice.close();
    return { outcome: 'set_aside', detail: 'the worker died twice on this page alone' };
  }
  if (isolatesPages(turn)) await lease.announce(url);
  return undefined;
}

/** A copy that the server has just confirmed bears its original date, which is not that of this fetch. */
function timeOfFetch(result: Capture | Refusal): number | undefined {
  return 'outcome' in result || result.fields[FIELDS.notModified] ? undefined : result.exchange.date;
}
