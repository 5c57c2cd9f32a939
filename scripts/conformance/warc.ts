import assert from 'node:assert';
import { createReadStream, globSync } from 'node:fs';
import { join, relative } from 'node:path';
import { toBase32 } from '@exodus/bytes/base32.js';
import { WARCParser } from 'warcio';
import { messageOf } from '../../shared/errors.ts';
import { decodeBody, type Exchange } from '../../shared/web/http/exchange.ts';
import {
  encodeExchange,
  exchangeOf,
  payloadDigest,
  readRecords,
  type WarcRecord,
} from '../../shared/web/warc/warc.ts';
import type { Case } from './cases.ts';

interface Reading {
  head: string;
  status?: number;
  content: string;
}

/** Compares each record with warcio's reading of it, and has warcio read it again as Sitefold writes it. */
export async function* archives(folder: string): AsyncGenerator<Case> {
  for (const path of globSync(join(folder, '*/*.{warc,arc,wacz}*')).sort()) {
    if (path.endsWith('.cdx')) continue;
    const file = relative(folder, path);
    const records = await Array.fromAsync(readRecords(createReadStream(path), assert.fail)).catch(messageOf);
    if (typeof records === 'string') {
      const reason = /not a WARC file but/.test(records) ? 'ARC or WACZ, refused by name' : undefined;
      yield { name: file, expected: 'records', actual: records, reason };
      continue;
    }
    const readings = await Array.fromAsync(readIndependently(createReadStream(path)));
    yield { name: `${file} records`, expected: String(readings.length), actual: String(records.length) };
    for (const [index, record] of records.entries()) {
      const name = `${file} ${index + 1}`;
      yield { name, expected: JSON.stringify(readings[index]), actual: JSON.stringify(readingOf(record)) };
      const digest = record.fields['warc-block-digest'];
      if (digest && record.block.length > 0) {
        yield { name: `${name} digest`, expected: inBase32(digest), actual: payloadDigest(record.block) };
      }
      const exchange = record.type === 'response' && exchangeOf(record);
      if (!exchange) continue;
      const [again] = await Array.fromAsync(readIndependently([encodeExchange(exchange).response]));
      yield { name: `${name} rewritten`, expected: contentOf(exchange), actual: String(again?.content) };
    }
  }
}

function inBase32(digest: string): string {
  return digest.replace(/(?<=^sha1:)[\da-f]{40}$/, (hex) => toBase32(Buffer.from(hex, 'hex')));
}

function contentOf(exchange: Exchange): string {
  const body = decodeBody(exchange, 1 << 28);
  return body.kind === 'ok' ? payloadDigest(body.bytes) : body.kind;
}

function readingOf(record: WarcRecord): Reading {
  const exchange = exchangeOf(record);
  return {
    head: `${record.type} ${record.url ?? ''} ${record.date} ${record.block.length}`,
    status: record.block.length > 0 ? exchange?.status : undefined,
    content: record.type === 'response' && exchange ? contentOf(exchange) : '',
  };
}

async function* readIndependently(source: AsyncIterable<Uint8Array> | Uint8Array[]): AsyncGenerator<Reading> {
  for await (const record of new WARCParser(source)) {
    const { warcType, warcTargetURI, warcDate, warcContentLength, httpHeaders } = record;
    const isResponse = warcType === 'response' && httpHeaders;
    yield {
      head: `${warcType} ${warcTargetURI ?? ''} ${Date.parse(warcDate ?? '')} ${warcContentLength}`,
      status: Number(httpHeaders?.statusCode) || undefined,
      content: isResponse ? payloadDigest(await record.readFully(true)) : '',
    };
  }
}
