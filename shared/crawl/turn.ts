import pLimit from 'p-limit';
import type { Locator } from '../storage/interfaces.ts';
import { readJson } from '../storage/stored-json.ts';
import type { Fetcher } from '../web/http/fetcher.ts';
import { Pacer } from '../web/politeness/pacer.ts';
import { Frontier } from './frontier/frontier.ts';
import type { Site } from './frontier/site.ts';
import { LaneTable } from './lane-state/lane-table.ts';
import { type LaneMessage, post } from './lane-state/mail.ts';
import { commitsToRepeat } from './protocol/commits.ts';
import {
  type Allowance,
  type LaneState,
  readControl,
  type TurnResult,
  totalCounts,
} from './protocol/crawl-state.ts';
import type { Task } from './protocol/leased-task.ts';
import { readSnapshot } from './protocol/merge-step.ts';
import type { CrawlPlatform } from './protocol/platform.ts';
import { TimeSlice } from './protocol/time-slice.ts';
import { crawlSite } from './site-crawl.ts';
import { PageBudget } from './visit/page-budget.ts';
import { isFull, type Turn } from './visit/turn-context.ts';
import { TurnOutput } from './visit/turn-output.ts';

/** Each has at most one socket in use, and Lambda allows 1,024 descriptors. */
const MOST_OPEN_SITES = 600;
const PARALLEL_RENDERS = 2;
const PAGE_OVERTIME_MS = 120_000;
const ATTEMPTS_BEFORE_CARE = 3;

/** One turn of a lane: read the inbox, crawl for a while, and write everything under the attempt's keys. */
export async function takeTurn(task: Task<CrawlPlatform>, allowance: Allowance): Promise<TurnResult> {
  const { platform, crawl, plan } = task;
  const work = platform.work(crawl);
  const { commit: previous, inbox = [] } = plan.lanes[allowance.lane] ?? {};
  const last = previous ? await readJson<TurnResult>(work, previous) : undefined;
  const state = last?.state ?? newLane();
  const fetcher = platform.fetcher(await platform.fetcherOptions(crawl, plan.settings));
  const turn = await openTurn(task, allowance, state, fetcher);
  const interrupt = (): Promise<void> => turn.slice.interrupt();
  try {
    platform.signal?.addEventListener('abort', interrupt);
    const mustStop = async (): Promise<boolean> =>
      platform.signal?.aborted || (await readControl(platform.records, crawl)).stop;
    if (await mustStop()) turn.slice.close();
    void turn.slice.watch(mustStop);
    if (state.generation !== plan.generation) await turn.frontier.unparkSites();
    const unread = await readInbox(turn, inbox);
    // Seeds and imports must all be in before any URL is judged by them.
    const waitUntil = unread.length === 0 && allowance.pages > 0 ? await crawlSites(turn, state) : undefined;
    if (turn.isolatesPages) await task.lease.announce(undefined);

    const mail = post(turn.frontier.outgoing.values(), plan.lanes.length, turn.output.attachments);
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
      state: { ...state, runs, generation: plan.generation },
      mail,
      unread,
      dueAt: state.active.head < state.active.tail ? (waitUntil ?? 0) : undefined,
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
  fetcher: Fetcher,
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
  const rendersLeft = settings.maxRenders - (totalCounts(plan).renders ?? 0);
  return {
    task,
    settings,
    offline: plan.source === 'archive',
    isolatesPages: lease.record.attempts > ATTEMPTS_BEFORE_CARE,
    clock,
    slice,
    table,
    output,
    fetcher,
    policy,
    frontier: new Frontier(settings, allowance.lane, state, table, output),
    pacer: new Pacer({
      clock,
      delay: settings.delay,
      memory: table,
      horizon: slice.deadline,
      signal: slice.closing,
      unknownUntil: state.unknownUntil,
    }),
    pages: new PageBudget(allowance.pages),
    renderer: platform.renderer(crawl),
    renders: {
      left: allowance.renders,
      moreLater: rendersLeft > allowance.renders,
      line: pLimit(PARALLEL_RENDERS),
    },
    sitemapLine: pLimit(1),
    loading: new Map(),
  };
}

/** Returns the bundles that did not fit in this turn. */
async function readInbox(turn: Turn, inbox: Locator[]): Promise<Locator[]> {
  const { table, frontier, output } = turn;
  const unread = [...inbox];
  while (unread.length > 0 && !isFull(turn)) {
    const bundles = await Promise.all(
      unread.splice(0, 4).map((bundle) => output.attached<LaneMessage[]>(bundle)),
    );
    for (const letter of bundles.flat()) {
      if ('via' in letter) await frontier.admit([letter]);
      else if (letter.mode === 'append')
        table.set(letter.key, [...((await table.get<Locator[]>(letter.key)) ?? []), letter.stored]);
      else if (letter.mode === 'replace' || !(await table.get(letter.key)))
        table.set(letter.key, letter.stored);
    }
  }
  return unread;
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
    open < (turn.isolatesPages ? 1 : MOST_OPEN_SITES) &&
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
