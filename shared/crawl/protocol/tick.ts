import { randomUUID } from 'node:crypto';
import pMap from 'p-map';
import type { Message, StoredRecord } from '../../storage/interfaces.ts';
import { readJson, writeJson } from '../../storage/stored-json.ts';
import {
  type CrawlRecord,
  partitionOf,
  RUNNING,
  type RunningEntry,
  readControl,
  readCrawl,
  readPlan,
  STATE_VERSION,
  type StepPlan,
  type TaskRecord,
  type TaskResult,
  unmarkRunning,
  wantsPublishing,
} from './crawl-state.ts';
import { MOST_ERRORS, TASK_PREFIX, taskId } from './lease.ts';
import { dueTime, type Finished, nextPlan, taskCount } from './planning.ts';
import type { Platform } from './platform.ts';

/** How long a message may be under way before it counts as lost. */
const RESEND_MS = 50_000;
const MOST_ATTEMPTS = 15;

/** For a schedule: ticks every crawl that is not finished. */
export async function tickAll(platform: Platform): Promise<void> {
  const running = await platform.records.list<RunningEntry>(RUNNING);
  await pMap(running, ({ value }) => tick(platform, value.crawl), { concurrency: 4, stopOnError: false });
}

/** Sends stalled work again, or opens the next step when every task of this one is done. */
export async function tick(platform: Platform, crawl: string): Promise<void> {
  const record = await readCrawl(platform.records, crawl);
  if (!record) return;
  const control = await readControl(platform.records, crawl);
  if (record.value.kind === 'end' && control.generation <= record.value.generation) {
    return unmarkRunning(platform.records, crawl, record.value.generation);
  }

  const tasks = await readTasks(platform, crawl, record.value);
  const hasNews = wantsPublishing(control, record.value) || control.generation > record.value.generation;
  if (!tasks.every((task) => task?.value.done)) return reviveStalled(platform, crawl, record, tasks, hasNews);

  const work = platform.work(crawl);
  const finish = async (task: StoredRecord<TaskRecord> | undefined): Promise<Finished> => {
    const { result: key, lastError = 'Its worker kept dying.' } = task?.value ?? {};
    return key ? { key, result: await readJson<TaskResult>(work, key) } : { error: lastError };
  };
  try {
    const plan = await readPlan(work, record.value);
    const finished = await pMap(tasks, finish, { concurrency: 32 });
    await openStep(platform, crawl, nextPlan(plan, finished, control, platform.clock.now()), record);
  } catch (error) {
    // A tick that has been overtaken may find the objects of its step swept away.
    if ((await readCrawl(platform.records, crawl))?.value.step === record.value.step) throw error;
  }
}

/** Of several ticks that read the same record, one opens the next step. */
export async function openStep(
  platform: Platform,
  crawl: string,
  plan: StepPlan,
  previous: StoredRecord<CrawlRecord> | undefined,
): Promise<void> {
  const now = platform.clock.now();
  const step = (previous?.value.step ?? 0) + 1;
  const record: CrawlRecord = {
    version: STATE_VERSION,
    step,
    kind: plan.step.kind,
    tasks: taskCount(plan.step),
    plan: `plans/${step}-${randomUUID()}`,
    dueAt: dueTime(plan, now),
    sentAt: now,
    generation: plan.generation,
    snapshotsBegun: plan.snapshotsBegun,
  };
  await writeJson(platform.work(crawl), record.plan, plan);
  if (!(await platform.records.put(partitionOf(crawl), 'crawl', record, previous?.version ?? 0))) return;
  if (record.tasks === 0) return platform.queue.send([{ kind: 'tick', crawl }]);
  await sendTasks(platform, crawl, record, [...Array(record.tasks).keys()]);
}

/**
 * For a caller that knows every earlier worker is gone: voids their leases and sends the step's work again.
 * Their attempts are not held against any page, since users kill processes too.
 */
export async function takeOver(platform: Platform, crawl: string): Promise<void> {
  const record = (await readCrawl(platform.records, crawl))?.value;
  if (!record) return;
  const open: number[] = [];
  for (const [index, task] of (await readTasks(platform, crawl, record)).entries()) {
    if (task?.value.done) continue;
    open.push(index);
    if (!task) continue;
    const voided = { ...task.value, holder: '', leasedUntil: 0, attempts: 0, errors: 0, working: undefined };
    await platform.records.put(partitionOf(crawl), task.id, voided, task.version);
  }
  await sendTasks(platform, crawl, record, open);
  await platform.queue.send([{ kind: 'tick', crawl }]);
}

/** The step's task records by index; a task that nobody has taken has none. */
async function readTasks(
  platform: Platform,
  crawl: string,
  { step, tasks }: CrawlRecord,
): Promise<(StoredRecord<TaskRecord> | undefined)[]> {
  const records = await platform.records.list<TaskRecord>(partitionOf(crawl), TASK_PREFIX);
  const byId = new Map(records.filter(({ value }) => value.step === step).map((task) => [task.id, task]));
  return Array.from({ length: tasks }, (_, index) => byId.get(taskId(index)));
}

async function reviveStalled(
  platform: Platform,
  crawl: string,
  record: StoredRecord<CrawlRecord>,
  tasks: (StoredRecord<TaskRecord> | undefined)[],
  hasNews: boolean,
): Promise<void> {
  const now = platform.clock.now();
  const { sentAt, dueAt } = record.value;
  const waitCutShort = hasNews && dueAt > now;
  if (!waitCutShort && now < Math.max(sentAt, dueAt) + RESEND_MS) return;

  const isLeased = ({ done, leasedUntil }: TaskRecord): boolean => !done && leasedUntil > now;
  // While workers are busy, a task that nobody has taken is as a rule waiting in the queue.
  const isBusy = tasks.some((task) => task && isLeased(task.value));
  const stalled: number[] = [];
  for (const [index, task] of tasks.entries()) {
    if (task ? task.value.done || isLeased(task.value) : isBusy) continue;
    if (task && (task.value.attempts >= MOST_ATTEMPTS || task.value.errors >= MOST_ERRORS)) {
      const closed = { ...task.value, epoch: task.value.epoch + 1, done: true };
      await platform.records.put(partitionOf(crawl), task.id, closed, task.version);
    } else {
      stalled.push(index);
    }
  }
  if (stalled.length === 0) return;
  const resent = { ...record.value, sentAt: now, dueAt: Math.min(dueAt, now) };
  if (await platform.records.put(partitionOf(crawl), 'crawl', resent, record.version)) {
    await sendTasks(platform, crawl, resent, stalled);
  }
}

function sendTasks(platform: Platform, crawl: string, record: CrawlRecord, tasks: number[]): Promise<void> {
  const kind = record.kind === 'publish' || record.kind === 'sweep' ? 'publish' : 'crawl';
  const messages = tasks.map((task): Message => ({ kind, crawl, step: record.step, task }));
  return platform.queue.send(messages, Math.max(0, record.dueAt - platform.clock.now()));
}
