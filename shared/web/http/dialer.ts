import { constants } from 'node:crypto';
import { once } from 'node:events';
import type { ClientHttp2Session } from 'node:http2';
import { isIP, type Socket } from 'node:net';
import tls from 'node:tls';
import { messageOf } from '../../errors.ts';
import { authorityOf, type Endpoint, endpointOf } from '../urls.ts';
import { AddressGuard, ConnectError, type GuardOptions } from './address-guard.ts';
import { IncompleteChain } from './certificate-chain.ts';
import { startSession } from './http2.ts';
import { type ProxyServer, parseProxy, proxyHeaders, tunnel } from './proxy.ts';
import type { Secrets } from './secrets.ts';

export interface DialOptions extends GuardOptions {
  secrets?: Secrets;
}

export interface Connection {
  socket: Socket;
  /** The server's IP address, unless a proxy chose it. */
  address?: string;
  /** Present when the socket ends at an HTTP proxy, which needs whole URLs and these headers. */
  forwarding?: Record<string, string>;
  /** Present when the socket speaks HTTP/2. */
  session?: ClientHttp2Session;
}

/** What an earlier connection showed that a site needs. */
export interface SiteNeeds {
  http2?: boolean;
  /** The certificates, as PEM, that link the site's own to a trusted root, and that root. */
  issuers?: string[];
}

/** The server will not speak HTTP/1.1. */
export class Http2Required extends ConnectError {
  constructor() {
    super('network', 'the server refuses HTTP/1.1');
  }
}

const MISSING_ISSUER = ['UNABLE_TO_VERIFY_LEAF_SIGNATURE', 'UNABLE_TO_GET_ISSUER_CERT_LOCALLY'];
/** Browsers still talk to servers that lack secure renegotiation, and OpenSSL 3 would not. */
const TLS_OPTIONS = { secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT };

/** Opens guarded connections, through the proxy if there is one. A signal is for one opening alone. */
export class Dialer {
  readonly #guard: AddressGuard;
  readonly #proxyGuard: AddressGuard;
  readonly #proxy?: ProxyServer;
  readonly #isGuarded: boolean;
  #secureContext?: tls.SecureContext;

  constructor(options: DialOptions) {
    const proxy = options.secrets?.proxy === undefined ? undefined : parseProxy(options.secrets.proxy);
    this.#proxy = proxy;
    this.#isGuarded = options.network !== 'any';
    this.#guard = new AddressGuard(options);
    const trustedSites = proxy && options.trustedSites ? [authorityOf(proxy)] : [];
    this.#proxyGuard = new AddressGuard({ ...options, trustedSites });
  }

  /** A plain TCP stream to the endpoint, for any protocol. */
  async connect(endpoint: Endpoint, signal: AbortSignal): Promise<Connection> {
    const proxy = this.#proxy;
    if (!proxy) return this.#guard.connect(endpoint, signal);
    // The proxy is given the checked address, since it might resolve the name to another.
    const [address] = this.#isGuarded ? await this.#guard.resolve(endpoint) : [];
    const socket = await this.#reachProxy(proxy, signal);
    const target = { host: address ?? endpoint.host, port: endpoint.port };
    await handshake(socket, signal, () => tunnel(socket, proxy, target)).catch(blameProxy);
    return { socket, address };
  }

  /** A connection that is ready for HTTP requests to the URL's site. */
  async open(url: URL, signal: AbortSignal, needs: SiteNeeds = {}): Promise<Connection> {
    const connection = await this.#openSocket(url, signal, needs);
    // Errors reach whoever is reading; on an idle connection they only close it.
    connection.socket.on('error', () => {});
    return needs.http2 ? { ...connection, session: startSession(connection.socket, url) } : connection;
  }

  async #openSocket(url: URL, signal: AbortSignal, needs: SiteNeeds): Promise<Connection> {
    const endpoint = endpointOf(url);
    if (url.protocol === 'https:') {
      const { socket, address } = await this.connect(endpoint, signal);
      return { socket: await this.#secure(socket, endpoint.host, signal, needs), address };
    }
    const proxy = this.#proxy;
    if (!proxy || proxy.protocol === 'socks') return this.connect(endpoint, signal);
    if (this.#isGuarded) {
      await this.#guard.resolve(endpoint);
      // Many proxies tunnel to port 443 alone. They get the whole URL, its name having passed the guard.
      const tunnelled = await this.connect(endpoint, signal).catch(() => undefined);
      if (tunnelled) return tunnelled;
    }
    return { socket: await this.#reachProxy(proxy, signal), forwarding: proxyHeaders(proxy) };
  }

  async #reachProxy(proxy: ProxyServer, signal: AbortSignal): Promise<Socket> {
    const { socket } = await this.#proxyGuard.connect(proxy, signal).catch(blameProxy);
    return proxy.protocol === 'https' ? this.#secure(socket, proxy.host, signal).catch(blameProxy) : socket;
  }

  async #secure(socket: Socket, host: string, signal: AbortSignal, needs: SiteNeeds = {}): Promise<Socket> {
    this.#secureContext ??= tls.createSecureContext(TLS_OPTIONS);
    const secure = tls.connect({
      socket,
      host,
      servername: isIP(host) ? undefined : host,
      secureContext: needs.issuers
        ? tls.createSecureContext({ ...TLS_OPTIONS, ca: needs.issuers })
        : this.#secureContext,
      ALPNProtocols: [needs.http2 ? 'h2' : 'http/1.1'],
      // `verified` rejects in Node's place, which would close the socket before its certificates could be read.
      rejectUnauthorized: false,
    });
    await handshake(secure, signal, () => verified(secure));
    return secure;
  }
}

async function verified(socket: tls.TLSSocket): Promise<void> {
  await once(socket, 'secureConnect').catch((error) => {
    if (error.code === 'ERR_SSL_TLSV1_ALERT_NO_APPLICATION_PROTOCOL') throw new Http2Required();
    throw new ConnectError(error.code === 'ECONNRESET' ? 'network' : 'tls', error.reason ?? error.message);
  });
  if (socket.authorized) return;
  const code = String(socket.authorizationError);
  const message = `the certificate is not valid: ${code
    .replace(/^ERR_TLS_/, '')
    .toLowerCase()
    .replaceAll('_', ' ')}`;
  throw MISSING_ISSUER.includes(code)
    ? new IncompleteChain(message, socket)
    : new ConnectError('tls', message);
}

/** Runs a step of setting a socket up. The socket is destroyed if the step fails or the signal fires. */
async function handshake(socket: Socket, signal: AbortSignal, step: () => Promise<unknown>): Promise<void> {
  const abort = (): void => void socket.destroy(new Error('the connection was given up'));
  // The step reports errors; this keeps one that comes between steps from ending the process.
  socket.on('error', () => {});
  signal.addEventListener('abort', abort, { once: true });
  try {
    signal.throwIfAborted();
    await step();
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    signal.removeEventListener('abort', abort);
  }
}

/** A fault of the proxy must not read as one of the site, such as an unknown host. */
function blameProxy(error: unknown): never {
  const isRefusal = error instanceof ConnectError && error.reason === 'address_refused';
  throw new ConnectError(isRefusal ? 'address_refused' : 'network', `proxy: ${messageOf(error)}`);
}
