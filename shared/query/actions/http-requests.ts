import { createHmac } from 'node:crypto';
import { unescape as percentDecode } from 'node:querystring';
import OAuth from 'oauth-1.0a';
import type { CookieJar } from 'tough-cookie';
import { isLoginUrl } from '../../page/access/action-links.ts';
import { FORM_TYPE } from '../../page/forms/form-request.ts';
import { decodeBody, type Exchange, header, redirectTarget } from '../../web/http/exchange.ts';
import { basicAuthorization } from '../../web/http/secrets.ts';
import { MAX_URL_LENGTH, normalizeUrl, siteOf } from '../../web/urls.ts';
import { ActionError, faultOf } from '../plan/errors.ts';
import type { ActionOf, Json } from '../plan/plan.ts';
import { literalOf } from '../plan/plan-walks.ts';
import type { Page } from '../values/documents.ts';
import { toList, toText } from '../values/values.ts';
import { type Activity, MAX_REDIRECTS, type QueryClient } from './query-client.ts';

export interface HttpRequest {
  url: string;
  method?: string;
  headers?: Record<string, string>;
  body?: Uint8Array;
  oauth?: Record<string, string | null>;
}

export interface Requester {
  client: QueryClient;
  cookies: CookieJar;
  activity: Activity;
  loginStep?: string;
  earlierCopy(url: string): Page | undefined;
}

export type HttpPage = Page & { method: string; status: number; headers: Exchange['headers'] };

export function requestOf(action: ActionOf<'wget'>): HttpRequest {
  const url = toText(literalOf(action.url));
  const [type, content] = contentOf(action) ?? [];
  const headers = Object.entries(literalOf(action.headers) ?? {}).filter(([, value]) => value !== null);
  const { username = '', password = '' } = URL.parse(url) ?? {};
  return {
    url,
    method: action.method?.toUpperCase() ?? (content === undefined ? 'GET' : 'POST'),
    headers: {
      ...(type && { 'content-type': type }),
      ...(username && {
        authorization: basicAuthorization(percentDecode(username), percentDecode(password)),
      }),
      ...Object.fromEntries(headers.map(([name, value]) => [name.toLowerCase(), toText(value)])),
    },
    body: content === undefined ? undefined : Buffer.from(content),
    oauth: (literalOf(action.oauth) ?? undefined) as HttpRequest['oauth'],
  };
}

function contentOf({ form, json, body }: ActionOf<'wget'>): [type: string, content: string] | undefined {
  if (json) return ['application/json', JSON.stringify(literalOf(json))];
  if (body) return ['text/plain; charset=utf-8', toText(literalOf(body))];
  if (!form) return undefined;
  const fields = Object.entries(literalOf(form) as Record<string, Json>);
  const pairs = fields.flatMap(([name, value]) => toList(value).map((item) => [name, toText(item)]));
  return [FORM_TYPE, String(new URLSearchParams(pairs))];
}

/** Sends a request and follows its redirects. Any status gives a page. */
export async function requestPage(
  first: HttpRequest,
  requester: Requester,
  signal: AbortSignal,
): Promise<HttpPage> {
  const { client, cookies, activity } = requester;
  const url = normalizeUrl(first.url);
  if (!url) throw new ActionError('permanent', `${first.url.slice(0, 100)} is not an http or https URL`);
  let request: HttpRequest = { ...first, url };
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    if (request.url.length > MAX_URL_LENGTH)
      throw new ActionError('refused', `a URL has over ${MAX_URL_LENGTH} characters`);
    const { oauth, ...plain } = request;
    const signed = request;
    const { method = 'GET' } = request;
    const isOwnCondition = Object.keys(plain.headers ?? {}).some((name) => /^if-/i.test(name));
    const earlier = method === 'GET' && !isOwnCondition ? requester.earlierCopy(request.url) : undefined;
    // The signature holds a timestamp, so it is made when the request's turn has come.
    const exchange = await client.exchange(
      {
        ...plain,
        cookies,
        signal,
        get headers(): Record<string, string> {
          return {
            ...earlier?.validators,
            ...plain.headers,
            ...(oauth && { authorization: oauthHeader(signed, oauth) }),
          };
        },
      },
      activity,
    );
    if (exchange.status === 304 && earlier?.validators) return confirmed(earlier, exchange);
    const answer = requester.loginStep === 'sent' ? await loginAnswer(exchange, client) : exchange;
    const target = redirectTarget(answer);
    if (!target) return pageOf(answer, method, client.options.maxBodyBytes);
    request = redirected(request, exchange.status, target);
  }
  throw new ActionError('permanent', `${url} redirects more than ${MAX_REDIRECTS} times`);
}

/** A login often lands where robots.txt keeps robots out, such as /wp-admin/. It is made all the same, and ends here. */
export async function loginAnswer(exchange: Exchange, client: QueryClient): Promise<Exchange> {
  const target = redirectTarget(exchange);
  if (!target || isLoginUrl(target)) return exchange;
  const fault = await client.permit(target).then(() => undefined, faultOf);
  return fault === 'refused' ? { ...exchange, status: 200 } : exchange;
}

/** A GET that an earlier request led to. Headers and keys stay with their site. */
export function followedTo(url: string, from: HttpRequest): HttpRequest {
  const { 'content-type': _type, ...headers } = from.headers ?? {};
  const isHome = [siteOf(from.url), siteOf(from.url).replace('http:', 'https:')].includes(siteOf(url));
  return { url, ...(isHome && { headers, oauth: from.oauth }) };
}

/** As in a browser, most redirects turn a POST into a GET. */
function redirected(request: HttpRequest, status: number, url: string): HttpRequest {
  const type = request.headers?.['content-type'];
  const next = followedTo(url, request);
  if (status !== 307 && status !== 308) return next;
  return {
    ...next,
    method: request.method,
    body: request.body,
    headers: { ...next.headers, ...(type && { 'content-type': type }) },
  };
}

/** The earlier copy, with the headers that the site has just sent in place of their old values. */
function confirmed(earlier: Page, { url, headers, date }: Exchange): HttpPage {
  const fresh = headers.filter(([name]) => !/^content-/i.test(name));
  const names = new Set(fresh.map(([name]) => name.toLowerCase()));
  const kept = (earlier.headers ?? []).filter(([name]) => !names.has(name.toLowerCase()));
  return { ...earlier, uri: url, method: 'GET', status: 200, headers: [...kept, ...fresh], fetchedAt: date };
}

/** A date says nothing of a change within its own second, nor of a page that differs by cookie. */
function validatorsOf(exchange: Exchange): Record<string, string> | undefined {
  const [tag, modified = '', date = '', vary = ''] = ['etag', 'last-modified', 'date', 'vary'].map((name) =>
    header(exchange, name),
  );
  if (exchange.status !== 200 || /no-store/i.test(header(exchange, 'cache-control') ?? '')) return undefined;
  // A page of a list may gain a successor and stay the same itself, and a 304 need not repeat the header.
  if (/\brel="?(next|prev|first|last)/i.test(header(exchange, 'link') ?? '')) return undefined;
  if (tag) return { 'if-none-match': tag };
  const isTelling = Date.parse(date) - Date.parse(modified) >= 1000 && !/cookie|\*/i.test(vary);
  return isTelling ? { 'if-modified-since': modified } : undefined;
}

function pageOf(exchange: Exchange, method: string, maxBodyBytes: number): HttpPage {
  const { url, status, truncated, headers, date } = exchange;
  const body = decodeBody(exchange, 4 * maxBodyBytes);
  if (truncated === 'length' || body.kind === 'too_large') {
    throw new ActionError('permanent', `${url} is larger than --max-body-bytes (${maxBodyBytes})`);
  }
  if (truncated) throw new ActionError('transient', `${url} was cut short (${truncated})`);
  if (body.kind === 'unreadable') throw new ActionError('transient', `${url} is unreadable: ${body.detail}`);
  return {
    uri: url,
    method,
    status,
    headers,
    validators: method === 'GET' ? validatorsOf(exchange) : undefined,
    contentType: header(exchange, 'content-type'),
    fetchedAt: date,
    body: body.bytes,
  };
}

export function statusError(url: string, status: number): ActionError {
  const mayPass = status >= 500 || status === 408 || status === 429;
  return new ActionError(mayPass ? 'transient' : 'permanent', `${url} answers ${status}`);
}

function oauthHeader(request: HttpRequest, keys: Record<string, string | null>): string {
  const oauth = new OAuth({
    consumer: { key: keys.consumerKey ?? '', secret: keys.consumerSecret ?? '' },
    signature_method: 'HMAC-SHA1',
    hash_function: (text: string, key: string): string =>
      createHmac('sha1', key).update(text).digest('base64'),
  });
  const { origin, pathname, search } = new URL(request.url);
  const form =
    request.headers?.['content-type'] === FORM_TYPE ? Buffer.from(request.body ?? []).toString() : '';
  // The library reads a query's plus signs as themselves, so it is given the parameters decoded.
  const parameters = new URLSearchParams(`${search}&${form}`);
  const data = Object.fromEntries([...parameters.keys()].map((name) => [name, parameters.getAll(name)]));
  const token = keys.token ? { key: keys.token, secret: keys.tokenSecret ?? '' } : undefined;
  const signed = oauth.authorize({ url: origin + pathname, method: request.method ?? 'GET', data }, token);
  return oauth.toHeader(signed).Authorization;
}
