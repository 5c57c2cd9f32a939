import { joinBytes, latin1Bytes } from '../bytes.ts';
import { ChunkDecoder } from './chunks.ts';
import { decodeBody, type Exchange, header, headerTokens, type Truncation } from './exchange.ts';
import {
  contentLength,
  type Head,
  headEnd,
  isChunked,
  mayHaveBody,
  parseHead,
  reframe,
} from './http-head.ts';

export type HttpResponse = Pick<Exchange, 'status' | 'head' | 'headers' | 'body' | 'truncated'>;

export interface ReadOptions {
  method: string;
  maxBodyBytes: number;
  /**
   * Asked at the headers, and again with the decoded start of a longer body. False stops there, with the body marked
   * as truncated.
   */
  wanted?(status: number, contentType: string | undefined, start?: Uint8Array): boolean;
}

const MAX_HEAD_BYTES = 256 << 10;
/** Browsers skip a few stray bytes before the status line, left by a wrong length on the response before. */
const MAX_STRAY_BYTES = 8;
const MAX_BODY_PARTS = 4096;
const START_BYTES = 2048;
const MAX_DECODED_START = 4 << 20;
const SETTINGS_FRAME = 4;

/** Reads one HTTP/1 response as tolerantly as a browser. Node's own parser neither does that nor keeps the bytes. */
export class ResponseReader {
  started = false;
  done = false;
  /** Whether the connection is fit for another request. */
  reusable = false;
  readonly #options: ReadOptions;
  #pending: Buffer = Buffer.alloc(0);
  #head?: Head;
  #chunks?: ChunkDecoder;
  #expected?: number;
  readonly #blocks: Buffer[] = [];
  readonly #parts: Buffer[] = [];
  #length = 0;
  #truncated?: Truncation;

  constructor(options: ReadOptions) {
    this.#options = options;
  }

  /** The server answered with "version not supported", or with the frame that opens an HTTP/2 connection. */
  get asksForHttp2(): boolean {
    if (this.#head) return this.#head.status === 505;
    return this.#pending[0] === 0 && this.#pending[3] === SETTINGS_FRAME;
  }

  /** Throws when the bytes are not HTTP. */
  push(bytes: Buffer): void {
    this.started = true;
    const body = this.#head ? bytes : this.#readHead(bytes);
    if (this.#head && !this.done) this.#readBody(this.#head, body);
  }

  /** The response so far, given why reading ended: `closed` is an orderly close by the server. */
  finish(cause: 'closed' | Truncation): HttpResponse | undefined {
    const received = this.#head ?? (cause === 'closed' ? this.#unclosedHead() : undefined);
    if (!received) return undefined;
    const isWhole = this.#chunks ? this.#chunks.finish() : this.#expected === undefined;
    const endsAtClose = this.#chunks?.state !== 'trailers';
    if (!this.done && (!isWhole || (endsAtClose && cause !== 'closed'))) {
      this.#truncated ??= cause === 'closed' ? 'disconnect' : cause;
    }
    const { text, status, headers } = this.#hasBody(received) ? reframe(received, this.#length) : received;
    const body = joinBytes([...this.#blocks, ...this.#parts]);
    return {
      status,
      head: latin1Bytes(text),
      headers,
      body,
      ...(this.#truncated && { truncated: this.#truncated }),
    };
  }

  /** Old scripts print a redirect or an error and exit, without the empty line. */
  #unclosedHead(): Head | undefined {
    const head =
      this.#pending.at(-1) === 0x0a ? parseHead(`${this.#pending.toString('latin1')}\r\n`) : undefined;
    return head && head.status >= 300 ? head : undefined;
  }

  #readHead(bytes: Buffer): Buffer {
    let searched = Math.max(0, this.#pending.length - 2);
    this.#pending = this.#pending.length > 0 ? Buffer.concat([this.#pending, bytes]) : bytes;
    for (; !this.#head; searched = 0) {
      const start = this.#pending.toString('latin1', 0, MAX_STRAY_BYTES + 4).search(/HTTP/i);
      if (start < 0 && this.#pending.length >= MAX_STRAY_BYTES + 4) throw new Error('the answer is not HTTP');
      const end = start < 0 ? -1 : headEnd(this.#pending, Math.max(start, searched));
      if ((end < 0 ? this.#pending.length : end) > MAX_HEAD_BYTES) {
        throw new Error(`the headers are longer than ${MAX_HEAD_BYTES} bytes`);
      }
      if (end < 0) break;
      const head = parseHead(this.#pending.toString('latin1', start, end));
      if (!head) throw new Error('the status line is malformed');
      this.#pending = this.#pending.subarray(end);
      if (head.status >= 200) this.#startBody(head);
    }
    return this.#pending;
  }

  #hasBody(head: Head): boolean {
    return this.#options.method !== 'HEAD' && mayHaveBody(head.status);
  }

  #startBody(head: Head): void {
    this.#head = head;
    if (!this.#hasBody(head)) this.#expected = 0;
    else if (isChunked(head)) this.#chunks = new ChunkDecoder((data) => this.#keep(data));
    else this.#expected = contentLength(head);
    if (this.#expected !== 0 && this.#options.wanted?.(head.status, header(head, 'content-type')) === false) {
      this.#cut('unspecified');
    }
  }

  #readBody(head: Head, bytes: Buffer): void {
    if (this.#chunks) {
      const surplus = this.#chunks.push(bytes);
      if (this.#chunks.state === 'broken') this.#cut('disconnect');
      if (this.#chunks.state === 'ended') this.#complete(head, surplus);
    } else {
      const data = this.#expected === undefined ? bytes : bytes.subarray(0, this.#expected - this.#length);
      this.#keep(data);
      if (this.#length === this.#expected) this.#complete(head, bytes.length - data.length);
    }
  }

  #keep(data: Buffer): void {
    if (this.done) return;
    const missing = START_BYTES - this.#length;
    if (missing > 0 && data.length > missing) {
      this.#store(data.subarray(0, missing));
      this.#keep(data.subarray(missing));
    } else if (missing === 0 && data.length > 0 && !this.#wantsMore()) this.#cut('unspecified');
    else this.#store(data);
  }

  #wantsMore(): boolean {
    const { wanted } = this.#options;
    if (!wanted || !this.#head) return true;
    const start = decodeBody(
      { headers: this.#head.headers, body: joinBytes(this.#parts) },
      MAX_DECODED_START,
    );
    // A block of zstd or brotli may give nothing until all of it has come.
    if (start.kind !== 'ok' || start.bytes.length < START_BYTES / 2) return true;
    return wanted(this.#head.status, header(this.#head, 'content-type'), start.bytes);
  }

  #store(data: Buffer): void {
    const kept = data.subarray(0, this.#options.maxBodyBytes - this.#length);
    if (kept.length < data.length) this.#cut('length');
    this.#length += kept.length;
    // A body sent in one-byte chunks would otherwise cost an object for each byte.
    if (this.#parts.push(kept) === MAX_BODY_PARTS) this.#blocks.push(joinBytes(this.#parts.splice(0)));
  }

  #cut(reason: Truncation): void {
    this.#truncated ??= reason;
    this.done = true;
  }

  #complete(head: Head, surplus: number): void {
    const connection = headerTokens(head, 'connection');
    const persists = head.text.startsWith('HTTP/1.1') || connection.includes('keep-alive');
    this.reusable = persists && !connection.includes('close') && surplus === 0 && !this.#truncated;
    this.done = true;
  }
}
