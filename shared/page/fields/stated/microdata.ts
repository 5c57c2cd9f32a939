import { isTag } from 'domhandler';
import { type Element, walk } from '../../dom/dom.ts';
import { textOf } from '../../inline/text-of.ts';
import type { Entity } from '../../metadata/linked-data.ts';
import type { Address } from './address.ts';

const LINKS: Record<string, string> = { a: 'href', link: 'href', area: 'href', img: 'src', source: 'src' };
const VALUES: Record<string, string> = { time: 'datetime', data: 'value', meter: 'value' };
/** The text of each is read anew, and properties may lie inside each other. */
const MOST_PROPERTIES = 3000;
const LONG_TEXTS = /^(?:articleBody|text|mainContentOfPage)$/;

/** The items that are no other item's property, in the form that JSON-LD gives them. */
export function readMicrodata(page: Address, elements: Element[]): Entity[] {
  const read = new Set<Element>();
  return elements.flatMap((element) =>
    element.attribs.itemscope === undefined || read.has(element) ? [] : itemsUnder(page, element, read),
  );
}

function itemsUnder(page: Address, root: Element, read: Set<Element>): Entity[] {
  const items: Entity[] = [];
  const open: { element: Element; entity: Record<string, unknown[]> }[] = [];
  let properties = 0;
  const enter = (element: Element): void => {
    const { itemscope, itemtype = '', itemprop = '' } = element.attribs;
    if (itemscope === undefined && !itemprop) return;
    read.add(element);
    const owner = open.at(-1)?.entity;
    const names = owner ? itemprop.split(/\s+/).filter((name) => name && !LONG_TEXTS.test(name)) : [];
    const entity =
      itemscope === undefined
        ? undefined
        : Object.assign(Object.create(null), { '@type': itemtype.split(/\s+/) });
    if (entity) open.push({ element, entity });
    if (entity && names.length === 0) items.push(entity);
    for (const name of names) {
      if (!owner || ++properties > MOST_PROPERTIES) return;
      owner[name] ??= [];
      owner[name].push(entity ?? propertyValue(page, element, name));
    }
  };
  walk(
    root,
    (node) => (isTag(node) ? enter(node) : false),
    (node) => open.at(-1)?.element === node && open.pop(),
  );
  return items;
}

function propertyValue(page: Address, element: Element, property: string): string | undefined {
  const { name, attribs } = element;
  if (attribs.content !== undefined) return attribs.content;
  // By the standard a link's value is its address, but those who write a name on a link mean its text.
  const isNamed = name === 'a' && /^(?:name|headline|brand|author|category|genre)$/.test(property);
  const href = Object.hasOwn(LINKS, name) && !isNamed ? attribs[LINKS[name] as string] : undefined;
  if (href !== undefined) return page.resolve(href);
  return (
    (Object.hasOwn(VALUES, name) ? attribs[VALUES[name] as string] : undefined) ??
    textOf(element, { maxLength: 20_000 })
  );
}
