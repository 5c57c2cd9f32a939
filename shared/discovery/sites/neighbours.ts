import type { KnownSite } from './snapshot.ts';

/**
 * What a neighbour adds to a site's log-odds. Any site links to some off its topic. But links from sites off the topic
 * count in full, so that a site that everybody links to gains little.
 */
const WEIGHTS = { onTopic: 0.7, offTopicSource: -0.7, offTopicTarget: -0.2 };
/** With fewer sites, too few are off the topic to tell a site's company from its fame. */
const LEAST_SITES = 20;
/** Company never outweighs a text that is clear. */
const MOST_ODDS = 2;

/** Sites on a topic link to each other. This gives the log-odds that a site is on it, by its links in and out. */
export function neighbourOdds(sites: Map<string, KnownSite>): (name: string) => number {
  if (sites.size < LEAST_SITES) return () => 0;
  const sums = new Map<string, number>();
  const add = (name: string, neighbour: KnownSite | undefined, ifOffTopic: number): void => {
    if (neighbour?.isOnTopic === undefined) return;
    sums.set(name, (sums.get(name) ?? 0) + (neighbour.isOnTopic ? WEIGHTS.onTopic : ifOffTopic));
  };
  for (const site of sites.values()) {
    for (const source of site.sources ?? []) {
      add(site.site, sites.get(source), WEIGHTS.offTopicSource);
      add(source, site, WEIGHTS.offTopicTarget);
    }
  }
  return (name) => Math.max(-MOST_ODDS, Math.min(MOST_ODDS, sums.get(name) ?? 0));
}
