import type { Socket } from 'node:net';
import { LRUCache } from 'lru-cache';
import type { CookieJar } from 'tough-cookie';
import { messageOf } from '../../errors.ts';
import { userAgent } from '../user-agent.ts';
import { ConnectError, type FailureReason } from './address-guard.ts';
import { completeChain, IncompleteChain } from './certificate-chain.ts';
import { ConnectionPool, channelOf } from './connection-pool.ts';
import { type Connection, Dialer, type DialOptions, Http2Required, type SiteNeeds } from './dialer.ts';
import { decodeBody, type Exchange, redirectTarget } from './exchange.ts';
import { acceptCookies, type ComposedRequest, composeRequest } from './http-request.ts';
import { converseInStream } from './http2.ts';
import { type HttpResponse, type ReadOptions, ResponseReader } from './response-reader.ts';
import { type Credential, credentialsBySite } from './secrets.ts';

export interface FetcherOptions extends DialOptions {
  contact?: string;
  /** Milliseconds for one whole fetch, from the look-up to the last byte. */
  fetchTimeout: number;
  maxBodyBytes: number;
  /** Busy and idle together. Further requests wait their turn. */
  maxSockets?: number;
}

export interface FetchRequest {
  url: string;
  method?: string;
  headers?: Record<string, string>;
  body?: Uint8Array;
  /** Read and updated. */
  cookies?: CookieJar;
  /** Leaves out the site's credentials. */
  anonymous?: boolean;
  wanted?: ReadOptions['wanted'];
  maxBodyBytes?: number;
  signal?: AbortSignal;
}

export type FetchResult =
  { kind: 'response'; exchange: Exchange } | { kind: 'failure'; reason: FailureReason; detail: string };

interface Answer {
  response: HttpResponse;
  address?: string;
}

export interface Fetcher {
  /** One exchange, with no redirects, pacing or retries. It never rejects. */
  fetch(request: FetchRequest): Promise<FetchResult>;
  close(): Promise<void>;
}

/** Lambda gives a process 1,024 file descriptors. */
const MAX_SOCKETS = 640;
const CERTIFICATE_BYTES = 64 << 10;
const CERTIFICATE_REDIRECTS = 3;
const REPEATABLE_METHODS = new Set(['GET', 'HEAD', 'OPTIONS']);

export function createFetcher(options: FetcherOptions): Fetcher {
  return new HttpFetcher(options);
}

class HttpFetcher implements Fetcher {
  readonly #options: FetcherOptions;
  readonly #dialer: Dialer;
  readonly #pool: ConnectionPool;
  readonly #credentials: Map<string, Credential>;
  readonly #needs = new LRUCache<string, SiteNeeds>({ max: 10_000 });
  readonly #running = new Map<AbortController, AbortSignal | undefined>();
  readonly #watched = new WeakSet<AbortSignal>();
  #isClosed = false;

  constructor(options: FetcherOptions) {
    this.#options = options;
    this.#dialer = new Dialer(options);
    this.#pool = new ConnectionPool(options.maxSockets ?? MAX_SOCKETS);
    this.#credentials = credentialsBySite(options.secrets ?? {});
  }

  fetch(request: FetchRequest): Promise<FetchResult> {
    return this.#pool.withSlot(async () => {
      if (this.#isClosed || request.signal?.aborted) return failureOf(stopped());
      const { fetchTimeout } = this.#options;
      const controller = new AbortController();
      const timer = setTimeout(() => {
        controller.abort(new ConnectError('timeout', `no answer within ${fetchTimeout} ms`));
      }, fetchTimeout);
      this.#running.set(controller, request.signal);
      if (request.signal) this.#watch(request.signal);
      try {
        return { kind: 'response', exchange: await this.#exchange(request, controller.signal) };
      } catch (error) {
        return failureOf(controller.signal.reason ?? error);
      } finally {
        clearTimeout(timer);
        this.#running.delete(controller);
      }
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const controller of this.#running.keys()) controller.abort(stopped());
    this.#pool.close();
  }

  /** Hundreds of fetches share a turn's signal, and Node warns past ten listeners. */
  #watch(signal: AbortSignal): void {
    if (this.#watched.has(signal)) return;
    this.#watched.add(signal);
    signal.addEventListener('abort', () => {
      for (const [controller, source] of this.#running) if (source === signal) controller.abort(stopped());
    });
  }

  async #exchange(request: FetchRequest, signal: AbortSignal): Promise<Exchange> {
    const url = URL.parse(request.url);
    if (url?.protocol !== 'http:' && url?.protocol !== 'https:') throw new Error('not an http or https URL');
    const message = {
      ...request,
      url,
      method: request.method?.toUpperCase() ?? 'GET',
      userAgent: userAgent(this.#options.contact),
      credential: request.anonymous ? undefined : this.#credentials.get(url.origin),
      maxBodyBytes: request.maxBodyBytes ?? this.#options.maxBodyBytes,
    };
    const composed = composeRequest(message);
    const date = Date.now();
    const send = (needs = this.#needs.get(url.origin)): Promise<Answer> =>
      this.#send(url, composed, message, signal).catch(async (error) => {
        const learned = await this.#learn(needs, error, signal);
        if (!learned) throw error;
        this.#needs.set(url.origin, learned);
        return send(learned);
      });
    const { response, address } = await send();
    return {
      url: request.url,
      date,
      address,
      request: composed.archived,
      ...acceptCookies(response, message),
    };
  }

  /** What the site needs, if the error showed a need that the failed try did not meet. */
  async #learn(
    met: SiteNeeds | undefined,
    error: unknown,
    signal: AbortSignal,
  ): Promise<SiteNeeds | undefined> {
    if (error instanceof Http2Required && !met?.http2) return { ...met, http2: true };
    if (!(error instanceof IncompleteChain) || met?.issuers) return undefined;
    const issuers = await completeChain(error, (url) => this.#download(url, signal));
    return issuers && { ...met, issuers };
  }

  /** Plain http alone, since a certificate that is needed to fetch itself would never come. */
  async #download(from: string, signal: AbortSignal): Promise<Uint8Array | undefined> {
    let url: string | undefined = from;
    for (let hops = 0; url?.startsWith('http://') && hops <= CERTIFICATE_REDIRECTS; hops++) {
      const request: FetchRequest = { url, anonymous: true, maxBodyBytes: CERTIFICATE_BYTES };
      const exchange = await this.#exchange(request, signal).catch(() => undefined);
      const body = exchange?.status === 200 && decodeBody(exchange, CERTIFICATE_BYTES);
      if (body && body.kind === 'ok') return body.bytes;
      url = exchange && redirectTarget(exchange);
    }
    return undefined;
  }

  async #send(
    url: URL,
    request: ComposedRequest,
    options: ReadOptions,
    signal: AbortSignal,
  ): Promise<Answer> {
    // The server may have closed a kept connection, so only a request that is safe to repeat takes one.
    let kept = REPEATABLE_METHODS.has(options.method) ? this.#pool.take(url.origin) : undefined;
    for (; ; kept = undefined) {
      const connection = kept ?? (await this.#open(url, signal));
      const reader = new ResponseReader(options);
      const error = await this.#use(url, connection, request.wire(connection.forwarding), reader, signal);
      if (signal.reason?.reason === 'aborted') throw signal.reason;
      const response = reader.finish(signal.aborted ? 'time' : error ? 'disconnect' : 'closed');
      if (kept && !signal.aborted && (!reader.started || response?.status === 408)) continue;
      if (!connection.session && !connection.forwarding && reader.asksForHttp2) throw new Http2Required();
      if (!response) throw error ?? new Error('the server closed the connection without an answer');
      if (connection.forwarding && response.status === 407) throw new Error('proxy: it answered 407');
      return { response, address: connection.address };
    }
  }

  async #use(
    url: URL,
    connection: Connection,
    request: Uint8Array,
    reader: ResponseReader,
    signal: AbortSignal,
  ): Promise<unknown> {
    const { socket, session } = connection;
    const error = session
      ? await converseInStream(session, request, reader, signal)
      : await converse(socket, request, reader, signal);
    const isSound = session
      ? !error && !signal.aborted && !session.closed && !session.destroyed
      : reader.reusable;
    if (isSound && !this.#isClosed) this.#pool.keep(url.origin, connection);
    else channelOf(connection).destroy();
    return error;
  }

  /** A name look-up cannot be cancelled, so the signal must not wait for it. */
  #open(url: URL, signal: AbortSignal): Promise<Connection> {
    this.#pool.makeRoom();
    return new Promise((resolve, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason));
      this.#dialer.open(url, signal, this.#needs.get(url.origin)).then((connection) => {
        if (signal.aborted) channelOf(connection).destroy();
        else resolve(connection);
      }, reject);
    });
  }
}

/** Writes the request and feeds the reader until something ends it. Resolves with the error, if one did. */
function converse(
  socket: Socket,
  request: Uint8Array,
  reader: ResponseReader,
  signal: AbortSignal,
): Promise<unknown> {
  return new Promise((resolve) => {
    const conclude = (error?: unknown): void => {
      socket.off('data', read).off('error', conclude).off('end', end).off('close', end);
      signal.removeEventListener('abort', end);
      resolve(error);
    };
    const end = (): void => conclude();
    const read = (bytes: Buffer): void => {
      try {
        reader.push(bytes);
        if (reader.done) conclude();
      } catch (error) {
        conclude(error);
      }
    };
    if (socket.destroyed || signal.aborted) return resolve(undefined);
    signal.addEventListener('abort', end);
    socket.on('data', read).on('error', conclude).on('end', end).on('close', end).resume().write(request);
  });
}

function stopped(): ConnectError {
  return new ConnectError('aborted', 'the fetch was stopped');
}

function failureOf(error: unknown): FetchResult {
  const detail = messageOf(error);
  if (error instanceof ConnectError) return { kind: 'failure', reason: error.reason, detail };
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  const reason =
    code === 'ECONNREFUSED' ? 'connection_refused' : code === 'ETIMEDOUT' ? 'timeout' : 'network';
  return { kind: 'failure', reason, detail };
}
