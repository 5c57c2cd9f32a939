import { messageOf } from '../../errors.ts';
import { Lease } from '../../storage/lease.ts';
import { partitionOf, type TaskRecord } from './crawl-state.ts';
import type { Platform } from './platform.ts';

export const TASK_PREFIX = 'task/';
/** The tick gives a task up after so many. */
export const MOST_ERRORS = 60;

export function taskId(index: number): string {
  return `${TASK_PREFIX}${String(index).padStart(6, '0')}`;
}

/** The right to work on one task of one step, and to commit its result. */
export class TaskLease extends Lease<TaskRecord> {
  /** Whether an earlier attempt at this task may have done things that it never recorded. */
  isRepeat = false;

  /** Gives nothing when the task is done, or somebody else has it. */
  static async take(
    { records, clock, leaseMs }: Platform,
    crawl: string,
    step: number,
    index: number,
  ): Promise<TaskLease | undefined> {
    const [partition, id, now] = [partitionOf(crawl), taskId(index), clock.now()];
    const stored = await records.get<TaskRecord>(partition, id);
    if (stored && stored.value.step > step) return undefined;
    const last = stored?.value.step === step ? stored.value : undefined;
    if (last && (last.done || last.leasedUntil > now)) return undefined;

    const lease = new TaskLease({ records, partition, id }, stored, {
      step,
      leasedUntil: now + leaseMs,
      attempts: (last?.attempts ?? 0) + 1,
      errors: last?.errors ?? 0,
      suspects: [...(last?.suspects ?? []), ...(last?.working ? [last.working] : [])],
      done: false,
    });
    lease.isRepeat = last !== undefined;
    return (await lease.take()) ? lease : undefined;
  }

  /** Records the URL that is about to be worked on alone. */
  announce(working: string | undefined): Promise<void> {
    return this.update({ working });
  }

  commit(result: string): Promise<void> {
    return this.update({ done: true, result, working: undefined });
  }

  /** Gives the task back after an error that was caught, and so is no page's fault. A final one is not tried again. */
  async release(error: unknown, isFinal = false): Promise<void> {
    const { attempts, errors } = this.record;
    await this.tryUpdate({
      leasedUntil: 0,
      attempts: attempts - 1,
      errors: isFinal ? MOST_ERRORS : errors + 1,
      lastError: messageOf(error).slice(0, 1000),
      working: undefined,
    });
  }
}
