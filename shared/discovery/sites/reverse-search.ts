import { setTimeout as sleep } from 'node:timers/promises';
import type { Lead, MergeTask } from '../../crawl/analysis/policy.ts';
import type { DiscoverySettings } from '../../schema/discovery-settings.ts';
import { countsOf } from '../words/terms.ts';
import { collectionBacklinks } from './collection-backlinks.ts';
import { askSearxng, backlinkQuery } from './searxng.ts';
import type { SiteFrontier } from './site-frontier.ts';
import { isProductive, type KnownSite } from './snapshot.ts';

const SITES_PER_SEARCH = 5;
/** With the pause below, this keeps a merge well within a Lambda's time. */
const MAX_SEARCHES = 8;
const MAX_PAUSE_MS = 2000;
const MAX_LEADS = 40;

/**
 * Pages outside the crawl that link to its productive sites and seeds, those that link to most of them first.
 * Each is then classified like a home page, and one on the topic adds its sites to the queues.
 */
export async function searchInReverse(
  task: MergeTask,
  settings: DiscoverySettings,
  frontier: SiteFrontier,
): Promise<Lead[]> {
  if (settings.backlinks.length === 0 && !settings.searxng) return [];
  const good = [...frontier.sites.values()]
    .filter((site) => !site.isSearched && (isProductive(site) || site.isSeed))
    .sort((a, b) => Number(isProductive(b)) - Number(isProductive(a)));
  for (let search = 0; search < MAX_SEARCHES && good.length > 0; search++) {
    const { pages, isServiceDown } = await backlinksOf(task, settings, good.splice(0, SITES_PER_SEARCH));
    const leads = [...countsOf(pages)]
      .filter(([url]) => frontier.isNewBacklink(url))
      .sort((a, b) => b[1] - a[1])
      .slice(0, MAX_LEADS)
      .map(([url]) => frontier.takeBacklink(url));
    if (leads.length > 0 || isServiceDown) return leads;
  }
  return [];
}

/** A site that the service failed on is asked about again in a later round. */
async function backlinksOf(
  task: MergeTask,
  { backlinks, searxng }: DiscoverySettings,
  sites: KnownSite[],
): Promise<{ pages: string[]; isServiceDown: boolean }> {
  const pages: string[] = [];
  const names = sites.map(({ site }) => site);
  for (const location of backlinks)
    pages.push(...(await collectionBacklinks(task.openCollection(location), names)));
  for (const site of sites) {
    if (searxng) {
      await sleep(Math.min(task.settings.delay, MAX_PAUSE_MS));
      const answer = await askSearxng(task.fetcher, searxng, backlinkQuery(site.site));
      if ('problem' in answer) return { pages, isServiceDown: true };
      pages.push(...answer.urls.slice(0, MAX_LEADS));
    }
    site.isSearched = true;
  }
  return { pages, isServiceDown: false };
}
