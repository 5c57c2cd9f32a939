/** The elements whose text is neither a label nor a value. */
import { isTag, isText } from 'domhandler';
import { type Element, rawText, walk } from '../../dom/dom.ts';
import { isOmitted } from '../../inline/omissions.ts';
import { type Box, FLAG } from './boxes.ts';
import { MARK } from './element-names.ts';

const MOST_TRAIL_NODES = 200;

const SKIPPED = new Set('head nav input textarea button svg math dialog title'.split(' '));
const MAY_BE_EMPTY = new Set(['img', 'a', 'td', 'th']);
const SKIPPED_ROLES = new Set(['navigation', 'menu', 'menubar', 'dialog', 'search', 'tablist']);
const VARIANTS = /attribute|variant|variation|option|group\[|size|colou?r/i;
const PROMPT = /^\s*(?:choose|select|please|pick|bitte|choisi|-{2}|選択)/i;

export function isLeftOut(element: Element): boolean {
  const { name, attribs } = element;
  if (name === 'select')
    return !VARIANTS.test(`${attribs.name} ${attribs.id}`) || /sort|order/i.test(attribs.name ?? '');
  if (name === 'option') return attribs.value === '' || PROMPT.test(rawText(element));
  if (attribs.role !== undefined && SKIPPED_ROLES.has(attribs.role)) return true;
  return SKIPPED.has(name) || isBlank(element) || isOmitted(element, 0);
}

export function isLeftOutByName({ element, marks, role, flags }: Box): boolean {
  if (marks & MARK.menu && element.name === 'ul' && role !== 'main') return true;
  if (!(marks & (MARK.skipped | MARK.spoken)) || isWrapper(element)) return false;
  // A theme may tell only screen readers that a name is the vendor's.
  const isLabel = !(flags & FLAG.heading) && /^\s*(?!.*price)\p{L}[^:]{1,24}:\s*$/iu.test(rawText(element));
  return (marks & MARK.skipped) !== 0 || !isLabel;
}

/** An icon, a spacer or a control, which is not worth reading its classes for. A rating may be drawn so. */
function isBlank({ name, attribs, children }: Element): boolean {
  if (children.length > 3 || MAY_BE_EMPTY.has(name)) return false;
  for (const child of children)
    if (isText(child) ? child.data.trim() !== '' : isTag(child) && !SKIPPED.has(child.name)) return false;
  return !/rating|star/i.test(attribs.class ?? '');
}

/** A class such as `page-with-breadcrumbs` may stand on what holds the whole page. */
function isWrapper(element: Element): boolean {
  let room = MOST_TRAIL_NODES;
  walk(element, (node) => {
    room = isTag(node) && node.name === 'h1' ? 0 : room - 1;
    return room > 0;
  });
  return room <= 0;
}
