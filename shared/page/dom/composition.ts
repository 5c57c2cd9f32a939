/** Puts in its place the content that a page's markup holds elsewhere: shadow trees, and segments that React streamed. */
import { type ChildNode, type Element, isComment, isTag, isText, type ParentNode } from 'domhandler';
import { walk } from './walk.ts';

/** `S` is a segment, `B` the boundary whose fallback it replaces, and `P` the placeholder that it fills. */
const STREAMED_ID = /^(.*)([SBP]):([\da-f]+)$/;
const REVEAL_CALL = /\$R[CRS]\("([^"]+)","([^"]+)"/g;
const MAX_FALLBACK_NODES = 500;

function isShadowRoot({ name, attribs }: Element): boolean {
  return name === 'template' && /^(?:open|closed)$/i.test(attribs.shadowrootmode ?? attribs.shadowroot ?? '');
}

/** Whether `compose` needs the element. */
export function isComposed(element: Element): boolean {
  const { id } = element.attribs;
  return isShadowRoot(element) || (id?.includes(':') === true && STREAMED_ID.test(id));
}

function setChildren(parent: ParentNode, children: ChildNode[]): void {
  parent.children = children;
  for (const [index, child] of children.entries()) {
    child.parent = parent;
    child.prev = children[index - 1] ?? null;
    child.next = children[index + 1] ?? null;
  }
}

function attachShadow(template: Element): void {
  const host = template.parent;
  const content = template.children[0] as ParentNode | undefined;
  if (!host || !isTag(host) || !content) return;
  const light = host.children.filter((node) => node !== template && !isComment(node));
  const assigned = Map.groupBy(light, (node) => (isTag(node) ? (node.attribs.slot ?? '') : ''));
  const slots: Element[] = [];
  const styles: Element[] = [];
  walk(content, (node) => {
    if (isTag(node) && node.name === 'slot') slots.push(node);
    else if (isTag(node) && (node.name === 'style' || node.name === 'link')) styles.push(node);
    // An inner shadow tree, not yet attached, keeps its slots.
    return !(isTag(node) && node.name === 'template');
  });
  // Out of its shadow tree a stylesheet would apply to the whole page.
  for (const style of styles) {
    style.attribs = {};
    style.children = [];
  }
  for (const slot of slots) {
    const name = slot.attribs.name ?? '';
    const nodes = assigned.get(name);
    if (nodes?.some((node) => !isText(node) || node.data.trim() !== '')) setChildren(slot, nodes);
    assigned.delete(name);
  }
  setChildren(host, content.children);
}

/** The nodes from a boundary's template up to the comment that closes it. */
function fallbackOf(boundary: Element): ChildNode[] {
  const nodes: ChildNode[] = [];
  let depth = 0;
  for (let node = boundary.next; node && nodes.length < MAX_FALLBACK_NODES; node = node.next) {
    if (isComment(node) && node.data === '/$' && depth-- === 0) return nodes;
    if (isComment(node) && node.data.startsWith('$')) depth++;
    nodes.push(node);
  }
  return [];
}

/** The ID of what the segment stands in for. The script after it names both; boundaries and segments are counted apart. */
function placeOf(segment: Element, id: string): string[] {
  const wrapper =
    segment.parent && isTag(segment.parent) && 'hidden' in segment.parent.attribs ? segment.parent : segment;
  let script = wrapper.next;
  for (let steps = 0; script && steps < 4; steps++, script = script.next) {
    const code = isTag(script) && script.name === 'script' ? script.children[0] : undefined;
    for (const [, first, second] of code && isText(code) ? code.data.matchAll(REVEAL_CALL) : []) {
      if (first === id || second === id) return [(first === id ? second : first) as string];
    }
  }
  return [id.replace(STREAMED_ID, '$1P:$3'), id.replace(STREAMED_ID, '$1B:$3')];
}

function revealSegments(elements: Element[]): boolean {
  // Only a place that came before a segment is filled with it, so no segment ends up inside itself.
  const places = new Map<string | undefined, Element>();
  const replacements = new Map<ChildNode, ChildNode[]>();
  for (const segment of elements) {
    const { id = '' } = segment.attribs;
    if (segment.name === 'template') places.set(id, segment);
    if (segment.name === 'template' || STREAMED_ID.exec(id)?.[2] !== 'S') continue;
    const place = placeOf(segment, id)
      .map((each) => places.get(each))
      .find(Boolean);
    if (!place) continue;
    places.delete(place.attribs.id);
    if (STREAMED_ID.exec(place.attribs.id ?? '')?.[2] === 'B')
      for (const node of fallbackOf(place)) replacements.set(node, []);
    replacements.set(place, contentOf(segment, place)).set(segment, []);
  }
  const replaced = (node: ChildNode): ChildNode[] => replacements.get(node)?.flatMap(replaced) ?? [node];
  const parents = new Set([...replacements.keys()].map(({ parent }) => parent as ParentNode));
  for (const parent of parents) {
    if (!replacements.has(parent as ChildNode)) setChildren(parent, parent.children.flatMap(replaced));
  }
  return replacements.size > 0;
}

/** The parser wraps the rows of a streamed table in a body of their own. */
function contentOf({ name, children }: Element, place: Element): ChildNode[] {
  const [body] = children;
  const isWrapped = name === 'table' && (place.parent as Element).name !== 'table' && body && isTag(body);
  return isWrapped ? body.children : children;
}

/** Takes the elements that `isComposed` picked, in document order, and tells whether the tree has changed. */
export function compose(elements: Element[]): boolean {
  const roots = elements.filter(isShadowRoot);
  const hasRevealed = revealSegments(elements);
  for (const root of roots) attachShadow(root);
  return hasRevealed || roots.length > 0;
}
