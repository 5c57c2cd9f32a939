import pMap from 'p-map';
import { GrowingObject } from '../../storage/growing-object.ts';
import type { ObjectStore } from '../../storage/interfaces.ts';
import { readJson } from '../../storage/stored-json.ts';
import { bundleMessages, type Entry } from '../lane-state/messages.ts';
import { type MergeResult, type StepPlan, type TurnResult, totalCounts } from './crawl-state.ts';
import type { Task } from './leased-task.ts';
import type { CrawlPlatform } from './platform.ts';

/** Between rounds: lets the policy learn from the lanes' reports and send them new leads. */
export async function mergeReports(task: Task<CrawlPlatform>, commits: string[]): Promise<MergeResult> {
  const { platform, crawl, plan } = task;
  const work = platform.work(crawl);
  const counts = totalCounts(plan);
  const fetcher = platform.fetcher(await platform.fetcherOptions(crawl, plan.settings));
  try {
    const { snapshot, leads } = await platform.policy.merge({
      settings: plan.settings,
      snapshot: await readSnapshot(work, plan),
      reports: await pMap(commits, async (key) => (await readJson<TurnResult>(work, key)).report, {
        concurrency: 32,
      }),
      activeSites: counts.activeSites ?? 0,
      pagesLeft: plan.settings.maxPages - (counts.documents ?? 0),
      fetcher,
      openCollection: (location) => platform.openCollection(location),
    });
    const bundles = new GrowingObject(`${task.prefix}outbox`);
    const entries = leads.map((lead): Entry => ({ ...lead, via: 'lead' }));
    const outbox = bundleMessages(entries, plan.lanes.length, bundles);
    await bundles.write(work);
    return { snapshot, outbox };
  } finally {
    await fetcher.close();
  }
}

export async function readSnapshot(work: ObjectStore, plan: StepPlan): Promise<unknown> {
  return plan.snapshot && (await readJson<MergeResult>(work, plan.snapshot)).snapshot;
}
