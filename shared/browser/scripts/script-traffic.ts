import { setTimeout as sleep } from 'node:timers/promises';
import type { HTTPRequest, Page } from 'puppeteer-core';
import { decodeBody, type Exchange } from '../../web/http/exchange.ts';
import type { Fetcher } from '../../web/http/fetcher.ts';
import { normalizeUrl, withoutRoute } from '../../web/urls.ts';

export interface TrafficOptions {
  /** Gets every request. Wrap it to add pacing or robots.txt, as `ScriptGateway` does. */
  fetcher: Pick<Fetcher, 'fetch'>;
  /** A page that was fetched already. It answers the first navigation to its URL. */
  document?: { url: string; html: string };
  /** Refuses every later navigation, the frames' too: those are documents of their own. */
  staysOnPage?: boolean;
  /** URLs that are never asked for, unless as scripts. */
  refuses?(url: string): boolean;
  /** Lets images and fonts through, for a screenshot. */
  withImages?: boolean;
  maxRequests?: number;
}

export interface Traffic {
  /** Where the page first tried to go, when it has to stay. */
  departure?: string;
  /** Resolves once no request has been open for `quietMs`, or none has begun or ended for `stallMs`, or after `limitMs`. */
  idle(quietMs: number, limitMs: number, stallMs?: number): Promise<void>;
}

const MAX_REQUESTS = 200;
const MAX_DECODED_BYTES = 32 << 20;
const POLL_MS = 20;
/** These add nothing to the DOM, and an event stream never ends. */
const SKIPPED = new Set([
  'media',
  'manifest',
  'texttrack',
  'ping',
  'prefetch',
  'cspviolationreport',
  'eventsource',
]);
const PICTORIAL = new Set(['image', 'font']);
/** The fetcher sends its own: the browser's would hide who is asking. */
const OWN_REQUEST_HEADERS = /^(user-agent|accept-encoding|sec-ch-|upgrade-insecure-requests)/;
const FRAMING_HEADERS = new Set([
  'content-encoding',
  'content-length',
  'transfer-encoding',
  'connection',
  'alt-svc',
]);

/** Answers all of a page's requests, its frames' and workers' too, through a fetcher. The browser keeps the cookies. */
export async function routeTraffic(page: Page, options: TrafficOptions): Promise<Traffic> {
  const closed = new AbortController();
  let { document, maxRequests: allowance = MAX_REQUESTS } = options;
  let open = 0;
  let changedAt = Date.now();

  const answer = async (request: HTTPRequest): Promise<void> => {
    if (/^(data|blob):/.test(request.url())) return request.continue();
    const target = normalizeUrl(request.url());
    const url = target && withoutRoute(target);
    if (document && request.isNavigationRequest() && url === normalizeUrl(withoutRoute(document.url))) {
      const body = document.html;
      document = undefined;
      return request.respond({ contentType: 'text/html; charset=utf-8', body });
    }
    const leaves = options.staysOnPage && request.isNavigationRequest();
    if (leaves && request.frame() === page.mainFrame() && request.method() === 'GET')
      traffic.departure ??= target;
    const type = request.resourceType();
    const isSkipped = SKIPPED.has(type) || (PICTORIAL.has(type) && !options.withImages);
    if (!url || leaves || isSkipped || (type !== 'script' && options.refuses?.(url)) || allowance-- <= 0)
      return request.abort('aborted');
    const exchange = await forward(request, url, options.fetcher, closed.signal);
    const body = exchange && !exchange.truncated ? decodeBody(exchange, MAX_DECODED_BYTES) : undefined;
    // A navigation that is aborted leaves the page as it is, where any other error would replace it.
    if (!exchange || body?.kind !== 'ok') return request.abort('aborted');
    return request.respond({ status: exchange.status, headers: responseHeaders(exchange), body: body.bytes });
  };

  page.once('close', () => closed.abort());
  page.on('request', async (request) => {
    open++;
    changedAt = Date.now();
    await answer(request)
      .catch(() => request.abort('aborted'))
      .catch(() => {});
    open--;
    changedAt = Date.now();
  });
  await page.setRequestInterception(true);
  await page.setBypassServiceWorker(true);

  const traffic: Traffic = {
    async idle(quietMs: number, limitMs: number, stallMs = Number.POSITIVE_INFINITY): Promise<void> {
      const start = Date.now();
      const isQuiet = (): boolean =>
        open === 0 ? Date.now() - Math.max(start, changedAt) >= quietMs : Date.now() - changedAt >= stallMs;
      do await sleep(POLL_MS);
      while (!isQuiet() && Date.now() - start < limitMs && !closed.signal.aborted);
    },
  };
  return traffic;
}

async function forward(
  request: HTTPRequest,
  url: string,
  fetcher: TrafficOptions['fetcher'],
  signal: AbortSignal,
): Promise<Exchange | undefined> {
  const headers = Object.entries(request.headers()).filter(([name]) => !OWN_REQUEST_HEADERS.test(name));
  const sent = request.hasPostData() ? await request.fetchPostData() : undefined;
  const result = await fetcher.fetch({
    url,
    method: request.method(),
    headers: Object.fromEntries(headers),
    body: sent === undefined ? undefined : Buffer.from(sent),
    signal,
  });
  return result.kind === 'response' ? result.exchange : undefined;
}

function responseHeaders(exchange: Exchange): Record<string, string[]> {
  const headers = new Map<string, string[]>();
  for (const [name, value] of exchange.headers) {
    if (!FRAMING_HEADERS.has(name)) headers.set(name, [...(headers.get(name) ?? []), value]);
  }
  return Object.fromEntries(headers);
}
