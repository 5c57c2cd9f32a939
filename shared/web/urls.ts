import { getDomain } from 'tldts';

/** The least that RFC 9110 asks every server to accept. `normalizeUrl` leaves the check to its caller. */
export const MAX_URL_LENGTH = 8000;

const HOST = /^(?:[\w-]+(?:\.[\w-]+)*|\[.*\])$/;
/** No name is this long, and converting one to Punycode takes quadratic time. */
const ENDLESS_HOST = /^\s*(?:https?:[/\\]*|[/\\]{2,})[^/\\?#]{1024}/i;
/** A fragment by which scripts choose the page: `#/install` or `#!install`, less any anchor of its own. */
const ROUTE = /^#(?:!\/|\/|!(?!\/))[^#]+/;
const UNRESERVED = /[\w.~-]/;
/** An escape, the %uXXXX of old IIS sites, or a character that RFC 3986 allows in no path or query. */
const ESCAPABLE = /%[0-9a-fA-F]{2}|%u[0-9a-fA-F]{4}|[^\w.~!$&'()*+,;=:@/?-]/g;

/**
 * Resolves as a browser does, then removes only differences that a server does not act on. Repeated
 * and trailing slashes, letter case in the path and the order of parameters all stay, and so does a route.
 */
export function normalizeUrl(href: string, base?: string): string | undefined {
  if (ENDLESS_HOST.test(href)) return undefined;
  const url = URL.parse(href, base);
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') return undefined;
  if (url.hostname.endsWith('.')) url.hostname = url.hostname.slice(0, -1);
  if (!HOST.test(url.hostname)) return undefined;
  return `${url.protocol}//${url.host}${normalizeEscapes(url.pathname + url.search)}${ROUTE.exec(url.hash)?.[0] ?? ''}`;
}

/** What the server is asked for. */
export function withoutRoute(url: string): string {
  return url.split('#', 1)[0] as string;
}

/** Gives each byte of a path and query, held as Latin-1 text, its one spelling. */
export function normalizeEscapes(target: string): string {
  return target.replace(ESCAPABLE, (match) => {
    if (match.length === 1) return escapeByte(match);
    if (match[1] === 'u') return match;
    const character = String.fromCharCode(Number.parseInt(match.slice(1), 16));
    return UNRESERVED.test(character) ? character : match.toUpperCase();
  });
}

export function escapeByte(character: string): string {
  return `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
}

/** Normalizes a URL that came as bytes, held as Latin-1 text. Each byte is escaped once, as received. */
export function normalizeRawUrl(latin1: string, base: string): string | undefined {
  return normalizeUrl(latin1.replace(/[\x80-\xff]/g, escapeByte), base);
}

/** The scheme, host and port of a normalized URL. */
export function siteOf(url: string): string {
  const path = url.indexOf('/', 'https://'.length);
  return path < 0 ? url : url.slice(0, path);
}

/** The registrable domain. Tenants of a shared suffix such as github.io each have their own. */
export function domainOf(hostname: string): string {
  return getDomain(hostname, { allowPrivateDomains: true, extractHostname: false }) ?? hostname;
}

export interface Endpoint {
  /** A name or an IP address, without brackets. */
  host: string;
  port: number;
}

export function endpointOf(url: URL): Endpoint {
  return {
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port || (url.protocol === 'https:' ? 443 : 80)),
  };
}

export function authorityOf({ host, port }: Endpoint): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}
