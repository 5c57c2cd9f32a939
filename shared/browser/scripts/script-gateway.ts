import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { type Exchange, header, retryAfterMs } from '../../web/http/exchange.ts';
import type { Fetcher, FetchRequest, FetchResult } from '../../web/http/fetcher.ts';
import { isAllowed, type Robots } from '../../web/robots/robots.ts';
import { fetchRobots, noRules, startOfRobots } from '../../web/robots/robots-fetch.ts';
import { siteOf } from '../../web/urls.ts';

const BACKOFF_MS = 10_000;
const REMEMBER_MS = 600_000;

/** What outlasts one page, so that a site's bundles are fetched once and its pace holds from page to page. */
export class GatewayMemory {
  /** When each host was last asked, or the end of the wait that it asked for. */
  readonly askedAt = new LRUCache<string, number>({ max: 10_000 });
  readonly robots = new LRUCache<string, Robots>({ max: 1000, ttl: REMEMBER_MS });
  readonly resources = new LRUCache<string, Exchange>({
    maxSize: 64 << 20,
    sizeCalculation: ({ body }) => body.length + 2000,
    ttl: REMEMBER_MS,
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

/** Fetches for a page's scripts as the crawl itself would: within robots.txt, and at each host's pace. */
export class ScriptGateway implements Pick<Fetcher, 'fetch'> {
  readonly #options: GatewayOptions;
  readonly #robots = new Map<string, Promise<Robots | undefined>>();
  readonly #queues = new Map<string, Promise<unknown>>();

  constructor(options: GatewayOptions) {
    this.#options = options;
    this.#robots.set(siteOf(options.url), Promise.resolve(options.robots ?? noRules()));
    this.#noteAsked(options.url, Date.now());
  }

  async fetch(request: FetchRequest): Promise<FetchResult> {
    const { resources } = this.#options.memory;
    const robots = await this.#robotsOf(request);
    if (!robots || !isAllowed(robots, request.url)) return refusal('robots.txt does not allow it');
    const isGet = (request.method ?? 'GET') === 'GET';
    const kept = isGet && resources.get(request.url);
    if (kept) return { kind: 'response', exchange: kept };
    const result = await this.#paced(request, robots.crawlDelayMs);
    if (isGet && result.kind === 'response' && isStatic(result.exchange))
      resources.set(request.url, result.exchange);
    return result;
  }

  #paced(request: FetchRequest, crawlDelayMs = 0): Promise<FetchResult> {
    const { fetcher, delay, memory } = this.#options;
    const { hostname } = new URL(request.url);
    const gap = Math.max(delay, crawlDelayMs);
    const send = async (): Promise<FetchResult> => {
      const wait = Math.min((memory.askedAt.get(hostname) ?? 0) + gap - Date.now(), REMEMBER_MS);
      if (wait > 0) await sleep(wait, undefined, { signal: request.signal }).catch(() => {});
      if (request.signal?.aborted) return refusal('the page was closed');
      this.#noteAsked(request.url, Date.now());
      const result = await fetcher.fetch(request);
      if (gap > 0) this.#noteAsked(request.url, Date.now());
      if (result.kind === 'response' && [429, 503].includes(result.exchange.status)) {
        this.#noteAsked(request.url, Date.now() + (retryAfterMs(result.exchange, Date.now()) ?? BACKOFF_MS));
      }
      return result;
    };
    if (gap === 0) return send();
    const result = (this.#queues.get(hostname) ?? Promise.resolve()).then(send);
    this.#queues.set(hostname, result);
    return result;
  }

  #noteAsked(url: string, at: number): void {
    const { askedAt } = this.#options.memory;
    const { hostname } = new URL(url);
    askedAt.set(hostname, Math.max(at, askedAt.get(hostname) ?? 0));
  }

  #robotsOf({ url, signal }: FetchRequest): Promise<Robots | undefined> {
    const site = siteOf(url);
    const robots = this.#robots.get(site) ?? this.#loadRobots(site, signal);
    this.#robots.set(site, robots);
    return robots;
  }

  /** Gives nothing while the rules are unreachable, which forbids everything. */
  async #loadRobots(site: string, signal?: AbortSignal): Promise<Robots | undefined> {
    const remembered = this.#options.memory.robots;
    const known = remembered.get(site);
    if (known) return known;
    const robots = await fetchRobots(startOfRobots(site), {
      send: async (request) => {
        const result = await this.#paced({ ...request, signal });
        return result.kind === 'response' ? result.exchange : { failure: undefined };
      },
      unreachable: () => undefined,
    });
    if (robots) remembered.set(site, robots);
    return robots;
  }
}

function refusal(detail: string): FetchResult {
  return { kind: 'failure', reason: 'aborted', detail };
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
