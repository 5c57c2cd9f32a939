/** Pure: from a finished step and its results to the next step. */
import { FIRST_PUBLISH_STEP } from '../../publish/publish-task.ts';
import { BUDGETS } from '../../schema/settings.ts';
import type { Outbox } from '../lane-state/messages.ts';
import {
  type Allowance,
  addCounts,
  type Control,
  type PublishResult,
  type Step,
  type StepPlan,
  type TaskResult,
  type TurnResult,
  totalCounts,
} from './crawl-state.ts';

export type Finished = { key: string; result: TaskResult } | { error: string };

export function taskCount(step: Step): number {
  if (step.kind === 'end') return 0;
  if (step.kind === 'publish') return step.step.tasks;
  return 'tasks' in step ? step.tasks.length : 1;
}

/** A round in which every lane is waiting for a host starts when the first wait ends. */
export function dueTime(plan: StepPlan, now: number): number {
  if (plan.step.kind !== 'round') return now;
  const lanes = plan.step.tasks.map(({ lane }) => plan.lanes[lane]);
  return Math.max(now, Math.min(...lanes.map((lane) => (lane?.inbox.length ? now : (lane?.dueAt ?? now)))));
}

export function deliver(plan: StepPlan, outbox: Outbox = []): void {
  for (const [lane, bundle] of outbox) plan.lanes[lane]?.inbox.push(bundle);
}

export function nextPlan(previous: StepPlan, finished: Finished[], control: Control, now: number): StepPlan {
  const plan = structuredClone(previous);
  const { step } = previous;
  const done = finished.filter((task) => 'key' in task);
  const error = finished.find((task) => 'error' in task)?.error;

  if (step.kind === 'round') takeTurns(plan, step.tasks, finished);
  if (step.kind === 'merge') plan.snapshot = done[0]?.key ?? plan.snapshot;
  if (step.kind === 'publish') plan.published[step.step.stage] = done.map(({ key }) => key);
  for (const { result } of done) {
    deliver(plan, result.outbox ?? result.mail);
    if (result.damagedArchives?.length)
      plan.damagedArchives = [...(plan.damagedArchives ?? []), ...result.damagedArchives];
    plan.usage = addCounts(plan.usage, result.usage);
  }
  if (step.kind === 'round' || step.kind === 'merge') plan.laneError ??= error;
  const reopened = control.generation > plan.generation;
  if (reopened) reopen(plan, control);

  if (error !== undefined && (step.kind === 'import' || step.kind === 'publish')) {
    plan.step = { kind: 'end', error };
  } else if (step.kind === 'round' && plan.settings.discovery) {
    plan.step = { kind: 'merge', reports: done.map(({ key }) => key) };
  } else if (plan.sealedAt === undefined) {
    plan.step = planCrawling(plan, control.stop, now);
  } else if (step.kind === 'publish') {
    const next = (done[0]?.result as PublishResult | undefined)?.next;
    plan.step = next ? { kind: 'publish', step: next } : { kind: 'sweep' };
  } else {
    plan.step = { kind: 'end' };
  }
  return plan;
}

/** The next round or, when there is none, the seal. */
export function planCrawling(plan: StepPlan, stopped: boolean, now: number): Step {
  const { settings } = plan;
  const counts = totalCounts(plan);
  const pagesLeft = settings.maxPages - (counts.documents ?? 0);
  const working = [...plan.lanes.entries()].filter(
    ([, lane]) => lane.inbox.length > 0 || lane.dueAt !== undefined,
  );
  const ended = [
    stopped && 'stopped',
    plan.laneError !== undefined && 'failedLane',
    now >= plan.startedAt + settings.maxMinutes * 60_000 && 'maxMinutes',
    pagesLeft <= 0 && working.every(([, lane]) => lane.inbox.length === 0) && 'maxPages',
  ].filter((reason) => reason !== false);

  if (working.length > 0 && ended.length === 0) {
    // The remainder goes to other lanes in each round, so that none is starved.
    const share = (left: number, position: number): number =>
      Math.floor((Math.max(0, left) + ((position + plan.round) % working.length)) / working.length);
    const rendersLeft = settings.maxRenders - (counts.renders ?? 0);
    const tasks = working
      .map(([lane], position) => ({
        lane,
        pages: share(pagesLeft, position),
        renders: share(rendersLeft, position),
      }))
      .filter(({ lane, pages }) => pages > 0 || plan.lanes[lane]?.inbox.length);
    return { kind: 'round', tasks };
  }
  const reached = [...BUDGETS, 'maxTemplatesPerSite'].filter((name) => counts[`limit.${name}`]);
  plan.limitsReached = [...(working.length > 0 ? ended : []), ...reached];
  plan.sealedAt = now;
  return { kind: 'publish', step: FIRST_PUBLISH_STEP };
}

function takeTurns(plan: StepPlan, allowances: Allowance[], finished: Finished[]): void {
  plan.round++;
  for (const [index, { lane }] of allowances.entries()) {
    const task = finished[index];
    if (!task || 'error' in task) continue;
    const { unread, dueAt, state } = task.result as TurnResult;
    plan.lanes[lane] = { commit: task.key, inbox: [...unread], dueAt, counts: state.counts };
  }
}

function reopen(plan: StepPlan, { generation, budgets }: Control): void {
  Object.assign(plan.settings, budgets);
  Object.assign(plan, {
    generation,
    published: {},
    limitsReached: [],
    sealedAt: undefined,
    laneError: undefined,
  });
  for (const lane of plan.lanes) {
    if (lane.counts['limit.maxDepth'] || lane.counts['limit.maxPagesPerSite']) lane.dueAt = 0;
  }
}
