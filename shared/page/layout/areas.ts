import type { AnyNode, Element } from '../dom/dom.ts';

export const ROLES = [
  'main',
  'title',
  'navigation',
  'header',
  'footer',
  'sidebar',
  'comments',
  'advertisement',
  'form',
] as const;

export type Role = (typeof ROLES)[number];

/** CSS pixels from the top left corner of the page. */
export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A place in the topographical grid that the edges of an area's siblings draw, counted from 0. */
export interface Cell {
  column: number;
  row: number;
  columns: number;
  rows: number;
}

/** Means over an area's characters. `italic` and `underlined` are shares. */
export interface FontStatistics {
  size: number;
  weight: number;
  italic: number;
  underlined: number;
}

/** What only a render tells about an area. A cached page has its template's. */
export interface Appearance {
  rect?: Rect;
  cell?: Cell;
  /** `#rrggbb` */
  background?: string;
  font?: FontStatistics;
  /** Degree of coherence, from 1 to 10. It never falls from a parent to its child. */
  coherence?: number;
}

export interface Area extends Appearance {
  /** The area's index in its page's list. Parents come before their children, and 0 is the whole page. */
  id: number;
  parentId: number | null;
  role: Role;
}

export type Display = 'block' | 'inline';

export interface PageAreas {
  areas: Area[];
  /** The nodes that areas cover. Any other node is in the area of its nearest listed ancestor. */
  areaOf: Map<AnyNode, number>;
  /** Roots of the subtrees that CSS hides for good. A closed tab or accordion is not among them. */
  hidden: Set<Element>;
  /** Elements whose CSS departs from their tag's default. */
  display: Map<Element, Display>;
  /** Elements that a stylesheet strikes through. */
  struck?: Set<Element>;
}

/** The innermost area that holds a node. */
export function areaAt({ areas, areaOf }: PageAreas, node: AnyNode): Area {
  let listed: AnyNode | null = node;
  while (listed && !areaOf.has(listed)) listed = listed.parent;
  return areas[(listed && areaOf.get(listed)) ?? 0] as Area;
}

/** The nodes that an area and the areas inside it cover, in document order. */
export function nodesOf({ areas, areaOf }: PageAreas, id: number): AnyNode[] {
  const inside = new Set([id]);
  for (const area of areas) if (area.parentId !== null && inside.has(area.parentId)) inside.add(area.id);
  return [...areaOf].filter(([, area]) => inside.has(area)).map(([node]) => node);
}
