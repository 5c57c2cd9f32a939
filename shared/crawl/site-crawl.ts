import { Postponed } from '../web/politeness/pacer.ts';
import { shallowest } from './frontier/frontier.ts';
import type { SiteScope } from './frontier/scope.ts';
import type { PendingFetch, Site } from './frontier/site.ts';
import type { Entry } from './lane-state/messages.ts';
import { rulesFor } from './rules/rules.ts';
import type { OpenSite } from './visit/open-site.ts';
import { PageFetcher } from './visit/page-fetcher.ts';
import { SiteTemplates } from './visit/site-templates.ts';
import { isFull, isolatesPages, type Turn } from './visit/turn-context.ts';
import { beginVisit, postponeVisit, settleVisit, type Visit } from './visit/visit.ts';

/** How far a site's fetching may run ahead of the page that is being settled. Small pages go further, to outlast a render. */
const AHEAD = { pages: 24, smallPages: 80, smallBytes: 3 << 20 };
/** Pages that have been fetched are settled until the turn is this many times as full as it should be. */
const OVERFULL = 1.5;

/**
 * Crawls one site until it is done or the turn closes, and returns when it can go on, if it has more to do.
 * Pages are fetched one at a time, analysed in parallel, and settled strictly in the order of the frontier.
 */
export async function crawlSite(turn: Turn, site: Site): Promise<number | undefined> {
  const scope = await turn.frontier.scope.of(site.name);
  const session = turn.sessions.resume(site);
  const open: OpenSite = {
    turn,
    site,
    scope,
    session,
    fetcher: new PageFetcher(turn, site, session),
    templates: new SiteTemplates(turn, site),
    rules: rulesFor(turn.task.plan),
  };
  // Without its templates, a page that is analysed ahead would have to be analysed again.
  if (site.templates) await open.templates.load();
  const line = new VisitLine(open);
  let until: number | undefined;
  try {
    await fetchAhead(open, line);
  } catch (error) {
    if (!(error instanceof Postponed)) throw error;
    until = error.until ?? 0;
  } finally {
    await line.close();
  }
  turn.sessions.suspend(site, session);

  const status = statusOf(turn, site, scope, until === undefined);
  if (status === 'active') return until ?? 0;
  turn.frontier.place(site, status);
  return undefined;
}

async function fetchAhead(open: OpenSite, line: VisitLine): Promise<void> {
  const { turn, site } = open;
  for (;;) {
    if (isFull(turn) || turn.budgets.pages.spent) turn.slice.close();
    if (turn.slice.closing.aborted) throw new Postponed();
    const room = line.hasRoom && site.documents + line.length < turn.settings.maxPagesPerSite;
    const next = room ? await nextEntry(open, line.first) : undefined;
    if (next) await dispatch(open, line, next);
    else if (line.first) await line.advance();
    else return;
  }
}

/** What a pending page leads to may come before a deeper URL or a sitemap, so those wait for it. */
async function nextEntry(
  { turn, site, scope }: OpenSite,
  pending: Visit | undefined,
): Promise<PendingFetch | undefined> {
  const { frontier, policy } = turn;
  if (pending) return frontier.take(site, Math.min(scope.maxDepth, pending.entry.depth));
  for (;;) {
    const next =
      (await frontier.take(site, scope.maxDepth)) ??
      (await frontier.takeSitemap(site)) ??
      (await frontier.takeDeferred(site, turn.task.platform.clock.now()));
    if (typeof next === 'number') throw new Postponed(next);
    const lead =
      next || site.closed || site.policy === undefined ? undefined : policy?.next(site.name, site.policy);
    if (!lead) return next;
    await frontier.admit([{ ...lead, via: 'lead' }]);
  }
}

/** The rules decide only on what is settled, so that the same site gives the same crawl at any speed. */
async function dispatch(open: OpenSite, line: VisitLine, next: PendingFetch): Promise<void> {
  const { turn, site, rules } = open;
  const { entry } = next;
  if (entry.triaged) return line.add(next);
  for (const rule of rules) {
    const { unsettled } = line;
    if (unsettled.length > 0 && (await rule.waitsFor?.(open, entry, unsettled))) {
      site.pending.unshift(next);
      return line.advance();
    }
    const verdict = await rule.triage?.(open, entry);
    if (verdict === 'defer') return turn.frontier.defer(site, entry);
    entry.refusal ??= verdict;
  }
  entry.triaged = true;
  return line.add(next);
}

/** Does not yield, since other sites may add to this one's frontier at any time. */
function statusOf(
  { settings, policy }: Turn,
  site: Site,
  { maxDepth }: SiteScope,
  ranOut: boolean,
): Site['status'] {
  const depth = shallowest(site);
  const waiting =
    site.pending.length > 0 ||
    [site.sitemaps, site.deferred].some(({ head, tail }) => head < tail) ||
    (depth ?? Infinity) <= maxDepth;
  if (site.documents >= settings.maxPagesPerSite && (waiting || policy)) return 'maxPagesPerSite';
  if (waiting || (!ranOut && (policy || depth !== undefined))) return 'active';
  return depth === undefined ? 'idle' : 'maxDepth';
}

/** The visits of one site that have left the frontier and have no outcome yet. */
class VisitLine {
  /** Grows while all is well, so that a host that starts to refuse gets few more requests. */
  #window = 1;
  readonly #open: OpenSite;
  readonly #visits: { visit: Visit; settled: Promise<void> }[] = [];
  /** Taken from the frontier, and not fetched yet. */
  #unfetched: PendingFetch | undefined;

  constructor(open: OpenSite) {
    this.#open = open;
  }

  get length(): number {
    return this.#visits.length;
  }

  get hasRoom(): boolean {
    if (this.length >= (this.#open.turn.budgets.bodies.isHalfFull ? 1 : this.#window)) return false;
    const bytesOf = ({ result }: Visit): number => ('exchange' in result ? result.exchange.body.length : 0);
    return (
      this.length < AHEAD.pages ||
      this.#visits.reduce((sum, { visit }) => sum + bytesOf(visit), 0) < AHEAD.smallBytes
    );
  }

  get unsettled(): Entry[] {
    return this.#visits.map(({ visit }) => visit.entry);
  }

  get first(): Visit | undefined {
    return this.#visits[0]?.visit;
  }

  async add(next: PendingFetch): Promise<void> {
    const { turn } = this.#open;
    this.#unfetched = next;
    if (!(await turn.budgets.pages.reserve())) throw new Postponed();
    let visit: Visit;
    try {
      visit = await beginVisit(this.#open, next);
    } catch (error) {
      turn.budgets.pages.release(false);
      throw error;
    }
    this.#unfetched = undefined;
    if (visit.suspicious) this.#window = 1;
    const settled = this.#settle(visit, this.#visits.at(-1)?.settled);
    // Its failure is met in `advance` or `close`.
    settled.catch(() => undefined);
    if (visit.early) turn.slice.holdForFirst(settled);
    this.#visits.push({ visit, settled });
  }

  async advance(): Promise<void> {
    await this.#visits[0]?.settled;
  }

  /** Whatever could not be settled goes back to the site, so that nothing is fetched twice. */
  async close(): Promise<void> {
    await this.#visits.at(-1)?.settled.catch((error) => {
      if (!(error instanceof Postponed)) throw error;
    });
    const postponed = this.#visits.map(({ visit }) => postponeVisit(this.#open.turn, visit));
    this.#open.site.pending.unshift(...postponed, ...(this.#unfetched ? [this.#unfetched] : []));
  }

  async #settle(visit: Visit, previous: Promise<void> | undefined): Promise<void> {
    const { turn, site, scope } = this.#open;
    let kept = false;
    try {
      await previous;
      if (isFull(turn, OVERFULL)) throw new Postponed();
      kept = await settleVisit(this.#open, visit);
    } finally {
      turn.budgets.pages.release(kept);
      visit.place?.leave();
    }
    this.#visits.shift();
    const alone = isolatesPages(turn) || site.blockPages > 0 || (scope.probe && !site.passedProbe);
    this.#window = alone ? 1 : Math.min(AHEAD.smallPages, this.#window + 1);
  }
}
