const MAX_LINE_LENGTH = 8192;
const SIZE_LINE = /^[ \t]*([0-9a-f]{1,16})[ \t]*(?:;|\r?\n)/i;

/** Removes chunk framing from a body as it arrives. A body that only claims to be chunked passes as it is. */
export class ChunkDecoder {
  /** `trailers` follows the last chunk, so the body is whole by then. */
  state: 'first' | 'chunks' | 'trailers' | 'ended' | 'broken' | 'unframed' = 'first';
  #line = '';
  #remaining = 0;
  readonly #emit: (data: Buffer) => void;

  constructor(emit: (data: Buffer) => void) {
    this.#emit = emit;
  }

  /** Returns the number of bytes that were left over after the end. */
  push(bytes: Buffer): number {
    let at = 0;
    while (at < bytes.length && this.state !== 'ended' && this.state !== 'broken') {
      at = this.#remaining > 0 ? this.#readData(bytes, at) : this.#readLine(bytes, at);
    }
    return bytes.length - at;
  }

  /** Says, once no more bytes will come, whether the body is whole. */
  finish(): boolean {
    if (this.state === 'first' && /[^\da-f\s]/i.test(this.#line)) this.#passUnframed(this.#line);
    return ['trailers', 'ended', 'unframed'].includes(this.state) || this.#line.trim() === '0';
  }

  #readData(bytes: Buffer, at: number): number {
    const data = bytes.subarray(at, at + this.#remaining);
    this.#remaining -= data.length;
    this.#emit(data);
    return at + data.length;
  }

  #readLine(bytes: Buffer, at: number): number {
    const end = bytes.indexOf(0x0a, at) + 1 || bytes.length;
    this.#line += bytes.toString('latin1', at, end);
    if (bytes[end - 1] === 0x0a || this.#line.length > MAX_LINE_LENGTH) {
      const line = this.#line;
      this.#line = '';
      this.#takeLine(line);
    }
    return end;
  }

  #takeLine(line: string): void {
    const isEmpty = line === '\r\n' || line === '\n';
    const size = SIZE_LINE.exec(line)?.[1];
    if (this.state === 'trailers') {
      if (isEmpty) this.state = 'ended';
    } else if (size !== undefined) {
      this.#remaining = Number.parseInt(size, 16);
      this.state = this.#remaining === 0 ? 'trailers' : 'chunks';
    } else if (this.state === 'first') this.#passUnframed(line);
    else if (!isEmpty) this.state = 'broken';
  }

  #passUnframed(start: string): void {
    this.state = 'unframed';
    this.#remaining = Number.POSITIVE_INFINITY;
    this.#emit(Buffer.from(start, 'latin1'));
  }
}
