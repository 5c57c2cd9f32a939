import { isTag, isText } from 'domhandler';
import { type AnyNode, breaksWords, type Document, foldSpace, walk } from '../../../shared/page/dom/dom.ts';
import { areaAt, type PageAreas, type Rect, type Role } from '../../../shared/page/layout/areas.ts';
import type { BoxTree } from '../../../shared/page/layout/box-tree.ts';
import { union } from '../../../shared/page/layout/geometry.ts';
import { isContent, outlineOf } from '../../../shared/page/layout/outline.ts';
import { renderedView } from '../../../shared/page/layout/rendered-view.ts';

/** An area that has no areas inside it. */
export interface DrawnArea {
  id: number;
  role: Role;
  text: string;
  rect?: Rect;
}

/** The boxes' places are the same at any degree, and this one segments least. */
const ANY_COHERENCE = 1;

/** Gives each leaf area its text and, with a render, the place that its content takes there. In reading order. */
export function drawnAreas(dom: Document, areas: PageAreas, boxes?: BoxTree): DrawnArea[] {
  const outline = outlineOf(dom);
  const rects = boxes ? renderedView(outline, boxes, ANY_COHERENCE).rects : [];
  const nodes = new Map(outline.map((node) => [node.dom as AnyNode, node]));
  const drawn = new Map<number, DrawnArea>();
  let last: DrawnArea | undefined;
  const separate = (node: AnyNode): void => {
    if (last && (isText(node) || (isTag(node) && breaksWords(node)))) last.text += ' ';
  };
  const enter = (node: AnyNode): boolean => {
    const seen = nodes.get(node);
    if (isTag(node) && areas.hidden.has(node)) return false;
    if (!seen || !isContent(seen)) {
      separate(node);
      return seen !== undefined;
    }
    const { id, role } = areaAt(areas, node);
    const area = drawn.get(id) ?? { id, role, text: '' };
    const rect = rects[seen.index];
    if (rect) area.rect = union(area.rect, rect);
    area.text += `${area === last ? '' : ' '}${isText(node) ? node.data : ''}`;
    drawn.set(id, area);
    last = area;
    return false;
  };
  if (outline[0]) walk(outline[0].dom, enter, separate);
  return [...drawn.values()].map((area) => ({ ...area, text: foldSpace(area.text) }));
}
