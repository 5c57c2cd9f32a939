import { finished } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { asBuffer, isGzip } from './bytes.ts';

export type ByteStream = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** One step inflates to at most a thousand times this. */
const GZIP_STEP_BYTES = 16 << 10;

/** Reads a stream by length, with look-ahead. */
export class ByteReader {
  readonly #source: AsyncIterator<Uint8Array> | Iterator<Uint8Array>;
  #held: Buffer = Buffer.alloc(0);
  #received = 0;

  constructor(source: ByteStream) {
    this.#source =
      Symbol.asyncIterator in source ? source[Symbol.asyncIterator]() : source[Symbol.iterator]();
  }

  /** Of the next byte to be read. */
  get offset(): number {
    return this.#received - this.#held.length;
  }

  /** At least `length` bytes, unless the stream ends first. They stay unread. */
  async peek(length: number): Promise<Buffer> {
    if (this.#held.length >= length) return this.#held;
    const parts: Buffer[] = this.#held.length > 0 ? [this.#held] : [];
    for (let size = this.#held.length; size < length; ) {
      const next = await this.#source.next();
      if (next.done) break;
      parts.push(asBuffer(next.value));
      size += next.value.length;
      this.#received += next.value.length;
    }
    this.#held = parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts);
    return this.#held;
  }

  /** Exactly `length` bytes, unless the stream ends first. */
  async read(length: number): Promise<Buffer> {
    const held = await this.peek(length);
    this.#held = held.subarray(length);
    return held.subarray(0, length);
  }

  /** Puts back the pieces that were read last. */
  unread(pieces: Buffer[]): void {
    this.#held = Buffer.concat([...pieces, this.#held]);
  }

  /** Reads up to the next `mark`, or to the end. */
  async skipTo(mark: Buffer): Promise<void> {
    for (;;) {
      const bytes = await this.peek(mark.length);
      const at = bytes.length < mark.length ? bytes.length : bytes.indexOf(mark);
      await this.read(at < 0 ? bytes.length - mark.length + 1 : at);
      if (at >= 0) return;
    }
  }

  /** Reads past any run of these bytes. False at the end of the stream. */
  async skipAll(...skipped: number[]): Promise<boolean> {
    for (;;) {
      const bytes = await this.peek(1);
      const other = bytes.findIndex((byte) => !skipped.includes(byte));
      await this.read(other < 0 ? bytes.length : other);
      if (other >= 0 || bytes.length === 0) return other >= 0;
    }
  }

  /** The next `length` bytes, in pieces of at most 64 KiB. */
  async *pieces(length = Number.POSITIVE_INFINITY): AsyncGenerator<Buffer> {
    for (let left = length; left > 0; ) {
      const piece = await this.read(Math.min(left, (await this.peek(1)).length, 64 << 10));
      if (piece.length === 0) return;
      left -= piece.length;
      yield piece;
    }
  }

  async close(): Promise<void> {
    await this.#source.return?.();
  }
}

/** Inflates a stream if its bytes are gzip, of one member or many. Throws zlib's error where it breaks. */
export async function* inflated(source: ByteStream): AsyncGenerator<Uint8Array> {
  const reader = new ByteReader(source);
  try {
    yield* isGzip(await reader.peek(2)) ? gunzipped(reader) : reader.pieces();
  } finally {
    await reader.close();
  }
}

/** Fed step by step, since a piped stream that breaks throws away what it has already inflated. */
async function* gunzipped(reader: ByteReader): AsyncGenerator<Uint8Array> {
  const output: Buffer[] = [];
  const gunzip = createGunzip({ chunkSize: 64 << 10 }).on('data', (piece: Buffer) => output.push(piece));
  let conclude: (error?: Error | null) => void = () => {};
  gunzip.on('error', (error) => conclude(error));
  try {
    for (let isLast = false; !isLast; ) {
      const input = await reader.read(GZIP_STEP_BYTES);
      isLast = input.length === 0;
      const error = await new Promise((resolve) => {
        conclude = resolve;
        if (isLast) finished(gunzip.end(), resolve);
        else gunzip.write(input, resolve);
      });
      yield* output.splice(0);
      if (error) throw error;
    }
  } finally {
    gunzip.destroy();
  }
}

export function isZlibError(error: unknown): boolean {
  return (error as NodeJS.ErrnoException | undefined)?.code?.startsWith?.('Z_') ?? false;
}
