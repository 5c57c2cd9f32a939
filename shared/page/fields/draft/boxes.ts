import { isTag } from 'domhandler';
import type { Element } from '../../dom/dom.ts';
import { textMemo } from '../../dom/text-memo.ts';
import type { Role } from '../../layout/areas.ts';
import { hashOf, MARK, mix, namesOf } from './element-names.ts';

/** What a piece of text takes from the elements around it, and what is found out about it later. */
export const FLAG = {
  link: 1,
  heading: 2,
  struck: 4,
  bold: 8,
  /** In a header, footer, sidebar or the like. */
  aside: 16,
  recommended: 32,
  image: 64,
  prose: 128,
  /** The page's `<title>` holds it. */
  inTitle: 256,
  /** It goes on with the list that the piece before belongs to. */
  listed: 512,
  startsLine: 1024,
  /** It lies in an element that has paragraphs of running text. */
  inProse: 2048,
  topHeading: 4096,
  /** In what a query's `:record` finds on a page of search results. */
  result: 8192,
} as const;

/** An element, with the range of pieces that it holds. */
export interface Box {
  element: Element;
  parent: Box | undefined;
  depth: number;
  /** Its tag and its name. */
  signature: number;
  /** The same with a cell's column; 0 for a wrapper that says nothing. */
  step: number;
  /** The steps from its third named ancestor. What lies further out may differ without changing it. */
  path: number;
  /** The steps from its second named ancestor, and from its first. */
  shorter: number;
  shortest: number;
  marks: number;
  hint: string;
  flags: number;
  role: Role;
  isBlock: boolean;
  link: Element | undefined;
  cells: number;
  first: number;
  end: number;
}

/** A text node, or several that a reader sees as one, or an image. */
export interface Piece {
  text: string;
  /** The innermost that holds all of it. */
  box: Box;
  flags: number;
  line: number;
  /** How many blocks of running text follow it that were not read. */
  unread: number;
}

const FLAG_OF_TAG = new Map<string, number>([
  ['h1', FLAG.heading | FLAG.topHeading],
  ...['h2', 'h3', 'h4', 'h5', 'h6'].map((tag): [string, number] => [tag, FLAG.heading]),
  ...['del', 's', 'strike'].map((tag): [string, number] => [tag, FLAG.struck]),
  ...['b', 'strong', 'th', 'dt', 'label'].map((tag): [string, number] => [tag, FLAG.bold]),
]);
const SILENT = new Set(['span', 'ins', 'bdi', 'nobr', 'tbody', 'picture', 'noscript', 'center']);
const UNNAMED = { step: 0, marks: 0, hint: '' };
const OUTSIDE = { path: 0, shorter: 0, shortest: 0, flags: 0 };
const tagHash = textMemo(50_000, hashOf);

export function openBox(element: Element, parent: Box | undefined, role: Role, isBlock: boolean): Box {
  const { name, attribs } = element;
  // The classes of these name the record and the visitor's state.
  const names = name === 'body' || name === 'html' ? UNNAMED : namesOf(attribs);
  const link = name === 'a' && attribs.href !== undefined ? element : parent?.link;
  const own = flagsOf(element, names.marks);
  const isItem = name === 'tr' || name === 'li';
  let signature = mix(tagHash(name), isItem ? 0 : names.step);
  if (name === 'font') signature = hashOf(attribs.size ?? '', signature);
  if (own & FLAG.struck) signature = mix(signature, 1);
  const column = parent && (name === 'td' || name === 'th') ? ++parent.cells : 0;
  const isNamed = names.step !== 0 && !isItem;
  const step = !isNamed && !own && SILENT.has(name) ? 0 : mix(signature, isNamed ? 0 : column);
  const { path, shorter, shortest, flags } = parent ?? OUTSIDE;
  return {
    element,
    parent,
    depth: parent ? parent.depth + 1 : 0,
    signature,
    step,
    path: onward(isNamed ? shorter : path, step),
    shorter: onward(isNamed ? shortest : shorter, step),
    shortest: onward(isNamed ? 0 : shortest, step),
    marks: names.marks,
    hint: names.hint,
    flags: flags | own | (link ? FLAG.link : 0),
    role,
    isBlock,
    link,
    cells: 0,
    first: 0,
    end: 0,
  };
}

function flagsOf({ name, attribs }: Element, marks: number): number {
  const isStruck = marks & MARK.struck || attribs.style?.includes('line-through');
  return (FLAG_OF_TAG.get(name) ?? 0) | (isStruck ? FLAG.struck : 0);
}

function onward(hash: number, step: number): number {
  return step === 0 ? hash : mix(hash, step);
}

/** One of a product's sizes or colours: an option, or the label of a radio button. */
export function isChoice({ element }: Box): boolean {
  if (element.name !== 'label') return element.name === 'option';
  const before = element.prev && isTag(element.prev) ? element.prev : element.prev?.prev;
  return [before, ...element.children].some((node) => node && isTag(node) && node.attribs.type === 'radio');
}

/** The outermost box around `inner` that is not around the piece at `index` too. */
export function branchWithout(inner: Box, index: number): Box | undefined {
  let branch: Box | undefined;
  for (let box: Box | undefined = inner; box && (index < box.first || index >= box.end); box = box.parent)
    branch = box;
  return branch;
}
