import type { BoxTree } from './box-tree.ts';
import { right } from './geometry.ts';
import { type Outline, type OutlineNode, TEXT } from './outline.ts';
import { segment } from './segmentation.ts';
import { type Sight, SPECK, sightsOf } from './sight.ts';
import { declaredStyling, type Styling, stylingOf, type View } from './view.ts';

/** How far to look for a node's box when the browser's tree has nodes that ours has not. */
const LOOKAHEAD = 50;

/** Segments a render, and carries the result over to the page's own nodes. */
export function renderedView(outline: Outline, boxes: BoxTree, coherence: number): View {
  const sights = sightsOf(boxes);
  const { areas, areaOfBox } = segment(sights, coherence);
  const view: View = { areas, starts: new Map(), rects: [], stylings: [], pinned: new Set() };
  const paired = pair(outline, sights);
  for (const node of outline) {
    const sight = paired[node.index];
    const area = sight && areaOfBox.get(sight.index);
    if (area !== undefined) view.starts.set(node.index, area);
    view.rects.push(sight?.ink);
    if (node.name !== TEXT && sight?.style?.placement === 'fixed') view.pinned?.add(node.index);
    view.stylings.push(sight ? renderedStyling(node, sight) : declaredStyling(node));
  }
  return view;
}

/** Only the root of a concealed subtree is marked: were it opened, the rest would show. */
function renderedStyling(node: OutlineNode, sight: Sight): Styling | undefined {
  if (node.name === TEXT || node.name === 'br' || node.name === 'wbr') return undefined;
  if (isConcealer(node, sight)) return 'none';
  return sight.style && stylingOf(node.name, sight.style.display);
}

/** A wrapper round nothing but hidden things is not what hides them. */
function isConcealer(node: OutlineNode, { concealed, box, style }: Sight): boolean {
  if (!concealed) return false;
  const isInView = box.rect && right(box.rect) > 0 && box.rect.y >= 0 && style?.visible;
  const isShut = style?.overflow === 'clip' && (box.rect?.width ?? 0) <= SPECK;
  return !isInView || isShut || (node.name !== 'details' && node.children.some(({ name }) => name === TEXT));
}

/** Both parsers follow one standard, so children pair off in order but for a few newer elements and very deep trees. */
function pair(outline: Outline, sights: Sight[]): (Sight | undefined)[] {
  const childrenOf = Map.groupBy(sights, ({ box }) => box.parent);
  const paired = new Array<Sight | undefined>(outline.length);
  paired[0] = childrenOf.get(0)?.find(({ box }) => box.name === outline[0]?.name);
  for (const node of outline) {
    const sight = paired[node.index];
    if (!sight || (node.index > 0 && isConcealer(node, sight))) continue;
    const candidates = childrenOf.get(sight.index) ?? [];
    let next = 0;
    for (const child of node.children) {
      const name = child.name.toLowerCase();
      const last = Math.min(candidates.length, next + LOOKAHEAD);
      let at = next;
      while (at < last && candidates[at]?.box.name !== name) at++;
      if (at === last) continue;
      paired[child.index] = candidates[at];
      next = at + 1;
    }
  }
  return paired;
}
