import pMap from 'p-map';
import type { PublishStep } from '../../publish/publish-task.ts';
import { deleteStaged } from '../../schema/manifest.ts';
import { TEXTS } from '../../schema/pack.ts';
import type { ObjectStore } from '../../storage/interfaces.ts';
import { LostLeaseError } from '../../storage/lease.ts';
import { readJson } from '../../storage/stored-json.ts';
import { RESPONSES } from '../analysis/capture.ts';
import { readCommits } from './commits.ts';
import { type PublishResult, readCrawl, type StepPlan, type TaskResult, totalCounts } from './crawl-state.ts';
import { runLeasedTask, type Task, type TaskMessage } from './leased-task.ts';
import type { PublishPlatform } from './platform.ts';

const SWEPT_AT_ONCE = 10_000;
/** Under these limits, every response that was fetched is settled before the crawl ends. */
const LEAVE_NONE_WAITING = ['maxDepth', 'maxRenders', 'maxRendersPerSite'];

export function runPublishMessage(platform: PublishPlatform, message: TaskMessage): Promise<void> {
  return runLeasedTask(platform, message, (task) => {
    const { step } = task.plan;
    return step.kind === 'publish' ? publish(task, step.step) : sweep(task);
  });
}

function publish(task: Task<PublishPlatform>, step: PublishStep): Promise<PublishResult> {
  const { platform, crawl, plan, index, prefix } = task;
  const work = platform.work(crawl);
  return platform.publish({
    crawl,
    step,
    index,
    settings: plan.settings,
    work,
    collection: fenced(task),
    prefix,
    earlier: plan.since === undefined ? undefined : platform.openCollection(plan.since),
    countScan(bytes): void {
      task.usage.scannedBytes += bytes;
    },
    outputs: (stage) =>
      pMap(plan.published[stage] ?? [], async (key) => (await readJson<PublishResult>(work, key)).output, {
        concurrency: 32,
      }),
    crawled: async () => {
      const commits = await readCommits(work, plan);
      return {
        packs: commits.flatMap(({ pack }) => pack ?? []),
        archives: commits.flatMap(({ archive }) => archive ?? []),
        startedAt: plan.startedAt,
        endedAt: plan.sealedAt ?? plan.startedAt,
        limitsReached: plan.limitsReached,
        damagedArchives: plan.damagedArchives,
        counts: totalCounts(plan),
      };
    },
  });
}

/** A collection's files have fixed names, so a worker that has outlived its lease must leave them alone. */
function fenced({ platform, crawl, lease }: Task<PublishPlatform>): ObjectStore {
  const collection = platform.collection(crawl);
  const whileLeased = async (write: () => Promise<void>): Promise<void> => {
    if (platform.clock.now() >= lease.record.leasedUntil) throw new LostLeaseError();
    await write();
  };
  return {
    get: (key, range) => collection.get(key, range),
    stream: (key) => collection.stream(key),
    download: (key, path) => collection.download(key, path),
    list: (prefix) => collection.list(prefix),
    put: (key, body) => whileLeased(() => collection.put(key, body)),
    upload: (key, path) => whileLeased(() => collection.upload(key, path)),
    delete: (keys) => whileLeased(() => collection.delete(keys)),
  };
}

/** Tells which of the committed objects a crawl that has published can do without. */
function spareObjects(plan: StepPlan): (key: string) => boolean {
  const limits = plan.limitsReached.filter((limit) => limit !== 'maxTemplatesPerSite');
  // Where the web is still there to ask, only a crawl that was cut short has a use for the responses that it imported.
  const needsImports =
    limits.length > 0 || (plan.source === 'archive' && Boolean(totalCounts(plan)['outcome.excluded']));
  const mayHaveWaiting = limits.some((limit) => !LEAVE_NONE_WAITING.includes(limit));
  return (key) => {
    // The collection has them now. After a snapshot another publish is sure to come, which would copy them back.
    if (key.endsWith(TEXTS)) return !limits.includes('snapshot');
    return key.endsWith(RESPONSES) && !(key.startsWith('import/') ? needsImports : mayHaveWaiting);
  };
}

/** Removes what nothing points to any more. What a reopened crawl needs stays. */
async function sweep({ platform, crawl, plan }: Task<PublishPlatform>): Promise<TaskResult> {
  const work = platform.work(crawl);
  const folderOf = (key: string): string => key.split('/', 2).join('/');
  const kept = new Set((await readCommits(work, plan)).map(({ key }) => folderOf(key)));
  const isSpare = spareObjects(plan);
  const isNeeded = (key: string): boolean =>
    !isSpare(key) && (key.startsWith('import/') || kept.has(folderOf(key)));
  const record = (await readCrawl(platform.records, crawl))?.value;
  // A sweep that outlived its lease must not touch what a reopened crawl has written since.
  if (record?.kind !== 'sweep' || record.generation !== plan.generation) return {};

  await deleteStaged(platform.collection(crawl));
  for (const prefix of ['round/', 'import/', 'publish/', 'plans/']) {
    const abandoned: string[] = [];
    for await (const { key } of work.list(prefix)) {
      const step = Number.parseInt(key.slice(prefix.length), 10);
      if (step < record.step && !isNeeded(key)) abandoned.push(key);
      // So that a sweep that runs out of time leaves less for the next.
      if (abandoned.length === SWEPT_AT_ONCE) await work.delete(abandoned.splice(0));
    }
    await work.delete(abandoned);
  }
  return {};
}
