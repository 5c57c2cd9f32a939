/** What stands among a page's words and is none of them. */
import { isTag, isText } from 'domhandler';
import { type AnyNode, type Element, isUnread, rawText, walk } from '../dom/dom.ts';
import { HINT } from './class-hints.ts';

const UNSEEN = new Set(
  'annotation annotation-xml audio canvas datalist defs desc metadata rtc symbol video'.split(' '),
);
const PERMALINK = /^\s*(?:[¶#§⚓]\ufe0e?|🔗|[\ue000-\uf8ff])\s*$/u;
const EDIT_ADDRESS = /[?&;](?:(?:ve)?action|do|cmd)=\w*edit|\/edit\?section=/;
const UNSELECTABLE = /user-select:\s*none/;

/** The text of an element that holds one text node, however wrapped. */
function soleText(element: Element): string | undefined {
  let [node, other] = element.children;
  while (node && !other && isTag(node)) [node, other] = node.children;
  return node && !other && isText(node) ? node.data : undefined;
}

function isPermalink(link: Element): boolean {
  return link.attribs.href?.includes('#') === true && PERMALINK.test(soleText(link) ?? '');
}

/** A link to an editor, alone or in brackets. A wiki's link to a page that nobody has written yet is a word. */
export function isEditLink(element: Element): boolean {
  let link = element;
  if (element.name !== 'a') {
    const [inner, ...others] = element.children.filter(
      (node) => !isText(node) || /[^\s[\]()]/.test(node.data),
    );
    if (!inner || others.length > 0 || !isTag(inner)) return false;
    link = inner;
  }
  const { href = '' } = link.attribs;
  return EDIT_ADDRESS.test(href) && !href.includes('redlink');
}

/** Elements around a word, remembered so that nested ones are not each searched again. */
const worded = new WeakSet<AnyNode>();

function holdsOnlyNumbers(element: Element): boolean {
  walk(element, (node) => {
    if (!isText(node) || !/[^\s\d.:|]/.test(node.data)) return !worded.has(element);
    for (let outer = node.parent; outer && !worded.has(outer); outer = outer.parent) worded.add(outer);
    return false;
  });
  return !worded.has(element);
}

/** The first of a row's two cells, when it counts the lines of the code in the second. */
function isGutterCell(cell: Element): boolean {
  const row = cell.parent?.children ?? [];
  const [first, second, third] = row.length <= 5 ? row.filter(isTag) : [];
  if (first !== cell || !second || third || !holdsCode(second) || !holdsOnlyNumbers(cell)) return false;
  const numbers = rawText(cell).trim().split(/\s+/).map(Number);
  const counts = numbers.every((number, index) => number === (numbers[0] as number) + index);
  return counts && (numbers.length > 1 || (holdsCode(cell) && isListingOfOneLine(cell)));
}

/** A table of error codes or article numbers has a number beside code too, but more rows or no `<pre>`. */
function isListingOfOneLine(cell: Element): boolean {
  const isOneRow = isOnlyChild(cell.parent) && isOnlyChild(cell.parent?.parent);
  return isOneRow && cell.children.some((node) => isTag(node) && holdsCode(node));
}

function isOnlyChild(node: AnyNode | null | undefined): boolean {
  const siblings = node?.parent?.children ?? [];
  return siblings.length <= 3 && siblings.filter(isTag).length === 1;
}

/** Whether the element is code, or wraps it a few levels down. */
function holdsCode(element: Element, levels = 3): boolean {
  if (element.name === 'pre' || /(?:^|[\s-])code(?!\S)/.test(element.attribs.class ?? '')) return true;
  if (levels === 0 || element.children.length > 12) return false;
  return element.children.some((child) => isTag(child) && holdsCode(child, levels - 1));
}

/** Poems and laws number their lines too, and there the numbers are cited. */
function isBesideCode({ parent }: Element): boolean {
  return parent !== null && isTag(parent) && holdsCode(parent);
}

export function isLineNumber(element: Element, hints: number, isInCode: boolean): boolean {
  if (element.name === 'td' && isGutterCell(element)) return true;
  if (!isInCode) return (hints & HINT.lineNumber) !== 0 && isBesideCode(element) && isGutter(element);
  const { style, 'aria-hidden': ariaHidden } = element.attribs;
  const isSetApart =
    hints & HINT.lineNumber || ariaHidden === 'true' || (style !== undefined && UNSELECTABLE.test(style));
  const isCode = element.name === 'code' && isOnlyChild(element);
  return Boolean(isSetApart) && !isCode && holdsOnlyNumbers(element);
}

/** Prism gives the class `line-numbers` to the code itself. */
function isGutter(element: Element): boolean {
  const isCode =
    element.attribs.class?.includes('language-') ||
    (element.name === 'pre' && element.children.some((node) => isTag(node) && node.name === 'code'));
  return !isCode && holdsOnlyNumbers(element);
}

export function isOmitted(element: Element, hints: number): boolean {
  const { name } = element;
  if (name === 'a') return isPermalink(element);
  if (isUnread(element) || UNSEEN.has(name) || hints & HINT.editLink) return true;
  return (hints !== 0 || name === 'td') && isLineNumber(element, hints, false);
}
