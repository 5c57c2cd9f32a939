import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { header } from '../../../shared/web/http/exchange.ts';
import { ResponseReader } from '../../../shared/web/http/response-reader.ts';
import { bytesOf, fuzzing, inPieces, soup, textOf } from '../wire.ts';

function read(answer, size = answer.length, maxBodyBytes = 100) {
  const reader = new ResponseReader({ method: 'GET', maxBodyBytes });
  for (const piece of inPieces(bytesOf(answer), size)) if (!reader.done) reader.push(piece);
  return reader.finish('closed');
}

const OK = 'HTTP/1.1 200 OK\r\n';
const CHUNKED = `${OK}Transfer-Encoding: chunked\r\n\r\n`;

test.each([
  ['bare line feeds and no reason', 'HTTP/1.0 200\nServer: old\n\nhello'],
  ['no version', 'HTTP 200 Document follows\r\n\r\nhello'],
  ['empty lines first', `\r\n\r\n${OK}\r\nhello`],
  [
    'interim responses',
    `HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nLink: </a>\r\n\r\n${OK}\r\nhello`,
  ],
  ['a line that is no header', `${OK}Warning on line 3\r\nContent-Length : 5\r\n\r\nhello world`],
  ['a repeated length', `${OK}Content-Length: 5\r\nContent-Length: 5\r\n\r\nhello world`],
  ['two lengths', `${OK}Content-Length: 2\r\nContent-Length: 9\r\n\r\nhello`],
  ['a length that is no number', `${OK}Content-Length: -1\r\n\r\nhello`],
  ['padded sizes, extensions and trailers', `${CHUNKED}2  \r\nhe\r\n003;a=b\nllo\n0\r\nSum: 1\r\n\r\n`],
  ['no line after the last chunk', `${CHUNKED}5\r\nhello\r\n0\r\n`],
  [
    'chunks and a length',
    `${OK}Content-Length: 2\r\nTransfer-Encoding: Chunked\r\n\r\n5\r\nhello\r\n0\r\n\r\n`,
  ],
  ['chunking that is only claimed', `${CHUNKED}hello`],
])('a response with %s is read whole', (_, answer) => {
  for (const { status, body, truncated } of [read(answer), read(answer, 1)]) {
    expect([status, textOf(body), truncated]).toEqual([200, 'hello', undefined]);
  }
});

test('a folded header is joined, and a redirect needs no empty line', () => {
  const response = read('HTTP/1.0 302 Found\r\nX-Note: one\r\n\ttwo\r\nLocation: /b\r\n');
  expect(response.headers).toEqual([
    ['x-note', 'one two'],
    ['location', '/b'],
  ]);
});

test.each([`${CHUNKED}5\r\nhello\r\n`, `${CHUNKED}9\r\nhello`, `${CHUNKED}5\r\nhello\r\nzz\r\n0\r\n\r\n`])(
  'chunks that break off are marked: %j',
  (answer) => expect(read(answer)).toMatchObject({ body: bytesOf('hello'), truncated: 'disconnect' }),
);

test.each([`${OK}\r\nhello`, `${OK}Content-Length: 5\r\n\r\nhello`, `${CHUNKED}5\r\nhello\r\n0\r\n\r\n`])(
  'a body is marked only when it passes the limit: %j',
  (answer) => {
    expect(read(answer, 1, 5).truncated).toBeUndefined();
    expect(read(answer, 1, 4)).toMatchObject({ body: bytesOf('hell'), truncated: 'length' });
  },
);

test('other protocols and endless headers are refused', () => {
  expect(() => read('SSH-2.0-OpenSSH_9.2\r\n')).toThrow('not HTTP');
  expect(() => read(OK + 'X-Pad: x\r\n'.repeat(30_000), 4096)).toThrow('headers are longer');
});

test('any answer reads the same in any pieces, and its head agrees with its body', async () => {
  const starts = fc.constantFrom('', OK, CHUNKED, `${OK}Content-Length: 7\r\n`);
  const tokens = [
    OK,
    '\r\n',
    '\n',
    '\n\n',
    ' ',
    ':',
    '0',
    '3',
    'a',
    'abc',
    'Content-Length:',
    'Transfer-Encoding:chunked',
  ];
  const attempt = (answer, size) => {
    try {
      return read(answer, size, 20);
    } catch (error) {
      expect(error.message).toMatch(/not HTTP|malformed/);
    }
  };
  const property = fc.property(starts, soup(tokens), fc.integer({ min: 1, max: 9 }), (start, rest, size) => {
    const response = attempt(start + rest, size);
    expect(response).toEqual(attempt(start + rest, 10_000));
    if (!response) return;
    const again = read(textOf(response.head) + textOf(response.body), 10_000, 20);
    expect([again.body, again.truncated]).toEqual([response.body, undefined]);
    expect(Number.parseInt(header(response, 'content-length') ?? response.body.length, 10)).toBe(
      response.body.length,
    );
  });
  await fc.assert(property, fuzzing);
});

test.each([
  ['plain', '', (bytes) => bytes],
  ['gzipped', 'Content-Encoding: gzip\r\n', gzipSync],
])('a %s body that is not wanted by its first bytes is dropped there', (_, coding, encode) => {
  const body = Buffer.concat([Buffer.from('PK'), randomBytes(100_000)]);
  const wanted = (_status, _type, start) => start?.[0] !== 0x50;
  const reader = new ResponseReader({ method: 'GET', maxBodyBytes: 1 << 20, wanted });
  reader.push(Buffer.concat([Buffer.from(`HTTP/1.1 200 OK\r\n${coding}\r\n`), encode(body)]));
  expect(reader.done).toBe(true);
  expect(reader.finish('closed')).toMatchObject({ truncated: 'unspecified', body: { length: 2048 } });
});
