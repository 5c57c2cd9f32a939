import { hasChildren, isTag, isText } from 'domhandler';
import { type AnyNode, type Element, foldSpace, isUnread, type Text } from '../dom/dom.ts';
import { letterPairs, likeness, namesSite } from '../dom/title-likeness.ts';
import { textOf } from '../inline/text-of.ts';
import { metaContents, type Statements } from './statements.ts';

/** A short text, with the one that stands before it, which may be its label. */
export interface Phrase {
  text: string;
  before: string;
  element: Element;
}

/** The short texts around a page's headline, where its author and dates stand. The nearest come first. */
export interface Byline {
  headline?: Element;
  phrases: Phrase[];
}

/** In characters of text. */
const REACH = { after: 700, before: 120 };
const MAX_STEPS = 600;
const MAX_PHRASE = 130;
const MAX_ANCESTORS = 12;

/** The nearest ancestors, which are enough to tell what an element belongs to. */
export function ancestorsOf(element: Element, most: number = MAX_ANCESTORS): Element[] {
  const ancestors: Element[] = [];
  for (
    let at = element.parent;
    at && isTag(at) && at.name !== 'body' && ancestors.length < most;
    at = at.parent
  ) {
    ancestors.push(at);
  }
  return ancestors;
}

/** The IDs, classes and microdata of an element and of those just around it. */
export function namesAround(element: Element, levels: number): string {
  return [element, ...ancestorsOf(element, levels)]
    .map(({ attribs: { id = '', class: classes = '', itemprop = '' } }) => `${id} ${classes} ${itemprop}`)
    .join(' ');
}

function isAside({ name, attribs }: Element): boolean {
  return (
    name === 'aside' ||
    name === 'nav' ||
    /(Comment|Review|Answer)$/.test(attribs.itemtype ?? '') ||
    /(^|\s)(comments?|comment-?list|related[\w-]*|wp-block-(comments?|latest|post-template)[\w-]*)(\s|$)/i.test(
      `${attribs.id} ${attribs.class}`,
    )
  );
}

/** Whether an element tells of the page, and not of a comment, a review or another page. */
export function isOwn(element: Element): boolean {
  return !ancestorsOf(element).some(isAside);
}

/** The value that the elements agree on. A page that lists several, as an index of posts does, has none of its own. */
export function agreedValue(
  elements: Element[],
  read: (element: Element) => string | undefined,
): string | undefined {
  const values = new Set(elements.filter(isOwn).slice(0, 5).map(read).filter(Boolean));
  return values.size === 1 ? [...values][0] : undefined;
}

export function statedValue(element: Element): string {
  return element.attribs.content ?? element.attribs.datetime ?? textOf(element);
}

function stepFrom(node: AnyNode, way: 'next' | 'prev', mayEnter: boolean): AnyNode | undefined {
  const isClosed =
    isTag(node) && (isUnread(node) || node.name === 'head' || node.name === 'svg' || node.name === 'nav');
  const child = mayEnter && !isClosed && hasChildren(node) && node.children.at(way === 'next' ? 0 : -1);
  if (child) return child;
  let at: AnyNode | null = node;
  while (at && !at[way]) at = at.parent;
  return at?.[way] ?? undefined;
}

/** The texts on one side of a node, nearest first, until `reach` characters are passed. */
function textsFrom(start: AnyNode, way: 'next' | 'prev', reach: number, mayEnter: boolean): Text[] {
  const texts: Text[] = [];
  let left = reach;
  let node = stepFrom(start, way, mayEnter);
  for (let steps = 0; node && left > 0 && steps < MAX_STEPS; steps++, node = stepFrom(node, way, true)) {
    const length = isText(node) ? node.data.trim().length : 0;
    if (length > 0) texts.push(node as Text);
    left -= length;
  }
  return texts;
}

/** `texts` are in reading order. */
function phrasesOf(texts: Text[]): Phrase[] {
  const phrases: Phrase[] = [];
  let before = '';
  for (const { data, parent } of texts) {
    const trimmed = data.trim();
    const text =
      trimmed.length > 3 * MAX_PHRASE || !/[^\S ]| {2}/.test(trimmed) ? trimmed : foldSpace(trimmed);
    if (text.length <= MAX_PHRASE) phrases.push({ text, before, element: parent as Element });
    before = text;
  }
  return phrases;
}

/** The short texts with which the page ends, where wikis and manuals say when it was last changed. */
export function closingPhrases({ html }: Statements): Phrase[] {
  const texts = html ? textsFrom(html, 'prev', REACH.after, true) : [];
  return texts.some(({ data }) => /\d{4}/.test(data)) ? phrasesOf(texts.reverse()) : [];
}

function headlineOf(found: Statements): Element | undefined {
  const headings = found.headings.filter((heading) => !namesSite(heading));
  const highest = headings.filter(({ name }) => name === 'h1');
  if (highest.length === 1) return highest[0];
  const [title = ''] = [...metaContents(found, 'og:title'), found.title && textOf(found.title)];
  const pairs = letterPairs(title);
  return (
    [...highest, ...headings].find((heading) => likeness(letterPairs(textOf(heading)), pairs) > 0) ??
    highest[0]
  );
}

/** A heading that is a link opens the teaser of another page, whose author and date follow. */
function opensTeaser({ element }: Phrase): boolean {
  const around = [element, ...ancestorsOf(element, 2)];
  return around.some(({ name }) => name === 'h2' || name === 'h3') && around.some(({ name }) => name === 'a');
}

export function bylineOf(found: Statements): Byline {
  const headline = headlineOf(found);
  if (!headline) return { phrases: [] };
  const after = phrasesOf(textsFrom(headline, 'next', REACH.after, false));
  const before = phrasesOf(textsFrom(headline, 'prev', REACH.before, false).reverse()).reverse();
  const teaser = after.findIndex(opensTeaser);
  const own = teaser < 0 ? after : after.slice(0, teaser);
  return { headline, phrases: [...own.slice(0, 12), ...before, ...own.slice(12)] };
}
