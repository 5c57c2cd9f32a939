import { compress, decompress } from '../../storage/compression.ts';
import type { Exchange } from '../../web/http/exchange.ts';
import { decodeRecord, exchangeOf } from '../../web/warc/warc.ts';

/** A response with the WARC fields that came with it. Field names are lower-case. */
export interface Capture {
  exchange: Exchange;
  fields: Record<string, string>;
}

/** The WARC fields through which an archive tells `build` what to replay. */
export const FIELDS = {
  /** On every record: one of `Use`. */
  use: 'sitefold-use',
  sequence: 'sitefold-sequence',
  depth: 'sitefold-depth',
  optOuts: 'sitefold-opt-outs',
  scripted: 'sitefold-scripted',
  stillGrowing: 'sitefold-still-growing',
  /** These two are percent-encoded. */
  scriptFailure: 'sitefold-script-failure',
  renderFailure: 'sitefold-render-failure',
  /** These two never reach an archive. */
  revisitOf: 'sitefold-revisit-of',
  notModified: 'sitefold-not-modified',
} as const;

export type Use =
  | 'document'
  | 'stylesheet'
  | 'scripted-dom'
  | 'founded-template'
  | 'inherited-template'
  | 'fetches'
  | 'evidence';

/** Ends the keys of the work objects that hold packed captures and nothing else, and so can be swept. */
export const RESPONSES = 'responses';

/** What a packed capture says before its bytes. */
interface PackedHead extends Omit<Exchange, 'request' | 'head' | 'body'> {
  fields: Capture['fields'];
  requestLength: number;
  headLength: number;
}

/** For the work store: a Zstandard frame with a line of JSON, and then the request, the head and the body. */
export function packCapture({ exchange: { request, head, body, ...rest }, fields }: Capture): Uint8Array {
  const packed: PackedHead = { ...rest, fields, requestLength: request.length, headLength: head.length };
  const line = Buffer.from(`${JSON.stringify(packed)}\n`);
  return compress(Buffer.concat([line, request, head, body]));
}

const ZSTD_MAGIC = 0x28b52ffd;

export function unpackCapture(packed: Uint8Array): Capture {
  const start = new DataView(packed.buffer, packed.byteOffset).getUint32(0);
  if (start !== ZSTD_MAGIC) return unpackVersion1(packed, 4 + start);
  const bytes = decompress(packed, packed.length);
  const requestAt = bytes.indexOf('\n') + 1;
  const { fields, requestLength, headLength, ...rest }: PackedHead = JSON.parse(
    bytes.toString('utf8', 0, requestAt),
  );
  const headAt = requestAt + requestLength;
  const [request, head] = [bytes.subarray(requestAt, headAt), bytes.subarray(headAt, headAt + headLength)];
  return { exchange: { ...rest, request, head, body: bytes.subarray(headAt + headLength) }, fields };
}

/** Version 1 of the crawl state has the request's length, and the two WARC records. */
function unpackVersion1(bytes: Uint8Array, split: number): Capture {
  const response = decodeRecord(bytes.subarray(split));
  const exchange = exchangeOf(response, decodeRecord(bytes.subarray(4, split)));
  if (!exchange) throw new Error(`The stored response of ${response.url} is damaged.`);
  return { exchange, fields: ownFields(response.fields) };
}

export function ownFields(fields: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => name.startsWith('sitefold-')));
}
