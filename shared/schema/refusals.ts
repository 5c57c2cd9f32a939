import { isServerError } from '../web/http/exchange.ts';
import type { Outcome } from './outcomes.ts';

/** A URL's outcome, as a rule one that gives no document. */
export interface Refusal {
  outcome: Outcome;
  status?: number;
  detail?: string;
  /** Of a redirect. */
  target?: string;
  /** The URL was not asked for, since its host has never answered. */
  firstContact?: boolean;
}

const PASSING: readonly Outcome[] = [
  'network_error',
  'timeout',
  'rate_limited',
  'robots_unreachable',
  'login_lost',
  'scripts_failed',
];

/** Whether a URL failed for a reason that may pass, so that it is worth another try. */
export function mayPass({ outcome, status = 0 }: Refusal): boolean {
  return PASSING.includes(outcome) || (outcome === 'http_error' && isServerError(status));
}

/** A stylesheet that failed has the outcome that a page would have, and a `detail` that starts with this. */
export const STYLESHEET_DETAIL = 'stylesheet';

export function isStylesheetRow({ detail }: { detail?: string }): boolean {
  return detail?.startsWith(STYLESHEET_DETAIL) ?? false;
}
