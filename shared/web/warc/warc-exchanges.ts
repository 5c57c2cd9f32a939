import { asBuffer, latin1Bytes } from '../bytes.ts';
import { ChunkDecoder } from '../http/chunks.ts';
import { type Exchange, TRUNCATIONS, type Truncation } from '../http/exchange.ts';
import {
  contentLength,
  type Head,
  headEnd,
  isChunked,
  mayHaveBody,
  parseHead,
  reframe,
} from '../http/http-head.ts';
import { normalizeUrl } from '../urls.ts';
import type { WarcRecord } from './warc-record.ts';

/**
 * The HTTP exchange in a response or revisit record, under its normalized URL. A revisit has an empty body:
 * its `warc-payload-digest` and `warc-refers-to-target-uri` fields lead to the original's.
 */
export function exchangeOf(record: WarcRecord, request?: WarcRecord): Exchange | undefined {
  const url = normalizeUrl(record.url ?? '');
  if (url === undefined || (record.type !== 'response' && record.type !== 'revisit')) return undefined;
  const block = asBuffer(record.block);
  const end = headEnd(block);
  const received = parseHead(end < 0 ? closedHead(record, block) : block.toString('latin1', 0, end));
  if (!received) return undefined;
  const stored = block.subarray(end < 0 ? block.length : end);
  const hasBody = record.type === 'response' && mayHaveBody(received.status);
  const { body, isWhole } = hasBody ? unframe(received, stored) : { body: stored, isWhole: true };
  const { text, status, headers } = hasBody ? reframe(received, body.length) : received;
  const truncated = record.type === 'response' ? truncationOf(record, isWhole) : undefined;
  const address = record.fields['warc-ip-address'];
  return {
    url,
    date: record.date,
    ...(address && { address }),
    request: request?.block ?? new Uint8Array(),
    status,
    head: latin1Bytes(text),
    headers,
    body,
    ...(truncated && { truncated }),
  };
}

/** Revisits may hold headers without the empty line, or none at all. */
function closedHead({ type, fields }: WarcRecord, block: Buffer): string {
  if (block.length > 0 || type !== 'revisit') return `${block.toString('latin1').trimEnd()}\r\n\r\n`;
  const isNotModified = fields['warc-profile']?.includes('server-not-modified');
  return `HTTP/1.1 ${isNotModified ? '304 Not Modified' : '200 OK'}\r\n\r\n`;
}

function unframe(head: Head, stored: Buffer): { body: Uint8Array; isWhole: boolean } {
  if (!isChunked(head)) {
    // Older Common Crawl records end with a line break that the stated length leaves out.
    const length = contentLength(head) ?? stored.length;
    const isPadded = stored.length === length + 2 && stored.toString('latin1', length) === '\r\n';
    return { body: isPadded ? stored.subarray(0, length) : stored, isWhole: true };
  }
  const body = Buffer.allocUnsafeSlow(stored.length);
  let length = 0;
  const decoder = new ChunkDecoder((data) => {
    length += data.copy(body, length);
  });
  decoder.push(stored);
  const isWhole = decoder.finish() || stored.length === 0;
  // Some writers store the body unframed under the old header, and its first line may look like a size.
  return decoder.state === 'broken'
    ? { body: stored, isWhole: true }
    : { body: body.fill(0, length).subarray(0, length), isWhole };
}

function truncationOf({ fields }: WarcRecord, isWhole: boolean): Truncation | undefined {
  const stated = fields['warc-truncated'];
  if (stated === undefined) return isWhole ? undefined : 'disconnect';
  return TRUNCATIONS.find((reason) => reason === stated) ?? 'unspecified';
}
