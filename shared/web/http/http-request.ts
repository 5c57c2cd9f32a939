import { validateHeaderName, validateHeaderValue } from 'node:http';
import type { CookieJar } from 'tough-cookie';
import { asBuffer, joinBytes, latin1Bytes } from '../bytes.ts';
import { headerValues } from './exchange.ts';
import type { HttpResponse } from './response-reader.ts';
import { basicAuthorization, type Credential, RESERVED_HEADERS } from './secrets.ts';

export interface HttpRequest {
  url: URL;
  method: string;
  userAgent: string;
  headers?: Record<string, string>;
  body?: Uint8Array;
  cookies?: CookieJar;
  credential?: Credential;
}

export interface ComposedRequest {
  /** The bytes to send. `forwarding` holds the headers for a proxy that takes whole URLs. */
  wire(forwarding?: Record<string, string>): Uint8Array;
  /** The same without secrets. */
  archived: Uint8Array;
}

const ACCEPT = 'text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8';
const AUTHORIZATIONS = new Set(['authorization', 'proxy-authorization']);
/** RFC 6265 asks a client to hold at least 4,096 bytes a cookie and 50 cookies a domain. */
const MAX_COOKIE_LENGTH = 4096;
const MAX_COOKIES = 50;

/** Throws for a method or header that would break the message. No error quotes a header's value. */
export function composeRequest(request: HttpRequest): ComposedRequest {
  const { url, method, body = new Uint8Array() } = request;
  if (!/^[A-Z]+$/.test(method)) throw new Error('the method is malformed');
  const { shown, secret } = headerLines(request);
  const path = url.pathname + url.search;
  const message = (target: string, lines: string): Uint8Array =>
    joinBytes([Buffer.from(`${method} ${target} HTTP/1.1\r\n${lines}\r\n`, 'latin1'), body]);
  const archived = message(path, shown);
  return {
    archived,
    wire(forwarding): Uint8Array {
      if (!forwarding) return secret ? message(path, shown + secret) : archived;
      const lines = Object.entries(forwarding).map(([name, value]) => headerLine(name, value));
      return message(url.origin + path, shown + secret + lines.join(''));
    },
  };
}

function headerLines(request: HttpRequest): { shown: string; secret: string } {
  const { url, method, body, credential } = request;
  const fields = new Map<string, { line: string; isSecret: boolean }>();
  const set = (name: string, value: string, isSecret = AUTHORIZATIONS.has(name.toLowerCase())): void => {
    fields.set(name.toLowerCase(), { line: headerLine(name, value), isSecret });
  };
  set('Host', url.host);
  set('User-Agent', request.userAgent);
  set('Accept', ACCEPT);
  set('Accept-Encoding', 'gzip, deflate, br, zstd');
  set('Connection', 'keep-alive');
  if (body || method === 'POST' || method === 'PUT') set('Content-Length', String(body?.length ?? 0));
  for (const [name, value] of Object.entries(request.headers ?? {})) {
    if (!RESERVED_HEADERS.has(name.toLowerCase())) set(name, value);
  }
  const cookie = cookieHeader(request);
  if (cookie) set('Cookie', cookie, credential !== undefined);
  for (const [name, value] of Object.entries(credential?.headers ?? {})) {
    if (name.toLowerCase() !== 'cookie') set(name, value, true);
  }
  const basic = credential?.basic;
  if (basic) set('Authorization', basicAuthorization(basic.username, basic.password));
  const lines = { shown: '', secret: '' };
  for (const { line, isSecret } of fields.values()) lines[isSecret ? 'secret' : 'shown'] += line;
  return lines;
}

function headerLine(name: string, value: string): string {
  validateHeaderName(name);
  validateHeaderValue(name, value);
  return `${name}: ${value}\r\n`;
}

function cookiePairs(headers: Record<string, string> = {}): string[] {
  const value = Object.entries(headers).find(([name]) => name.toLowerCase() === 'cookie')?.[1];
  return value?.split(';').map((pair) => pair.trim()) ?? [];
}

function givenCookies({ headers, cookies = {} }: Credential = {}): string[] {
  return [...cookiePairs(headers), ...Object.entries(cookies).map(([name, value]) => `${name}=${value}`)];
}

export function givenCookieNames(credential?: Credential): string[] {
  return givenCookies(credential).map(nameOf);
}

function nameOf(pair: string): string {
  return pair.split('=', 1)[0] as string;
}

/** A cookie that the site has set replaces a given one of that name, as when it renews a session. */
function cookieHeader({ url, headers, cookies, credential }: HttpRequest): string {
  const stored = cookies?.getCookiesSync(url.href, { sort: true }) ?? [];
  // A browser sends its jar as a header.
  const sent = cookiePairs(headers);
  const unsent = givenCookies(credential).filter((pair) => !sent.map(nameOf).includes(nameOf(pair)));
  const given = [...sent, ...unsent].filter(
    (pair) => pair && !stored.some(({ key }) => key === nameOf(pair)),
  );
  return [...given, ...stored.map((cookie) => cookie.cookieString())].join('; ');
}

/** Stores the response's cookies, and returns the response as it may be archived. */
export function acceptCookies(
  response: HttpResponse,
  { url, cookies, credential }: HttpRequest,
): HttpResponse {
  const lines = headerValues(response, 'set-cookie');
  if (lines.length === 0) return response;
  const given = givenCookies(credential);
  for (const line of lines.slice(0, MAX_COOKIES)) {
    // The jar is saved with the crawl and shared within a domain, so an echoed secret stays out of it.
    if (line.length > MAX_COOKIE_LENGTH || given.includes(line.split(';', 1)[0] ?? '')) continue;
    cookies?.setCookieSync(line, url.href, { ignoreError: true });
  }
  const stored = cookies?.getCookiesSync(url.href) ?? [];
  for (const { domain, path, key } of stored.slice(0, -MAX_COOKIES)) {
    cookies?.store.removeCookie(domain, path, key, () => {});
  }
  if (!credential) return response;
  // A session that credentials opened is as secret as they are.
  const head = asBuffer(response.head).toString('latin1');
  return { ...response, head: latin1Bytes(head.replace(/\nset-cookie[ \t]*:[^\n]*(\n[ \t][^\n]*)*/gi, '')) };
}
