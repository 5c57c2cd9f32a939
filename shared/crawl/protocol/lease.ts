import { randomUUID } from 'node:crypto';
import { messageOf } from '../../errors.ts';
import type { RecordStore } from '../../storage/interfaces.ts';
import { partitionOf, type TaskRecord } from './crawl-state.ts';
import type { Platform } from './platform.ts';

export const TASK_PREFIX = 'task/';
const WRITE_TRIES = 3;

export function taskId(index: number): string {
  return `${TASK_PREFIX}${String(index).padStart(6, '0')}`;
}

/** Another worker has taken the task, so nothing that this one wrote will ever be read. */
export class LostLeaseError extends Error {
  override readonly name: string = 'LostLeaseError';
}

/** The right to work on one task of one step, and to commit its result. */
export class Lease {
  /** Whether an earlier attempt at this task may have done things that it never recorded. */
  isRepeat = false;
  readonly #records: RecordStore;
  readonly #partition: string;
  readonly #id: string;
  #record: TaskRecord;
  #version: number;

  private constructor(
    records: RecordStore,
    partition: string,
    id: string,
    record: TaskRecord,
    version: number,
  ) {
    this.#records = records;
    this.#partition = partition;
    this.#id = id;
    this.#record = record;
    this.#version = version;
  }

  /** Gives nothing when the task is done, or somebody else has it. */
  static async take(
    platform: Platform,
    crawl: string,
    step: number,
    index: number,
  ): Promise<Lease | undefined> {
    const [partition, id, now] = [partitionOf(crawl), taskId(index), platform.clock.now()];
    const stored = await platform.records.get<TaskRecord>(partition, id);
    if (stored && stored.value.step > step) return undefined;
    const last = stored?.value.step === step ? stored.value : undefined;
    if (last && (last.done || last.leasedUntil > now)) return undefined;

    const record: TaskRecord = {
      step,
      epoch: (stored?.value.epoch ?? 0) + 1,
      holder: randomUUID(),
      leasedUntil: now + platform.leaseMs,
      attempts: (last?.attempts ?? 0) + 1,
      errors: last?.errors ?? 0,
      suspects: [...(last?.suspects ?? []), ...(last?.working ? [last.working] : [])],
      done: false,
    };
    const lease = new Lease(platform.records, partition, id, record, stored?.version ?? 0);
    lease.isRepeat = last !== undefined;
    return (await lease.#write({})) ? lease : undefined;
  }

  get record(): Readonly<TaskRecord> {
    return this.#record;
  }

  /** Records the URL that is about to be worked on alone. */
  async announce(working: string | undefined): Promise<void> {
    if (!(await this.#write({ working }))) throw new LostLeaseError();
  }

  async commit(result: string): Promise<void> {
    if (!(await this.#write({ done: true, result, working: undefined }))) throw new LostLeaseError();
  }

  /** Gives the task back after an error that was caught, and so is no page's fault. */
  async release(error: unknown): Promise<void> {
    const { attempts, errors } = this.#record;
    const lastError = messageOf(error).slice(0, 1000);
    await this.#write({
      leasedUntil: 0,
      attempts: attempts - 1,
      errors: errors + 1,
      lastError,
      working: undefined,
    });
  }

  async #write(change: Partial<TaskRecord>): Promise<boolean> {
    const record = { ...this.#record, ...change };
    for (let tries = 1; ; tries++) {
      let failure: unknown = new Error('A record kept changing under its lease.');
      try {
        if (await this.#records.put(this.#partition, this.#id, record, this.#version)) {
          this.#record = record;
          this.#version++;
          return true;
        }
      } catch (error) {
        failure = error;
      }
      // The write may have happened all the same, so only the record can tell whose lease it is.
      const stored = await this.#records.get<TaskRecord>(this.#partition, this.#id);
      if (stored && stored.version !== this.#version) {
        if (stored.value.epoch !== record.epoch || stored.value.holder !== record.holder) return false;
        if (stored.value.done) return true;
        this.#version = stored.version;
      }
      if (tries === WRITE_TRIES) throw failure;
    }
  }
}
