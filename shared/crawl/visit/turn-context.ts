import type { LimitFunction } from 'p-limit';
import type { Renderer } from '../../browser/renderer.ts';
import type { Settings } from '../../schema/settings.ts';
import type { Clock } from '../../storage/interfaces.ts';
import type { Fetcher } from '../../web/http/fetcher.ts';
import type { Pacer } from '../../web/politeness/pacer.ts';
import type { TurnPolicy } from '../analysis/policy.ts';
import type { Frontier } from '../frontier/frontier.ts';
import type { LaneTable } from '../lane-state/lane-table.ts';
import type { Task } from '../protocol/leased-task.ts';
import type { CrawlPlatform } from '../protocol/platform.ts';
import type { TimeSlice } from '../protocol/time-slice.ts';
import type { PageBudget } from './page-budget.ts';
import type { TurnOutput } from './turn-output.ts';

/** What the sites of one turn share. */
export interface Turn {
  task: Task<CrawlPlatform>;
  settings: Settings;
  /** Archives stand in for the network. */
  offline: boolean;
  /** Earlier attempts died, so each URL is recorded and worked on alone. */
  isolatesPages: boolean;
  clock: Clock;
  slice: TimeSlice;
  table: LaneTable;
  frontier: Frontier;
  output: TurnOutput;
  fetcher: Fetcher;
  pacer: Pacer;
  policy?: TurnPolicy;
  pages: PageBudget;
  renderer: Renderer;
  /** The lane's share of `maxRenders`, whether other lanes have any left, and the line for the renderer. */
  renders: { left: number; moreLater: boolean; line: LimitFunction };
  sitemapLine: LimitFunction;
  /** Fetches of shared resources that are under way, so that each is made once. */
  loading: Map<string, Promise<unknown>>;
}

const TURN_BYTES = 96 << 20;
const TURN_KEYS = 200_000;

/** Whether the turn holds as much in memory as it should, or that many times as much. */
export function isFull({ output, table, frontier }: Turn, times = 1): boolean {
  return output.bytes > TURN_BYTES * times || table.touched + frontier.outgoing.size > TURN_KEYS * times;
}

export function once<T>(turn: Turn, key: string, load: () => Promise<T>): Promise<T> {
  const loading = turn.loading.get(key) ?? load().finally(() => turn.loading.delete(key));
  turn.loading.set(key, loading);
  return loading as Promise<T>;
}
