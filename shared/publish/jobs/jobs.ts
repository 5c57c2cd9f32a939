/** A job is work of bounded size, described in JSON, so that any task can do it. */
import pMap from 'p-map';
import { describeFile } from '../../collection/digests.ts';
import type { CollectionFile } from '../../schema/manifest.ts';
import { TABLES, type TableName } from '../../schema/tables.ts';
import type { StoredObject } from '../../storage/interfaces.ts';
import type { Relation, Relations } from '../engine/relation.ts';
import type { ScratchDatabase } from '../engine/scratch-database.ts';
import type { PublishTask } from '../publish-task.ts';
import type { ShardSelects } from '../sql/shards.ts';
import { JobOutput, type Placement } from './job-output.ts';
import { readPacks } from './packs.ts';
import { rankGraph } from './pagerank.ts';
import { writePages } from './pages.ts';
import { readEarlier, readEarlierLines, restoreTexts } from './published.ts';

const JOBS = {
  readPacks,
  readEarlier,
  readEarlierLines,
  restoreTexts,
  writePages,
  writeShard,
  rankGraph,
  digestFiles,
  unstageFiles,
};

export type JobKind = keyof typeof JOBS;
export type JobInput<Kind extends JobKind> = Parameters<(typeof JOBS)[Kind]>[1];

export interface Job extends Placement {
  kind: JobKind;
  input: unknown;
}

export interface JobResult {
  files: CollectionFile[];
  relations: Relations;
  /** What is left to do. */
  rest?: Job;
}

export async function runJob(task: PublishTask, database: ScratchDatabase, job: Job): Promise<JobResult> {
  await database.scaleTo('shard');
  const output = new JobOutput(task, database, job);
  const input = await JOBS[job.kind](output, job.input as never);
  const rest = input ? { ...job, input } : undefined;
  return { files: output.files, relations: await output.relations(), rest };
}

async function writeShard(
  output: JobOutput,
  { shard, tables, relations = {} }: ShardSelects & { shard: Relation },
): Promise<void> {
  for (const [name, select] of Object.entries(tables))
    output.addShard(TABLES[name as TableName], { select, inputs: { shard } });
  for (const [name, select] of Object.entries(relations))
    output.addRelation(name, { select, inputs: { shard } });
}

async function digestFiles({ task, files }: JobOutput, archives: StoredObject[]): Promise<void> {
  const digest = ({ key }: StoredObject): Promise<CollectionFile> =>
    describeFile(key, task.collection.stream(key));
  files.push(...(await pMap(archives, digest, { concurrency: 8 })));
}

/** Copies staged files to their own paths. */
async function unstageFiles(
  { task, database, placement }: JobOutput,
  staged: CollectionFile[],
): Promise<void> {
  const copy = async ({ path }: CollectionFile): Promise<void> =>
    task.collection.upload(path, await database.download(task.collection, placement.stagedIn + path));
  await pMap(staged, copy, { concurrency: 8 });
}
