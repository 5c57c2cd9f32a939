/** Where a URL's response comes from: the network, an earlier collection that is still current, or an archive. */
import type { Locator } from '../../storage/interfaces.ts';
import { type Exchange, header } from '../../web/http/exchange.ts';
import type { FetchRequest } from '../../web/http/fetcher.ts';
import { type Capture, FIELDS, unpackCapture } from '../analysis/capture.ts';
import { politeFetch, type Refusal, type RetryPolicy } from './polite-fetch.ts';
import { permit } from './site-robots.ts';
import type { Turn } from './turn-context.ts';

export async function obtain(
  turn: Turn,
  request: FetchRequest,
  retry: RetryPolicy,
): Promise<Capture | Refusal> {
  if (turn.offline) return fromArchive(turn, request.url);
  const robots = await permit(turn, request.url);
  if ('outcome' in robots) return robots;

  const earlier =
    turn.task.plan.since === undefined ? undefined : await imported(turn, `capture ${request.url}`);
  const headers = earlier && validators(earlier.exchange);
  const exchange = await politeFetch(
    turn,
    { ...request, headers },
    { ...retry, crawlDelayMs: robots.crawlDelayMs },
  );
  if ('outcome' in exchange) return exchange;
  if (!earlier || exchange.status !== 304) return { exchange, fields: {} };
  return { exchange: earlier.exchange, fields: { [FIELDS.notModified]: 'yes' } };
}

async function fromArchive(turn: Turn, url: string): Promise<Capture | Refusal> {
  const capture = await imported(turn, `capture ${url}`);
  if (!capture) return { outcome: 'unreadable', detail: 'not in the archives' };
  const digest = capture.fields[FIELDS.revisitOf];
  if (digest === undefined) return capture;
  const original = await imported(turn, `payload ${digest}`);
  if (!original)
    return { outcome: 'unreadable', detail: 'a revisit record whose original is not in the archives' };
  // Only the original's headers are sure to describe its bytes, but an empty body is shared by any redirect.
  const { exchange } = capture;
  const same =
    original.exchange.body.length > 0 ? { ...original.exchange, request: exchange.request } : exchange;
  return { exchange: { ...same, url, date: exchange.date }, fields: {} };
}

async function imported({ table, output }: Turn, key: string): Promise<Capture | undefined> {
  const locator = await table.get<Locator>(key);
  return locator && unpackCapture(await output.attachedBytes(locator));
}

function validators(exchange: Exchange): Record<string, string> {
  const [etag, modified] = [header(exchange, 'etag'), header(exchange, 'last-modified')];
  if (exchange.truncated) return {};
  return { ...(etag && { 'If-None-Match': etag }), ...(modified && { 'If-Modified-Since': modified }) };
}
