import type { FetchResult } from '../../shared/web/http/fetcher.ts';
import { exchangeOf, type Web } from './small-web.ts';

export const OUTAGE_KINDS = ['connection_refused', 'unknown_host', 'bad gateway', 'silence'] as const;

export interface Outage {
  kind: (typeof OUTAGE_KINDS)[number];
  /** It begins with the request of this number, counted from 0. */
  request: number;
  ms: number;
  /** Whether it takes the whole network, or only that request's host. */
  everywhere: boolean;
}

export function withOutage(web: Web, outage: Outage | undefined): Web {
  if (!outage) return web;
  let requests = 0;
  let [host, until] = ['', 0];
  return (url, now): FetchResult | 'silence' => {
    if (requests++ === outage.request) [host, until] = [new URL(url).host, now + outage.ms];
    const { kind, everywhere } = outage;
    if (now >= until || (!everywhere && new URL(url).host !== host)) return web(url, now);
    if (kind === 'silence') return kind;
    if (kind === 'bad gateway') return { kind: 'response', exchange: exchangeOf(url, now, [502, [], '']) };
    return { kind: 'failure', reason: kind, detail: 'an outage' };
  };
}
