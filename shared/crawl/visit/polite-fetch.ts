import type { Outcome } from '../../schema/outcomes.ts';
import { type Exchange, retryAfterMs } from '../../web/http/exchange.ts';
import type { FetchRequest, FetchResult } from '../../web/http/fetcher.ts';
import { Postponed } from '../../web/politeness/pacer.ts';
import type { Turn } from './turn-context.ts';

export interface Refusal {
  outcome: Outcome;
  detail?: string;
  status?: number;
}

export interface RetryPolicy {
  crawlDelayMs?: number;
  /** How often to try while the server answers with an error of its own. */
  serverErrorTries?: number;
  /** For a URL that the crawl can do without. */
  once?: boolean;
  /** Counts the failures, and is kept by the caller when the fetch is postponed. */
  progress: { tries?: number };
}

const LONGEST_WAIT_MS = 3_600_000;
const MOST_SILENCES = 40;

/** One URL, paced, and tried again with a growing wait while the failure may pass. Follows no redirect. */
export async function politeFetch(
  turn: Turn,
  request: FetchRequest,
  retry: RetryPolicy,
): Promise<Exchange | Refusal> {
  const { clock, pacer, settings } = turn;
  const { progress, crawlDelayMs = 0, serverErrorTries = 3 } = retry;
  for (;;) {
    const waitMs = (await pacer.paceOf(request.url)).notBefore - clock.now();
    if (waitMs > LONGEST_WAIT_MS) {
      return {
        outcome: 'rate_limited',
        detail: `the server asked for a wait of ${Math.round(waitMs / 60_000)} minutes`,
      };
    }
    const final = await pacer.run(request.url, crawlDelayMs, async (pace) => {
      const result = await turn.slice.track((signal) => turn.fetcher.fetch({ ...request, signal }));
      if (result.kind === 'failure' && result.reason === 'aborted') throw new Postponed();
      const exchange = result.kind === 'response' ? result.exchange : undefined;
      pace.address = exchange?.address ?? pace.address;
      // It may be our own network that is down, so such a host is given minutes to come back.
      const silences = exchange || !pace.address ? 0 : (pace.silences ?? 0) + 1;
      pace.silences = silences;

      const tries = (progress.tries ?? 0) + 1;
      const again = !retry.once && tries < mostTries(result, serverErrorTries, silences > 0);
      const slowDown = exchange?.status === 429 || exchange?.status === 503;
      const wish = exchange && slowDown ? retryAfterMs(exchange, clock.now()) : undefined;
      const doubled = Math.max(settings.delay, slowDown ? 1000 : 250) * 2 ** (tries - 1);
      const backoff = Math.max(doubled, settings.delay * Math.min(silences, MOST_SILENCES));
      if (again || slowDown) pace.notBefore = clock.now() + 1 + (wish ?? Math.min(backoff, LONGEST_WAIT_MS));
      if (!again) return result;
      progress.tries = tries;
      return undefined;
    });
    if (final) return final.kind === 'response' ? final.exchange : refusalOf(final);
  }
}

function mostTries(result: FetchResult, serverErrorTries: number, hasAnswered: boolean): number {
  if (result.kind === 'failure') {
    if (result.reason === 'network' || result.reason === 'connection_refused') return 4;
    if (result.reason === 'unknown_host' && hasAnswered) return 4;
    return result.reason === 'timeout' ? 2 : 1;
  }
  const { status, truncated } = result.exchange;
  if (status === 429) return 5;
  if (status === 408 || (status >= 500 && status !== 501)) return serverErrorTries;
  return truncated === 'disconnect' ? 2 : 1;
}

function refusalOf({ reason, detail }: Extract<FetchResult, { kind: 'failure' }>): Refusal {
  return { outcome: reason === 'address_refused' || reason === 'timeout' ? reason : 'network_error', detail };
}

export function isSuccess({ status }: Exchange): boolean {
  return status >= 200 && status < 300;
}
