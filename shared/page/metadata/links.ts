import { isTag, isText } from 'domhandler';
import { isTellingLabel, type LinkLook } from '../access/action-links.ts';
import {
  type AnyNode,
  baseUrl,
  type Document,
  type Element,
  foldSpace,
  isUnread,
  parseHtml,
  walk,
} from '../dom/dom.ts';
import { withEncodedQuery } from '../dom/encoded-query.ts';
import { FlatReader, textOf } from '../inline/text-of.ts';
import { anchorParameter, hasRoute, withoutParameter } from './routes.ts';
import { statementsOf } from './statements.ts';

export interface Link {
  /** Absolute http(s), with the query in the page's encoding and no fragment but a route. Not normalized. */
  url: string;
  type: 'a,href' | 'area,href' | 'frame,src' | 'iframe,src' | 'meta,refresh';
  anchor: string;
  nofollow: boolean;
  /** The text on both sides of the link, when asked for. */
  nearby?: string;
  /** Only where it suggests that the link does something. */
  look?: LinkLook;
}

/** An unclosed `<a>` can swallow a whole page. */
export const MAX_ANCHOR_LENGTH = 1000;
const NEARBY_LENGTH = 100;

/** Room for an anchor's white space and markup. */
const ANCHOR_TEXT = { alt: true, maxLength: 16 * MAX_ANCHOR_LENGTH };

interface LinkElement {
  element: Element;
  type: Link['type'];
  href: string;
}

/** The page's links in document order. */
export function extractLinks(
  dom: Document,
  url: string,
  charset: string,
  options?: { nearby?: boolean; labels?: boolean },
): Link[] {
  const found = findLinks(dom);
  const nearbyText = options?.nearby && nearbyReader(dom, found);
  const base = baseUrl(dom, url);
  const targets = new Map<string, string | undefined>();
  const links: Link[] = [];
  const routes = found.filter(({ href }) => hasRoute(href));
  const anchorName = routes
    .values()
    .map(({ element, href }) => anchorParameter(element, href))
    .find(Boolean);
  for (const each of found) {
    const href = withoutAnchor(each.href, anchorName);
    if (!targets.has(href)) targets.set(href, resolve(href, base, charset));
    const target = targets.get(href);
    if (!target) continue;
    const { rel } = each.element.attribs;
    const link: Link = {
      url: target,
      type: each.type,
      anchor: anchorOf(each),
      nofollow: rel !== undefined && /(^|[\s,])nofollow($|[\s,])/i.test(rel),
    };
    if (nearbyText) link.nearby = nearbyText(each.element);
    const look = lookOf(each.element, options?.labels ? link.anchor : undefined);
    if (look) link.look = look;
    links.push(link);
  }
  return links;
}

/** The next and previous pages and the translations that `<link>` elements name. They are followed, and are in no list. */
export function relatedPages(dom: Document, url: string, charset: string): string[] {
  const hrefs: string[] = [];
  for (const { attribs } of statementsOf(dom).relations) {
    const { rel = '', href, hreflang, type = 'html' } = attribs;
    const isRelated = /\b(next|prev|previous)\b/i.test(rel) || (hreflang && /\balternate\b/i.test(rel));
    if (href && isRelated && type.includes('html') && !/\bnofollow\b/i.test(rel)) hrefs.push(href);
  }
  const base = baseUrl(dom, url);
  return hrefs.flatMap((href) => resolve(withoutAnchor(href), base, charset) ?? []);
}

function withoutAnchor(href: string, parameter?: string): string {
  if (!hasRoute(href)) return href.slice(0, href.indexOf('#') + 1) || href;
  return parameter ? withoutParameter(href, parameter) : href;
}

/** Labels are read when the link's text is given. */
function lookOf({ attribs }: Element, anchor: string | undefined): LinkLook | undefined {
  const method = attribs['data-method'] ?? attribs['data-turbo-method'];
  const hasOtherMethod =
    (method !== undefined && !/^get$/i.test(method)) || attribs['hx-delete'] !== undefined;
  const isGuarded =
    hasOtherMethod ||
    (anchor !== undefined && /\bconfirm\s*\(/.test(attribs.onclick ?? '')) ||
    (attribs['data-confirm'] ?? attribs['data-turbo-confirm']) !== undefined;
  const texts = anchor === undefined ? [] : [anchor, attribs.title ?? '', attribs['aria-label'] ?? ''];
  const labels = texts.filter(isTellingLabel);
  return isGuarded || labels.length > 0 ? { labels, isGuarded, hasOtherMethod } : undefined;
}

function findLinks(dom: Document): LinkElement[] {
  const found: LinkElement[] = [];
  let inFallback = false;
  const enter = (node: AnyNode): boolean => {
    if (!isTag(node)) return !isText(node);
    const link = linkOf(node);
    if (link) found.push(link);
    if (node.name === 'noframes' && !inFallback) visitFallback(node);
    return !isUnread(node);
  };
  // The parser keeps `<noframes>` as text, and a framed site often has its only named links there.
  const visitFallback = ({ children: [markup] }: Element): void => {
    inFallback = true;
    if (markup && isText(markup) && /<a\s/i.test(markup.data)) walk(parseHtml(markup.data), enter);
    inFallback = false;
  };
  walk(dom, enter);
  return found;
}

function linkOf(element: Element): LinkElement | undefined {
  const { name, attribs } = element;
  let href: string | undefined;
  let type: Link['type'];
  if (name === 'a' || name === 'area') {
    href = attribs.href;
    type = name === 'a' ? 'a,href' : 'area,href';
  } else if (name === 'frame' || name === 'iframe') {
    href = attribs.src?.trim() || undefined;
    type = `${name},src`;
  } else if (name === 'meta' && attribs['http-equiv']?.trim().toLowerCase() === 'refresh') {
    href = refreshTarget(attribs.content ?? '');
    type = 'meta,refresh';
  } else return undefined;
  return href === undefined ? undefined : { element, type, href };
}

/** The standard's "shared declarative refresh steps". A refresh with no URL only reloads. */
function refreshTarget(content: string): string | undefined {
  const target = /^\s*[\d.]+(?:\s*[;,]|\s)\s*(?:url\s*=\s*)?(.*)$/is.exec(content)?.[1] ?? '';
  const quote = target[0] === '"' || target[0] === "'" ? target[0] : undefined;
  return (quote ? target.split(quote)[1] : target)?.trim() || undefined;
}

function resolve(href: string, base: string, charset: string): string | undefined {
  const url = URL.parse(withEncodedQuery(href, charset), base)?.href;
  return url?.startsWith('http://') || url?.startsWith('https://') ? url.replace(/#$/, '') : undefined;
}

function anchorOf({ element, type }: LinkElement): string {
  if (type === 'area,href')
    return foldSpace(element.attribs.alt ?? '')
      .slice(0, MAX_ANCHOR_LENGTH)
      .toWellFormed();
  return type === 'a,href' ? textOf(element, ANCHOR_TEXT).slice(0, MAX_ANCHOR_LENGTH).toWellFormed() : '';
}

/** Reads the page once, and then gives the text on both sides of any of its links. */
function nearbyReader(dom: Document, links: LinkElement[]): (link: Element) => string {
  const reader = new FlatReader(dom, { alt: true, maxLength: Number.MAX_SAFE_INTEGER });
  const places = new Map<AnyNode, number[]>(links.map(({ element }) => [element, []]));
  const note = (node: AnyNode): unknown => places.get(node)?.push(reader.text.length);
  walk(
    dom,
    (node) => {
      note(node);
      return reader.enter(node);
    },
    (node) => {
      reader.leave(node);
      note(node);
    },
  );
  const { text } = reader;
  return (link) => {
    const [start, end = start] = places.get(link) ?? [];
    if (start === undefined || end === undefined) return '';
    const before = text.slice(Math.max(0, start - NEARBY_LENGTH), start);
    return foldSpace(`${before} ${text.slice(end, end + NEARBY_LENGTH)}`).toWellFormed();
  };
}
