/** A failure is temporary until shown otherwise. */
import { mayPass } from '../../schema/refusals.ts';
import type { OpenSite, Visited, VisitRule } from '../visit/open-site.ts';

/** The least wait before each later try. A gateway's error is worth more, since a cache may hide an outage. */
const WAITS_MS = { gateway: [5000, 10_000, 20_000], other: [1000] };
const GATEWAY_ERRORS = [502, 503, 504];
/** A host that has never answered gets last tries until this long after its first failure. */
const FIRST_CONTACT_MS = 45_000;

/** A page whose host was given up after its fetch may lack its stylesheets, so it fails with the rest. */
export const hostGivenUp: VisitRule = {
  judge: ({ turn, site }) => turn.source.givenUp(site.name),
};

/** Tries a failed URL again behind the rest of its site or, if the host was never reached, at the end of the crawl. */
export const retryInThisRun: VisitRule = {
  observe(open, visited): void {
    if (!mayPass(visited.row) || visited.entry.isGuess) return;
    const retried = visited.row.firstContact ? awaitLastTry(open, visited) : putBehindSite(open, visited);
    if (!retried) keepForNextRun(open, visited);
  },
};

export const retryInNextRun: VisitRule = {
  observe(open, visited): void {
    if (mayPass(visited.row)) keepForNextRun(open, visited);
  },
};

function awaitLastTry({ turn }: OpenSite, { entry, row }: Visited): boolean {
  const now = turn.task.platform.clock.now();
  const { firstFailedAt = now } = entry;
  if (now - firstFailedAt >= FIRST_CONTACT_MS) return false;
  turn.frontier.backlog.add('unreached', { ...entry, firstFailedAt }, row.outcome);
  return true;
}

function putBehindSite({ turn, site }: OpenSite, { entry, row }: Visited): boolean {
  const { retries = 0, failures } = entry;
  const wait = WAITS_MS[GATEWAY_ERRORS.includes(row.status ?? 0) ? 'gateway' : 'other'][retries];
  // With no failure of its own, it was its host that could not be asked.
  if (wait === undefined || !failures) return false;
  const notBefore = turn.task.platform.clock.now() + wait;
  turn.frontier.defer(site, { ...entry, retries: retries + 1, notBefore });
  turn.output.count(`outcome.${row.outcome}`, -1);
  return true;
}

function keepForNextRun({ turn }: OpenSite, { entry, row }: Visited): void {
  const { retries, notBefore, firstFailedAt, ...anew } = entry;
  turn.frontier.backlog.add('failed', anew, row.outcome);
}
