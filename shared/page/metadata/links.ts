import { isTag, isText } from 'domhandler';
import {
  type AnyNode,
  baseUrl,
  breaksWords,
  type Document,
  type Element,
  foldSpace,
  isUnread,
  parseHtml,
  walk,
} from '../dom/dom.ts';
import { withEncodedQuery } from '../dom/encoded-query.ts';

export interface Link {
  /** Absolute http(s), with the query in the page's encoding and no fragment. Not normalized. */
  url: string;
  type: 'a,href' | 'area,href' | 'frame,src' | 'iframe,src' | 'meta,refresh';
  anchor: string;
  nofollow: boolean;
  /** The text on both sides of the link, when asked for. */
  nearby?: string;
}

/** An unclosed `<a>` can swallow a whole page. */
export const MAX_ANCHOR_LENGTH = 1000;
const NEARBY_LENGTH = 100;

/** A link's element, and the pieces of the page's running text that it covers. */
interface Span {
  element: Element;
  type: Link['type'];
  href: string;
  start: number;
  end: number;
}

/** The page's links in document order. */
export function extractLinks(
  dom: Document,
  url: string,
  charset: string,
  options?: { nearby?: boolean },
): Link[] {
  const { spans, pieces } = findSpans(dom, options?.nearby ?? false);
  const base = baseUrl(dom, url);
  const targets = new Map<string, string | undefined>();
  const links: Link[] = [];
  for (const span of spans) {
    const href = span.href.slice(0, span.href.indexOf('#') + 1) || span.href;
    if (!targets.has(href)) targets.set(href, resolve(href, base, charset));
    const target = targets.get(href);
    if (!target) continue;
    const { rel } = span.element.attribs;
    const link: Link = {
      url: target,
      type: span.type,
      anchor: anchorOf(span, pieces),
      nofollow: rel !== undefined && /(^|[\s,])nofollow($|[\s,])/i.test(rel),
    };
    if (options?.nearby) link.nearby = nearbyText(span, pieces);
    links.push(link);
  }
  return links;
}

/** One pass, so that nested and neighbouring links never read the same nodes twice. */
function findSpans(dom: Document, withAllText: boolean): { spans: Span[]; pieces: string[] } {
  const spans: Span[] = [];
  const open: Span[] = [];
  const pieces: string[] = [];
  let inFallback = false;
  const add = (text: string): void => {
    if (!withAllText && open.length === 0) return;
    const piece = text.trim() === '' ? ' ' : text;
    if (piece !== ' ' || pieces.at(-1) !== ' ') pieces.push(piece);
  };
  const enter = (node: AnyNode): boolean => {
    if (isText(node)) add(node.data);
    if (!isTag(node)) return true;
    const span = spanOf(node, pieces.length);
    if (span) spans.push(span);
    if (node.name === 'noframes' && !inFallback) visitFallback(node);
    if (isUnread(node)) return false;
    if (span?.type === 'a,href') open.push(span);
    else if (node.name === 'img' && node.attribs.alt) add(` ${node.attribs.alt} `);
    else if (breaksWords(node)) add(' ');
    return true;
  };
  const leave = (node: AnyNode): void => {
    const span = open.at(-1);
    if (span?.element === node) {
      span.end = pieces.length;
      open.pop();
    } else if (isTag(node) && breaksWords(node)) add(' ');
  };
  // The parser keeps `<noframes>` as text, and a framed site often has its only named links there.
  const visitFallback = ({ children: [markup] }: Element): void => {
    inFallback = true;
    if (markup && isText(markup) && /<a\s/i.test(markup.data)) walk(parseHtml(markup.data), enter, leave);
    inFallback = false;
  };
  walk(dom, enter, leave);
  return { spans, pieces };
}

function spanOf(element: Element, start: number): Span | undefined {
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
  return href === undefined ? undefined : { element, type, href, start, end: start };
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

function anchorOf({ element, type, start, end }: Span, pieces: string[]): string {
  const { attribs } = element;
  let text = type === 'area,href' ? (attribs.alt ?? '') : '';
  for (let at = start; at < end && text.length < 8 * MAX_ANCHOR_LENGTH; at++) text += pieces[at];
  const anchor = foldSpace(text.slice(0, 8 * MAX_ANCHOR_LENGTH));
  return anchor.slice(0, MAX_ANCHOR_LENGTH).toWellFormed();
}

function nearbyText({ start, end }: Span, pieces: string[]): string {
  let before = '';
  let after = '';
  for (let at = start - 1; at >= 0 && before.length < NEARBY_LENGTH; at--) {
    before = pieces[at]?.slice(-NEARBY_LENGTH) + before;
  }
  for (let at = end; at < pieces.length && after.length < NEARBY_LENGTH; at++) {
    after += pieces[at]?.slice(0, NEARBY_LENGTH);
  }
  return foldSpace(`${before.slice(-NEARBY_LENGTH)} ${after.slice(0, NEARBY_LENGTH)}`).toWellFormed();
}
