/**
 * The planner is an ordinary function that may outlast a task. Each thing that it does is written in a journal. When it
 * must wait for other tasks it is suspended, and the next planner runs it from the top, taking results from the journal.
 */
import { compressJson, decompressJson } from '../../storage/compression.ts';
import { FIRST_PUBLISH_STEP, type PublishTask, type PublishTaskResult } from '../publish-task.ts';

export const JOBS_STAGE = 'shards';

/** Rises with any change to the order of the planner's steps. A publish that another version began starts again. */
const VERSION = 3;
/** A planner starts nothing new after this long, which leaves its last statement two thirds of a Lambda's time. */
const PLANNER_MS = 300_000;

/** A planner's output. Its `journal` and its `jobs` are objects under the prefix. */
interface Handover {
  version: number;
  prefix: string;
}

export class Suspension extends Error {
  readonly jobs: unknown[];

  constructor(jobs: unknown[] = []) {
    super('The planner is suspended.');
    this.jobs = jobs;
  }
}

export class Journal {
  readonly #entries: unknown[];
  readonly #committed: number;
  readonly #endsAt = performance.now() + PLANNER_MS;
  #position = 0;

  private constructor(entries: unknown[]) {
    this.#entries = entries;
    this.#committed = entries.length;
  }

  static async open(task: PublishTask): Promise<Journal> {
    const [entries = [], jobs = []] = [await handedOver(task, 'journal'), await handedOver(task, 'jobs')];
    return new Journal(jobs.length > 0 ? [...entries, await task.outputs(JOBS_STAGE)] : entries);
  }

  /** The result must be JSON. */
  async once<T>(work: () => Promise<T>): Promise<T> {
    if (this.#position === this.#entries.length) {
      if (performance.now() > this.#endsAt) throw new Suspension();
      this.#entries.push(await work());
    }
    return this.#entries[this.#position++] as T;
  }

  /** Runs each job as a task of its own. */
  fanOut<Result>(jobs: unknown[]): Promise<Result[]> {
    return this.once(() => Promise.reject(new Suspension(jobs)));
  }

  /** After this, nothing that has been done so far is done again. */
  commit(): void {
    if (this.#position > this.#committed) throw new Suspension();
  }

  /** Whether another attempt at this task would start from the very beginning. */
  get isFirst(): boolean {
    return this.#committed === 0;
  }

  async handOver({ work, prefix }: PublishTask, { jobs }: Suspension): Promise<PublishTaskResult> {
    await work.put(`${prefix}journal`, compressJson(this.#entries));
    await work.put(`${prefix}jobs`, compressJson(jobs));
    const output: Handover = { version: VERSION, prefix };
    return { output, next: jobs.length > 0 ? { stage: JOBS_STAGE, tasks: jobs.length } : FIRST_PUBLISH_STEP };
  }
}

/** Nothing before the first handover, or after one of another version. */
export async function handedOver(
  task: PublishTask,
  name: 'journal' | 'jobs',
): Promise<unknown[] | undefined> {
  const planned = (await task.outputs(FIRST_PUBLISH_STEP.stage)) as (Handover | undefined)[];
  const handover = planned.find((output) => output?.version === VERSION);
  return handover && decompressJson<unknown[]>(await task.work.get(handover.prefix + name));
}
