import type { CrawlPolicy, TurnPolicy } from '../crawl/analysis/policy.ts';
import type { DiscoverySettings } from '../schema/discovery-settings.ts';
import type { Settings } from '../schema/settings.ts';
import { mergeRound } from './sites/merge.ts';
import { SiteExplorer } from './sites/site-explorer.ts';
import { type Part, readSnapshot } from './sites/snapshot.ts';

/** The two-stage crawler. Merges locate sites (stage one), and lanes explore them (stage two). */
export const discoveryPolicy: CrawlPolicy = policyWithout([]);

export function policyWithout(parts: Part[]): CrawlPolicy {
  const without = new Set(parts);
  return {
    beginTurn: (settings, snapshot): TurnPolicy =>
      new SiteExplorer(discoveryOf(settings), readSnapshot(snapshot), without),
    merge: (task) => mergeRound(task, discoveryOf(task.settings), without),
  };
}

function discoveryOf({ discovery }: Settings): DiscoverySettings {
  if (!discovery) throw new Error('The crawl has no discovery settings');
  return discovery;
}
