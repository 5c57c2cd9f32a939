/** How much a group of like siblings looks like a list of results. */
import { isTag, isText } from 'domhandler';
import type { AnyNode, Element } from '../dom/dom.ts';

const RESULTS = /result|\bhits?\b|record|match/i;
const ITEM_TAGS = new Set(['li', 'tr', 'dt', 'article']);
const FULL_RECORD_LENGTH = 300;
const MENU_ITEM_LENGTH = 40;

/** What lies under an element, without the page's navigation. */
export interface Content {
  length: number;
  links: number;
  /** The first link's. */
  href?: string;
  cells: number;
  fields: number;
  hasTerm: boolean;
}

export interface Group {
  records: Element[];
  score: number;
}

type Member = Content & { record: Element };

/** From the contents of the node's children. */
export function contentOf(node: AnyNode, contents: Map<AnyNode, Content>, terms: string[]): Content {
  const content: Content = { length: 0, links: 0, cells: 0, fields: 0, hasTerm: false };
  if (isText(node)) {
    const text = node.data.trim().toLowerCase();
    return { ...content, length: text.length, hasTerm: terms.some((term) => text.includes(term)) };
  }
  if (!isTag(node)) return content;
  const { name, attribs } = node;
  if (name === 'a' && /^[^#]/.test(attribs.href ?? ''))
    Object.assign(content, { links: 1, href: attribs.href });
  content.cells = Number(name === 'td');
  content.fields = Number(isSearchBox(node));
  return node.children.reduce((sum, child) => add(sum, contents.get(child)), content);
}

export function isSearchBox({ name, attribs }: Element): boolean {
  return name === 'input' && /^(text|search|)$/i.test(attribs.type ?? '');
}

export function namesOf({ attribs }: Element): string {
  return `${attribs.id ?? ''} ${attribs.class ?? ''} ${attribs.role ?? ''}`;
}

/** Rows and items differ in class by stripe, position and state, so only other elements go by theirs. */
export function signatureOf({ name, attribs }: Element): string {
  if (name === 'tr' || name === 'li' || name === 'article') return name;
  const [first = ''] = (attribs.class ?? '')
    .replace(/\b(?:odd|even|first|last|alt)\b|\d+/g, '')
    .trim()
    .split(/\s+/);
  return `${name}.${first}`;
}

export function scoredGroup(siblings: Element[], contents: Map<AnyNode, Content>): Group {
  const members = membersOf(siblings, contents);
  const records = members.map(({ record }) => record);
  const [first] = records;
  if (!first) return { records, score: 0 };
  const withTerm = members.filter(({ hasTerm }) => hasTerm).length / members.length;
  const isNamed = isNamedResults(first);
  if (!couldBeResults(members, withTerm, isNamed)) return { records, score: 0 };

  const text = members.reduce((sum, { length }) => sum + Math.sqrt(Math.min(length, FULL_RECORD_LENGTH)), 0);
  const isLayout = members.length < 4 && members.some(({ fields, links }) => fields > 0 || links > 12);
  const isPlain = !isNamed && !ITEM_TAGS.has(first.name) && !first.attribs.class;
  const factors = [evenness(members), 0.1 + withTerm, isNamed ? 4 : 1, isLayout ? 0.1 : 1, isPlain ? 0.6 : 1];
  return { records, score: factors.reduce((product, factor) => product * factor, text) };
}

function membersOf(siblings: Element[], contents: Map<AnyNode, Content>): Member[] {
  const filled = siblings.flatMap((record) => {
    const own = contents.get(record);
    const content = own && record.name === 'dt' ? add(own, contents.get(nextElement(record) ?? record)) : own;
    const isHeader = record.name === 'tr' && content?.cells === 0;
    return content && content.length > 0 && !isHeader ? { record, ...content } : [];
  });
  const linked = filled.filter(({ links }) => links > 0);
  // Among linked records, a first one without a link is a heading or a count, and so is any that is no item.
  const isRecord = ({ record, links }: Member, at: number): boolean =>
    links > 0 || (at > 0 && ITEM_TAGS.has(record.name));
  return linked.length >= filled.length / 2 ? filled.filter(isRecord) : filled;
}

function couldBeResults(members: Member[], withTerm: number, isNamed: boolean): boolean {
  const [{ record, cells }] = members as [Member];
  const isRow = record.name === 'tr' && cells > 1;
  const isLinked = members.some(({ links }) => links > 0);
  if (!isRow && !isLinked && !((isNamed || record.name === 'li') && withTerm > 0.5)) return false;
  if (members.length > 1) return isNamed || isRow || withTerm > 0.3 || !isMenu(members);
  if (ITEM_TAGS.has(record.name))
    return isNamed || withTerm > 0 || (isRow && hasHeader(record)) || isNumbered(record);
  return RESULTS.test(namesOf(record)) && !/results/i.test(namesOf(record));
}

/** Column headings announce records, however few follow. */
function hasHeader(row: Element): boolean {
  const cells = (row.parent?.parent?.children ?? [])
    .filter(isTag)
    .flatMap((section) => section.children.find(isTag)?.children ?? []);
  return cells.filter((cell) => isTag(cell) && cell.name === 'th').length > 1;
}

function isNumbered({ parent }: Element): boolean {
  return parent !== null && isTag(parent) && parent.name === 'ol';
}

/** Short links to places that have nothing in common. Records share a folder or a script, or are numbered. */
function isMenu(members: Member[]): boolean {
  const kinds = new Set(
    members.map(
      ({ href = '' }) =>
        /^.*[/=](?=.)/.exec(href.replace(/^(\w+:\/\/[^/]*)?\/?/, ''))?.[0] ?? (/\d/.test(href) ? '0' : ''),
    ),
  );
  return (kinds.has('') || kinds.size > 2) && members.every(({ length }) => length < MENU_ITEM_LENGTH);
}

/** The parts of a layout differ in size far more than records do. */
function evenness(members: Member[]): number {
  const lengths = members.map(({ length }) => length + 30);
  const mean = lengths.reduce((a, b) => a + b) / lengths.length;
  return Math.min(1, (2 * mean) / lengths.reduce((a, b) => Math.max(a, b)));
}

function add(a: Content, b: Content | undefined): Content {
  if (!b) return a;
  return {
    length: a.length + b.length,
    links: a.links + b.links,
    href: a.href ?? b.href,
    cells: a.cells + b.cells,
    fields: a.fields + b.fields,
    hasTerm: a.hasTerm || b.hasTerm,
  };
}

function nextElement(element: Element): Element | undefined {
  let node = element.next;
  while (node && !isTag(node)) node = node.next;
  return node ?? undefined;
}

function isNamedResults(record: Element): boolean {
  let node: AnyNode | null = record;
  for (let level = 0; level < 4 && node && isTag(node) && node.name !== 'body'; level++, node = node.parent) {
    if (RESULTS.test(namesOf(node))) return true;
  }
  return false;
}
