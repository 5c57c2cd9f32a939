import type { CollectionFile } from '../schema/manifest.ts';
import type { Journal } from './engine/journal.ts';
import { unionOf } from './engine/relation.ts';
import type { ScratchDatabase } from './engine/scratch-database.ts';
import { SqlRunner } from './engine/sql-runner.ts';
import { type Job, type JobInput, type JobKind, type JobResult, runJob } from './jobs/jobs.ts';
import type { Limits } from './limits.ts';
import type { PublishTask } from './publish-task.ts';

/** What is fixed at the start of a publish. */
export interface Setup {
  limits: Limits;
  /** Where files wait while an earlier collection is still at their paths. */
  stagedIn?: string;
}

/** Runs a publish's statements and jobs, and collects what they write. */
export class Planner {
  readonly task: PublishTask;
  readonly journal: Journal;
  readonly sql: SqlRunner;
  readonly limits: Limits;
  readonly stagedIn?: string;
  readonly #files: CollectionFile[][] = [];
  readonly #database: ScratchDatabase;

  constructor(task: PublishTask, journal: Journal, database: ScratchDatabase, { limits, stagedIn }: Setup) {
    this.task = task;
    this.journal = journal;
    this.sql = new SqlRunner(task, journal, database, limits);
    this.limits = limits;
    this.stagedIn = stagedIn;
    this.#database = database;
  }

  /** Waits for those that are still being written. */
  async files(): Promise<CollectionFile[]> {
    await this.#database.awaitBackground();
    return this.#files.flat();
  }

  /** One job for each input, each in a task of its own. A lone job runs here, so a small crawl needs only one task. */
  async run<Kind extends JobKind>(kind: Kind, inputs: JobInput<Kind>[]): Promise<void> {
    const digits = Math.max(5, String(inputs.length - 1).length);
    const waiting = inputs.map((input, index): Job => {
      return { kind, input, part: `part-${String(index).padStart(digits, '0')}`, stagedIn: this.stagedIn };
    });
    const results: JobResult[] = [];
    while (waiting.length > 0) {
      const wave = waiting.splice(0, this.limits.wave);
      const done = await (wave.length > 1
        ? this.journal.fanOut<JobResult>(wave)
        : this.journal.once(async () => [await runJob(this.task, this.#database, wave[0] as Job)]));
      waiting.push(...done.flatMap(({ rest }) => rest ?? []));
      results.push(...done);
    }
    for (const { files } of results) this.#files.push(files);
    const written = Map.groupBy(
      results.flatMap(({ relations }) => Object.entries(relations)),
      ([name]) => name,
    );
    for (const [name, parts] of written) this.sql.relations[name] = unionOf(parts.map(([, part]) => part));
  }
}
