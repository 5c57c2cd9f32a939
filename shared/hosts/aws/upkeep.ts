/** What the tick does on AWS alone. */
import {
  partitionOf,
  RUNNING,
  type RunningEntry,
  readCrawl,
  type TaskRecord,
} from '../../crawl/protocol/crawl-state.ts';
import { TASK_PREFIX } from '../../crawl/protocol/lease.ts';
import type { Platform } from '../../crawl/protocol/platform.ts';
import type { AwsPlatform } from './aws-platform.ts';
import { crawlSecretsId, forgetSecrets } from './job-secrets.ts';

const STALL_MS = 30 * 60_000;
const MOST_DEATHS = 3;

export async function runningCrawls({ records }: Platform): Promise<string[]> {
  return [...new Set((await records.list<RunningEntry>(RUNNING)).map(({ value }) => value.crawl))];
}

/** Whether the crawl has had work due, and no task under lease, for half an hour, or a task keeps dying. */
export async function isStalled({ records, clock }: Platform, crawl: string): Promise<boolean> {
  const limit = clock.now() - STALL_MS;
  const record = (await readCrawl(records, crawl))?.value;
  if (!record || record.dueAt > limit) return false;
  // A step with more lanes than workers rightly takes hours, so its age alone says nothing.
  const tasks = await records.list<TaskRecord>(partitionOf(crawl), TASK_PREFIX);
  return (
    tasks.every(({ value }) => value.leasedUntil <= limit) ||
    tasks.some(({ value }) => !value.done && value.attempts > MOST_DEATHS)
  );
}

export async function forgetSecretsIfEnded(platform: AwsPlatform, crawl: string): Promise<void> {
  const record = (await readCrawl(platform.records, crawl))?.value;
  if (record?.kind !== 'end') return;
  const ids = Array.from({ length: record.generation + 1 }, (_, generation) =>
    crawlSecretsId(crawl, generation),
  );
  await forgetSecrets(platform, 'crawls', ...ids);
}
