/** Stage two, second half: which page of a site to fetch next, and when to stop. */
import type { Lead, TurnPolicy, VisitedPage } from '../../crawl/analysis/policy.ts';
import type { DiscoverySettings } from '../../schema/discovery-settings.ts';
import type { Features } from '../links/link-features.ts';
import { FeatureTally, FORM_DOUBTS, linkRanker } from '../links/link-ranker.ts';
import { branchOf, LinkTree } from '../links/link-tree.ts';
import { TopicWords } from '../words/topic-words.ts';
import { type Exploration, newSite, readVisit, type SiteState } from './site-visit.ts';
import {
  checkVersion,
  DISCOVERY_VERSION,
  type KnownSite,
  type Note,
  type Report,
  type SiteLink,
  type SiteReport,
  type Snapshot,
  siteName,
} from './snapshot.ts';
import { topicJudge, topicWeight } from './topic-classifier.ts';

const MAX_WAITING = 150;
/** Pages of a site, its home page included, that may be fetched before it is judged off the topic. */
export const PAGES_TO_JUDGE = 3;
/** After this many pages with no new form, a site's links promise half as much. */
const TIRING_PAGES = 30;

interface Choice {
  link: SiteLink;
  chance: number;
}

export class SiteExplorer implements TurnPolicy<SiteState> {
  readonly #exploration: Exploration;
  readonly #bar: number;
  readonly #rank: (features: Features, belief: number) => number;
  readonly #known: Map<string, KnownSite>;
  readonly #chances = new WeakMap<SiteLink, number>();
  readonly #sites = new Map<string, SiteReport>();

  constructor(settings: DiscoverySettings, snapshot: Snapshot) {
    const judge = topicJudge(snapshot.topic);
    this.#bar = snapshot.bar;
    this.#rank = linkRanker(snapshot.linkCounts, FORM_DOUBTS);
    this.#known = new Map(snapshot.sites.map((site) => [site.site, site]));
    this.#exploration = {
      settings,
      words: new TopicWords(settings.topic),
      judge,
      chanceOf: (link) => this.#chanceOf(link),
      tally: new FeatureTally(),
      referrers: [],
      siteReport: (state) => this.#reportOf(state),
    };
  }

  visited(visit: VisitedPage, earlier: SiteState | undefined): SiteState {
    const state = earlier ?? newSite(visit);
    checkVersion(state);
    readVisit(this.#exploration, state, visit);
    if (state.waiting.length > MAX_WAITING) state.waiting = this.#mostPromising(state.waiting);
    this.#reportOf(state);
    return state;
  }

  next(site: string, state: SiteState): Lead | undefined {
    checkVersion(state);
    // All that the site did was redirect.
    if (state.pages.length === 0) return undefined;
    const name = siteName(site);
    const { enoughForms, patience } = this.#exploration.settings;
    if (state.forms >= enoughForms || state.dry >= patience) state.waiting = [];
    const known = this.#known.get(name);
    // The merged classifier's verdict overrides this lane's, since it leaves the site's own pages out of the training.
    const odds =
      state.isVouchedFor || known?.isVouchedFor
        ? Infinity
        : (known?.odds ?? state.reading?.odds ?? -Infinity);
    const mayProbe = odds <= 0 && state.pages.length < PAGES_TO_JUDGE;
    const probe = mayProbe ? this.#choose(state, ({ isProbe }) => isProbe === true) : undefined;
    const choice = probe ?? this.#choose(state, () => true);
    const weight = topicWeight(odds, this.#known.size);
    const chance = (choice?.chance ?? 0) / (1 + state.dry / TIRING_PAGES);
    const pauses = choice && !probe && (weight === 0 || weight * chance < this.#bar);
    this.#reportOf(state).resume = pauses ? { lead: state.entry, chance } : undefined;
    if (!choice || pauses) return undefined;
    const { link } = choice;
    state.waiting.splice(state.waiting.indexOf(link), 1);
    const note: Note = { kind: 'link', site: name, link };
    return { url: link.url, depth: state.entry.depth + link.level, note };
  }

  /** Sites finish in any order, so the report is sorted. */
  report(): Report {
    const { referrers, tally } = this.#exploration;
    const bySite = (a: { site: string }, b: { site: string }): number =>
      a.site < b.site ? -1 : Number(a.site > b.site);
    return {
      version: DISCOVERY_VERSION,
      referrers: referrers.toSorted(bySite),
      sites: [...this.#sites.values()].sort(bySite),
      linkCounts: tally.counts(),
    };
  }

  #reportOf({ entry, isVouchedFor, isSeed, forms }: SiteState): SiteReport {
    // Twins have a state each: often one only redirects to the other.
    const site = siteName(entry.url);
    const report = this.#sites.get(site) ?? { site, isVouchedFor, isSeed, forms, examples: [] };
    report.isVouchedFor ||= isVouchedFor;
    report.isSeed ||= isSeed;
    report.forms = Math.max(report.forms, forms);
    this.#sites.set(site, report);
    return report;
  }

  #choose({ pages, waiting }: SiteState, isWanted: (link: SiteLink) => boolean): Choice | undefined {
    const tree = new LinkTree(pages.slice(1).map(({ url }) => url));
    const atLevel = Map.groupBy(pages, ({ level }) => level);
    let best: Choice | undefined;
    for (const link of waiting.filter(isWanted)) {
      if (
        (atLevel.get(link.level)?.length ?? 0) >=
        this.#exploration.settings.pagesPerDepth + Number(link.level === 0)
      )
        continue;
      if (best && this.#chanceOf(link) <= best.chance) continue;
      const chance = this.#chanceOf(link) * tree.share(link.url);
      if (!best || chance > best.chance) best = { link, chance };
    }
    return best;
  }

  /** The best links, each weighed as if the better ones of its directory had been fetched. */
  #mostPromising(links: SiteLink[]): SiteLink[] {
    const ahead = new Map<string | undefined, number>();
    return links
      .toSorted((a, b) => this.#chanceOf(b) - this.#chanceOf(a))
      .map((link): Choice => {
        const directory = branchOf(link.url)[0];
        const place = (ahead.get(directory) ?? 0) + 1;
        ahead.set(directory, place);
        return { link, chance: this.#chanceOf(link) / place };
      })
      .sort((a, b) => b.chance - a.chance)
      .slice(0, MAX_WAITING)
      .map(({ link }) => link);
  }

  #chanceOf(link: SiteLink): number {
    const chance = this.#chances.get(link) ?? this.#rank(link.features, link.belief);
    this.#chances.set(link, chance);
    return chance;
  }
}
