import type { Settings } from '../../schema/settings.ts';
import type { TurnPolicy } from '../analysis/policy.ts';
import type { Frontier } from '../frontier/frontier.ts';
import type { LaneTable } from '../lane-state/lane-table.ts';
import type { Sessions } from '../logins/sessions.ts';
import type { Task } from '../protocol/leased-task.ts';
import type { CrawlPlatform } from '../protocol/platform.ts';
import type { TimeSlice } from '../protocol/time-slice.ts';
import type { TurnOutput } from '../protocol/turn-output.ts';
import type { ResponseSource } from '../sources/source.ts';
import type { TurnBudgets } from './turn-budgets.ts';

/** What the sites of one turn share. */
export interface Turn {
  task: Task<CrawlPlatform>;
  settings: Settings;
  slice: TimeSlice;
  budgets: TurnBudgets;
  source: ResponseSource;
  sessions: Sessions;
  table: LaneTable;
  frontier: Frontier;
  output: TurnOutput;
  policy?: TurnPolicy;
}

const TURN_BYTES = 96 << 20;
const TURN_KEYS = 200_000;
const ATTEMPTS_BEFORE_ISOLATING = 3;

/** Whether the turn holds as much in memory as it should, or that many times as much. */
export function isFull({ output, table, frontier }: Turn, times = 1): boolean {
  return output.bytes > TURN_BYTES * times || table.touched + frontier.outgoing.size > TURN_KEYS * times;
}

/** Earlier attempts at this turn died, so each URL is recorded and worked on alone. */
export function isolatesPages({ task }: Turn): boolean {
  return task.lease.record.attempts > ATTEMPTS_BEFORE_ISOLATING;
}
