import type { Settings } from '../../schema/settings.ts';
import { ALL_CRAWLS, type ArchiveFile, markRunning, readCrawl, type StepPlan } from './crawl-state.ts';
import { deliver, planCrawling } from './planning.ts';
import type { Platform } from './platform.ts';
import { digestOfInputs, storeSeeds } from './seeds.ts';
import { openStep } from './tick.ts';
import { noUsage } from './usage.ts';

export interface CrawlStart {
  seeds: string[];
  settings: Settings;
  /** When the settings name no number of lanes. Without it, there is one. */
  defaultLanes?: number;
  /** An earlier collection to refresh, with its WARC files in `archives`. */
  since?: string;
  /** In the order in which they were written. With no seeds, these are read in place of the network. */
  archives?: (ArchiveFile & { size: number })[];
}

const IMPORT_BYTES = 64 << 20;

/** Starts a crawl, unless it has been started. */
export async function startCrawl(platform: Platform, crawl: string, start: CrawlStart): Promise<void> {
  if (await readCrawl(platform.records, crawl)) return;
  const { seeds, since, archives = [] } = start;
  const lanes = start.settings.lanes ?? start.defaultLanes ?? 1;
  const now = platform.clock.now();
  const plan: StepPlan = {
    step: { kind: 'import', tasks: groupArchives(archives) },
    settings: { ...start.settings, lanes },
    source: seeds.length > 0 ? 'network' : 'archive',
    since,
    inputs: digestOfInputs(seeds, archives),
    generation: 0,
    round: 0,
    lanes: Array.from({ length: lanes }, () => ({ inbox: [], counts: {} })),
    published: {},
    limitsReached: [],
    usage: noUsage(),
    startedAt: now,
  };
  deliver(plan, await storeSeeds(platform.work(crawl), 'first', seeds, lanes));
  if (archives.length === 0) plan.step = planCrawling(plan, false, now);

  await platform.records.put(ALL_CRAWLS, crawl, { startedAt: now }, 0);
  await markRunning(platform.records, crawl, 0);
  await openStep(platform, crawl, plan, undefined);
}

function groupArchives(archives: NonNullable<CrawlStart['archives']>): ArchiveFile[][] {
  const groups: ArchiveFile[][] = [];
  let bytes = IMPORT_BYTES;
  for (const { location, key, size } of archives) {
    if (bytes >= IMPORT_BYTES) {
      groups.push([]);
      bytes = 0;
    }
    groups.at(-1)?.push({ location, key });
    bytes += size;
  }
  return groups;
}
