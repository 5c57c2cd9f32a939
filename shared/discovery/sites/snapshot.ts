/** What passes between the lanes and the merge. All of it is JSON, and every list has a bound. */
import type { Lead } from '../../crawl/analysis/policy.ts';
import { InputError } from '../../errors.ts';
import { siteOf } from '../../web/urls.ts';
import type { Features } from '../links/link-features.ts';
import type { FeatureCounts } from '../links/link-ranker.ts';
import { type Sample, type TopicModel, UNTRAINED } from './topic-classifier.ts';

/** Of the snapshot, the reports and the sites' states. The first round has no snapshot, so each carries it. */
export const DISCOVERY_VERSION = 2;

/** Why a URL is fetched. A seed has no note. */
export type Note =
  | { kind: 'home'; landing?: { url: string; isOnTopic: boolean } }
  | { kind: 'backlink' }
  | { kind: 'example'; onTopic: boolean }
  | { kind: 'link'; site: string; link: SiteLink }
  | ResultsNote;

export interface ResultsNote {
  kind: 'results';
  search: Search;
  term: string;
  /** The term's pages in a row, before this one, that had no new result. */
  stalePages: number;
}

/** A form that a GET request sends. */
export interface Search {
  key: string;
  /** The site that shows the form. */
  site: string;
  /** The request's URL up to its query, and the query's encoded `name=value` pairs. */
  path: string;
  parameters: string[];
  /** The encoded name of the field that takes the term. */
  field: string;
  charset: string;
  depth: number;
  /** The `harvestPages` under which the merge last started it. */
  budget?: number;
}

/** How far the harvest of one form has come. */
export interface Harvest {
  search: Search;
  sent: string[];
  /** Result pages asked for, in all and since the last new result. */
  pages: number;
  stalePages: number;
  nextPages: Lead[];
  /** Digests of the latest results. */
  results: string[];
  /** Words with the number of results that had each, the most frequent first. */
  words: [word: string, results: number][];
  /** robots.txt forbids the form's address. */
  isForbidden?: boolean;
}

/** A link within a site. */
export interface SiteLink {
  url: string;
  /** Links between the site's first page and this one. */
  level: number;
  features: Features;
  /** That it leads to a new form, by its place in the site and its hints alone. */
  belief: number;
  /** The place, among the site's pages, of the one that links here. */
  parent?: number;
  /** Worth a look even if the home page is off the topic. */
  isProbe?: boolean;
}

export interface OutLink {
  url: string;
  features: Features;
}

/** A page with links to other sites. */
export interface Referrer {
  site: string;
  depth: number;
  links: OutLink[];
}

/** Where a site stands after a turn. */
export interface SiteReport {
  site: string;
  /** It is on the topic whatever the classifier comes to say of it. */
  isVouchedFor: boolean;
  isSeed: boolean;
  forms: number;
  /** Its first pages as one, if it has shown more of them. */
  sample?: Sample;
  /** Its pages that the user labelled. */
  examples: Sample[];
  resume?: Resume;
}

/** A site that has stopped with links left: the lead that wakes it, and its best link's chance. */
export interface Resume {
  lead: Lead;
  chance: number;
}

export interface Report {
  version: typeof DISCOVERY_VERSION;
  linkCounts: FeatureCounts;
  sites: SiteReport[];
  referrers: Referrer[];
  searches?: Search[];
}

export interface KnownSite {
  site: string;
  isOnTopic?: boolean;
  hasForms?: boolean;
  /** The classifier's latest log-odds for it. */
  odds?: number;
  isVouchedFor?: boolean;
  /** The latest sites that were seen to link here. */
  sources?: string[];
  isSeed?: boolean;
  /** Reverse search has looked for its backlinks. */
  isSearched?: boolean;
  /** Its pages that reverse search has sent for. */
  backlinks?: string[];
  /** Of the links that led here, until the site ranker has learned that they paid. */
  features?: Features;
  resume?: Resume;
}

/** A site that has not been visited. Those in reserve wait for reverse search to vouch for them. */
export interface Candidate extends OutLink {
  depth: number;
  queue: 'high' | 'low' | 'reserve';
  sources: string[];
}

export interface Snapshot {
  version: typeof DISCOVERY_VERSION;
  /** Merges so far. */
  round: number;
  topic: TopicModel;
  linkCounts: FeatureCounts;
  /** A site pauses when its best link has less chance than this. */
  bar: number;
  siteCounts: FeatureCounts;
  samples: (Sample & { site?: string })[];
  sites: KnownSite[];
  candidates: Candidate[];
  /** For pages of sites off the topic, the other sites that each links to. */
  citations: string[][];
  searches?: Search[];
}

export function isProductive(site: KnownSite | undefined): boolean {
  return Boolean(site?.isOnTopic && site.hasForms);
}

export function readSnapshot(stored: unknown): Snapshot {
  const snapshot = (stored ?? emptySnapshot()) as Snapshot;
  checkVersion(snapshot);
  return snapshot;
}

/** Version 1 marked only its snapshots. */
export function checkVersion({ version = 1 }: { version?: number }): void {
  if (version === DISCOVERY_VERSION) return;
  const [age, remedy] =
    version > DISCOVERY_VERSION ? ['a newer', 'Upgrade to resume it'] : ['an older', 'Start it anew'];
  throw new InputError(
    `This discovery was started by ${age} version of Sitefold: its state has version ${version}, and this one reads version ${DISCOVERY_VERSION}. ${remedy}.`,
  );
}

function emptySnapshot(): Snapshot {
  return {
    version: DISCOVERY_VERSION,
    round: 0,
    topic: UNTRAINED,
    linkCounts: [],
    bar: 0.03,
    siteCounts: [],
    samples: [],
    sites: [],
    candidates: [],
    citations: [],
  };
}

/** One name for a site and its www and https twins. */
export function siteName(url: string): string {
  return /^\w+:\/\/(?:www\.)?([^/]*)/.exec(url)?.[1] ?? url;
}

/** A link to a site's www or https twin stays on the twin that is being explored. */
export function onSite(pageUrl: string, url: string): string {
  return siteName(url) === siteName(pageUrl) ? siteOf(pageUrl) + url.slice(siteOf(url).length) : url;
}
