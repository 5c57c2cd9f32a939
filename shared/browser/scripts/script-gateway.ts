import { setMaxListeners } from 'node:events';
import { LRUCache } from 'lru-cache';
import { systemClock } from '../../storage/clock.ts';
import { type Exchange, header, isServerError } from '../../web/http/exchange.ts';
import type { Fetcher, FetchRequest, FetchResult } from '../../web/http/fetcher.ts';
import { LONGEST_WAIT_MS } from '../../web/politeness/limits.ts';
import { type Lines, Postponed } from '../../web/politeness/pacer.ts';
import { type Denial, PoliteClient } from '../../web/politeness/polite-client.ts';
import { RecentHosts } from '../../web/politeness/recent-hosts.ts';
import type { Robots } from '../../web/robots/robots.ts';
import { noRules } from '../../web/robots/robots-fetch.ts';
import { domainOf, siteOf } from '../../web/urls.ts';

const RESOURCES_KEPT_MS = 600_000;

/** What outlasts one page, so that a site's bundles are fetched once and its pace holds from page to page. */
export class GatewayMemory {
  readonly hosts = new RecentHosts();
  readonly lines: Lines = new Map();
  readonly resources = new LRUCache<string, Exchange>({
    maxSize: 64 << 20,
    sizeCalculation: ({ body }) => body.length + 2000,
    ttl: RESOURCES_KEPT_MS,
  });
}

export interface GatewayOptions {
  fetcher: Fetcher;
  /** The page, which the caller has just fetched, and its site's rules. */
  url: string;
  robots?: Robots;
  delay: number;
  memory: GatewayMemory;
}

/** The polite client as one page's scripts use it, with a cache of static resources in front. */
export class ScriptGateway implements Pick<Fetcher, 'fetch'> {
  /** A URL that robots.txt forbade, one of the page's own domain before any other. */
  disallowed?: string;
  /** A request to the page's own site failed in a way that may pass. */
  siteFailed?: true;
  readonly #site: string;
  readonly #isOwn: (url: string) => boolean;
  readonly #resources: GatewayMemory['resources'];
  readonly #client: PoliteClient;
  readonly #closed = new AbortController();
  readonly #close = (): void => this.#closed.abort();
  readonly #ready: Promise<void>;

  constructor({ fetcher, url, robots = noRules(), delay, memory }: GatewayOptions) {
    const { signal } = this.#closed;
    setMaxListeners(0, signal);
    this.#resources = memory.resources;
    this.#site = siteOf(url);
    this.#isOwn = (other) => domainOf(new URL(other).hostname) === domainOf(new URL(url).hostname);
    this.#client = new PoliteClient({
      clock: systemClock,
      delay,
      memory: memory.hosts,
      lines: memory.lines,
      longestWaitMs: LONGEST_WAIT_MS.script,
      overlaps: true,
      signal,
      send: (request) => fetcher.fetch({ signal, ...request }),
    });
    this.#client.learnRobots(siteOf(url), robots);
    this.#ready = this.#client.pacer.pause(url, delay);
  }

  /** A request's signal is its page's: once it aborts, nothing more is fetched. */
  async fetch(request: FetchRequest): Promise<FetchResult> {
    if (request.signal?.aborted) this.#close();
    request.signal?.addEventListener('abort', this.#close);
    try {
      await this.#ready;
      const result = await this.#exchange(request);
      if (siteOf(request.url) === this.#site && mayPass(result)) this.siteFailed = true;
      if (!('outcome' in result)) return { kind: 'response', exchange: result };
      if (result.outcome === 'robots_disallowed' && !(this.disallowed && this.#isOwn(this.disallowed)))
        this.disallowed = request.url;
      const { reason = 'aborted', detail = 'robots.txt does not allow it' } = result;
      return { kind: 'failure', reason, detail };
    } catch (error) {
      if (error instanceof Postponed)
        return { kind: 'failure', reason: 'aborted', detail: 'the page was closed' };
      throw error;
    }
  }

  async #exchange(request: FetchRequest): Promise<Exchange | Denial> {
    const isGet = (request.method ?? 'GET') === 'GET';
    // Only what robots.txt has allowed is in there.
    const result = (isGet && this.#resources.get(request.url)) || (await this.#client.fetch(request));
    if (isGet && !('outcome' in result) && isStatic(result) && !this.#resources.has(request.url))
      this.#resources.set(request.url, result);
    return result;
  }
}

function mayPass(result: Exchange | Denial): boolean {
  if (!('outcome' in result)) return isServerError(result.status) || result.truncated === 'disconnect';
  return (
    result.outcome === 'rate_limited' || (result.outcome === 'network_error' && result.reason !== 'aborted')
  );
}

function isStatic(exchange: Exchange): boolean {
  return (
    exchange.status === 200 &&
    !exchange.truncated &&
    /javascript|ecmascript|text\/css|wasm/i.test(header(exchange, 'content-type') ?? '') &&
    !/no-store|private/i.test(header(exchange, 'cache-control') ?? '') &&
    header(exchange, 'set-cookie') === undefined
  );
}
