import { gunzipSync } from 'node:zlib';
import { InputError, messageOf } from '../../errors.ts';
import { ByteReader, type ByteStream } from '../byte-streams.ts';
import { asBuffer, isGzip, joinBytes } from '../bytes.ts';
import { headEnd, parseFields } from '../http/http-head.ts';
import { normalizeUrl } from '../urls.ts';
import { type BrokenMember, inflateMembers } from './gzip-members.ts';
import { payloadDigest, type WarcRecord } from './warc-record.ts';

type RecordHead = Omit<WarcRecord, 'block'> & { length: number };

/** Why a place in a file holds no whole record. With no reason, the bytes end too soon. */
interface Fault {
  reason?: string;
  place?: string;
  url?: string;
}

const RECORD_START = Buffer.from('WARC/');
/** Writers differ in the number of line ends between records. */
const LINE_ENDS = [0x0d, 0x0a];
const NO_RECORD = 'no record starts there';
const LOOK_AHEAD_BYTES = 16;
const MAX_HEAD_BYTES = 1 << 20;
/** Above the largest body that a crawl can be set to keep. */
const MAX_BLOCK_BYTES = 257 << 20;

/** Reads the one record that a byte range holds, gzipped or not. */
export function decodeRecord(member: Uint8Array): WarcRecord {
  let bytes: Buffer;
  try {
    bytes = isGzip(member) ? gunzipSync(member, { maxOutputLength: MAX_BLOCK_BYTES }) : asBuffer(member);
  } catch (error) {
    throw new InputError(`the WARC record is damaged: ${messageOf(error)}`);
  }
  const end = headEnd(bytes);
  if (end < 0 || !startsRecord(bytes)) throw new InputError('not a WARC record');
  const parsed = parseRecordHead(bytes.subarray(0, end));
  if ('reason' in parsed) throw new InputError(`the WARC record has ${parsed.reason}`);
  const { length, ...head } = parsed;
  if (end + length > bytes.length) throw new InputError('the WARC record is cut short');
  return { ...head, block: bytes.subarray(end, end + length) };
}

/**
 * Reads the whole records of a plain or gzipped archive, and tells `onDamage` of each stretch that holds none.
 * A block past the limit is cut, and marked as truncated.
 */
export async function* readRecords(
  source: ByteStream,
  onDamage: (description: string) => void,
): AsyncGenerator<WarcRecord> {
  const file = new ByteReader(source);
  let count = 0;
  let fault: Fault | undefined;
  try {
    for await (const found of isGzip(await file.peek(2)) ? scanMembers(file) : scanPlain(file)) {
      if (!('block' in found)) {
        fault = fault ? joinFaults(fault, found) : found;
        continue;
      }
      if (fault) onDamage(`${describe(fault, count)}; later records were read`);
      fault = undefined;
      count++;
      yield found;
    }
    if (fault || count === 0) onDamage(describe(fault ?? {}, count));
  } finally {
    await file.close();
  }
}

/** A stretch is known by its first fault. One in inflated bytes has no place, and the broken member after it explains it. */
function joinFaults(first: Fault, next: Fault): Fault {
  if (first.place || !next.place) return first;
  return { url: first.url, place: next.place, reason: next.reason ?? first.reason };
}

function describe({ reason, place, url }: Fault, count: number): string {
  const record = url && `in the record of ${normalizeUrl(url) ?? 'a URL that is not HTTP'}`;
  const where = [count === 0 ? 'before its first whole record' : `after record ${count}`, place, record];
  return `${reason ? `damaged (${reason})` : 'cut short'} ${where.filter(Boolean).join(', ')}`;
}

async function* scanPlain(file: ByteReader): AsyncGenerator<WarcRecord | Fault> {
  await refuseOtherFormats(file);
  yield* scan(file, 'plain');
}

/** A record may span members, but not a broken one. */
async function* scanMembers(file: ByteReader): AsyncGenerator<WarcRecord | Fault> {
  const pieces = inflateMembers(file);
  let broken: BrokenMember | undefined;
  async function* untilBroken(): AsyncGenerator<Buffer> {
    broken = undefined;
    for (let next = await pieces.next(); !next.done; next = await pieces.next()) {
      if (Buffer.isBuffer(next.value)) yield next.value;
      else {
        broken = next.value;
        return;
      }
    }
  }
  try {
    for (let isFirst = true; isFirst || broken; isFirst = false) {
      const stretch = new ByteReader(untilBroken());
      if (isFirst) await refuseOtherFormats(stretch);
      yield* scan(stretch, 'gzip');
      if (broken) yield { reason: broken.reason, place: `in the gzip member at byte ${broken.offset}` };
    }
  } finally {
    await pieces.return(undefined);
  }
}

async function* scan(reader: ByteReader, packing: 'plain' | 'gzip'): AsyncGenerator<WarcRecord | Fault> {
  while (await reader.skipAll(...LINE_ENDS)) {
    const { offset } = reader;
    // Once inflated, an offset is no place in the file.
    const place = packing === 'plain' ? `at byte ${offset}` : undefined;
    // Zeros may pad the end. Anywhere else, they may have been records.
    if (!(await reader.skipAll(0))) return;
    if (reader.offset > offset) {
      yield { reason: NO_RECORD, place };
      continue;
    }
    const found = await readRecord(reader);
    if ('block' in found) {
      yield found;
      continue;
    }
    yield { ...found, place };
    // In gzip, what was appended has members of its own, so whatever looks like a record here is content.
    if (packing === 'gzip' && !found.reason) return;
    // A record that is cut short runs on into those that were appended to it.
    await reader.read(1);
    await reader.skipTo(RECORD_START);
  }
}

/** Also true of a start that the end of the bytes cuts short. */
function startsRecord(bytes: Buffer): boolean {
  return RECORD_START.subarray(0, bytes.length).equals(bytes.subarray(0, RECORD_START.length));
}

async function refuseOtherFormats(reader: ByteReader): Promise<void> {
  await reader.skipAll(...LINE_ENDS);
  const bytes = await reader.peek('filedesc:'.length);
  if (startsRecord(bytes)) return;
  const start = bytes.toString('latin1', 0, 16);
  if (start.startsWith('filedesc:'))
    throw new InputError('not a WARC file but an ARC file; convert it with `warcio recompress`');
  if (start.startsWith('PK'))
    throw new InputError('not a WARC file but a ZIP or WACZ file; unzip it, and give the WARC files inside');
  throw new InputError('not a WARC file: it does not start with "WARC/"');
}

/** A faulty record stays unread, unless it is past the limit. */
async function readRecord(reader: ByteReader): Promise<WarcRecord | Fault> {
  let bytes = await reader.peek(RECORD_START.length);
  if (!startsRecord(bytes)) return { reason: NO_RECORD };
  let end = headEnd(bytes);
  while (end < 0) {
    const searched = bytes.length;
    if (searched > MAX_HEAD_BYTES) return { reason: 'a header that does not end' };
    bytes = await reader.peek(searched + 1);
    if (bytes.length === searched) return {};
    end = headEnd(bytes, Math.max(0, searched - 2));
  }
  const parsed = parseRecordHead(bytes.subarray(0, end));
  if ('reason' in parsed) return parsed;
  const { length, ...head } = parsed;
  const { url } = head;
  const kept = Math.min(length, MAX_BLOCK_BYTES);
  bytes = await reader.peek(end + kept + LOOK_AHEAD_BYTES);
  if (bytes.length < end + kept) return { url };
  if (kept === length && !isWhole(parsed, bytes.subarray(end)))
    return { url, reason: 'not as long as its Content-Length says' };

  const block = joinBytes([(await reader.read(end + kept)).subarray(end)]);
  let missing = length - kept;
  for await (const skipped of reader.pieces(missing)) missing -= skipped.length;
  if (missing > 0) return { url };
  if (kept < length) head.fields['warc-truncated'] = 'length';
  return { ...head, block };
}

/** `bytes` start with the block, and go on past it. */
function isWhole({ length, fields }: RecordHead, bytes: Buffer): boolean {
  const following = bytes.toString('latin1', length, length + LOOK_AHEAD_BYTES);
  const next = bytes.subarray(length + following.search(/[^\r\n]|$/), length + LOOK_AHEAD_BYTES);
  if (!following.startsWith('\r\n\r\n') && !startsRecord(next)) return false;
  // A block that runs on into other records may end, by chance, where one of them does.
  const [block, digest = ''] = [bytes.subarray(0, length), fields['warc-block-digest']];
  return (
    !block.includes(RECORD_START) || !/^sha1:[A-Z2-7]{32}$/.test(digest) || digest === payloadDigest(block)
  );
}

function parseRecordHead(bytes: Buffer): RecordHead | { reason: string } {
  const lines = parseFields(bytes.toString());
  const {
    'warc-type': type,
    'warc-target-uri': uri,
    'warc-date': time = '',
    'content-length': length = '',
    ...fields
  } = Object.fromEntries(lines);
  const date = Date.parse(time);
  if (!type) return { reason: 'no WARC-Type' };
  if (lines.filter(([name]) => name === 'warc-type').length > 1)
    return { reason: 'a header that runs into the next' };
  if (Number.isNaN(date)) return { reason: 'no valid WARC-Date' };
  if (!/^\d+$/.test(length)) return { reason: 'no valid Content-Length' };
  // The grammar of WARC 1.0 put the URI in angle brackets, and some versions of wget followed it.
  const url = uri?.replace(/^<(.*)>$/, '$1');
  return {
    type: type.toLowerCase(),
    ...(url !== undefined && { url }),
    date,
    fields,
    length: Number(length),
  };
}
