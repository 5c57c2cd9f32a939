import { InputError } from '../../errors.ts';
import { readJson } from '../../storage/stored-json.ts';
import {
  ALL_CRAWLS,
  type Counts,
  changeControl,
  readCrawl,
  type Step,
  type StepPlan,
  totalCounts,
} from './crawl-state.ts';
import type { Platform } from './platform.ts';
import { noUsage, type Usage } from './usage.ts';

export interface CrawlStatus {
  state: 'crawling' | 'publishing' | 'published' | 'failed';
  round: number;
  lanes: number;
  /** As of the last finished round: `documents`, `waiting`, `sites`, `renders`, `outcome.*` and `layout.*`. */
  counts: Counts;
  usage: Usage;
  limitsReached: string[];
  /** How many snapshots have been begun. */
  snapshots: number;
  startedAt: number;
  /** When the current step began or, if every host has asked for a wait, will begin. */
  updatedAt: number;
  error?: string;
}

const STATES: Record<Step['kind'], CrawlStatus['state']> = {
  import: 'crawling',
  round: 'crawling',
  merge: 'crawling',
  publish: 'publishing',
  sweep: 'publishing',
  end: 'published',
};

export async function crawlStatus(platform: Platform, crawl: string): Promise<CrawlStatus | undefined> {
  const record = (await readCrawl(platform.records, crawl))?.value;
  if (!record) return undefined;
  let plan: StepPlan;
  try {
    plan = await readJson<StepPlan>(platform.work(crawl), record.plan);
  } catch (error) {
    if ((await readCrawl(platform.records, crawl))?.value.plan === record.plan) throw error;
    return crawlStatus(platform, crawl);
  }
  const failure = plan.step.kind === 'end' ? plan.step.error : undefined;
  return {
    state: failure === undefined ? STATES[record.kind] : 'failed',
    round: plan.round,
    lanes: plan.lanes.length,
    counts: totalCounts(plan),
    usage: { ...noUsage(), ...plan.usage },
    limitsReached: plan.limitsReached,
    snapshots: plan.snapshotsBegun ?? 0,
    startedAt: plan.startedAt,
    updatedAt: record.dueAt,
    error: failure ?? plan.laneError,
  };
}

/** Makes the crawl publish what it has. */
export async function stopCrawl(platform: Platform, crawl: string): Promise<void> {
  if (!(await readCrawl(platform.records, crawl))) throw new InputError(`There is no crawl named ${crawl}.`);
  await changeControl(platform.records, crawl, (control) => ({ ...control, stop: true }));
  await platform.queue.send([{ kind: 'tick', crawl }]);
}

/** Makes the crawl publish what it has, and then go on. Gives the number of the snapshot. */
export async function askForSnapshot(platform: Platform, crawl: string): Promise<number> {
  const record = (await readCrawl(platform.records, crawl))?.value;
  if (!record) throw new InputError(`There is no crawl named ${crawl}.`);
  const snapshotsAsked = (record.snapshotsBegun ?? 0) + 1;
  if (record.kind === 'end') return snapshotsAsked;
  await changeControl(platform.records, crawl, (control) => ({ ...control, snapshotsAsked }));
  await platform.queue.send([{ kind: 'tick', crawl }]);
  return snapshotsAsked;
}

/** The IDs of all crawls, oldest first. */
export async function listCrawls(platform: Platform): Promise<string[]> {
  const crawls = await platform.records.list<{ startedAt: number }>(ALL_CRAWLS);
  return crawls.sort((a, b) => a.value.startedAt - b.value.startedAt).map(({ id }) => id);
}
