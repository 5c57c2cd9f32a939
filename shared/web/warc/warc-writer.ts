import { randomUUID } from 'node:crypto';
import { gzipSync, type ZlibOptions } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { type Exchange, header } from '../http/exchange.ts';
import { escapeByte } from '../urls.ts';
import { payloadDigest, type WarcRecord } from './warc-record.ts';

const RECORD_END = Buffer.from('\r\n\r\n');
/** Two thirds of the default level's time, for 4% more bytes. */
const GZIP = { level: 4 };
/** A body that came compressed shrinks no further, though trying takes milliseconds. */
const STORED = { level: 0 };
const LEAST_STORED_BYTES = 16 << 10;
const UPPER_CASE_WORDS = new Set(['warc', 'id', 'ip', 'uri', 'trec']);

const spellings = new LRUCache<string, string>({ max: 100, memoMethod: spell });

/** One gzip member. The record's ID, length and block digest are added. */
export function encodeRecord(record: WarcRecord): Uint8Array {
  return encodeMember(record, GZIP);
}

function encodeMember({ type, url, date, fields, block }: WarcRecord, gzip: ZlibOptions): Uint8Array {
  const all = new Map([
    ['warc-type', type],
    ['warc-record-id', recordId()],
  ]);
  for (const [name, value] of Object.entries(fields)) all.set(name.toLowerCase(), value);
  if (url !== undefined) all.set('warc-target-uri', url);
  all.set('warc-date', new Date(date).toISOString());
  all.set('warc-block-digest', payloadDigest(block));
  all.set('content-length', String(block.length));
  const lines = [...all].map(
    ([name, value]) => `${spellings.memo(name)}: ${value.replace(/[\r\n]/g, escapeByte)}\r\n`,
  );
  return gzipSync(Buffer.concat([Buffer.from(`WARC/1.1\r\n${lines.join('')}\r\n`), block, RECORD_END]), gzip);
}

function recordId(): string {
  return `<urn:uuid:${randomUUID()}>`;
}

/** Names are case-insensitive, but scripts grep for the standard's spelling. */
function spell(name: string): string {
  return name.replace(/[a-z]+/g, (word) =>
    UPPER_CASE_WORDS.has(word) ? word.toUpperCase() : word.charAt(0).toUpperCase() + word.slice(1),
  );
}

/** The two members of an exchange. `fields` go on the response. */
export function encodeExchange(
  exchange: Exchange,
  fields: Record<string, string> = {},
): { request: Uint8Array; response: Uint8Array } {
  const { url, date, address, truncated } = exchange;
  const id = recordId();
  const requestFields = { 'content-type': 'application/http; msgtype=request', 'warc-concurrent-to': id };
  const responseFields = {
    ...fields,
    'warc-record-id': id,
    'content-type': 'application/http; msgtype=response',
    'warc-payload-digest': payloadDigest(exchange.body),
    ...(address && { 'warc-ip-address': address }),
    ...(truncated && { 'warc-truncated': truncated }),
  };
  const block = Buffer.concat([exchange.head, exchange.body]);
  const isCompressed = /^(gzip|br|zstd)$/.test(header(exchange, 'content-encoding') ?? '');
  const gzip = isCompressed && block.length >= LEAST_STORED_BYTES ? STORED : GZIP;
  return {
    request: encodeRecord({ type: 'request', url, date, fields: requestFields, block: exchange.request }),
    response: encodeMember({ type: 'response', url, date, fields: responseFields, block }, gzip),
  };
}
