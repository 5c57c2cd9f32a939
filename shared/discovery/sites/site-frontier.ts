/** Stage one: the sites that have been visited, and the queues of those that have not. */
import type { Lead } from '../../crawl/analysis/policy.ts';
import { formatByExtension } from '../../page/dom/formats.ts';
import { siteOf } from '../../web/urls.ts';
import type { Features } from '../links/link-features.ts';
import {
  believed,
  FeatureTally,
  linkRanker,
  logit,
  SITE_DOUBTS,
  SITE_HINTS,
  sigmoid,
} from '../links/link-ranker.ts';
import { bayesJudge } from './naive-bayes.ts';
import {
  type Candidate,
  isProductive,
  type KnownSite,
  type Note,
  type Referrer,
  type SiteReport,
  type Snapshot,
  siteName,
} from './snapshot.ts';
import type { TopicModel } from './topic-classifier.ts';

/** A forgotten site costs little: its lane has seen its home page, and does not fetch it again. */
const MAX_SITES = 30_000;
const MAX_CANDIDATES = 10_000;
const MAX_CITATIONS = 2000;
const MAX_CITED = 200;
const MAX_BACKLINKS = 3;
const MAX_SOURCES = 8;
const MAX_FEATURES = 40;
/** A link's few words say less than a page, which is what the topic classifier was scaled on. */
const WORDING = { weight: 0.7, most: 2.5 };
/** What a link adds to a site's log-odds: from a site off the topic, one on it, and a productive one. */
const SOURCE_ODDS = [-0.2, 0.9, 1.2];
/** That a site is productive, before its links are weighed. */
const UNCITED_CHANCE = 0.05;
/** The chance that takes a link out of reserve, and the one that keeps it in the high queue. */
const RESERVE_CHANCE = 0.05;
const HIGH_CHANCE = 0.1;
const QUEUES = ['high', 'low', 'reserve'] as const;

export interface Prospect {
  candidate: Candidate;
  /** That the site is productive. */
  chance: number;
  /** The same before what the site ranker has learned, and what it learns from. */
  belief: number;
  features: Features;
}

export class SiteFrontier {
  readonly sites: Map<string, KnownSite>;
  readonly #candidates: Map<string, Candidate>;
  readonly #citations: string[][];
  readonly #tally: FeatureTally;

  constructor(snapshot: Snapshot) {
    this.sites = new Map(snapshot.sites.map((site) => [site.site, site]));
    this.#candidates = new Map(snapshot.candidates.map((candidate) => [siteName(candidate.url), candidate]));
    this.#citations = snapshot.citations;
    this.#tally = new FeatureTally(snapshot.siteCounts);
  }

  /** Marks a site as visited, or about to be. */
  know(name: string): KnownSite {
    const site = this.sites.get(name) ?? { site: name, sources: this.#candidates.get(name)?.sources };
    this.sites.set(name, site);
    this.#candidates.delete(name);
    return site;
  }

  addReport({ site: name, isVouchedFor, isSeed, forms, resume }: SiteReport): void {
    const site = this.know(name);
    if (isVouchedFor) Object.assign(site, { isVouchedFor, isOnTopic: true });
    if (isSeed) site.isSeed = true;
    if (forms > 0) site.hasForms = true;
    site.resume = resume;
  }

  addReferrer({ site: source, depth, links }: Referrer): void {
    if (links.length > 1 && !this.sites.get(source)?.isOnTopic) {
      this.#citations.push(links.slice(0, MAX_CITED).map(({ url }) => siteName(url)));
    }
    for (const { url, features } of links) {
      const name = siteName(url);
      const known = this.sites.get(name);
      if (known) {
        known.sources = [...new Set([source, ...(known.sources ?? [])])].slice(0, MAX_SOURCES);
        continue;
      }
      const candidate = this.#candidates.get(name) ?? {
        url,
        features: [],
        depth: depth + 1,
        queue: 'reserve',
        sources: [],
      };
      this.#candidates.set(name, candidate);
      if (candidate.sources.includes(source)) continue;
      candidate.depth = Math.min(candidate.depth, depth + 1);
      candidate.features = [...new Set([...candidate.features, ...features])]
        .sort((a, b) => Number(b.startsWith('hint:')) - Number(a.startsWith('hint:')))
        .slice(0, MAX_FEATURES)
        .sort();
      candidate.sources = [source, ...candidate.sources]
        .sort((a, b) => this.#worth(b) - this.#worth(a))
        .slice(0, MAX_SOURCES);
    }
  }

  /**
   * Links from productive sites go to the high queue, and those from other sites on the topic to the low one.
   * The site ranker learns from the links that led to a productive site.
   */
  learnFromSites(): void {
    for (const site of this.sites.values()) {
      if (!site.features || !isProductive(site)) continue;
      this.#tally.add(site.features, 0, 1);
      site.features = undefined;
    }
    for (const candidate of this.#candidates.values()) {
      const worth = Math.max(...candidate.sources.map((source) => this.#worth(source)));
      if (worth === 2) candidate.queue = 'high';
      else if (candidate.queue === 'reserve' && (worth === 1 || candidate.features.includes('hint:topic'))) {
        candidate.queue = 'low';
      }
    }
  }

  /** Reverse search in the crawl's own links: a page that links to several productive sites vouches for its others. */
  followCitations(): void {
    for (const targets of this.#citations) {
      const visited = targets.filter((name) => this.sites.has(name));
      const productive = visited.filter((name) => isProductive(this.sites.get(name))).length;
      if (productive < 2) continue;
      const isHub = productive >= visited.length / 2;
      for (const name of targets) {
        const candidate = this.#candidates.get(name);
        if (candidate && candidate.queue !== 'high') candidate.queue = isHub ? 'high' : 'low';
      }
    }
  }

  isNewBacklink(url: string): boolean {
    const taken = this.sites.get(siteName(url))?.backlinks ?? [];
    return taken.length < MAX_BACKLINKS && !taken.includes(url);
  }

  takeBacklink(url: string): Lead {
    const site = this.know(siteName(url));
    site.backlinks = [...(site.backlinks ?? []), url];
    return { url, depth: 1, note: { kind: 'backlink' } satisfies Note };
  }

  waiting(queue: Candidate['queue']): number {
    return this.#candidates.values().reduce((sum, candidate) => sum + Number(candidate.queue === queue), 0);
  }

  /**
   * The high queue and then the low one, each best first. A link that promises little waits in the low queue
   * whatever its source, and one that promises much leaves the reserve.
   */
  queued(topic: TopicModel): Prospect[] {
    const queueOf = ({ candidate: { queue }, chance }: Prospect): Candidate['queue'] => {
      if (queue === 'reserve') return chance > RESERVE_CHANCE ? 'low' : queue;
      return chance >= HIGH_CHANCE ? queue : 'low';
    };
    const { high = [], low = [] } = Object.groupBy(this.#ranked(topic), queueOf);
    return [...high, ...low];
  }

  take({ candidate: { url, depth }, features, belief }: Prospect): Lead {
    this.know(siteName(url)).features = features;
    this.#tally.add(features, belief, 0);
    const home = `${siteOf(url)}/`;
    const isPage = url !== home && (formatByExtension(url) ?? 'html') === 'html';
    const isOnTopic = features.includes('hint:topic') || features.includes('hint:near-topic');
    const landing = isPage ? { url, isOnTopic } : undefined;
    return { url: home, depth, note: { kind: 'home', landing } satisfies Note };
  }

  save(topic: TopicModel): Pick<Snapshot, 'sites' | 'candidates' | 'citations' | 'siteCounts'> {
    const sites = [...this.sites.values()].slice(-MAX_SITES);
    // An old site that never paid is not going to. Its sources stay: it, or one of them, may be judged again.
    for (const site of sites.slice(0, -MAX_CITATIONS)) site.features = undefined;
    return {
      sites,
      candidates: this.#candidates.size > MAX_CANDIDATES ? this.#best(topic) : [...this.#candidates.values()],
      citations: this.#citations.slice(-MAX_CITATIONS),
      siteCounts: this.#tally.counts(),
    };
  }

  #best(topic: TopicModel): Candidate[] {
    return this.#ranked(topic)
      .map(({ candidate }) => candidate)
      .sort((a, b) => QUEUES.indexOf(a.queue) - QUEUES.indexOf(b.queue))
      .slice(0, MAX_CANDIDATES);
  }

  /** By likeness to the links and home pages of productive sites, and by the sites on the topic that link there. */
  #ranked({ bayes }: TopicModel): Prospect[] {
    const candidates = [...this.#candidates.values()];
    const rank = linkRanker(this.#tally.counts(), SITE_DOUBTS);
    const judge = bayesJudge({ ...bayes, middle: 0 });
    return candidates
      .map((candidate) => {
        const worths = candidate.sources.map((source) => this.#worth(source));
        const features = [...candidate.features, `source:${Math.max(...worths)}`];
        const terms = new Set(
          candidate.features.map((feature) => feature.replace(/^(anchor|nearby|host):/, '')),
        );
        const byWording = Math.max(-WORDING.most, Math.min(WORDING.most, WORDING.weight * judge([...terms])));
        const bySources = worths.reduce((sum, worth) => sum + (SOURCE_ODDS[worth] ?? 0), 0);
        const belief = believed(features, sigmoid(logit(UNCITED_CHANCE) + byWording + bySources), SITE_HINTS);
        return { candidate, features, belief, chance: rank(features, belief) };
      })
      .sort((a, b) => b.chance - a.chance);
  }

  /** 2 for a productive site, 1 for another on the topic, else 0. */
  #worth(name: string): number {
    const site = this.sites.get(name);
    return Number(site?.isOnTopic ?? false) + Number(isProductive(site));
  }
}
