/** Pure: from a finished step and its results to the next step. */

import { isDeepStrictEqual } from 'node:util';
import { FIRST_PUBLISH_STEP } from '../../publish/publish-task.ts';
import { BUDGETS } from '../../schema/settings.ts';
import type { Outbox } from '../lane-state/messages.ts';
import {
  type Allowance,
  addCounts,
  type Control,
  type Counts,
  type LaneSummary,
  type PublishResult,
  type Step,
  type StepPlan,
  settingsUnder,
  type TaskResult,
  type TurnResult,
  totalCounts,
  wantsPublishing,
} from './crawl-state.ts';

const LAST_TRY_PAUSE_MS = 10_000;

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
  if (reopened) reopen(plan, control, now);

  if (error !== undefined && (step.kind === 'import' || step.kind === 'publish')) {
    plan.step = { kind: 'end', error };
  } else if (step.kind === 'round' && plan.settings.discovery) {
    plan.step = { kind: 'merge', reports: done.map(({ key }) => key) };
  } else if (plan.sealedAt === undefined) {
    plan.step = planCrawlingOrSnapshot(plan, control, now);
  } else if (step.kind === 'publish') {
    const next = (done[0]?.result as PublishResult | undefined)?.next;
    plan.step = next ? { kind: 'publish', step: next } : { kind: 'sweep' };
  } else {
    plan.step = planAfterSweep(plan, control, now);
  }
  return plan;
}

/** A snapshot is a stop that the crawl takes back once it has published. */
function planCrawlingOrSnapshot(plan: StepPlan, control: Control, now: number): Step {
  const stops = plan.lanes.some(hasWork) ? wantsPublishing(control, plan) : control.stop;
  const step = planCrawling(plan, stops, now);
  if (step.kind !== 'publish') return step;
  plan.snapshotsBegun = control.snapshotsAsked ?? plan.snapshotsBegun;
  if (!control.stop)
    plan.limitsReached = plan.limitsReached.map((limit) => (limit === 'stopped' ? 'snapshot' : limit));
  return step;
}

function planAfterSweep(plan: StepPlan, control: Control, now: number): Step {
  if (plan.limitsReached.includes('snapshot')) {
    Object.assign(plan, { published: {}, limitsReached: [], sealedAt: undefined });
    return planCrawlingOrSnapshot(plan, control, now);
  }
  plan.snapshotsBegun = control.snapshotsAsked ?? plan.snapshotsBegun;
  return { kind: 'end' };
}

/** The next round or, when there is none, the seal. */
export function planCrawling(plan: StepPlan, stopped: boolean, now: number): Step {
  const { settings } = plan;
  const counts = totalCounts(plan);
  const pagesLeft = settings.maxPages - (counts.documents ?? 0);
  const ended = [
    stopped && 'stopped',
    plan.laneError !== undefined && 'failedLane',
    now >= plan.startedAt + (plan.idleMs ?? 0) + settings.maxMinutes * 60_000 && 'maxMinutes',
    pagesLeft <= 0 && 'maxPages',
  ].filter((reason) => reason !== false);
  if (ended.length === 0 && !plan.lanes.some(hasWork)) callLastTry(plan, counts, now);
  const working = [...plan.lanes.entries()].filter(([, lane]) => hasWork(lane));
  // Even a crawl that has ended reads its inboxes, so that every URL that was found has an outcome.
  const hasUnread = plan.laneError === undefined && working.some(([, lane]) => lane.inbox.length > 0);

  if (working.length > 0 && (ended.length === 0 || hasUnread)) {
    // The remainder goes to other lanes in each round, so that none is starved.
    const share = (left: number, position: number): number =>
      Math.floor((Math.max(0, left) + ((position + plan.round) % working.length)) / working.length);
    const rendersLeft = settings.maxRenders - (counts.renders ?? 0);
    const tasks = working
      .map(([lane], position) => ({
        lane,
        pages: ended.length > 0 ? 0 : share(pagesLeft, position),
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

function hasWork({ inbox, dueAt }: LaneSummary): boolean {
  return inbox.length > 0 || dueAt !== undefined;
}

/** A lone seed that gives no answer at all is most likely mistyped, and its user is told at once. */
function callLastTry(plan: StepPlan, counts: Counts, now: number): void {
  const { unreached = 0, documents, 'outcome.robots_unreachable': answered } = counts;
  if (unreached === 0 || (unreached === 1 && !documents && !answered)) return;
  plan.lastTries = (plan.lastTries ?? 0) + 1;
  for (const lane of plan.lanes) if (lane.counts.unreached) lane.dueAt = now + LAST_TRY_PAUSE_MS;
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

function reopen(plan: StepPlan, control: Control, now: number): void {
  const { generation, seeds = [] } = control;
  const settings = settingsUnder(plan.settings, control);
  const filters = ({ include, exclude }: typeof settings): string[][] => [include, exclude];
  if (!isDeepStrictEqual(filters(settings), filters(plan.settings))) plan.filtersChangedIn = generation;
  deliver(plan, seeds.slice(plan.seedBundles));
  Object.assign(plan, {
    settings,
    generation,
    seedBundles: seeds.length,
    idleMs: (plan.idleMs ?? 0) + now - (plan.sealedAt ?? now),
    published: {},
    limitsReached: [],
    sealedAt: undefined,
    laneError: undefined,
  });
  for (const lane of plan.lanes) if (lane.commit) lane.dueAt = 0;
}
