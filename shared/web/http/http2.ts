/** HTTP/2, for servers that speak nothing else. Messages keep their HTTP/1.1 form, which is what WARC readers know. */
import { STATUS_CODES } from 'node:http';
import { type ClientHttp2Session, connect, constants } from 'node:http2';
import type { Socket } from 'node:net';
import { asBuffer } from '../bytes.ts';
import { headEnd, parseFields } from './http-head.ts';
import type { ResponseReader } from './response-reader.ts';

/** RFC 9113 forbids these, or puts a pseudo-header in their place. */
const CONNECTION_HEADERS = new Set(['host', 'connection', 'keep-alive', 'proxy-connection', 'te', 'upgrade']);

export function startSession(socket: Socket, url: URL): ClientHttp2Session {
  const session = connect(url.origin, { createConnection: () => socket, settings: { enablePush: false } });
  // Errors reach the stream that is being read.
  return session.on('error', () => {});
}

/** Sends an HTTP/1.1 request as a stream and feeds the reader until something ends it. Resolves with the error, if one did. */
export function converseInStream(
  session: ClientHttp2Session,
  request: Uint8Array,
  reader: ResponseReader,
  signal: AbortSignal,
): Promise<unknown> {
  if (session.closed || session.destroyed || signal.aborted) return Promise.resolve(undefined);
  const bytes = asBuffer(request);
  const bodyAt = headEnd(bytes);
  const stream = session.request(headersOf(bytes.toString('latin1', 0, bodyAt)));
  return new Promise((resolve) => {
    const conclude = (error?: unknown): void => {
      signal.removeEventListener('abort', end);
      stream.off('data', read).close(constants.NGHTTP2_CANCEL);
      resolve(error);
    };
    const end = (): void => conclude(stream.rstCode ? new Error('the server reset the stream') : undefined);
    const read = (data: Buffer): void => {
      try {
        reader.push(data);
        if (reader.done) conclude();
      } catch (error) {
        conclude(error);
      }
    };
    signal.addEventListener('abort', end);
    stream.on('response', (headers) => read(headOf(headers)));
    stream.on('data', read).on('error', conclude).on('end', end).on('close', end);
    if (!stream.writableEnded) stream.end(bytes.subarray(bodyAt));
  });
}

function headersOf(head: string): Record<string, string | undefined> {
  const [method, path] = head.split(' ', 2);
  const fields = parseFields(head);
  return {
    ':method': method,
    ':path': path,
    ':authority': fields.find(([name]) => name === 'host')?.[1],
    ...Object.fromEntries(fields.filter(([name]) => !CONNECTION_HEADERS.has(name))),
  };
}

function headOf({ ':status': status, ...headers }: Record<string, unknown>): Buffer {
  const lines = Object.entries(headers).flatMap(([name, values]) =>
    [values].flat().map((value) => `${name}: ${value}\r\n`),
  );
  const reason = STATUS_CODES[Number(status)] ?? '';
  return Buffer.from(`HTTP/1.1 ${status} ${reason}\r\n${lines.join('')}\r\n`, 'latin1');
}
