import { isIP, Socket } from 'node:net';
import ipaddr from 'ipaddr.js';
import { LRUCache } from 'lru-cache';
import { authorityOf, type Endpoint, endpointOf } from '../urls.ts';
import { type Resolver, systemResolver } from './system-resolver.ts';

/** Opens a TCP connection to an IP address. */
export type Connector = (address: string, port: number, signal: AbortSignal) => Promise<Socket>;

export interface GuardOptions {
  network: 'public' | 'any' | 'loopback';
  /**
   * URLs or `host:port` pairs that `public` lets be private: the seeds of a run on the user's own machine.
   * Where this list is given, the proxy is trusted too.
   */
  trustedSites?: string[];
  resolver?: Resolver;
  connector?: Connector;
}

export type FailureReason =
  'address_refused' | 'unknown_host' | 'connection_refused' | 'tls' | 'timeout' | 'network' | 'aborted';

export class ConnectError extends Error {
  override readonly name: string = 'ConnectError';
  readonly reason: FailureReason;

  constructor(reason: FailureReason, message: string) {
    super(message);
    this.reason = reason;
  }
}

const LOOKUP_TTL_MS = 60_000;
/** `EINVAL` is for a name that is too long. */
const NO_SUCH_NAME = ['ENOTFOUND', 'ENODATA', 'EINVAL'];
/** How long an address may stay silent while there is another to try. */
const ATTEMPT_MS = 3000;
const MAX_ATTEMPTS = 4;
const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR('2000::/3');
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');

const authorities = new WeakMap<string[], Set<string>>();

/** Connects only to the addresses that it checked, so a name cannot change its meaning in between. */
export class AddressGuard {
  readonly #network: GuardOptions['network'];
  readonly #trustedSites: string[];
  readonly #resolver: Resolver;
  readonly #connector: Connector;
  readonly #lookups = new LRUCache<string, string[]>({ max: 4096, ttl: LOOKUP_TTL_MS });

  constructor({
    network,
    trustedSites = [],
    resolver = systemResolver,
    connector = systemConnector,
  }: GuardOptions) {
    this.#network = network;
    this.#resolver = resolver;
    this.#connector = connector;
    this.#trustedSites = trustedSites;
  }

  /** The host's addresses, IPv4 first. Throws a `ConnectError` unless every one of them is allowed. */
  async resolve(endpoint: Endpoint): Promise<string[]> {
    const addresses = await this.#addressesOf(endpoint.host);
    const refused = addresses.find((address) => !this.#allows(address, endpoint));
    if (refused === undefined) return addresses;
    const subject = refused === endpoint.host ? refused : `${endpoint.host} (${refused})`;
    throw new ConnectError('address_refused', `${subject} is not a ${this.#network} address`);
  }

  async connect(endpoint: Endpoint, signal: AbortSignal): Promise<{ socket: Socket; address: string }> {
    const addresses = (await this.resolve(endpoint)).slice(0, MAX_ATTEMPTS);
    const errors: unknown[] = [];
    for (const address of addresses) {
      signal.throwIfAborted();
      const isLast = errors.length === addresses.length - 1;
      const attempt = isLast ? signal : AbortSignal.any([signal, AbortSignal.timeout(ATTEMPT_MS)]);
      try {
        return { socket: await this.#connector(address, endpoint.port, attempt), address };
      } catch (error) {
        errors.push(error);
      }
    }
    throw errors[0];
  }

  async #addressesOf(host: string): Promise<string[]> {
    if (isIP(host)) return [host];
    if (/(^|\.)localhost\.?$/i.test(host)) return ['127.0.0.1', '::1'];
    if (this.#network === 'loopback')
      throw new ConnectError('address_refused', `${host} is not a loopback name`);
    const known = this.#lookups.get(host);
    if (known) return known;
    const found = await this.#resolver(host).catch((error: NodeJS.ErrnoException) => {
      // A resolver that is down, or a process that is out of file descriptors, says nothing about the name.
      if (NO_SUCH_NAME.includes(error.code ?? '')) return [];
      throw new ConnectError('network', `the look-up of ${host} failed`);
    });
    const addresses = found.filter(isIP).sort((a, b) => isIP(a) - isIP(b));
    if (addresses.length === 0) throw new ConnectError('unknown_host', `${host} has no address`);
    this.#lookups.set(host, addresses);
    return addresses;
  }

  #allows(address: string, endpoint: Endpoint): boolean {
    if (this.#network === 'any') return true;
    const range = rangeOf(address);
    if (this.#network === 'loopback') return range === 'loopback';
    if (range === 'unicast') return true;
    // A name in a long seed list is somebody else's, and must not lead to a cloud's metadata service.
    if (range === 'linkLocal' && address !== endpoint.host) return false;
    return authoritiesOf(this.#trustedSites).has(authorityOf(endpoint));
  }
}

/** There may be millions, and each turn has a new guard: they are parsed once, when a private address is first met. */
function authoritiesOf(sites: string[]): Set<string> {
  const urls = sites.values().map((site) => URL.parse(site.includes('://') ? site : `http://${site}`));
  const known =
    authorities.get(sites) ?? new Set(urls.flatMap((url) => (url ? [authorityOf(endpointOf(url))] : [])));
  authorities.set(sites, known);
  return known;
}

/** `unicast` for a public address. IPv6 forms that carry an IPv4 address are never more public than it is. */
function rangeOf(address: string): string {
  if (!ipaddr.isValid(address)) return 'reserved';
  // ipaddr.js reads the IPv4-compatible ::a.b.c.d as if it were mapped.
  if (/^::[\d.]+\.\d+$/.test(address)) return 'reserved';
  const parsed = ipaddr.process(address);
  if (parsed instanceof ipaddr.IPv4) return parsed.range();
  if (parsed.match(NAT64)) {
    return ipaddr.fromByteArray(parsed.toByteArray().slice(12)).range() === 'unicast'
      ? 'unicast'
      : 'reserved';
  }
  return parsed.range() === 'unicast' && !parsed.match(GLOBAL_UNICAST) ? 'reserved' : parsed.range();
}

function systemConnector(address: string, port: number, signal: AbortSignal): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const socket = new Socket();
    const abort = (): void => void socket.destroy(new Error(`no answer from ${address}`));
    signal.addEventListener('abort', abort, { once: true });
    socket.on('error', reject).setNoDelay();
    socket.connect(port, address, () => {
      signal.removeEventListener('abort', abort);
      resolve(socket);
    });
  });
}
