import { mayPass } from '../../schema/refusals.ts';
import type { VisitRule } from '../visit/open-site.ts';

/** The least wait before each later try. A gateway's error is worth more, since a cache may hide an outage. */
const WAITS_MS = { gateway: [5000, 10_000, 20_000], other: [1000] };
const GATEWAY_ERRORS = [502, 503, 504];

/** Puts a URL that failed on a working host behind the rest of its site, so that it holds nothing up. */
export const retryLater: VisitRule = {
  observe({ turn, site }, { entry, row }): void {
    if (!mayPass(row)) return;
    const { retries = 0, failures } = entry;
    const wait = WAITS_MS[GATEWAY_ERRORS.includes(row.status ?? 0) ? 'gateway' : 'other'][retries];
    // With no failure of its own, it was its host that could not be asked.
    if (wait === undefined || !(failures || row.outcome === 'timeout')) return;
    const notBefore = turn.task.platform.clock.now() + wait;
    turn.frontier.defer(site, { ...entry, retries: retries + 1, notBefore });
  },
};
