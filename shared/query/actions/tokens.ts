/** Finds what the answer to a login gives in place of a cookie. */
import { userText } from '../../web/user-text.ts';
import { formatOfPage, type Page } from '../values/documents.ts';
import type { HttpRequest } from './http-requests.ts';

const CREDENTIAL_FIELD =
  /(?<![a-z])(user|login)?(pass(word|wd|wort|phrase)?|pwd?|client_?secret|grant_type|refresh_?token)(%5D|\\?")?\s*[=:>]/i;
const LOGIN_PATH = /[/_.-](log-?(in|on)|sign-?in|auth(enticate|orize)?|sessions?|tokens?)(\.\w+)?\/?$/i;
const TOKEN_NAME = /(token|secret|session([_-]?id)?|jwt|key|auth(orization)?|ticket|bearer|cookie|\bsid)s?$/i;
const ID_NAME = /(^|[_-]|uu|gu)(id|ID)s?$|[a-z]I[dD]s?$|(name|slug|etag|path|url)$/;
const WORD = /^(?=.*[a-z])(?!\d{4}-\d\d-\d\d|\/[a-z]+\/|https?:)[\w.~+/=%|:!*$,;\\-]{8,8000}$/i;
const MOST_TOKENS = 50;
/** More than this are data, from an API that takes a password with every request. */
const MOST_OPAQUE = 16;

type Field = [name: string, value: string];

/** A token has a name that says so or, in the answer to a password, the look of one. */
export function tokensIn(page: Page, request: HttpRequest, isLogin: boolean): string[] {
  const url = URL.parse(request.url);
  const sentPassword = isLogin || CREDENTIAL_FIELD.test(`${url?.search} ${Buffer.from(request.body ?? [])}`);
  const sentAnything = request.method === 'POST' || Object.keys(request.headers ?? {}).length > 0;
  if (!sentPassword && !(sentAnything && LOGIN_PATH.test(url?.pathname ?? ''))) return [];
  const body = fieldsOf(page);
  const headers = (page.headers ?? []).filter(([name]) => !/^(set-cookie|access-control)/i.test(name));
  const parameters = [page.uri, ...body.map(([, value]) => value)].flatMap((text) => [
    ...(URL.parse(text, page.uri)?.searchParams ?? []),
  ]);
  const isOpaque = ([name, value]: Field): boolean =>
    sentPassword && value.length >= 16 && /\d/.test(value) && WORD.test(value) && !ID_NAME.test(name);
  const named = [...body, ...headers, ...parameters].filter(([name]) => TOKEN_NAME.test(name));
  const opaque = body.filter(isOpaque);
  return [...named, ...(opaque.length <= MOST_OPAQUE ? opaque : [])]
    .map(([, value]) => value.replace(/^(bearer|token|jwt) /i, ''))
    .filter((value) => WORD.test(value))
    .slice(0, MOST_TOKENS);
}

function fieldsOf(page: Page): Field[] {
  const format = formatOfPage(page);
  const text = userText(page.body).trim();
  if (!/[\s<{"&]/.test(text) && !/=[^=]/.test(text)) return [['', text]];
  if (format === 'html' && text.includes('<')) return [];
  const fields: Field[] = [];
  try {
    JSON.parse(text, (name: string, value: unknown, context?: { source?: string }) => {
      // Servers differ in what they escape, and the page is stored as it came.
      if (typeof value === 'string')
        fields.push([name, value], [name, context?.source?.slice(1, -1) ?? value]);
      return value;
    });
    return fields;
  } catch {
    return [...text.matchAll(/(?<![\w-])([\w-]+)(?:>|="?)([^\s<&"]+)/g)].map(([, name = '', value = '']) => [
      name,
      value,
    ]);
  }
}
