import { setMaxListeners } from 'node:events';
import type { Clock } from '../../storage/interfaces.ts';
import type { Exchange } from '../../web/http/exchange.ts';
import {
  createFetcher,
  type Fetcher,
  type FetcherOptions,
  type FetchRequest,
} from '../../web/http/fetcher.ts';
import { LONGEST_CRAWL_DELAY_MS, LONGEST_WAIT_MS } from '../../web/politeness/limits.ts';
import { WaitTooLong } from '../../web/politeness/pacer.ts';
import { type Denial, PoliteClient } from '../../web/politeness/polite-client.ts';
import { type Paces, RecentHosts } from '../../web/politeness/recent-hosts.ts';
import type { Robots } from '../../web/robots/robots.ts';
import { siteOf } from '../../web/urls.ts';
import { ActionError } from '../plan/errors.ts';

export interface ClientOptions extends FetcherOptions {
  delay: number;
}

/** What a client knows of hosts, for the next slice or for a browser that acts in its place. */
export interface PolitenessRules {
  paces: Paces;
  robots: [site: string, robots: Robots][];
}

/** Counts a chain's requests, so that its time limits can leave out the waits that politeness adds. */
export interface Activity {
  waiting: number;
  sending: number;
}

export const MAX_REDIRECTS = 10;

/** The polite client as a query uses it: with a fetcher of its own, and an `ActionError` for each denial. */
export class QueryClient {
  readonly options: ClientOptions;
  readonly clock: Clock;
  readonly #fetcher: Fetcher;
  readonly #polite: PoliteClient;
  readonly #stop = new AbortController();
  readonly #hosts = new RecentHosts();

  constructor(options: ClientOptions, clock: Clock, politeness?: Partial<PolitenessRules>) {
    this.options = options;
    this.clock = clock;
    this.#fetcher = createFetcher(options);
    setMaxListeners(0, this.signal);
    this.#polite = new PoliteClient({
      clock,
      delay: options.delay,
      memory: this.#hosts,
      longestWaitMs: LONGEST_WAIT_MS.query,
      signal: this.signal,
      send: (request) => this.#fetcher.fetch(request),
    });
    this.learn(politeness?.paces ?? []);
    for (const [site, robots] of politeness?.robots ?? []) this.#polite.learnRobots(site, robots);
  }

  /** Aborts when the client is closed. */
  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  /** One exchange, with no redirect followed. Throws `ActionError` when there is no answer. */
  async exchange(request: FetchRequest, activity: Activity): Promise<Exchange> {
    activity.waiting++;
    try {
      const result = await this.#polite.fetch(request, {}, (sent) => {
        activity.sending++;
        return this.#fetcher.fetch(sent).finally(() => activity.sending--);
      });
      return await this.#granted(request.url, result);
    } finally {
      activity.waiting--;
    }
  }

  /** The site's rules, if they allow the URL. */
  async permit(url: string): Promise<Robots> {
    return this.#granted(url, await this.#polite.permit(url));
  }

  async robotsOf(url: string): Promise<Robots> {
    return this.#granted(url, await this.#polite.robotsOf(siteOf(url)));
  }

  /** Runs `work` in the host's turn. No other request goes to the host meanwhile. */
  async inTurn<T>(url: string, crawlDelayMs: number | undefined, work: () => Promise<T>): Promise<T> {
    try {
      return await this.#polite.pacer.run(url, Math.min(crawlDelayMs ?? 0, LONGEST_CRAWL_DELAY_MS), work);
    } catch (error) {
      throw error instanceof WaitTooLong
        ? errorOf(url, { outcome: 'rate_limited', detail: error.message })
        : error;
    }
  }

  /** The paces that can still hold a request back. */
  paces(): Paces {
    return this.#hosts.pacesSince(this.clock.now() - Math.max(this.options.delay, LONGEST_CRAWL_DELAY_MS));
  }

  learn(paces: Paces): void {
    this.#hosts.learn(paces);
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await this.#fetcher.close();
  }

  async #granted<T extends Exchange | Robots>(url: string, result: T | Denial): Promise<T> {
    if (!('outcome' in result)) return result;
    // Otherwise the chain's next try, and every later row, would fail without asking the host.
    await this.#polite.forgetRobotsFailure(siteOf(url));
    throw errorOf(url, result);
  }
}

function errorOf(url: string, { outcome, detail, reason }: Denial): ActionError {
  if (outcome === 'robots_disallowed') return new ActionError('refused', `robots.txt does not allow ${url}`);
  if (outcome === 'address_refused') return new ActionError('refused', `${detail}; see --network`);
  if (outcome === 'crawl_delay') return new ActionError('refused', `${siteOf(url)}: ${detail}`);
  const lasts = outcome === 'rate_limited' || reason === 'unknown_host' || reason === 'tls';
  return new ActionError(lasts ? 'permanent' : 'transient', `${url}: ${detail}`);
}
