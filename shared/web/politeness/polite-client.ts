import { keysOf, SharedWork } from '../../storage/keyed-memory.ts';
import type { FailureReason } from '../http/address-guard.ts';
import { type Exchange, isServerError, retryAfterMs } from '../http/exchange.ts';
import type { FetchRequest, FetchResult } from '../http/fetcher.ts';
import { isAllowed, type Robots } from '../robots/robots.ts';
import { fetchRobots, type RobotsProgress, startOfRobots } from '../robots/robots-fetch.ts';
import { siteOf } from '../urls.ts';
import {
  LONGEST_CRAWL_DELAY_MS,
  RATE_LIMIT_TRIES,
  ROBOTS_FAILURE_KEPT_MS,
  ROBOTS_KEPT_MS,
  ROBOTS_TRIES,
} from './limits.ts';
import { type HostPace, Pacer, type PacerOptions, WaitTooLong } from './pacer.ts';

/** Why a request has no response. The words are those of a crawl's outcomes. */
export interface Denial {
  outcome:
    | 'robots_disallowed'
    | 'robots_unreachable'
    | 'crawl_delay'
    | 'rate_limited'
    | 'address_refused'
    | 'network_error'
    | 'timeout';
  detail?: string;
  /** Of a request that was sent, or of the one for its robots.txt. */
  reason?: FailureReason;
}

/** Counts a request's tries. It is changed in place, so that a caller who keeps it can go on after `Postponed`. */
export interface Tries {
  tries?: number;
}

export interface PoliteOptions extends PacerOptions {
  send(request: FetchRequest): Promise<FetchResult>;
  /** Told of each response on the way to a site's rules. */
  onRobots?(exchange: Exchange): void;
}

interface StoredRobots {
  rules?: Robots | Denial;
  expiresAt: number;
  /** How far a fetch has come that was postponed. */
  progress?: RobotsProgress;
}

const robotsKey = keysOf<StoredRobots>('robots');
/** The first of the waits that double, unless the delay is longer. */
const FIRST_WAIT_MS = { failure: 250, slowDown: 1000 };
const ROBOTS_TRIES_AFTER: Partial<Record<FailureReason, number>> = {
  network: ROBOTS_TRIES,
  connection_refused: ROBOTS_TRIES,
  // Each of these has taken long enough to be a wait of its own.
  timeout: ROBOTS_TRIES / 2,
};

/**
 * Every request of a crawl, a query or a page's scripts goes through one of these: within robots.txt, at the host's
 * pace, and after any wait that the host has asked for. Any method may reject with `Postponed`.
 */
export class PoliteClient {
  readonly pacer: Pacer;
  readonly #options: PoliteOptions;
  readonly #work = new SharedWork();

  constructor(options: PoliteOptions) {
    this.pacer = new Pacer(options);
    this.#options = options;
  }

  /** One exchange, with no redirect followed. Only a 429 is tried again. `send` replaces the client's own. */
  async fetch(
    request: FetchRequest,
    progress: Tries = {},
    send: PoliteOptions['send'] = this.#options.send,
    isAsset = false,
  ): Promise<Exchange | Denial> {
    const robots = await this.permit(request.url);
    if ('outcome' in robots) return robots;
    const pause = { crawlDelayMs: robots.crawlDelayMs, isAsset };
    return this.#request(request.url, () => send(request), pause, progress, triesAtPage);
  }

  /** The rules of the URL's site if they allow it, or the reason why it may not be fetched. */
  async permit(url: string): Promise<Robots | Denial> {
    const rules = await this.robotsOf(siteOf(url));
    if ('outcome' in rules) return rules;
    if (!isAllowed(rules, url)) return { outcome: 'robots_disallowed' };
    const { crawlDelayMs = 0 } = rules;
    if (crawlDelayMs <= LONGEST_CRAWL_DELAY_MS) return rules;
    const detail = `Crawl-delay is ${crawlDelayMs / 1000} s; the limit is ${LONGEST_CRAWL_DELAY_MS / 1000} s`;
    return { outcome: 'crawl_delay', detail };
  }

  async robotsOf(site: string): Promise<Robots | Denial> {
    const { memory, clock } = this.#options;
    const key = robotsKey(site);
    const known = await memory.get(key);
    if (known?.rules && known.expiresAt > clock.now()) return known.rules;
    return this.#work.once(key, async () => {
      const progress = known?.progress ?? startOfRobots(site);
      memory.set(key, { expiresAt: 0, ...known, progress });
      const fetched = await this.#fetchRobots(progress);
      const failed = 'outcome' in fetched;
      if (failed && fetched.reason === 'aborted') return fetched;
      // RFC 9309 lets a crawler keep its copy while the file is unreachable.
      const rules = failed && known?.rules && !('outcome' in known.rules) ? known.rules : fetched;
      memory.set(key, { rules, expiresAt: clock.now() + (failed ? ROBOTS_FAILURE_KEPT_MS : ROBOTS_KEPT_MS) });
      return rules;
    });
  }

  /** Takes a site's rules from a client that has fetched them. */
  learnRobots(site: string, rules: Robots): void {
    const { memory, clock } = this.#options;
    memory.set(robotsKey(site), { rules, expiresAt: clock.now() + ROBOTS_KEPT_MS });
  }

  /** If the site's robots.txt could not be had, the next request asks for it again. */
  async forgetRobotsFailure(site: string): Promise<void> {
    const { memory } = this.#options;
    const rules = (await memory.get(robotsKey(site)))?.rules;
    if (rules && 'outcome' in rules) memory.set(robotsKey(site), undefined);
  }

  #fetchRobots(progress: RobotsProgress): Promise<Robots | Denial> {
    const { send, onRobots } = this.#options;
    const unreachable = (detail: string): Denial => ({ outcome: 'robots_unreachable', detail });
    return fetchRobots(progress, {
      unreachable,
      send: async (request) => {
        const result = await this.#request(request.url, () => send(request), {}, progress, triesAtRobots);
        if ('outcome' in result) {
          const { detail, reason } = result;
          return {
            failure: progress.hops === 0 ? result : { ...unreachable(`${request.url}: ${detail}`), reason },
          };
        }
        onRobots?.(result);
        return result;
      },
    });
  }

  async #request(
    url: string,
    send: () => Promise<FetchResult>,
    { crawlDelayMs = 0, isAsset }: { crawlDelayMs?: number; isAsset?: boolean },
    progress: Tries,
    mostTries: (result: FetchResult) => number,
  ): Promise<Exchange | Denial> {
    const attempt = async (pace: HostPace): Promise<FetchResult | undefined> => {
      const result = await send();
      const exchange = result.kind === 'response' ? result.exchange : undefined;
      const tries = (progress.tries ?? 0) + 1;
      const again = tries < mostTries(result);
      pace.address = exchange?.address ?? pace.address;
      if (again || asksToSlowDown(exchange)) pace.notBefore = this.#endOfWait(exchange, tries);
      progress.tries = again ? tries : undefined;
      return again ? undefined : result;
    };
    try {
      for (;;) {
        const final = await this.pacer.run(url, crawlDelayMs, attempt, isAsset);
        if (final) return final.kind === 'response' ? final.exchange : denialOf(final);
      }
    } catch (error) {
      if (error instanceof WaitTooLong) return { outcome: 'rate_limited', detail: error.message };
      throw error;
    }
  }

  #endOfWait(exchange: Exchange | undefined, tries: number): number {
    const { clock, delay, longestWaitMs } = this.#options;
    const slowDown = asksToSlowDown(exchange);
    const wish = exchange && slowDown ? retryAfterMs(exchange, clock.now()) : undefined;
    const doubled = Math.max(delay, FIRST_WAIT_MS[slowDown ? 'slowDown' : 'failure']) * 2 ** (tries - 1);
    return clock.now() + 1 + (wish ?? Math.min(doubled, longestWaitMs));
  }
}

function asksToSlowDown(exchange: Exchange | undefined): boolean {
  return exchange?.status === 429 || exchange?.status === 503;
}

function triesAtPage(result: FetchResult): number {
  return result.kind === 'response' && result.exchange.status === 429 ? RATE_LIMIT_TRIES : 1;
}

function triesAtRobots(result: FetchResult): number {
  if (result.kind === 'failure') return ROBOTS_TRIES_AFTER[result.reason] ?? 1;
  const { status, truncated } = result.exchange;
  return isServerError(status) || truncated === 'disconnect' ? ROBOTS_TRIES : triesAtPage(result);
}

function denialOf({ reason, detail }: Extract<FetchResult, { kind: 'failure' }>): Denial {
  const outcome = reason === 'address_refused' || reason === 'timeout' ? reason : 'network_error';
  return { outcome, detail, reason };
}
