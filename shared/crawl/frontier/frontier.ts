import type { Refusal } from '../../schema/refusals.ts';
import type { Settings } from '../../schema/settings.ts';
import type { Locator } from '../../storage/interfaces.ts';
import { type Key, keysOf } from '../../storage/keyed-memory.ts';
import { MAX_URL_LENGTH, siteOf } from '../../web/urls.ts';
import { type LaneTable, queuesOf } from '../lane-state/lane-table.ts';
import { type Entry, laneOf, unfetched } from '../lane-state/messages.ts';
import type { LaneState, StepPlan } from '../protocol/crawl-state.ts';
import type { TurnOutput } from '../protocol/turn-output.ts';
import { Backlog, type DueItem } from './backlog.ts';
import { covers, Scope } from './scope.ts';
import { loadSite, type PendingFetch, type Site } from './site.ts';
import { growingPath } from './traps.ts';

/** The seen-set's record of a URL. What it led to is kept, for a shorter path that arrives later. */
interface Seen {
  depth: number;
  /** `nofollow`: only pages that say so have linked to it. */
  state: 'nofollow' | 'refused' | 'waiting' | 'taken' | 'done';
  links?: Locator;
  redirect?: Entry;
  repeated?: boolean;
  /** A sitemap or another site has named it too, so no learned pattern skips it. */
  listed?: boolean;
}

/** What a page leads to. */
export type Links = Pick<Entry, 'url' | 'nofollowFrom' | 'reachedThrough'>[];

const MOST_SITEMAPS = 1000;

export const seenKey = keysOf<Seen>('url');
const seenSitemapKey = keysOf<Seen>('sitemap');
const frontierQueue = queuesOf<Entry>('frontier');
const sitemapQueue = queuesOf<Entry>('sitemaps');
const deferredQueue = queuesOf<Entry>('deferred');
const SITE_LINES = { active: queuesOf<string>('active')(), parked: queuesOf<string>('parked')() };

/** A lane's URLs: which it has seen, and which wait, breadth first within each site. */
export class Frontier {
  readonly scope: Scope;
  readonly backlog: Backlog;
  /** Entries for other lanes. */
  readonly outgoing = new Map<string, Entry>();
  onActive: () => void = () => undefined;
  readonly #settings: Settings;
  readonly #filtersHaveChanged: boolean;
  readonly #lane: number;
  readonly #state: LaneState;
  readonly #table: LaneTable;
  readonly #output: TurnOutput;
  readonly #isOwn = new Map<string, boolean>();

  constructor(plan: StepPlan, lane: number, state: LaneState, table: LaneTable, output: TurnOutput) {
    const { settings } = plan;
    this.#filtersHaveChanged = plan.filtersChangedIn !== undefined;
    this.backlog = new Backlog(state, table, output);
    this.scope = new Scope(settings, table);
    this.#settings = settings;
    this.#lane = lane;
    this.#state = state;
    this.#table = table;
    this.#output = output;
  }

  /** In the order given, so that a site's order does not depend on timing. */
  async admit(entries: Entry[]): Promise<void> {
    let wave = entries;
    while (wave.length > 0) {
      const next: Entry[][] = [];
      if (wave.length > 1) await this.warm(wave);
      for (const entry of wave) {
        if (!this.#isKnown(entry)) next.push(await this.#admitOne(entry));
      }
      wave = next.flat();
    }
  }

  /** Reads side by side what admitting these entries one by one will need. */
  warm(entries: Entry[]): Promise<void> {
    return this.#table.warm(() => entries.filter(({ url }) => this.#owns(siteOf(url))).map(keyOf));
  }

  /** Puts an entry of the backlog back, at the smallest depth that its URL has been met at. */
  async readmit(site: Site, { entry, name }: DueItem): Promise<void> {
    const { maxDepth } = await this.scope.of(site.name);
    const seen = await this.#table.get(keyOf(entry));
    // As a seed, an excluded URL may have been let in since.
    if (!seen || (name === 'excluded' && seen.state !== 'refused')) return;
    this.#meet(site, { ...entry, depth: seen.depth }, maxDepth);
  }

  /** Gives a taken entry its outcome, and follows what it led to. */
  async finish(entry: Entry, led: { links?: Links; redirect?: Entry } = {}): Promise<void> {
    const { links = [], redirect } = led;
    await this.#table.get(keyOf(entry));
    const seen = this.#table.loaded(keyOf(entry));
    const depth = seen?.depth ?? entry.depth;
    const stored = links.length > 0 && depth > 0 ? this.#output.attach(links) : undefined;
    this.#table.set(keyOf(entry), { ...seen, depth, state: 'done', links: stored, redirect });
    await this.admit(this.#successors(entry.url, depth, links, redirect));
  }

  /** The next entry, if it is no deeper than `deepest`. */
  async take(site: Site, deepest: number): Promise<PendingFetch | undefined> {
    const pending = site.pending.shift();
    if (pending) return pending;
    for (let depth = shallowest(site); depth !== undefined; depth = shallowest(site)) {
      const [queue, span] = [
        frontierQueue(`${site.name} ${depth}`),
        site.queues[depth] ?? { head: 0, tail: 0 },
      ];
      const entry = await this.#table.first(queue, span);
      const seen = entry && !entry.row ? await this.#table.get(keyOf(entry)) : undefined;
      // An entry whose URL has since been queued at a smaller depth is only a leftover.
      const live = entry?.row !== undefined || (seen?.state === 'waiting' && seen.depth === depth);
      if (live && depth > deepest) return undefined;
      if (entry && seen && live) this.#table.set(keyOf(entry), Object.assign(seen, { state: 'taken' }));
      await this.#table.shift(queue, span);
      if (span.head === span.tail) delete site.queues[depth];
      this.#output.count('waiting', -1);
      if (entry && live && !this.#isExcludedNow(entry)) return { entry };
    }
    return undefined;
  }

  async takeSitemap(site: Site): Promise<PendingFetch | undefined> {
    const entry = await this.#table.shift(sitemapQueue(site.name), site.sitemaps);
    return entry && { entry };
  }

  /** Puts a taken entry behind the rest of its site. */
  defer(site: Site, entry: Entry): void {
    this.#table.push(deferredQueue(site.name), site.deferred, { ...unfetched(entry), deferred: true });
    // One that has failed keeps that outcome meanwhile.
    if (!entry.retries) this.#output.noteQueued(entry.url);
    this.#output.count('waiting', 1);
  }

  /** The first deferred entry or, if its time has not come, that time. */
  async takeDeferred(site: Site, now: number): Promise<PendingFetch | number | undefined> {
    for (;;) {
      const first = await this.#table.first(deferredQueue(site.name), site.deferred);
      if (!first || (first.notBefore ?? 0) > now) return first?.notBefore;
      await this.#table.shift(deferredQueue(site.name), site.deferred);
      this.#output.count('waiting', -1);
      const entry = { ...first, depth: await this.depthOf(first) };
      if (!this.#isExcludedNow(entry)) return { entry };
    }
  }

  /** Takes the first site from a line that is not empty. */
  async nextSite(line: 'active' | 'parked'): Promise<Site> {
    return loadSite(this.#table, (await this.#table.shift(SITE_LINES[line], this.#state[line])) as string);
  }

  /** The smallest depth so far, which may be less than the entry had when it was taken. */
  async depthOf(entry: Entry): Promise<number> {
    return (await this.#table.get(keyOf(entry)))?.depth ?? entry.depth;
  }

  /** Puts a site in the line that its status names. */
  place(site: Site, status: Site['status']): void {
    const counter = (name: Site['status']): string => (name === 'active' ? 'activeSites' : `limit.${name}`);
    if (site.status !== 'idle') this.#output.count(counter(site.status), -1);
    site.status = status;
    if (status === 'idle') return;
    this.#output.count(counter(status), 1);
    const line = status === 'active' ? 'active' : 'parked';
    this.#table.push(SITE_LINES[line], this.#state[line], site.name);
    if (status === 'active') this.onActive();
  }

  /** After budgets were raised. */
  async unparkSites(): Promise<void> {
    const { parked } = this.#state;
    while (parked.head < parked.tail) {
      const site = await this.nextSite('parked');
      if (site.status !== 'active' && site.status !== 'idle') this.place(site, 'active');
    }
  }

  #isKnown(entry: Entry): boolean {
    const seen = this.#table.loaded(keyOf(entry));
    if (seen && entry.nofollowFrom) return true;
    return (
      seen?.state !== 'nofollow' &&
      entry.linkedFrom !== undefined &&
      seen !== undefined &&
      seen.depth <= entry.depth
    );
  }

  /** Returns the entries that a shorter path to a finished page leads to. */
  async #admitOne(entry: Entry): Promise<Entry[]> {
    const { url, via, depth } = entry;
    const name = siteOf(url);
    if (!this.#owns(name)) {
      // A redirect goes even where a link has gone, since its own row depends on the other lane's answer.
      const key = `${keyOf(entry)} ${entry.from?.url ?? (entry.nofollowFrom ? 'nofollow' : '')}`;
      const sent = this.outgoing.get(key);
      if (!sent || depth < sent.depth) this.outgoing.set(key, entry);
      return [];
    }
    if (via === 'seed') await this.scope.addSeed(url);
    const scope = await this.scope.of(name);
    const { maxDepth } = scope;
    const needsScope = via === 'link' || (via === 'redirect' && !entry.isMovedSeed);
    if (needsScope && !covers(scope, url.slice(name.length))) {
      this.#recordOutOfScope(entry);
      return [];
    }
    if (url.length > MAX_URL_LENGTH && via !== 'archive') {
      const detail = `${url.length} characters; the limit is ${MAX_URL_LENGTH}`;
      this.#output.addFetch(url.slice(0, MAX_URL_LENGTH), { outcome: 'url_too_long', detail });
      return [];
    }
    const site = await loadSite(this.#table, name);
    // Even a lead that is nothing new makes the site ask its policy again.
    if (via === 'lead' && site.policy !== undefined && site.status === 'idle') this.place(site, 'active');
    await this.#table.get(keyOf(entry));
    // Nothing yields from here to the write, since other sites admit URLs at the same time.
    const seen = this.#table.loaded(keyOf(entry));
    if (seen && (entry.nofollowFrom || (entry.row?.outcome === 'queued' && seen.state !== 'refused')))
      return [];
    if (entry.row) this.#enqueue(site, entry, maxDepth);
    else if (seen && seen.state !== 'nofollow' && (seen.state !== 'refused' || this.#refusalOf(entry)))
      return this.#meetAgain(site, entry, seen, maxDepth);
    else this.#meet(site, entry, maxDepth);
    return [];
  }

  #meet(site: Site, entry: Entry, maxDepth: number): void {
    const { nofollowFrom: detail, depth } = entry;
    const refusal = this.#refusalOf(entry) ?? (detail ? { outcome: 'nofollow', detail } : undefined);
    if (refusal) {
      this.#refuse(entry, refusal);
    } else {
      this.#table.set(keyOf(entry), { depth, state: 'waiting' });
      this.#enqueue(site, entry, maxDepth);
    }
  }

  #refuse(entry: Entry, refusal: Refusal): void {
    const state = entry.nofollowFrom ? 'nofollow' : 'refused';
    this.#table.set(keyOf(entry), { depth: entry.depth, state });
    this.#output.addFetch(entry.url, refusal);
    if (state === 'refused' && refusal.outcome === 'excluded')
      this.backlog.add('excluded', entry, 'excluded');
  }

  /** Refuses a waiting entry that the patterns of a later run leave out. */
  #isExcludedNow(entry: Entry): boolean {
    const refusal = this.#filtersHaveChanged ? this.#refusalOf(entry) : undefined;
    if (refusal) this.#refuse(entry, refusal);
    return refusal !== undefined;
  }

  async #meetAgain(site: Site, entry: Entry, seen: Seen, maxDepth: number): Promise<Entry[]> {
    if (entry.via === 'link' && !entry.linkedFrom && seen.state !== 'done')
      this.#table.set(keyOf(entry), Object.assign(seen, { listed: true }));
    // A page that redirects, sets a cookie on the way and comes back deserves a second request.
    const comesBack =
      entry.via === 'redirect' && seen.redirect !== undefined && entry.from?.cookie && !seen.repeated;
    const shorter = entry.depth < seen.depth && entry.via !== 'sitemap';
    if (!comesBack && !shorter) return [];
    seen.depth = Math.min(seen.depth, entry.depth);
    if (comesBack) Object.assign(seen, { state: 'waiting', redirect: undefined, repeated: true });
    this.#table.set(keyOf(entry), seen);
    if (seen.state === 'waiting') this.#enqueue(site, { ...entry, depth: seen.depth }, maxDepth);
    if (seen.state !== 'done') return [];
    const links = seen.links ? await this.#output.attached<Links>(seen.links) : [];
    return this.#successors(entry.url, seen.depth, links, seen.redirect);
  }

  #enqueue(site: Site, entry: Entry, maxDepth: number): void {
    if (!entry.row && !entry.isGuess) this.#output.noteQueued(entry.url);
    if (entry.via === 'sitemap') {
      if (site.sitemaps.tail < MOST_SITEMAPS) this.#table.push(sitemapQueue(site.name), site.sitemaps, entry);
      else
        this.#output.addFetch(entry.url, { outcome: 'excluded', detail: `past ${MOST_SITEMAPS} sitemaps` });
    } else {
      const span = site.queues[entry.depth] ?? { head: 0, tail: 0 };
      site.queues[entry.depth] = span;
      this.#table.push(frontierQueue(`${site.name} ${entry.depth}`), span, entry);
      this.#output.count('waiting', 1);
      // It waits all the same, for a shorter path or a larger budget.
      if (entry.depth > maxDepth) this.#output.addFetch(entry.url, { outcome: 'too_deep' });
    }
    if (site.status !== 'active') this.place(site, 'active');
  }

  /** Under `rules`, hops count within a site, so a link into another leads to its top page. */
  #successors(url: string, depth: number, links: Links, redirect: Entry | undefined): Entry[] {
    const own = siteOf(url);
    const entries = links.map(
      (link): Entry => ({
        ...link,
        depth: depth + 1,
        via: 'link',
        linkedFrom: siteOf(link.url) === own ? url : undefined,
      }),
    );
    if (redirect) entries.push({ ...redirect, depth });
    if (this.#settings.rules.length === 0) return entries;
    return entries.map((entry) =>
      siteOf(entry.url) === own || entry.depth === 0
        ? entry
        : { url: `${siteOf(entry.url)}/`, depth: 0, via: 'link', nofollowFrom: entry.nofollowFrom },
    );
  }

  /** A seed is wanted whatever the patterns say, and so is the page that it redirects to. */
  #refusalOf({ url, via, depth }: Entry): Refusal | undefined {
    const isFiltered = via === 'link' || via === 'lead' || (via === 'redirect' && depth > 0);
    return isFiltered ? (this.scope.filter(url) ?? growingPath(url)) : undefined;
  }

  #recordOutOfScope({ url, from }: Entry): void {
    if (!from) return;
    this.#output.addFetch(from.url, {
      outcome: 'out_of_scope',
      status: from.status,
      detail: `redirects to ${url}`,
      target: url,
    });
    this.#output.addFetch(url, { outcome: 'out_of_scope' });
  }

  #owns(site: string): boolean {
    const own = this.#isOwn.get(site) ?? laneOf(site, this.#settings.lanes ?? 1) === this.#lane;
    this.#isOwn.set(site, own);
    return own;
  }
}

export function shallowest(site: Site): number | undefined {
  // Integer keys come in ascending order.
  for (const depth in site.queues) return Number(depth);
  return undefined;
}

function keyOf({ url, via }: Pick<Entry, 'url' | 'nofollowFrom' | 'via'>): Key<Seen> {
  return via === 'sitemap' ? seenSitemapKey(url) : seenKey(url);
}
