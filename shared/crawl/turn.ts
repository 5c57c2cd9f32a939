import { readJson } from '../storage/stored-json.ts';
import { Frontier } from './frontier/frontier.ts';
import type { Site } from './frontier/site.ts';
import { catchUp, readBacklog, readInbox, restoreBacklogs } from './intake.ts';
import { LaneTable } from './lane-state/lane-table.ts';
import { bundleMessages } from './lane-state/messages.ts';
import { Sessions } from './logins/sessions.ts';
import { commitsToRepeat } from './protocol/commits.ts';
import {
  type Allowance,
  type LaneState,
  readControl,
  type TurnResult,
  wantsPublishing,
} from './protocol/crawl-state.ts';
import type { Task } from './protocol/leased-task.ts';
import { readSnapshot } from './protocol/merge-step.ts';
import type { CrawlPlatform } from './protocol/platform.ts';
import { TimeSlice } from './protocol/time-slice.ts';
import { TurnOutput } from './protocol/turn-output.ts';
import { crawlSite } from './site-crawl.ts';
import { archiveSource } from './sources/archive-source.ts';
import { WebSource } from './sources/web-source.ts';
import { budgetsOf } from './visit/turn-budgets.ts';
import { isolatesPages, type Turn } from './visit/turn-context.ts';

/** Each has at most one socket in use, and Lambda allows 1,024 descriptors. */
const MOST_OPEN_SITES = 600;
const PAGE_OVERTIME_MS = 120_000;

/** One turn of a lane: read the inbox, crawl for a while, and write everything under the attempt's keys. */
export async function takeTurn(task: Task<CrawlPlatform>, allowance: Allowance): Promise<TurnResult> {
  const { platform, crawl, plan } = task;
  const work = platform.work(crawl);
  const lane = plan.lanes[allowance.lane] ?? { inbox: [], counts: {} };
  const previous = lane.commit;
  const last = previous ? await readJson<TurnResult>(work, previous) : undefined;
  const state = last?.state ?? newLane();
  const isVersion1 = last !== undefined && !state.backlogs;
  const options = await platform.fetcherOptions(crawl, plan.settings);
  const fetcher = new Sessions(platform.fetcher(options), options.secrets);
  const turn = await openTurn(task, allowance, state, fetcher);
  const interrupt = (): Promise<void> => turn.slice.interrupt();
  try {
    platform.signal?.addEventListener('abort', interrupt);
    // A reopened crawl may have other settings, which the next round brings.
    const mustStop = async (): Promise<boolean> => {
      const control = await readControl(platform.records, crawl);
      return (
        platform.signal?.aborted || wantsPublishing(control, plan) || control.generation > plan.generation
      );
    };
    if (await mustStop()) turn.slice.close();
    void turn.slice.watch(mustStop);
    if (isVersion1) await restoreBacklogs(turn, lane);
    await catchUp(turn, state);
    const unread = await readInbox(turn, lane.inbox);
    await readBacklog(turn);
    // Seeds and imports must all be in before any URL is judged by them.
    const isReady = unread.length === 0 && !turn.frontier.backlog.hasDue;
    const waitUntil = isReady && allowance.pages > 0 ? await crawlSites(turn, state) : undefined;
    const hasWork = state.active.head < state.active.tail || turn.frontier.backlog.hasDue;
    if (isolatesPages(turn)) await task.lease.announce(undefined);

    const outbox = bundleMessages(
      turn.frontier.outgoing.values(),
      plan.lanes.length,
      turn.output.attachments,
    );
    const [files, { runs, obsolete }] = await Promise.all([
      turn.output.write(),
      turn.table.save(`${task.prefix}table-`),
    ]);
    task.afterCommit.push(() => work.delete(obsolete));
    return {
      ...files,
      previous,
      earlier: previous && last ? commitsToRepeat(previous, last) : undefined,
      round: plan.round,
      state: { ...state, runs },
      outbox,
      unread,
      dueAt: hasWork ? (waitUntil ?? 0) : undefined,
      report: turn.policy?.report(),
    };
  } finally {
    platform.signal?.removeEventListener('abort', interrupt);
    turn.slice.end();
    await fetcher.close();
  }
}

function newLane(): LaneState {
  return { runs: [], active: { head: 0, tail: 0 }, parked: { head: 0, tail: 0 }, generation: 0, counts: {} };
}

async function openTurn(
  task: Task<CrawlPlatform>,
  allowance: Allowance,
  state: LaneState,
  fetcher: Sessions,
): Promise<Turn> {
  const { platform, crawl, plan, lease } = task;
  const { settings } = plan;
  const { clock } = platform;
  const work = platform.work(crawl);
  const policy = settings.discovery && platform.policy.beginTurn(settings, await readSnapshot(work, plan));
  const table = new LaneTable(work, state.runs);
  const output = new TurnOutput(task, state.counts);
  // The first turns are short, so that links spread to all lanes early and an early kill loses little.
  const slice = new TimeSlice(
    clock,
    platform.turnMs * Math.min(1, 2 ** (plan.round - 3)),
    settings.fetchTimeout + PAGE_OVERTIME_MS,
  );
  if (lease.isRepeat) state.unknownUntil = clock.now();
  const { unknownUntil } = state;
  const source =
    plan.source === 'archive'
      ? archiveSource(table, output)
      : new WebSource({ task, fetcher, slice, table, output, unknownUntil });
  const frontier = new Frontier(plan, allowance.lane, state, table, output);
  return {
    task,
    settings,
    slice,
    budgets: budgetsOf(plan, allowance),
    source,
    sessions: fetcher,
    table,
    frontier,
    output,
    policy,
  };
}

/** Keeps many sites busy at once. Returns when the first of them may go on, if they all have to wait. */
async function crawlSites(turn: Turn, state: LaneState): Promise<number | undefined> {
  const { frontier, slice } = turn;
  const unfinished: { site: Site; until: number }[] = [];
  const failures: unknown[] = [];
  let open = 0;
  let change = Promise.withResolvers<void>();
  frontier.onActive = () => change.resolve();

  const visit = async (site: Site): Promise<void> => {
    try {
      const until = await crawlSite(turn, site);
      if (until !== undefined) unfinished.push({ site, until });
    } catch (error) {
      failures.push(error);
      void slice.interrupt();
    }
    open--;
    change.resolve();
  };
  const mayOpen = (): boolean =>
    !slice.closing.aborted &&
    open < (isolatesPages(turn) ? 1 : MOST_OPEN_SITES) &&
    state.active.head < state.active.tail;
  while (open > 0 || mayOpen()) {
    if (mayOpen()) {
      const site = await frontier.nextSite('active');
      open++;
      void visit(site);
    } else {
      await change.promise;
      change = Promise.withResolvers();
    }
  }
  if (failures.length > 0) throw failures[0];

  const allWereOpened = state.active.head === state.active.tail;
  for (const { site } of unfinished) frontier.place(site, 'active');
  return allWereOpened
    ? unfinished.reduce((first, { until }) => Math.min(first, until), Number.MAX_SAFE_INTEGER)
    : undefined;
}
