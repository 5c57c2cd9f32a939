import type { CrawlPolicy, TurnPolicy } from '../crawl/analysis/policy.ts';
import type { DiscoverySettings } from '../schema/discovery-settings.ts';
import type { Settings } from '../schema/settings.ts';
import { mergeRound } from './sites/merge.ts';
import { SiteExplorer } from './sites/site-explorer.ts';
import { readSnapshot } from './sites/snapshot.ts';

/** The two-stage crawler. Merges locate sites (stage one), and lanes explore them (stage two). */
export const discoveryPolicy: CrawlPolicy = {
  beginTurn: (settings, snapshot): TurnPolicy =>
    new SiteExplorer(discoveryOf(settings), readSnapshot(snapshot)),
  merge: (task) => mergeRound(task, discoveryOf(task.settings)),
};

function discoveryOf({ discovery }: Settings): DiscoverySettings {
  if (!discovery) throw new Error('The crawl has no discovery settings');
  return discovery;
}
