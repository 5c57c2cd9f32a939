/** Between rounds: learn from the lanes' reports, and choose the sites of the next round. */
import type { Lead, MergeTask } from '../../crawl/analysis/policy.ts';
import type { DiscoverySettings } from '../../schema/discovery-settings.ts';
import { normalizeUrl } from '../../web/urls.ts';
import { FeatureTally } from '../links/link-ranker.ts';
import { TopicWords } from '../words/topic-words.ts';
import { neighbourOdds } from './neighbours.ts';
import { searchInReverse } from './reverse-search.ts';
import { type Prospect, SiteFrontier } from './site-frontier.ts';
import { checkVersion, type Note, type Report, readSnapshot, type Snapshot, siteName } from './snapshot.ts';
import { exampleSamples, topicWeight, trainTopic } from './topic-classifier.ts';

const MAX_SAMPLES_PER_CLASS = 300;
/** Small rounds at first, while there is most to learn, and then rounds that grow with the crawl. */
const ROUND = { least: 20, growth: 0.3, most: 8000 };
/** Paused sites that are asked to rank their links anew, for each page of a round. */
const RANKED_ANEW = 2;
const PAGES_PER_SITE = 4;
/** Below this, a site's links are all alike, and it goes on until an early stop ends it. */
const LEAST_BAR = 0.0002;
/** Lower than the last chance of the round, so that a site that is woken gets more than one page. */
const BAR_SHARE = 0.8;
/** The forms that a productive site's first pages are expected to bring. */
const FIRST_FORMS = 0.8;

export async function mergeRound(
  task: MergeTask,
  settings: DiscoverySettings,
): Promise<{ snapshot: Snapshot; leads: Lead[] }> {
  const earlier = readSnapshot(task.snapshot);
  const reports = task.reports as Report[];
  for (const report of reports) checkVersion(report);
  const frontier = new SiteFrontier(earlier);
  for (const site of reports.flatMap(({ sites }) => sites)) frontier.addReport(site);
  for (const referrer of reports.flatMap(({ referrers }) => referrers)) frontier.addReferrer(referrer);
  const topic = learnTopic(earlier, reports, settings, frontier);
  frontier.learnFromSites();

  const leads = earlier.round === 0 ? exampleLeads(settings, frontier) : [];
  const room = roomForPages(task, frontier);
  if (room > 0 && frontier.waiting('high') < settings.minCandidates) {
    frontier.followCitations();
    leads.push(...(await searchInReverse(task, settings, frontier)));
  }
  const round = planRound(frontier, frontier.queued(topic.topic), room);
  leads.push(...round.leads);
  const linkCounts = new FeatureTally(
    earlier.linkCounts,
    ...reports.map((report) => report.linkCounts),
  ).counts();
  return {
    snapshot: {
      ...earlier,
      ...topic,
      ...frontier.save(topic.topic),
      round: earlier.round + 1,
      linkCounts,
      bar: round.bar ?? earlier.bar,
    },
    leads,
  };
}

/**
 * New sites and paused ones compete for the round, by the forms that a fetch is expected to bring. The last to get
 * in sets the bar, below which a site pauses.
 */
function planRound(
  frontier: SiteFrontier,
  queued: Prospect[],
  room: number,
): { leads: Lead[]; bar?: number } {
  const paused = [...frontier.sites.values()]
    .flatMap((site) => {
      const weight = site.isVouchedFor ? 1 : topicWeight(site.odds ?? -Infinity, frontier.sites.size);
      return site.resume && weight > 0
        ? { site, lead: site.resume.lead, chance: weight * site.resume.chance }
        : [];
    })
    .sort((a, b) => b.chance - a.chance);
  const leads: Lead[] = [];
  let [pages, woken, least] = [0, 0, Infinity];
  while (pages < room) {
    const [fresh, old] = [queued[leads.length], paused[woken]];
    if (fresh && (!old || formsPerFetch(fresh.chance) >= old.chance)) {
      leads.push(frontier.take(fresh));
      least = Math.min(least, formsPerFetch(fresh.chance));
      pages++;
    } else if (old) {
      woken++;
      least = Math.min(least, old.chance);
      pages += PAGES_PER_SITE;
    } else break;
  }
  // What has been learned since a site paused may have lifted one of its links over the bar. Asking costs no fetch.
  for (const { site, lead } of paused.slice(0, woken + RANKED_ANEW * room)) {
    site.resume = undefined;
    leads.push(lead);
  }
  const bar = BAR_SHARE * least;
  return { leads, bar: room === 0 ? undefined : leads.length === 0 || bar < LEAST_BAR ? 0 : bar };
}

/** A site off the topic costs its robots.txt and home page. A productive one takes a few pages more. */
function formsPerFetch(chance: number): number {
  return (FIRST_FORMS * chance) / (2 + PAGES_PER_SITE * chance);
}

/** Trains the classifier again, and lets it change its mind about any site, either way. */
function learnTopic(
  earlier: Snapshot,
  reports: Report[],
  { examples, topic }: DiscoverySettings,
  frontier: SiteFrontier,
): Pick<Snapshot, 'topic' | 'samples'> {
  const given = earlier.round === 0 ? exampleSamples(examples, new TopicWords(topic)) : [];
  const sites = reports.flatMap(({ sites }) => sites);
  const fresh = new Map(sites.flatMap(({ site, sample }) => (sample ? [[site, { ...sample, site }]] : [])));
  const labelled = [...given, ...sites.flatMap(({ examples }) => examples)];
  if (labelled.length + fresh.size === 0) return { topic: earlier.topic, samples: earlier.samples };
  const samples: Snapshot['samples'] = [
    ...earlier.samples.filter(({ site = '' }) => !fresh.has(site)),
    ...labelled,
    ...fresh.values(),
  ];
  const byNeighbours = neighbourOdds(frontier.sites);
  const { model, odds } = trainTopic(samples);
  const room = [MAX_SAMPLES_PER_CLASS, MAX_SAMPLES_PER_CLASS];
  const kept = samples.filter(({ site: name, isSeed }, index) => {
    if (name === undefined) return true;
    const site = frontier.know(name);
    site.odds = (odds[index] ?? 0) + byNeighbours(name);
    const isOnTopic = isSeed || site.odds > 0;
    site.isOnTopic = site.isVouchedFor || isOnTopic;
    return (room[Number(isOnTopic)] as number)-- > 0;
  });
  return { topic: model, samples: kept };
}

function exampleLeads({ examples }: DiscoverySettings, frontier: SiteFrontier): Lead[] {
  return examples.flatMap(({ url: given, text, onTopic }) => {
    const url = text === undefined ? normalizeUrl(given ?? '') : undefined;
    if (!url) return [];
    frontier.know(siteName(url));
    return { url, depth: 0, note: { kind: 'example', onTopic } satisfies Note };
  });
}

/** Never 0 for an idle crawl, even out of budget: a larger budget must find work waiting. */
function roomForPages({ activeSites, pagesLeft, reports }: MergeTask, frontier: SiteFrontier): number {
  const round = Math.min(ROUND.most, Math.max(ROUND.least, frontier.sites.size * ROUND.growth));
  // Sites that only wait for a host to answer must not hold up the others.
  const working = (reports as Report[]).reduce((sum, { sites }) => sum + sites.length, 0);
  const busy = pagesLeft > 0 ? Math.min(activeSites, working) : activeSites;
  return Math.max(0, Math.ceil(Math.min(round, Math.max(1, pagesLeft))) - PAGES_PER_SITE * busy);
}
