/**
 * Publish alternates between a `plan` step of one task and a `shards` step of many. The planner runs any stage that
 * has only one task itself, so a small crawl is published in a single task.
 */

import { type CollectionFile, MANIFEST_KEY } from '../schema/manifest.ts';
import { finishCollection } from './finish.ts';
import {
  type Handover,
  handOver,
  lastHandover,
  nextWave,
  SHARDS_STAGE,
  takeBack,
  takeInput,
  type Work,
} from './handover.ts';
import { type Dataset, shapeOf } from './shuffle/datasets.ts';
import {
  type Crawled,
  FIRST_PUBLISH_STEP,
  type PublishTask,
  type PublishTaskResult,
} from './shuffle/publish-task.ts';
import { planRanges } from './shuffle/ranges.ts';
import type { Range } from './shuffle/runs.ts';
import { ScratchDatabase } from './shuffle/scratch-database.ts';
import { type Datasets, Shard, type ShardPlace, type ShardResult } from './shuffle/shard.ts';
import { type AnyStage, limitsFor, type ShardLimits } from './shuffle/stage.ts';
import { writeChanges } from './stages/changes.ts';
import { digestArchives } from './stages/checksums.ts';
import { writeDocuments } from './stages/documents.ts';
import { findDuplicates } from './stages/duplicates.ts';
import { gatherRows } from './stages/gather.ts';
import { resolveLinks, writeInlinks, writeOutlinks } from './stages/links.ts';
import { countPages } from './stages/numbering.ts';
import { RANK_STAGES } from './stages/ranks.ts';
import { nameAliases, REDIRECT_STAGES } from './stages/redirects.ts';
import { settleUrls } from './stages/settle.ts';
import { writeSites } from './stages/sites.ts';
import { type ShardTotals, sumTallies } from './stages/totals.ts';
import { writeVariants } from './stages/variants.ts';

const STAGES: AnyStage[] = [
  gatherRows,
  settleUrls,
  ...REDIRECT_STAGES,
  countPages,
  writeVariants,
  nameAliases,
  resolveLinks,
  writeOutlinks,
  writeInlinks,
  ...RANK_STAGES,
  findDuplicates,
  writeDocuments,
  writeSites,
  writeChanges,
  digestArchives,
  sumTallies,
];

/** What the planner carries from one of its steps to the next. */
interface Progress {
  position: number;
  datasets: Datasets;
  files: CollectionFile[];
  previous: unknown[];
}

type ShardOutput = ShardResult & { files: CollectionFile[] };

interface Context {
  task: PublishTask;
  limits: ShardLimits;
  scratch: ScratchDatabase;
  crawled(): Promise<Crawled>;
}

/** `limits` stand in for those that follow from the size of the crawl. */
export async function runPublishTask(task: PublishTask, limits?: ShardLimits): Promise<PublishTaskResult> {
  await using scratch = new ScratchDatabase();
  let found: Promise<Crawled> | undefined;
  const crawled = (): Promise<Crawled> => (found ??= task.crawled());
  const handover = await lastHandover(task);
  const isPlanner = task.step.stage !== SHARDS_STAGE;
  if (!handover) {
    if (!isPlanner) return { output: null, next: FIRST_PUBLISH_STEP };
    return await begin({ task, limits: limits ?? limitsFor(await crawled()), scratch, crawled });
  }
  const context: Context = { task, limits: handover.limits, scratch, crawled };
  if (isPlanner) return (await nextWave(task, handover)) ?? (await resume(context, handover));

  const { index, input } = await takeInput(task, handover);
  const place = { index, count: handover.tasks, prefix: task.prefix };
  const result = await runShard(context, handover, input, place);
  const output: ShardOutput = { ...result, files: await scratch.files() };
  return { output, next: FIRST_PUBLISH_STEP };
}

async function begin(context: Context): Promise<PublishTaskResult> {
  // From here on, the files of an earlier publish are a mixture.
  await context.task.collection.delete([MANIFEST_KEY]);
  return plan(context, { position: 0, datasets: {}, files: [], previous: [] });
}

async function resume(context: Context, handover: Handover): Promise<PublishTaskResult> {
  const { progress, outputs } = await takeBack<Progress, ShardOutput>(context.task, handover);
  absorb(progress, handover, outputs);
  return plan(context, { ...progress, files: [...progress.files, ...outputs.flatMap(({ files }) => files)] });
}

async function plan(context: Context, progress: Progress): Promise<PublishTaskResult> {
  const { task, scratch } = context;
  const allFiles = async (): Promise<CollectionFile[]> => [...progress.files, ...(await scratch.files())];
  for (let turn = 0; progress.position < STAGES.length; turn++) {
    const { work, inputs } = await planWork(context, progress);
    if (inputs.length > 1) return handOver(task, work, inputs, { ...progress, files: await allFiles() });
    if (inputs.length === 0) progress.position++;
    else {
      const place = { index: 0, count: 1, prefix: `${task.prefix}${turn}-` };
      absorb(progress, work, [await runShard(context, work, inputs[0], place)]);
    }
  }
  await finishCollection(task, await context.crawled(), await allFiles(), progress.previous as ShardTotals[]);
  return { output: null, next: null };
}

async function planWork(context: Context, progress: Progress): Promise<{ work: Work; inputs: unknown[] }> {
  const { task, limits } = context;
  const { position, datasets, previous } = progress;
  const stage = STAGES[position] as AnyStage;
  const work = { position, isMerge: false, limits };
  if (stage.isNeeded?.(previous) === false) return { work, inputs: [] };
  let ranges: Range[] = [];
  if (stage.reads) {
    const runs = datasets[stage.reads] ?? [];
    datasets[stage.reads] = [];
    const planned = await planRanges(task.work, runs, { ...limits, lead: shapeOf(stage.reads).lead });
    ranges = planned.ranges;
    if (planned.isMerge) {
      const overlap = ranges.filter(({ low }) => low === '').length;
      return { work: { ...work, isMerge: true, overlap }, inputs: ranges };
    }
  }
  return { work, inputs: (await stage.plan?.({ ...context, ranges, previous })) ?? ranges };
}

async function runShard(
  context: Context,
  work: Work,
  input: unknown,
  place: ShardPlace,
): Promise<ShardResult> {
  const stage = STAGES[work.position] as AnyStage;
  const shard = new Shard(context.task, context.scratch, context.limits, {
    ...place,
    overlap: work.overlap,
  });
  if (!work.isMerge) return shard.finish(await stage.run(shard, input));
  for (const line of await shard.read(input as Range)) shard.emit(stage.reads as Dataset, line);
  return shard.finish(undefined);
}

function absorb(progress: Progress, { isMerge }: Work, results: ShardResult[]): void {
  for (const { datasets } of results) {
    for (const dataset of Object.keys(datasets) as Dataset[]) {
      progress.datasets[dataset] ??= [];
      progress.datasets[dataset].push(...(datasets[dataset] ?? []));
    }
  }
  if (isMerge) return;
  progress.previous = results.map(({ output }) => output);
  progress.position++;
}
