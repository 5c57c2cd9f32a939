import { gunzipSync, gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { WARCParser } from 'warcio';
import { InputError } from '../../../shared/errors.ts';
import { decodeBody } from '../../../shared/web/http/exchange.ts';
import {
  decodeRecord,
  encodeExchange,
  encodeRecord,
  exchangeOf,
  payloadDigest,
  readRecords,
} from '../../../shared/web/warc/warc.ts';
import { bytesOf, fetchRaw, fuzzing, inPieces, soup, textOf } from '../wire.ts';

const PAGE = '<p>A page that is served in chunks.</p>'.repeat(20);
const readAll = (...pieces) => Array.fromAsync(readRecords(pieces, expect.fail));
async function salvage(...pieces) {
  const damage = [];
  const records = await Array.fromAsync(readRecords(pieces, (description) => damage.push(description)));
  return { records, blocks: records.map(({ block }) => textOf(block)), damage };
}
const foreign = (type, block, fields = '') =>
  `WARC/1.0\r\nWARC-Type: ${type}\r\nWARC-Target-URI: <http://A.test>\r\nWARC-Date: 2014-01-01T00:00:00Z\r\n${fields}Content-Length: ${block.length}\r\n\r\n${block}\r\n\r\n`;
const imported = (...record) => exchangeOf(decodeRecord(bytesOf(foreign(...record))));

test('a digest is SHA-1 in base 32', () => {
  expect(payloadDigest(new Uint8Array())).toBe('sha1:3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ');
});

test('chunk boundaries change no digest, and an independent reader recovers the page', async () => {
  const body = gzipSync(PAGE);
  for (const size of [7, 50]) {
    const chunks = inPieces(body, size).map(
      (piece) => `${piece.length.toString(16)}\r\n${textOf(piece)}\r\n`,
    );
    const head = 'HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n';
    const { request, response } = encodeExchange(
      (await fetchRaw(`${head}${chunks.join('')}0\r\n\r\n`)).exchange,
    );
    const records = [];
    for await (const record of new WARCParser([Buffer.concat([request, response])])) {
      records.push(Object.assign(record, { text: await record.contentText() }));
    }
    expect(records.map(({ warcType }) => warcType)).toEqual(['request', 'response']);
    expect(records[0].warcHeader('WARC-Concurrent-To')).toBe(records[1].warcHeader('WARC-Record-ID'));
    expect(records[1]).toMatchObject({ text: PAGE, warcPayloadDigest: payloadDigest(body) });
    expect(records[1].httpHeaders.headers.get('content-length')).toBe(String(body.length));
    expect(records[1].httpHeaders.headers.has('transfer-encoding')).toBe(false);
  }
});

test('repeated and non-ASCII headers survive byte for byte, and the next record parses', async () => {
  const head =
    'HTTP/1.1 200 Tr\xe8s bien\r\nSet-Cookie: a=1\r\nset-cookie:b=2\r\nX-Name: caf\xc3\xa9 \xff\r\n\r\n';
  const { exchange } = await fetchRaw(`${head}hello`);
  const members = encodeExchange(exchange, { 'Sitefold-Note': 'é' });
  const [response, request] = await readAll(members.response, members.request);
  expect(textOf(response.block)).toBe(`${head}hello`);
  expect(response.fields['sitefold-note']).toBe('é');
  expect(exchangeOf(response, request)).toEqual(exchange);
});

test('a partial body is marked in the record, and comes back so', async () => {
  const { exchange } = await fetchRaw('HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\nhello');
  const { response } = encodeExchange(exchange);
  expect(textOf(gunzipSync(response))).toMatch(/^WARC\/1\.1\r\n.*\r\nWARC-Truncated: disconnect\r\n/s);
  expect(exchangeOf(decodeRecord(response))).toMatchObject({ truncated: 'disconnect', head: exchange.head });
});

test('a line break in a field cannot add a field', () => {
  const record = {
    type: 'metadata',
    date: 0,
    fields: { note: 'a\r\nWARC-Type: response' },
    block: bytesOf(''),
  };
  expect(decodeRecord(encodeRecord(record)).type).toBe('metadata');
});

test.each([
  ['chunk framing', 'Transfer-Encoding: chunked\r\n\r\n2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n', 'hello'],
  [
    'headers for framing and gzip that were undone',
    'Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n\r\nhello',
    'hello',
  ],
  [
    'an unframed body that starts like a chunk',
    'Transfer-Encoding: chunked\r\n\r\n1\nhello\nworld\n',
    '1\nhello\nworld\n',
  ],
  [
    'the length of the compressed body',
    'Content-Length: 2\r\nX-Crawler-Content-Encoding: gzip\r\n\r\nhello',
    'hello',
  ],
  ['a line break after the body', 'Content-Length: 5\r\n\r\nhello\r\n', 'hello'],
])("another writer's record with %s gives the page", (_, rest, page) => {
  const exchange = imported('response', `HTTP/1.1 200 OK\r\n${rest}`);
  expect([exchange.url, textOf(decodeBody(exchange, 100).bytes), exchange.truncated]).toEqual([
    'http://a.test/',
    page,
    undefined,
  ]);
});

test('a revisit gives an exchange with no body, with or without headers, and other records give none', () => {
  expect(imported('revisit', 'HTTP/1.1 404 Not Found\r\nContent-Length: 9\r\n')).toMatchObject({
    status: 404,
    body: bytesOf(''),
  });
  expect(imported('revisit', '').status).toBe(200);
  expect(
    imported('revisit', '', 'WARC-Profile: http://netpreserve.org/warc/1.0/revisit/server-not-modified\r\n')
      .status,
  ).toBe(304);
  expect(imported('metadata', 'HTTP/1.1 200 OK\r\n\r\n')).toBeUndefined();
  expect(imported('response', 'a.test. 300 IN A 192.0.2.1')).toBeUndefined();
});

test.each([
  ['<html></html>', 'does not start with "WARC/"'],
  [textOf(gzipSync('<html></html>')), 'does not start with "WARC/"'],
  ['filedesc://old.arc 0.0.0.0', 'an ARC file'],
  ['PK\x03\x04', 'WACZ'],
])('a file that is no WARC is refused: %#', async (file, message) => {
  await expect(readAll(bytesOf(file))).rejects.toThrow(message);
});

const [ONE, TWO, THREE] = ['one', 'two', 'three'].map((block) => foreign('resource', block));
const zipped = (record) => textOf(gzipSync(record));
const LATER = 'later records were read';

test.each([
  ['', [], 'cut short before its first whole record'],
  [ONE + TWO.slice(0, -6), ['one'], 'cut short after record 1, at byte 126, in the record of http://a.test/'],
  [
    ONE + TWO.replace('Length: 3', 'Length: 2') + THREE,
    ['one', 'three'],
    `damaged (not as long as its Content-Length says) after record 1, at byte 126, in the record of http://a.test/; ${LATER}`,
  ],
  [
    ONE + TWO.replace('Length: 3', 'Length: x') + THREE,
    ['one', 'three'],
    `damaged (no valid Content-Length) after record 1, at byte 126; ${LATER}`,
  ],
  [
    ONE + TWO.slice(0, 60) + THREE,
    ['one', 'three'],
    `damaged (a header that runs into the next) after record 1, at byte 126; ${LATER}`,
  ],
  [
    `${zipped(ONE)}\0\0\0\0${zipped(THREE)}`,
    ['one', 'three'],
    `damaged (not gzip) after record 1, in the gzip member at byte ${zipped(ONE).length}; ${LATER}`,
  ],
  [
    textOf(gzipSync(ONE, { level: 0 })).replace('one', 'owe') + zipped(TWO),
    ['two'],
    `damaged (wrong checksum) before its first whole record, in the gzip member at byte 0; ${LATER}`,
  ],
  [
    `${ONE}\0\0\0\0${THREE}`,
    ['one', 'three'],
    `damaged (no record starts there) after record 1, at byte 126; ${LATER}`,
  ],
  [
    zipped(ONE) + zipped(TWO.slice(0, -6)) + textOf(gzipSync('wo', { level: 0 })).replace('wo', 'ow'),
    ['one'],
    `damaged (wrong checksum) after record 1, in the gzip member at byte ${zipped(ONE).length + zipped(TWO.slice(0, -6)).length}, in the record of http://a.test/`,
  ],
])('a faulty file gives its whole records, and says where the rest was: %#', async (file, blocks, fault) => {
  expect(await salvage(bytesOf(file))).toMatchObject({ blocks, damage: [fault] });
});

test.each([
  ['a plain file', `${ONE}${'\0'.repeat(500)}`],
  ['the last gzip member', `${zipped(ONE)}${'\0'.repeat(500)}`],
  ['a file that was then gzipped', zipped(`${ONE}\0`)],
])('zeros that pad %s are no damage', async (_, file) => {
  expect(await salvage(...inPieces(bytesOf(file), 50))).toMatchObject({ blocks: ['one'], damage: [] });
});

test('a WARC file that is the content of a cut gzip member gives no records', async () => {
  const download = gzipSync(foreign('resource', TWO.repeat(20)), { level: 0 }).subarray(0, -200);
  expect(await salvage(bytesOf(zipped(ONE)), download)).toMatchObject({
    blocks: ['one'],
    damage: [expect.stringMatching(/^cut short after record 1/)],
  });
});

test('damage in a gzip member too large to hold back is an error, and a cut in it is not', async () => {
  const file = gzipSync(foreign('resource', 'x'.repeat(1 << 20)).repeat(40), { level: 0 });
  expect((await salvage(file.subarray(0, -1000))).records).toHaveLength(39);
  file[5000] ^= 1;
  await expect(salvage(file)).rejects.toThrow('at byte 0 is damaged (wrong checksum), and too large to skip');
});

test('a gzip header may have an extra field, as from wget, a name, a comment and a checksum', async () => {
  const member = `\x1f\x8b\x08\x1e\0\0\0\0\0\x03\x04\0sl\0\0a.warc\0note\0xx${zipped(ONE).slice(10)}`;
  expect(await salvage(...inPieces(bytesOf(member + member), 5))).toMatchObject({
    blocks: ['one', 'one'],
    damage: [],
  });
});

test('wherever a record is cut, and whatever is appended, the other records are kept', async () => {
  const cuts = fc.record({
    pack: fc.constantFrom(String, zipped),
    share: fc.integer({ min: 0, max: 999 }),
    appended: fc.constantFrom(0, 1, 20),
    size: fc.integer({ min: 20, max: 999 }),
  });
  const property = fc.asyncProperty(cuts, async ({ pack, share, appended, size }) => {
    const lost = pack(foreign('resource', PAGE, `WARC-Block-Digest: ${payloadDigest(bytesOf(PAGE))}\r\n`));
    // From past its type, before which it holds nothing, to just short of the end of its block.
    const cut = lost.slice(0, 32 + Math.floor(((lost.length - 48) * share) / 1000));
    const { blocks, damage } = await salvage(
      ...inPieces(bytesOf(pack(ONE) + cut + pack(THREE).repeat(appended)), size),
    );
    expect(blocks).toEqual(['one', ...Array(appended).fill('three')]);
    expect(damage).toEqual([expect.stringMatching(`after record 1, .*at byte ${pack(ONE).length}\\b`)]);
  });
  await fc.assert(property, fuzzing);
});

test('records come back the same from plain, per-record and whole-file gzip, in any pieces', async () => {
  const record = fc.record({
    type: fc.constantFrom('response', 'metadata', 'resource'),
    url: fc.webUrl(),
    date: fc.nat().map((seconds) => seconds * 1001),
    fields: fc.record({ 'sitefold-note': fc.string({ unit: 'grapheme' }).map((note) => note.trim()) }),
    block: soup(['WARC/1.1', '\r\n', '\r\n\r\n', '\x1f\x8b']).map(bytesOf),
  });
  const packings = fc.constantFrom(
    (file) => file,
    gunzipSync,
    (file) => gzipSync(gunzipSync(file)),
  );
  const lists = fc.array(record, { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(
    lists,
    packings,
    fc.integer({ min: 1, max: 999 }),
    async (records, pack, size) => {
      const members = records.map(encodeRecord);
      const read = await readAll(...inPieces(pack(Buffer.concat(members)), size));
      expect(read).toMatchObject(records);
      expect(members.map(decodeRecord)).toEqual(read);
      for (const { fields, block } of read) expect(fields['warc-block-digest']).toBe(payloadDigest(block));
    },
  );
  await fc.assert(property, fuzzing);
});

test('a damaged file is read or refused as bad input, and loses no record in silence', async () => {
  const sound = bytesOf(
    foreign('response', 'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n').repeat(
      2,
    ),
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.constantFrom(0, 9, 10, 13, 32, 48, 57, 58, 255)), {
    maxLength: 4,
  });
  const property = fc.asyncProperty(
    fc.constantFrom(sound, gzipSync(sound)),
    edits,
    async (original, changes) => {
      const file = Buffer.from(original);
      for (const [at, byte] of changes) file[at % file.length] = byte;
      const result = await salvage(file).catch((error) => error);
      if (!result.records) return void expect(result).toBeInstanceOf(InputError);
      if (result.records.length < 2) expect(result.damage).not.toEqual([]);
      for (const record of result.records)
        expect(exchangeOf(record)?.body.length ?? 0).toBeLessThanOrEqual(record.block.length);
    },
  );
  await fc.assert(property, fuzzing);
});
