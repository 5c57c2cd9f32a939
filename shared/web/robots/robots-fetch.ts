/** How robots.txt is fetched. The polite client brings the pacing, the retries and the memory. */
import { decodeBody, type Exchange, redirectTarget } from '../http/exchange.ts';
import type { FetchRequest } from '../http/fetcher.ts';
import { parseRobots, type Robots } from './robots.ts';

/** Where a fetch stands. It is changed in place, so that a caller who keeps it can go on later. */
export interface RobotsProgress {
  url: string;
  hops: number;
  /** The caller's count of failures at `url`. */
  tries?: number;
}

/** `Failure` is the caller's word for rules that cannot be had, which forbids the whole site. */
export interface RobotsTransport<Failure> {
  send(request: FetchRequest): Promise<Exchange | { failure: Failure }>;
  unreachable(detail: string): Failure;
}

const MOST_REDIRECTS = 10;
const MOST_BYTES = 8 << 20;

export function startOfRobots(site: string): RobotsProgress {
  return { url: `${site}/robots.txt`, hops: 0 };
}

export function noRules(): Robots {
  return { rules: [], sitemaps: [] };
}

export async function fetchRobots<Failure>(
  progress: RobotsProgress,
  { send, unreachable }: RobotsTransport<Failure>,
): Promise<Robots | Failure> {
  for (;;) {
    const { url, hops } = progress;
    const exchange = await send({ url, maxBodyBytes: MOST_BYTES });
    if ('failure' in exchange) return exchange.failure;
    const target = redirectTarget(exchange);
    if (target && hops < MOST_REDIRECTS) {
      Object.assign(progress, { url: target, hops: hops + 1, tries: 0 });
      continue;
    }
    const { status, truncated } = exchange;
    if (status >= 500 || status === 429) return unreachable(`robots.txt answers ${status}`);
    if (status < 200 || status >= 300) return noRules();
    const body = decodeBody(exchange, MOST_BYTES);
    const isWhole = body.kind === 'ok' && (truncated === undefined || truncated === 'length');
    return isWhole ? parseRobots(body.bytes, url) : unreachable('robots.txt could not be read to its end');
  }
}
