/** Stage two, first half: what one fetched page tells about its site. */
import type { Lead, ObservedPage, VisitedPage } from '../../crawl/analysis/policy.ts';
import { formatByExtension } from '../../page/dom/formats.ts';
import type { Link } from '../../page/metadata/links.ts';
import type { DiscoverySettings } from '../../schema/discovery-settings.ts';
import { siteOf } from '../../web/urls.ts';
import { type Features, linkFeatures, siteFeatures } from '../links/link-features.ts';
import { believed, type FeatureTally, FORM_HINTS } from '../links/link-ranker.ts';
import type { TopicWords } from '../words/topic-words.ts';
import { formKeys, searchesSite, topicWordsInForm } from './search-forms.ts';
import {
  DISCOVERY_VERSION,
  type Harvest,
  type Note,
  type OutLink,
  onSite,
  type Referrer,
  type SiteLink,
  type SiteReport,
  siteName,
} from './snapshot.ts';
import { isThin, pooled, type Sample, sampleOf } from './topic-classifier.ts';

const MAX_LINKS_READ = 1500;
const MAX_URL_LENGTH = 1000;
const MAX_FORM_KEYS = 2000;
const MAX_OUT_SITES = 200;
/** What a link to a new site is worth, where a form is worth 1. */
const SITE_CREDIT = 0.1;
/** The share of a form's credit that goes on to each earlier link of its path. */
const PATH_CREDIT = 0.7;

/** The chance that one of a home page's links leads to a new form. */
const HOME_CHANCE = 0.4;
/** The same for the page that another site linked to. */
const LANDING_CHANCE = 0.2;
/** Keeps a link that says "search" in the running, however deep it lies. */
const LEAST_CHANCE = 0.0001;
/** The pages of a site that the classifier reads. */
const PAGES_TO_READ = 5;

/** What a lane stores for a site. JSON. */
export interface SiteState {
  version: typeof DISCOVERY_VERSION;
  /** The first URL that was asked of the site. */
  entry: Lead;
  /** Its first pages as one, the log-odds that the topic's words gave each, and those that they got in the lane. */
  reading?: { sample: Sample; wordOdds: number[]; odds: number };
  isVouchedFor: boolean;
  isSeed: boolean;
  /** The links that were followed, in order. */
  pages: SiteLink[];
  waiting: SiteLink[];
  formKeys: string[];
  /** The other sites that it has been seen to link to. */
  outSites: string[];
  forms: number;
  /** Pages since the last new form. */
  dry: number;
  harvests?: Harvest[];
}

/** What the sites of one turn share. */
export interface Exploration {
  settings: DiscoverySettings;
  words: TopicWords;
  judge(sample: Sample): number;
  chanceOf(link: SiteLink): number;
  tally: FeatureTally;
  referrers: Referrer[];
  siteReport(state: SiteState): SiteReport;
}

export function newSite({ url, depth }: Lead): SiteState {
  const entry = { url, depth };
  return {
    version: DISCOVERY_VERSION,
    entry,
    isVouchedFor: false,
    isSeed: false,
    pages: [],
    waiting: [],
    formKeys: [],
    outSites: [],
    forms: 0,
    dry: 0,
  };
}

export function readVisit(exploration: Exploration, state: SiteState, visit: VisitedPage): void {
  const note = visit.note as Note | undefined;
  const isOwnLink = note?.kind === 'link' && note.site === siteName(visit.url);
  const link: SiteLink = isOwnLink
    ? note.link
    : { url: visit.url, level: 0, features: [], belief: HOME_CHANCE };
  state.waiting = state.waiting.filter(({ url }) => url !== visit.url);
  if (visit.outcome === 'redirect') return;
  const place = state.pages.push({ ...link, url: visit.url }) - 1;
  state.dry++;
  if (link.parent !== undefined) exploration.tally.add(link.features, link.belief, 0);
  const { page } = visit;
  if (note?.kind === 'home' && note.landing && exploration.settings.siteDepth > 0) {
    const { url, isOnTopic } = note.landing;
    const features = isOnTopic ? ['hint:topic'] : [];
    state.waiting.push({
      url: onSite(visit.url, url),
      level: 1,
      features,
      belief: LANDING_CHANCE,
      isProbe: isOnTopic || !page,
    });
  }
  if (!page) return;

  const isRead = !isOwnLink || link.isProbe || state.pages.length <= PAGES_TO_READ;
  const sample = isRead ? judgePage(exploration, state, page, note) : undefined;
  countForms(exploration, state, place, page);
  const links = distinctLinks(page.links, visit.url);
  addSiteLinks(
    exploration,
    state,
    place,
    links.own,
    sample !== undefined && !state.reading && isThin(sample),
  );
  addOutLinks(exploration, state, link, visit, links.others);
}

/** A link to a page that names new sites has paid a little too. A footer's links count once. */
function addOutLinks(
  exploration: Exploration,
  state: SiteState,
  followed: SiteLink,
  visit: VisitedPage,
  links: Link[],
): void {
  const known = new Set(state.outSites);
  const fresh = links.filter(({ url }) => !known.has(siteName(url)));
  if (fresh.length === 0) return;
  state.outSites = [...known, ...fresh.map(({ url }) => siteName(url))].slice(0, MAX_OUT_SITES);
  if (followed.parent !== undefined)
    exploration.tally.add(followed.features, 0, SITE_CREDIT * Math.min(fresh.length, 5));
  exploration.referrers.push({
    site: siteName(visit.url),
    depth: visit.depth,
    links: fresh.map((link): OutLink => ({ url: link.url, features: siteFeatures(link, exploration.words) })),
  });
}

/** A site is judged by its first pages together. A later page that was sent for on its own merits can vouch for it. */
function judgePage(
  { words, judge, siteReport }: Exploration,
  state: SiteState,
  page: ObservedPage,
  note: Note | undefined,
): Sample {
  const own = sampleOf(page, words);
  if (note?.kind === 'example') {
    state.isVouchedFor ||= note.onTopic;
    siteReport(state).examples.push({ ...own, onTopic: note.onTopic });
    return own;
  }
  const { reading } = state;
  const isSingledOut = note?.kind !== 'link' || note.link.isProbe;
  state.isSeed ||= note === undefined;
  state.isVouchedFor ||= state.isSeed || Boolean(reading && isSingledOut && judge(own) > 0);
  if (isThin(own) || (reading?.wordOdds.length ?? 0) >= PAGES_TO_READ) return own;
  const wordOdds = [...(reading?.wordOdds ?? []), own.wordOdds];
  const sample = reading ? pooled(reading.sample, own, wordOdds) : own;
  if (state.isSeed) sample.isSeed = true;
  state.reading = { sample, wordOdds, odds: judge(sample) };
  siteReport(state).sample = sample;
  return own;
}

function countForms(exploration: Exploration, state: SiteState, place: number, page: ObservedPage): void {
  const url = state.pages[place]?.url ?? '';
  const known = new Set(state.formKeys);
  const before = state.forms;
  for (const form of page.forms.filter((form) => searchesSite(form, url))) {
    const keys = formKeys(form, url);
    const isNew = !keys.some((key) => known.has(key));
    for (const key of keys) known.add(key);
    if (!isNew) continue;
    // A form that asks about the topic in several words outweighs a home page that hardly mentions it.
    state.isVouchedFor ||= topicWordsInForm(form, exploration.words) >= 2;
    state.forms++;
  }
  state.formKeys = [...known].slice(0, MAX_FORM_KEYS);
  if (state.forms === before) return;
  state.dry = 0;
  let credit = 1;
  for (let link = state.pages[place]; link?.parent !== undefined; link = state.pages[link.parent]) {
    exploration.tally.add(link.features, 0, credit);
    credit *= PATH_CREDIT;
  }
}

/** A page's new links divide its promise, so one of five counts for more than one of a hundred. */
function addSiteLinks(
  { settings, words, chanceOf }: Exploration,
  state: SiteState,
  parent: number,
  links: Link[],
  isSplash: boolean,
): void {
  const from = state.pages[parent] as SiteLink;
  const known = new Set([...state.pages, ...state.waiting].map(({ url }) => url));
  const home = `${siteOf(from.url)}/`;
  const fresh = links.filter(({ url }) => !known.has(url));
  const promise = from.level === 0 ? HOME_CHANCE : Math.min(HOME_CHANCE, chanceOf(from));
  const share = Math.max(LEAST_CHANCE, promise / (fresh.length + 1));
  for (const link of fresh) {
    const isFrame = link.type !== 'a,href' && link.type !== 'area,href';
    const level = isFrame || link.url === home ? from.level : from.level + 1;
    if (level > settings.siteDepth) continue;
    const features = linkFeatures(link, level, words);
    const isProbe = isSplash || isTopicSearch(features);
    const belief = believed(features, share, FORM_HINTS);
    state.waiting.push({ url: link.url, level, features, belief, parent, ...(isProbe && { isProbe }) });
  }
}

function isTopicSearch(features: Features): boolean {
  return (
    features.includes('hint:topic') &&
    (features.includes('hint:search') || features.includes('hint:catalogue'))
  );
}

/** One link for each page of this site, and one for each other site. Repeats pool their anchors. */
function distinctLinks(links: Link[], pageUrl: string): { own: Link[]; others: Link[] } {
  const site = siteName(pageUrl);
  const own = new Map<string, Link>();
  const others = new Map<string, Link>();
  for (const link of links) {
    const isOwn = siteName(link.url) === site;
    if (link.url.length > MAX_URL_LENGTH || (isOwn && (formatByExtension(link.url) ?? 'html') !== 'html'))
      continue;
    const url = isOwn ? onSite(pageUrl, link.url) : link.url;
    const [group, key] = isOwn ? [own, url] : [others, siteName(url)];
    const first = group.get(key);
    if (!first && group.size < MAX_LINKS_READ) group.set(key, { ...link, url });
    else if (first && first.anchor.length < 100 && !first.anchor.includes(link.anchor))
      first.anchor += ` ${link.anchor}`;
  }
  return { own: [...own.values()], others: [...others.values()] };
}
