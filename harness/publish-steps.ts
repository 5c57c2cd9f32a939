import { randomUUID } from 'node:crypto';
import type { Limits } from '../shared/publish/limits.ts';
import { runPublishTask } from '../shared/publish/publish.ts';
import {
  FIRST_PUBLISH_STEP,
  type PublishStep,
  type PublishTask,
  type PublishTaskResult,
} from '../shared/publish/publish-task.ts';

export type Publish = Omit<PublishTask, 'step' | 'index' | 'prefix' | 'outputs'>;

interface StepOptions {
  limits?: Partial<Limits>;
  /** Whether a task's first attempt dies just before its commit. */
  dies?(step: PublishStep, stepsBefore: number): boolean;
}

/** Runs a publish's tasks one after another, last first, with no leases and no queue. Gives its steps. */
export async function runPublishSteps(
  publish: Publish,
  { limits, dies }: StepOptions = {},
): Promise<PublishStep[]> {
  const committed = new Map<string, string>();
  const outputs = async (stage: string): Promise<unknown[]> => JSON.parse(committed.get(stage) ?? '[]');
  const steps: PublishStep[] = [];
  for (let step: PublishStep | null = FIRST_PUBLISH_STEP; step; ) {
    const results: PublishTaskResult[] = [];
    for (let index: number = step.tasks - 1; index >= 0; index--) {
      const task: PublishTask = {
        ...publish,
        step,
        index,
        outputs,
        prefix: `publish/${steps.length}-${index}-${randomUUID().slice(-8)}/`,
      };
      if (dies?.(step, steps.length))
        await runPublishTask({ ...task, prefix: `${task.prefix}died/` }, limits);
      results[index] = await runPublishTask(task, limits);
    }
    committed.set(step.stage, JSON.stringify(results.map(({ output }) => output)));
    steps.push(step);
    step = results[0]?.next ?? null;
  }
  return steps;
}
