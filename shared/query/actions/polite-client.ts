import { setMaxListeners } from 'node:events';
import { LRUCache } from 'lru-cache';
import type { Clock } from '../../storage/interfaces.ts';
import { type Exchange, retryAfterMs } from '../../web/http/exchange.ts';
import {
  createFetcher,
  type Fetcher,
  type FetcherOptions,
  type FetchRequest,
} from '../../web/http/fetcher.ts';
import { type HostPace, Pacer } from '../../web/politeness/pacer.ts';
import { isAllowed, type Robots } from '../../web/robots/robots.ts';
import { fetchRobots, startOfRobots } from '../../web/robots/robots-fetch.ts';
import { siteOf } from '../../web/urls.ts';
import { ActionError } from '../plan/errors.ts';

export interface ClientOptions extends FetcherOptions {
  delay: number;
}

/** What a client knows of hosts, for the next slice or for a browser that acts in its place. */
export interface PolitenessRules {
  paces: [key: string, pace: HostPace | number][];
  robots: [site: string, robots: Robots][];
}

/** Counts a chain's requests, so that its time limits can leave out the waits that politeness adds. */
export interface Activity {
  waiting: number;
  sending: number;
}

const ROBOTS_KEPT_MS = 24 * 3_600_000;
export const MAX_REDIRECTS = 10;
const LONGEST_WAIT_MS = 600_000;
const RATE_LIMIT_TRIES = 5;

/** Makes requests as a crawl does: within robots.txt, one at a time to a host, and at the host's pace. */
export class PoliteClient {
  readonly options: ClientOptions;
  readonly clock: Clock;
  readonly #fetcher: Fetcher;
  readonly #pacer: Pacer;
  readonly #stop = new AbortController();
  readonly #paces = new LRUCache<string, HostPace | number>({ max: 10_000 });
  readonly #robots = new LRUCache<string, Promise<Robots>>({ max: 1000, ttl: ROBOTS_KEPT_MS });
  readonly #closedSites = new LRUCache<string, ActionError>({ max: 1000 });

  constructor(options: ClientOptions, clock: Clock, politeness?: Partial<PolitenessRules>) {
    this.options = options;
    this.clock = clock;
    this.#fetcher = createFetcher(options);
    setMaxListeners(0, this.#stop.signal);
    const memory = {
      get: async <T>(key: string): Promise<T | undefined> => this.#paces.get(key) as T | undefined,
      set: (key: string, pace: unknown): void => void this.#paces.set(key, pace as HostPace),
    };
    this.#pacer = new Pacer({ clock, delay: options.delay, memory, horizon: Infinity, signal: this.signal });
    this.learn(politeness?.paces ?? []);
    for (const [site, robots] of politeness?.robots ?? []) this.#robots.set(site, Promise.resolve(robots));
  }

  /** Aborts when the client is closed. */
  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  /** One exchange, with no redirect followed. Throws `ActionError` when there is no answer. */
  async exchange(request: FetchRequest, activity: Activity): Promise<Exchange> {
    activity.waiting++;
    try {
      const { crawlDelayMs } = await this.permit(request.url);
      for (let tries = 1; ; tries++) {
        const exchange = await this.#paced(request, crawlDelayMs, tries, activity);
        if (exchange.status !== 429 || tries === RATE_LIMIT_TRIES) return exchange;
      }
    } finally {
      activity.waiting--;
    }
  }

  /** The site's rules, if they allow the URL. */
  async permit(url: string): Promise<Robots> {
    const robots = await this.robotsOf(url);
    if (!isAllowed(robots, url)) throw new ActionError('refused', `robots.txt does not allow ${url}`);
    if ((robots.crawlDelayMs ?? 0) <= LONGEST_WAIT_MS) return robots;
    throw new ActionError('refused', `${siteOf(url)} sets a Crawl-delay of over ${LONGEST_WAIT_MS / 1000} s`);
  }

  robotsOf(url: string): Promise<Robots> {
    const site = siteOf(url);
    const known = this.#robots.get(site);
    if (known) return known;
    const robots = this.#fetchRobots(site);
    this.#robots.set(site, robots);
    robots.catch(() => this.#robots.delete(site));
    return robots;
  }

  /** Runs `work` in the host's turn. No other request goes to the host meanwhile. */
  inTurn<T>(url: string, crawlDelayMs: number | undefined, work: (pace: HostPace) => Promise<T>): Promise<T> {
    return this.#pacer.run(url, Math.min(crawlDelayMs ?? 0, LONGEST_WAIT_MS), work);
  }

  /** The paces that can still hold a request back. */
  paces(): PolitenessRules['paces'] {
    const since = this.clock.now() - Math.max(this.options.delay, LONGEST_WAIT_MS);
    const isRecent = (pace: HostPace | number): boolean =>
      (typeof pace === 'number' ? pace : Math.max(pace.lastAt, pace.notBefore)) > since;
    return [...this.#paces.entries()].filter(([, pace]) => isRecent(pace)).slice(0, 1000);
  }

  learn(paces: PolitenessRules['paces']): void {
    for (const [key, pace] of paces) {
      const known = this.#paces.get(key);
      if (typeof known !== 'object' || typeof pace !== 'object') this.#paces.set(key, known ?? pace);
      else {
        known.lastAt = Math.max(known.lastAt, pace.lastAt);
        known.notBefore = Math.max(known.notBefore, pace.notBefore);
      }
    }
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await this.#fetcher.close();
  }

  #paced(
    request: FetchRequest,
    crawlDelayMs: number | undefined,
    tries: number,
    activity?: Activity,
  ): Promise<Exchange> {
    const { url } = request;
    return this.inTurn(url, crawlDelayMs, async (pace) => {
      const closed = this.#closedSites.get(siteOf(url));
      if (closed) throw closed;
      if (activity) activity.sending++;
      const result = await this.#fetcher.fetch(request);
      if (activity) activity.sending--;
      if (result.kind === 'failure') {
        const { reason, detail } = result;
        if (reason === 'address_refused') throw new ActionError('refused', `${detail}; see --network`);
        throw new ActionError(
          reason === 'unknown_host' || reason === 'tls' ? 'permanent' : 'transient',
          `${url}: ${detail}`,
        );
      }
      const { exchange } = result;
      pace.address = exchange.address ?? pace.address;
      if (exchange.status === 429 || exchange.status === 503) this.#slowDown(exchange, pace, tries);
      return exchange;
    });
  }

  /** A wait too long to sit out closes the site for the rest of the run. */
  #slowDown(exchange: Exchange, pace: HostPace, tries: number): void {
    const now = this.clock.now();
    const wait = retryAfterMs(exchange, now) ?? Math.max(this.options.delay, 1000) * 2 ** (tries - 1);
    if (wait <= LONGEST_WAIT_MS) {
      pace.notBefore = now + 1 + wait;
      return;
    }
    const error = new ActionError(
      'permanent',
      `${siteOf(exchange.url)} asks for a wait of ${Math.round(wait / 60_000)} minutes`,
    );
    this.#closedSites.set(siteOf(exchange.url), error, { ttl: wait });
    throw error;
  }

  #fetchRobots(site: string): Promise<Robots> {
    return fetchRobots(startOfRobots(site), {
      send: (request) => this.#paced(request, 0, 1),
      unreachable(detail): never {
        throw new ActionError('transient', `${site}/${detail}`);
      },
    });
  }
}
