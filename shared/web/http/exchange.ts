import zlib from 'node:zlib';
import { messageOf } from '../../errors.ts';
import { isZlibError } from '../byte-streams.ts';
import { isGzip } from '../bytes.ts';
import { normalizeRawUrl } from '../urls.ts';

export const TRUNCATIONS = ['length', 'time', 'disconnect', 'unspecified'] as const;
export type Truncation = (typeof TRUNCATIONS)[number];
export type Header = [lowerName: string, latin1Value: string];

/** One request and its response, as plain data that can be posted to a worker. */
export interface Exchange {
  url: string;
  date: number;
  address?: string;
  /** As sent, less secrets. */
  request: Uint8Array;
  status: number;
  /** The status line and headers as received, but for framing headers that would contradict `body`. */
  head: Uint8Array;
  headers: Header[];
  /** Without chunk framing, and still content-encoded. */
  body: Uint8Array;
  truncated?: Truncation;
}

type Headed = Pick<Exchange, 'headers'>;

export type DecodedBody =
  { kind: 'ok'; bytes: Uint8Array } | { kind: 'too_large' } | { kind: 'unreadable'; detail: string };

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const MAX_CODINGS = 4;
const GZIP_HEADER_BYTES = 10;

export function header({ headers }: Headed, name: string): string | undefined {
  const lowerName = name.toLowerCase();
  return headers.find(([key]) => key === lowerName)?.[1];
}

export function headerValues({ headers }: Headed, name: string): string[] {
  const lowerName = name.toLowerCase();
  return headers.filter(([key]) => key === lowerName).map(([, value]) => value);
}

/** The members of a comma-separated header, in lower case. */
export function headerTokens(message: Headed, name: string): string[] {
  return headerValues(message, name)
    .flatMap((value) => value.split(','))
    .map((token) => token.trim().toLowerCase())
    .filter(Boolean);
}

/** Undoes the content codings. A stream that was cut short gives what there is. */
export function decodeBody(exchange: Pick<Exchange, 'headers' | 'body'>, maxBytes: number): DecodedBody {
  const codings = headerTokens(exchange, 'content-encoding');
  if (codings.length > MAX_CODINGS) return { kind: 'unreadable', detail: 'too many content codings' };
  let bytes = exchange.body;
  for (const coding of codings.reverse()) {
    try {
      if (bytes.length > 0) bytes = decompress(bytes, coding, maxBytes);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') return { kind: 'too_large' };
      return { kind: 'unreadable', detail: `${coding}: ${messageOf(error)}` };
    }
  }
  return bytes.length > maxBytes ? { kind: 'too_large' } : { kind: 'ok', bytes };
}

function decompress(bytes: Uint8Array, coding: string, maxOutputLength: number): Uint8Array {
  const { Z_SYNC_FLUSH, BROTLI_OPERATION_FLUSH, ZSTD_e_flush } = zlib.constants;
  const options = { maxOutputLength, finishFlush: Z_SYNC_FLUSH };
  switch (coding) {
    case 'gzip':
    case 'x-gzip':
      // Some servers and archives keep the header on a body that they have already inflated.
      return isGzip(bytes) ? gunzip(bytes, options) : bytes;
    case 'deflate':
      return hasZlibHeader(bytes) ? zlib.inflateSync(bytes, options) : zlib.inflateRawSync(bytes, options);
    case 'br':
      return zlib.brotliDecompressSync(bytes, { maxOutputLength, finishFlush: BROTLI_OPERATION_FLUSH });
    case 'zstd':
      return zlib.zstdDecompressSync(bytes, { maxOutputLength, finishFlush: ZSTD_e_flush });
    case 'compress':
    case 'x-compress':
      throw new Error('unsupported coding');
    default:
      // Browsers ignore the likes of "none" and "utf-8" here.
      return bytes;
  }
}

/** Like a browser, overlooks a wrong checksum and whatever a script printed after the stream. */
function gunzip(bytes: Uint8Array, options: zlib.ZlibOptions): Uint8Array {
  try {
    return zlib.gunzipSync(bytes, options);
  } catch (error) {
    const hasPlainHeader = bytes[3] === 0;
    if (!isZlibError(error) || !hasPlainHeader) throw error;
    return zlib.inflateRawSync(bytes.subarray(GZIP_HEADER_BYTES), options);
  }
}

function hasZlibHeader([method = 0, flags = 0]: Uint8Array): boolean {
  return (method & 0x0f) === 8 && (method * 256 + flags) % 31 === 0;
}

export function redirectTarget(exchange: Pick<Exchange, 'url' | 'status' | 'headers'>): string | undefined {
  const location = REDIRECTS.has(exchange.status) ? header(exchange, 'location') : undefined;
  return location ? normalizeRawUrl(location, exchange.url) : undefined;
}

export function retryAfterMs(exchange: Headed, now: number): number | undefined {
  const value = header(exchange, 'retry-after');
  if (value === undefined) return undefined;
  if (/^\d+(\.\d+)?$/.test(value)) return Math.min(Math.ceil(Number(value) * 1000), Number.MAX_SAFE_INTEGER);
  const until = httpDate(value);
  if (until === undefined) return undefined;
  // The server's clock may differ from ours, and the wait is meant by its own.
  return Math.max(0, until - (httpDate(header(exchange, 'date') ?? '') ?? now));
}

function httpDate(value: string): number | undefined {
  if (!/\d:\d\d/.test(value)) return undefined;
  // The asctime form names no zone, and would be read as local time.
  const time = Date.parse(/:\d\d \d{4}$/.test(value) ? `${value} GMT` : value);
  return Number.isNaN(time) ? undefined : time;
}

export function isSuccess({ status }: Pick<Exchange, 'status'>): boolean {
  return status >= 200 && status < 300;
}

/** A status that speaks of the server's state, and not of the URL. */
export function isServerError(status: number): boolean {
  return status === 408 || (status >= 500 && status < 600 && status !== 501);
}

/** The headers that ask for this response again only if it has changed. */
export function validators(exchange: Exchange): Record<string, string> {
  const [etag, modified] = [header(exchange, 'etag'), header(exchange, 'last-modified')];
  if (exchange.truncated) return {};
  return { ...(etag && { 'If-None-Match': etag }), ...(modified && { 'If-Modified-Since': modified }) };
}
