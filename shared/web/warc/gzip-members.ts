/** Reads gzip a member at a time, since zlib's own reader cannot go on after a broken one, nor say where it is. */
import { crc32, createInflateRaw } from 'node:zlib';
import { InputError, messageOf } from '../../errors.ts';
import type { ByteReader } from '../byte-streams.ts';

export interface BrokenMember {
  offset: number;
  /** Absent when the file ends inside the member. */
  reason?: string;
}

type Fault = Omit<BrokenMember, 'offset'> & { wasPassedOn?: boolean };

const MAGIC = Buffer.from([0x1f, 0x8b, 8]);
/** RFC 1952's flags for the optional parts of a header. */
const [FHCRC, FEXTRA, FNAME, FCOMMENT] = [2, 4, 8, 16];
const MAX_HEADER_BYTES = 128 << 10;
const TRAILER_BYTES = 8;
/** One step inflates to at most a thousand times this. */
const STEP_BYTES = 16 << 10;
/** A member up to this size is passed on only once its checksum is right. */
const HELD_BYTES = 32 << 20;

/**
 * The bytes of each sound member, and of one that the file's end cuts short. A broken one is skipped, unless it is so
 * large that some of it has been passed on: that is an error, since nobody can tell which bytes were wrong.
 */
export async function* inflateMembers(file: ByteReader): AsyncGenerator<Buffer | BrokenMember> {
  // Zeros may pad the file's end. Anywhere else, they may have been members.
  for (let { offset } = file; await file.skipAll(0); { offset } = file) {
    if (file.offset > offset) {
      yield { offset, reason: 'not gzip' };
      await file.skipTo(MAGIC);
      continue;
    }
    const input: Buffer[] = [];
    const fault = yield* inflateMember(file, input);
    if (!fault) continue;
    if (fault.reason && fault.wasPassedOn)
      throw new InputError(
        `the gzip member at byte ${offset} is damaged (${fault.reason}), and too large to skip`,
      );
    yield { offset, reason: fault.reason };
    // A member that is cut short runs on into those that were appended to it.
    file.unread(input);
    await file.read(1);
    await file.skipTo(MAGIC);
  }
}

/** Leaves in `input` what it has read since it last passed bytes on. */
async function* inflateMember(file: ByteReader, input: Buffer[]): AsyncGenerator<Buffer, Fault | undefined> {
  const take = async (length: number): Promise<void> => void input.push(await file.read(length));
  const header = await headerLength(file);
  if (typeof header !== 'number') return header;
  await take(header);

  const output: Buffer[] = [];
  let [checksum, held, wasPassedOn] = [0, 0, false];
  const inflate = createInflateRaw({ chunkSize: 64 << 10 }).on('data', (piece: Buffer) => {
    output.push(piece);
    checksum = crc32(piece, checksum);
    held += piece.length;
  });
  let conclude: (error?: Error | null) => void = () => {};
  inflate.on('error', (error) => conclude(error));
  try {
    for (let isOver = false; !isOver; ) {
      const step = (await file.peek(1)).subarray(0, STEP_BYTES);
      if (step.length === 0) break;
      const before = inflate.bytesWritten;
      const error = await new Promise((resolve) => {
        conclude = resolve;
        inflate.write(step, resolve);
      });
      if (error) return { reason: messageOf(error), wasPassedOn };
      const used = inflate.bytesWritten - before;
      isOver = used < step.length;
      await take(used);
      if (held <= HELD_BYTES) continue;
      yield* output.splice(0);
      [held, input.length, wasPassedOn] = [0, 0, true];
    }
  } finally {
    inflate.destroy();
  }

  const trailer = await file.peek(TRAILER_BYTES);
  if (trailer.length >= 4 && trailer.readUInt32LE() !== checksum)
    return { reason: 'wrong checksum', wasPassedOn };
  yield* output;
  if (trailer.length < TRAILER_BYTES) return {};
  await file.read(TRAILER_BYTES);
  return undefined;
}

async function headerLength(file: ByteReader): Promise<number | Fault> {
  let bytes = await file.peek(12);
  if (!MAGIC.subarray(0, bytes.length).equals(bytes.subarray(0, MAGIC.length))) return { reason: 'not gzip' };
  if (bytes.length < 12) return {};
  const flags = bytes.readUInt8(3);
  let length = flags & FEXTRA ? 12 + bytes.readUInt16LE(10) : 10;
  for (const text of [FNAME, FCOMMENT]) {
    if (!(flags & text)) continue;
    if (!bytes.includes(0, length)) bytes = await file.peek(MAX_HEADER_BYTES);
    length = bytes.indexOf(0, length) + 1;
    if (length === 0) return bytes.length < MAX_HEADER_BYTES ? {} : { reason: 'not gzip' };
  }
  return flags & FHCRC ? length + 2 : length;
}
