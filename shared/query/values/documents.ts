import { createHash } from 'node:crypto';
import { Document } from 'domhandler';
import { parseDocument } from 'htmlparser2';
import { messageOf } from '../../errors.ts';
import { officeToHtml } from '../../page/documents/office.ts';
import { decodePage } from '../../page/dom/decode.ts';
import { parseHtml, plainTextToHtml } from '../../page/dom/dom.ts';
import { type Format, formatOf, mediaTypeOf } from '../../page/dom/formats.ts';
import { userText } from '../../web/user-text.ts';
import { JsonNode, parseJson } from './json-node.ts';
import { Markup, MarkupNode } from './markup-node.ts';
import type { PageNode, PageOrigin, PageRef } from './values.ts';

/** What an action exports. */
export interface Page extends PageOrigin {
  alias?: string;
  /** The request headers that ask whether it has changed. */
  validators?: Record<string, string>;
  body: Uint8Array;
}

/** What later pages are tested against, to tell whether a login holds. It has no secret. */
export interface Login {
  /** The page whose form was sent. */
  url: string;
  /** The name of the password's field. */
  field: string;
  /** A page that showed a link to log out. */
  witness?: string;
}

export function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}

/** A relative URL such as file:a.xml has an extension too. */
export function absoluteForm(uri: string): string {
  return URL.parse(uri)?.href ?? uri;
}

export function formatOfPage({ contentType, uri, body }: Page): Format {
  const format = formatOf(contentType, absoluteForm(uri), body);
  if (format === 'text' && !contentType && /^\s*<[a-z][^>]*>/i.test(userText(body.subarray(0, 1000))))
    return 'html';
  const isUntyped = /^(text\/plain|.*octet-stream|.*javascript|)$/.test(mediaTypeOf(contentType));
  return isUntyped && format !== 'html' && isJson(body) ? 'json' : format;
}

function isJson(body: Uint8Array): boolean {
  if (!/^\s*[[{]/.test(userText(body.subarray(0, 100)))) return false;
  try {
    return JSON.parse(userText(body)) !== undefined;
  } catch {
    return false;
  }
}

/** Parses a page by its format. An image matches no selector, and nor does a damaged file, which has an `error`. */
export async function parsePage(page: Page, ref?: PageRef): Promise<PageNode> {
  const { body, ...rest } = page;
  const facts = { ...rest, ref };
  const format = body.length > 0 ? formatOfPage(page) : 'other';
  const markup = (...parts: [Document, string | null, string?, boolean?]): PageNode =>
    new MarkupNode(new Markup(facts, ...parts));
  try {
    if (format === 'json') return new JsonNode(parseJson(userText(body)), facts);
    if (format === 'pdf' || format === 'office') {
      const html = await officeToHtml(body, format);
      return markup(parseHtml(html), html);
    }
    if (format === 'other' && !(body.length > 0 && mediaTypeOf(page.contentType).startsWith('text/'))) {
      return markup(new Document([]), null);
    }
    const { text, charset } = decodePage(body, format === 'xml' ? xmlType(page) : page.contentType, page.uri);
    if (format === 'xml') return markup(parseDocument(text, { xmlMode: true }), text, 'UTF-8', true);
    return markup(parseHtml(format === 'html' ? text : plainTextToHtml(text)), text, charset);
  } catch (error) {
    facts.error = `${page.uri} cannot be read as ${format}: ${messageOf(error)}`;
    return markup(new Document([]), null);
  }
}

/** XML names its encoding in its declaration, and is UTF-8 otherwise. */
function xmlType({ contentType, body }: Page): string {
  if (contentType && /charset/i.test(contentType)) return contentType;
  const declared = /^<\?xml[^>]+encoding\s*=\s*["']([\w-]+)/.exec(userText(body.subarray(0, 200)))?.[1];
  return `text/xml; charset=${declared ?? 'utf-8'}`;
}
