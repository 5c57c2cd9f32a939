import type { Exchange } from '../../web/http/exchange.ts';
import { decodeRecord, encodeExchange, exchangeOf } from '../../web/warc/warc.ts';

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

/** For the work store: the request's length, and the two WARC records. */
export function packCapture({ exchange, fields }: Capture): Uint8Array {
  const { request, response } = encodeExchange(exchange, fields);
  const length = Buffer.alloc(4);
  length.writeUInt32BE(request.length);
  return Buffer.concat([length, request, response]);
}

export function unpackCapture(bytes: Uint8Array): Capture {
  const split = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0);
  const response = decodeRecord(bytes.subarray(split));
  const exchange = exchangeOf(response, decodeRecord(bytes.subarray(4, split)));
  if (!exchange) throw new Error(`The stored response of ${response.url} is damaged.`);
  return { exchange, fields: ownFields(response.fields) };
}

export function ownFields(fields: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => name.startsWith('sitefold-')));
}
