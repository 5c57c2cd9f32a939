import { isAllowed, type Robots } from '../../web/robots/robots.ts';
import { fetchRobots, type RobotsProgress, startOfRobots } from '../../web/robots/robots-fetch.ts';
import { siteOf } from '../../web/urls.ts';
import { politeFetch, type Refusal } from './polite-fetch.ts';
import { once, type Turn } from './turn-context.ts';

interface StoredRobots {
  rules?: Robots | Refusal;
  expiresAt: number;
  /** How far a fetch has come that a turn's end interrupted. */
  progress?: RobotsProgress;
}

const KEPT_MS = 24 * 3_600_000;
const SERVER_ERROR_TRIES = 7;
const LONGEST_CRAWL_DELAY_MS = 300_000;

/** The rules of the URL's site if they allow it, or the reason why it may not be fetched. */
export async function permit(turn: Turn, url: string): Promise<Robots | Refusal> {
  const rules = await robotsOf(turn, siteOf(url));
  if ('outcome' in rules) return rules;
  if (!isAllowed(rules, url)) return { outcome: 'robots_disallowed' };
  const { crawlDelayMs = 0 } = rules;
  if (crawlDelayMs <= LONGEST_CRAWL_DELAY_MS) return rules;
  const detail = `Crawl-delay is ${crawlDelayMs / 1000} s; the limit is ${LONGEST_CRAWL_DELAY_MS / 1000} s`;
  return { outcome: 'crawl_delay', detail };
}

export async function robotsOf(turn: Turn, site: string): Promise<Robots | Refusal> {
  const key = `robots ${site}`;
  const known = await turn.table.get<StoredRobots>(key);
  if (known?.rules && known.expiresAt > turn.clock.now()) return known.rules;
  return once(turn, key, async () => {
    const progress = known?.progress ?? startOfRobots(site);
    turn.table.set(key, { expiresAt: 0, ...known, progress });
    const fetched = await fetchInTurn(turn, progress);
    // RFC 9309 lets a crawler keep its copy while the file is unreachable.
    const rules = 'outcome' in fetched ? (known?.rules ?? fetched) : fetched;
    turn.table.set(key, { rules, expiresAt: turn.clock.now() + KEPT_MS });
    return rules;
  });
}

function fetchInTurn(turn: Turn, progress: RobotsProgress): Promise<Robots | Refusal> {
  return fetchRobots(progress, {
    unreachable,
    async send(request) {
      const result = await politeFetch(turn, request, { progress, serverErrorTries: SERVER_ERROR_TRIES });
      if ('outcome' in result)
        return { failure: progress.hops === 0 ? result : unreachable(`${request.url}: ${result.detail}`) };
      turn.output.archive(result, 'evidence');
      return result;
    },
  });
}

function unreachable(detail: string): Refusal {
  return { outcome: 'robots_unreachable', detail };
}
