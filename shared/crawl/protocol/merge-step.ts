import pMap from 'p-map';
import { GrowingObject } from '../../storage/growing-object.ts';
import type { ObjectStore } from '../../storage/interfaces.ts';
import { readJson } from '../../storage/stored-json.ts';
import { type Entry, post } from '../lane-state/mail.ts';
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
    const outbox = new GrowingObject(`${task.prefix}outbox`);
    const letters = leads.map((lead): Entry => ({ ...lead, via: 'lead' }));
    const mail = post(letters, plan.lanes.length, outbox);
    await outbox.write(work);
    return { snapshot, mail };
  } finally {
    await fetcher.close();
  }
}

export async function readSnapshot(work: ObjectStore, plan: StepPlan): Promise<unknown> {
  return plan.snapshot && (await readJson<MergeResult>(work, plan.snapshot)).snapshot;
}
