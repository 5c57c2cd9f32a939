import { InputError } from '../../errors.ts';
import type { Message } from '../../storage/interfaces.ts';
import { LostLeaseError } from '../../storage/lease.ts';
import { writeJson } from '../../storage/stored-json.ts';
import { readCrawl, readPlan, type StepPlan, type TaskResult } from './crawl-state.ts';
import { TaskLease } from './lease.ts';
import type { Platform } from './platform.ts';
import { metered, noUsage, type Usage } from './usage.ts';

export type TaskMessage = Exclude<Message, { kind: 'tick' }>;

export interface Task<P extends Platform> {
  platform: P;
  crawl: string;
  plan: StepPlan;
  index: number;
  lease: TaskLease;
  /** Unique to this attempt, as is `prefix`, under which its objects go in the crawl's work store. */
  attempt: string;
  prefix: string;
  usage: Usage;
  /** Work that must wait for the commit, and that the crawl can do without. */
  afterCommit: (() => Promise<void>)[];
}

/** Lease, work, write, commit, tick. A stale or doubled message does nothing. */
export async function runLeasedTask<P extends Platform>(
  unmetered: P,
  message: TaskMessage,
  work: (task: Task<P>) => Promise<TaskResult>,
): Promise<void> {
  const { crawl, step, task: index } = message;
  const usage = noUsage();
  const platform = metered(unmetered, usage);
  const began = platform.clock.now();

  const record = (await readCrawl(platform.records, crawl))?.value;
  if (record?.step !== step || index >= record.tasks) return;
  if (record.dueAt > began) return platform.queue.send([message], record.dueAt - began);
  const lease = await TaskLease.take(platform, crawl, step, index);
  if (!lease) return;

  const afterCommit: Task<P>['afterCommit'] = [];
  try {
    const store = platform.work(crawl);
    const plan = await readPlan(store, record);
    const attempt = `${padded(step)}-${padded(index)}-${lease.record.holder.slice(-12)}`;
    const prefix = `${record.kind}/${attempt}/`;
    const result = await work({ platform, crawl, plan, index, lease, attempt, prefix, usage, afterCommit });
    // With the two writes below, this task's message and its tick's.
    const spent: Usage = {
      ...usage,
      tasks: 1,
      gbSeconds: ((platform.clock.now() - began) / 1000) * (platform.memoryMb / 1024),
      objectWrites: usage.objectWrites + 1,
      recordWrites: usage.recordWrites + 1,
      messages: 2,
    };
    await writeJson(store, `${prefix}result`, { ...result, usage: spent });
    await lease.commit(`${prefix}result`);
  } catch (error) {
    if (error instanceof LostLeaseError) return;
    const isBadArchive = record.kind === 'import' && error instanceof InputError;
    // If this fails too, the lease runs out by itself.
    await lease.release(error, isBadArchive).catch(() => undefined);
    throw error;
  }
  try {
    for (const action of afterCommit) await action();
  } finally {
    await platform.queue.send([{ kind: 'tick', crawl }]);
  }
}

function padded(number: number): string {
  return String(number).padStart(6, '0');
}
