import zlib from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeBody, redirectTarget, retryAfterMs } from '../../../shared/web/http/exchange.ts';
import { bytesOf, fetchRaw, fuzzing, soup, textOf } from '../wire.ts';

const page = Array.from({ length: 40_000 }, (_, n) => `<p>${n}</p>`).join('');
const decode = (coding, body, maxBytes = 1 << 20) =>
  decodeBody({ headers: [['content-encoding', coding]], body }, maxBytes);
const CODINGS = [
  ['gzip', zlib.gzipSync(page)],
  ['deflate', zlib.deflateSync(page)],
  ['deflate', zlib.deflateRawSync(page)],
  ['br', zlib.brotliCompressSync(page, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 2 } })],
  ['zstd', zlib.zstdCompressSync(page)],
  ['deflate, GZIP', zlib.gzipSync(zlib.deflateSync(page))],
];

test.each(CODINGS)('a %s body decodes up to the limit, and not a byte past it', (coding, body) => {
  expect(textOf(decode(coding, body, page.length).bytes)).toBe(page);
  expect(decode(coding, body, page.length - 1)).toEqual({ kind: 'too_large' });
});

test.each(CODINGS)('a %s body that was cut short gives its start', (coding, body) => {
  const start = textOf(decode(coding, body.subarray(0, -100)).bytes);
  expect(start.length).toBeGreaterThan(page.length / 2);
  expect(page.startsWith(start)).toBe(true);
});

test.each([
  ['a made-up coding', 'utf-8', bytesOf(page)],
  ['gzip that is none', 'gzip', bytesOf(page)],
  ['text after the gzip stream', 'gzip', Buffer.concat([zlib.gzipSync(page), bytesOf('<!-- 0.2 s -->')])],
])('%s is overlooked', (_, coding, body) => expect(textOf(decode(coding, body).bytes)).toBe(page));

test('a damaged body is unreadable, with the coding named', () => {
  expect(decode('zstd', bytesOf(page))).toEqual({
    kind: 'unreadable',
    detail: expect.stringMatching(/^zstd: /),
  });
});

test('no body makes decoding throw or pass the limit', async () => {
  const bodies = soup(['\x1f\x8b\x08\0\0\0\0\0\0\x03', '\x78\x9c', '\x28\xb5\x2f\xfd', '\0', '\x01', '\xff']);
  const property = fc.property(fc.constantFrom(...CODINGS), bodies, ([coding], body) => {
    expect(decode(coding, bytesOf(body), 64).bytes?.length ?? 0).toBeLessThanOrEqual(64);
  });
  await fc.assert(property, fuzzing);
});

test.each([
  ['/caf\xc3\xa9', '/caf%C3%A9'],
  ['/caf\xe9', '/caf%E9'],
  ['/voil\xc3\xa0', '/voil%C3%A0'],
  ['/caf%C3%A9?q=\xe9', '/caf%C3%A9?q=%E9'],
])('each byte of the Location %j is escaped once', async (location, path) => {
  const { exchange } = await fetchRaw(`HTTP/1.1 301 Moved\r\nLocation: ${location}\r\n\r\n`);
  expect(redirectTarget(exchange)).toBe(new URL(exchange.url).origin + path);
});

test('a Location on a status that is no redirect leads nowhere', () => {
  expect(
    redirectTarget({ url: 'http://a.test/', status: 201, headers: [['location', '/b']] }),
  ).toBeUndefined();
});

test.each([
  [{ 'retry-after': '2' }, 2000],
  [{ 'retry-after': 'Thu, 01 Jan 2026 00:00:30 GMT' }, 30_000],
  [{ 'retry-after': 'Thursday, 01-Jan-26 00:00:30 GMT' }, 30_000],
  [{ 'retry-after': 'Thu Jan  1 00:00:30 2026' }, 30_000],
  [{ 'retry-after': 'Wed, 01 Jan 2020 00:00:05 GMT', date: 'Wed, 01 Jan 2020 00:00:00 GMT' }, 5000],
  [{ 'retry-after': 'Wed, 01 Jan 2020 00:00:05 GMT' }, 0],
  [{ 'retry-after': '-1' }, undefined],
  [{}, undefined],
])('%j asks for a wait of %s ms', (headers, wait) => {
  expect(retryAfterMs({ headers: Object.entries(headers) }, Date.UTC(2026, 0, 1))).toBe(wait);
});

test('Retry-After gives the wait until its date, and any text gives a wait or none', async () => {
  const waitOf = (value) => retryAfterMs({ headers: [['retry-after', value]] }, 0);
  const noise = soup(['9', '99999999', '.', '-', ' ', '0:00', 'Jan', '2030', 'GMT']);
  const property = fc.property(fc.nat(), noise, (seconds, text) => {
    expect([waitOf(String(seconds)), waitOf(new Date(seconds * 1000).toUTCString())]).toEqual([
      seconds * 1000,
      seconds * 1000,
    ]);
    expect(waitOf(text) ?? 0).toSatisfy((wait) => Number.isSafeInteger(wait) && wait >= 0);
  });
  await fc.assert(property, fuzzing);
});
