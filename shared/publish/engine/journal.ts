/**
 * The planner is an ordinary function that may outlast a task. Each thing that it does is written in a journal. When it
 * must wait for other tasks it is suspended, and the next planner runs it from the top, taking results from the journal.
 */
import { compressJson, decompressJson } from '../../storage/compression.ts';
import type { ObjectStore } from '../../storage/interfaces.ts';
import { FIRST_PUBLISH_STEP, type PublishTask, type PublishTaskResult } from '../publish-task.ts';

export const JOBS_STAGE = 'shards';

/** Rises with any change to the order of the planner's steps. A publish that another version began starts again. */
const VERSION = 3;
const OFFSET_BYTES = Float64Array.BYTES_PER_ELEMENT;
/** A planner starts nothing new after this long, which leaves its last statement two thirds of a Lambda's time. */
const PLANNER_MS = 300_000;

/** A planner's output. Its object holds a table of offsets, each job, and the journal. */
interface Handover {
  version: number;
  key: string;
  jobs: number;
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
    const handover = await lastHandover(task);
    if (!handover) return new Journal([]);
    const entries = await readPiece<unknown[]>(task.work, handover, handover.jobs);
    return new Journal(handover.jobs > 0 ? [...entries, await task.outputs(JOBS_STAGE)] : entries);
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
    const pieces = [...jobs, this.#entries].map((value) => new Uint8Array(compressJson(value)));
    const table = Buffer.alloc((pieces.length + 1) * OFFSET_BYTES);
    let offset = table.length;
    for (let at = 0; at <= pieces.length; at++) {
      table.writeDoubleLE(offset, at * OFFSET_BYTES);
      offset += pieces[at]?.length ?? 0;
    }
    const output: Handover = { version: VERSION, key: `${prefix}handover`, jobs: jobs.length };
    await work.put(output.key, Buffer.concat([table, ...pieces]));
    return { output, next: jobs.length > 0 ? { stage: JOBS_STAGE, tasks: jobs.length } : FIRST_PUBLISH_STEP };
  }
}

/** Nothing, where another version handed the task out. */
export async function jobOf<Job>(task: PublishTask): Promise<Job | undefined> {
  const handover = await lastHandover(task);
  return handover && readPiece(task.work, handover, task.index);
}

async function lastHandover(task: PublishTask): Promise<Handover | undefined> {
  const planned = (await task.outputs(FIRST_PUBLISH_STEP.stage)) as (Handover | undefined)[];
  return planned.find((output) => output?.version === VERSION);
}

async function readPiece<T>(store: ObjectStore, { key }: Handover, index: number): Promise<T> {
  const ends = Buffer.from(await store.get(key, { offset: index * OFFSET_BYTES, length: 2 * OFFSET_BYTES }));
  const [offset, end] = [ends.readDoubleLE(0), ends.readDoubleLE(OFFSET_BYTES)];
  return decompressJson(await store.get(key, { offset, length: end - offset }));
}
