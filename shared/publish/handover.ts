/** How the planner of a publish gives out a stage's tasks, a wave at a time, and gets their results back. */
import pMap from 'p-map';
import { compressJson, decompressJson } from '../storage/compression.ts';
import type { ObjectStore } from '../storage/interfaces.ts';
import { FIRST_PUBLISH_STEP, type PublishTask, type PublishTaskResult } from './shuffle/publish-task.ts';
import type { ShardLimits } from './shuffle/stage.ts';

export const SHARDS_STAGE = 'shards';

/** Rises with the stages and their lines. A publish that another version began starts again from the packs. */
const VERSION = 2;
const OFFSET_BYTES = Float64Array.BYTES_PER_ELEMENT;

/** The tasks of a stage, or of a merge that must come before it. */
export interface Work {
  position: number;
  isMerge: boolean;
  /** Of a merge: how many of the runs that it writes will overlap. */
  overlap?: number;
  limits: ShardLimits;
}

/** The planner's output. Its object holds a table of offsets, each task's input, and the planner's progress. */
export interface Handover extends Work {
  version: number;
  key: string;
  tasks: number;
  /** The objects that hold the outputs of the waves so far. */
  waves: string[];
}

export async function lastHandover(task: PublishTask): Promise<Handover | undefined> {
  const planned = (await task.outputs(FIRST_PUBLISH_STEP.stage)) as (Handover | undefined)[];
  return planned.find((output) => output?.version === VERSION);
}

export async function handOver(
  task: PublishTask,
  work: Work,
  inputs: unknown[],
  progress: unknown,
): Promise<PublishTaskResult> {
  const key = `${task.prefix}handover`;
  const pieces = [...inputs, progress].map((value) => new Uint8Array(compressJson(value)));
  const table = Buffer.alloc((pieces.length + 1) * OFFSET_BYTES);
  let offset = table.length;
  for (let at = 0; at <= pieces.length; at++) {
    table.writeDoubleLE(offset, at * OFFSET_BYTES);
    offset += pieces[at]?.length ?? 0;
  }
  await task.work.put(key, Buffer.concat([table, ...pieces]));
  return sendWave({ version: VERSION, ...work, key, tasks: inputs.length, waves: [] });
}

/** After a wave that was not the stage's last: puts its outputs aside, and sends the next. */
export async function nextWave(
  task: PublishTask,
  handover: Handover,
): Promise<PublishTaskResult | undefined> {
  if (firstOfWave(handover) + handover.limits.wave >= handover.tasks) return undefined;
  const key = `${task.prefix}wave`;
  await task.work.put(key, compressJson(await task.outputs(SHARDS_STAGE)));
  return sendWave({ ...handover, waves: [...handover.waves, key] });
}

/** A task's place in its stage, and its input. */
export async function takeInput(
  task: PublishTask,
  handover: Handover,
): Promise<{ index: number; input: unknown }> {
  const index = firstOfWave(handover) + task.index;
  return { index, input: await readPiece(task.work, handover, index) };
}

/** After a stage's last wave. */
export async function takeBack<Progress, Output>(
  task: PublishTask,
  handover: Handover,
): Promise<{ progress: Progress; outputs: Output[] }> {
  const read = async (key: string): Promise<Output[]> => decompressJson(await task.work.get(key));
  const earlier = await pMap(handover.waves, read, { concurrency: 4 });
  return {
    progress: (await readPiece(task.work, handover, handover.tasks)) as Progress,
    outputs: earlier.flat().concat((await task.outputs(SHARDS_STAGE)) as Output[]),
  };
}

function sendWave(handover: Handover): PublishTaskResult {
  const tasks = Math.min(handover.limits.wave, handover.tasks - firstOfWave(handover));
  return { output: handover, next: { stage: SHARDS_STAGE, tasks } };
}

function firstOfWave({ waves, limits }: Handover): number {
  return waves.length * limits.wave;
}

async function readPiece(store: ObjectStore, { key }: Handover, index: number): Promise<unknown> {
  const ends = Buffer.from(await store.get(key, { offset: index * OFFSET_BYTES, length: 2 * OFFSET_BYTES }));
  const [offset, end] = [ends.readDoubleLE(0), ends.readDoubleLE(OFFSET_BYTES)];
  return decompressJson(await store.get(key, { offset, length: end - offset }));
}
