import { hash } from 'node:crypto';
import { toBase32 } from '@exodus/bytes/base32.js';

export interface WarcRecord {
  type: string;
  url?: string;
  date: number;
  /** The other WARC headers. Their names are in lower case when read. */
  fields: Record<string, string>;
  block: Uint8Array;
}

export function payloadDigest(bytes: Uint8Array): string {
  return `sha1:${toBase32(hash('sha1', bytes, 'buffer'))}`;
}
