import { isTag, isText } from 'domhandler';
import { codeAt } from '../dom/characters.ts';
import { type Document, type Element, type Text, walk } from '../dom/dom.ts';

/** An element of the body, or a text node that is not blank. */
export interface OutlineNode {
  /** Its place in document order. Its descendants are those up to `end`. */
  index: number;
  end: number;
  dom: Element | Text;
  /** The tag, or `#text`. */
  name: string;
  parent: OutlineNode | undefined;
  children: OutlineNode[];
  /** Characters in it, without white space. */
  characters: number;
}

/** The part of a DOM that can be seen, in document order. The body is first. */
export type Outline = OutlineNode[];

export const TEXT = '#text';

const words = (list: string): Set<string> => new Set(list.split(/\s+/));

const UNSEEN = words('script style template link meta title noframes noembed datalist');

/** Content that the browser draws by itself. Text inside it is not laid out as the page's. */
export const REPLACED = words(
  'img svg video audio canvas iframe frame embed input select textarea progress meter math',
);

export const BLOCK_TAGS =
  words(`address article aside blockquote body caption center dd details dialog dir div dl dt
  fieldset figcaption figure footer form frameset h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre search
  section summary table tbody td tfoot th thead tr ul`);

const NO_CHILDREN: OutlineNode[] = [];

export function outlineOf(dom: Document): Outline {
  const outline: Outline = [];
  const body = rootElement(dom)?.children.find((node) => isTag(node) && /^(body|frameset)$/.test(node.name));
  if (!body) return outline;
  let parent: OutlineNode | undefined;
  const add = (node: Element | Text, name: string, characters: number): OutlineNode => {
    const index = outline.length;
    const added = { index, end: index + 1, dom: node, name, parent, children: NO_CHILDREN, characters };
    outline.push(added);
    if (!parent) return added;
    if (parent.children === NO_CHILDREN) parent.children = [added];
    else parent.children.push(added);
    parent.characters += characters;
    return added;
  };
  walk(
    body,
    (node) => {
      if (isText(node)) {
        const characters = countCharacters(node.data);
        if (characters > 0) add(node, TEXT, characters);
        return false;
      }
      if (!isTag(node) || UNSEEN.has(node.name)) return false;
      if (REPLACED.has(node.name)) {
        add(node, node.name, 0);
        return false;
      }
      parent = add(node, node.name, 0);
      return true;
    },
    () => {
      const left = parent as OutlineNode;
      left.end = outline.length;
      parent = left.parent;
      if (parent) parent.characters += left.characters;
    },
  );
  return outline;
}

function rootElement(dom: Document): Element | undefined {
  return dom.children.find(isTag);
}

const NO_ATTRIBUTES: Record<string, string> = {};

export function attributesOf({ name, dom }: OutlineNode): Record<string, string | undefined> {
  return name === TEXT ? NO_ATTRIBUTES : (dom as Element).attribs;
}

export function isContent({ name }: OutlineNode): boolean {
  return name === TEXT || REPLACED.has(name);
}

export function contains(outer: OutlineNode, inner: OutlineNode): boolean {
  return outer.index <= inner.index && inner.index < outer.end;
}

export function countCharacters(text: string): number {
  let count = 0;
  for (let at = 0, { length } = text; at < length; at++) {
    const code = codeAt(text, at);
    if (code > 32 && code !== 0xa0 && code !== 0x3000) count++;
  }
  return count;
}
