import type { CrawlPolicy, TurnPolicy } from '../crawl/analysis/policy.ts';
import type { DiscoverySettings } from '../schema/discovery-settings.ts';
import type { Settings } from '../schema/settings.ts';
import { Harvester, planHarvests } from './harvest/harvester.ts';
import { mergeRound } from './sites/merge.ts';
import { SiteExplorer } from './sites/site-explorer.ts';
import { type Report, readSnapshot } from './sites/snapshot.ts';

/** The two-stage crawler. Merges locate sites (stage one), and lanes explore them (stage two). */
export const discoveryPolicy: CrawlPolicy = {
  beginTurn: (settings, snapshot): TurnPolicy =>
    new Harvester(new SiteExplorer(discoveryOf(settings), readSnapshot(snapshot)), discoveryOf(settings)),
  async merge(task): ReturnType<CrawlPolicy['merge']> {
    const settings = discoveryOf(task.settings);
    const { snapshot, leads } = await mergeRound(task, settings);
    const harvests = planHarvests(snapshot, task.reports as Report[], settings);
    return { snapshot: { ...snapshot, searches: harvests.searches }, leads: [...leads, ...harvests.leads] };
  },
};

function discoveryOf({ discovery }: Settings): DiscoverySettings {
  if (!discovery) throw new Error('The crawl has no discovery settings');
  return discovery;
}
