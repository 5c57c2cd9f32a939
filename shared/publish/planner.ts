import type { CollectionFile } from '../schema/manifest.ts';
import { unionOf } from './engine/relation.ts';
import type { Engines, SqlRunner } from './engine/sql-runner.ts';
import { type Job, type JobInput, type JobKind, type JobResult, runJob } from './jobs/jobs.ts';

/** What the steps of a publish work with. */
export interface Planner extends Engines {
  sql: SqlRunner;
  /** Where files wait while an earlier collection is still at their paths. */
  stagedIn: string;
  /** Each job's. They are whole once the database's background work is done. */
  files: CollectionFile[][];
}

/** One job for each input, each in a task of its own. A lone job runs here, so a small crawl needs only one task. */
export async function runJobs<Kind extends JobKind>(
  { task, journal, database, limits, sql, stagedIn, files }: Planner,
  kind: Kind,
  inputs: JobInput<Kind>[],
): Promise<void> {
  const digits = Math.max(5, String(inputs.length - 1).length);
  const waiting = inputs.map((input, index): Job => {
    return { kind, input, part: `part-${String(index).padStart(digits, '0')}`, stagedIn };
  });
  const results: JobResult[] = [];
  while (waiting.length > 0) {
    const wave = waiting.splice(0, limits.wave);
    const done = await (wave.length > 1
      ? journal.fanOut<JobResult>(wave)
      : journal.once(async () => [await runJob(task, database, wave[0] as Job)]));
    waiting.push(...done.flatMap(({ rest }) => rest ?? []));
    results.push(...done);
  }
  for (const result of results) files.push(result.files);
  // Jobs of one kind write the same relations.
  const written = results.filter(({ rest }) => !rest).map(({ relations }) => relations);
  for (const name of Object.keys(written[0] ?? {}))
    sql.relations[name] = unionOf(written.flatMap((relations) => relations[name] ?? []));
}
