import type { Element } from '../dom/dom.ts';
import { type Area, type PageAreas, type Rect, ROLES, type Role } from './areas.ts';
import { gridCells, intersection, union } from './geometry.ts';
import { isContent, type Outline, type OutlineNode } from './outline.ts';
import { assignRoles } from './roles.ts';
import type { VisualArea } from './segmentation.ts';
import { hiddenForGood, type View } from './view.ts';

/** A page's areas, with what went into them by index in the outline. */
export interface Reading {
  areas: PageAreas;
  roles: Uint8Array;
  hidden: OutlineNode[];
  content: OutlineNode | undefined;
  /** The view's leaf area that holds all of a node's content, `MIXED` or `EMPTY`. */
  leaves: Int32Array;
  /** The same for the page's own areas, which roles divide further. */
  ids: Int32Array;
}

export const EMPTY = -1;
export const MIXED = -2;

/** A stretch of one visual area that has one role. */
interface Piece {
  leaf: number;
  role: number;
  characters: number;
  rect: Rect | undefined;
  id: number;
}

/** Past this, the stretches of a visual area that have one role share an area. */
const MAX_PIECES = 600;

/** Gives a view's areas their roles and their nodes. A visual area that holds several roles is divided among them. */
export function readView(outline: Outline, view: View): Reading {
  const hidden = hiddenForGood(outline, view);
  const { roles, content } =
    outline.length > 0 ? assignRoles(outline, view, hidden) : { roles: new Uint8Array(), content: undefined };
  const { pieces, pieceOf } = cutPieces(outline, view, roles, hidden);
  const areas: PageAreas = {
    areas: buildAreas(view.areas, pieces),
    areaOf: new Map(),
    hidden: new Set(hidden.map((node) => node.dom as Element)),
    display: new Map(),
  };
  const leaves = gather(
    outline,
    pieceOf,
    pieces.map(({ leaf }) => leaf),
  );
  const ids = gather(
    outline,
    pieceOf,
    pieces.map(({ id }) => id),
  );
  for (const { index, parent, dom } of outline) {
    const id = ids[index] as number;
    if (id >= 0 && (!parent || ids[parent.index] === MIXED)) areas.areaOf.set(dom, id);
    const styling = view.stylings[index];
    if (styling && styling !== 'none') areas.display.set(dom as Element, styling);
  }
  return { areas, roles, hidden, content, leaves, ids };
}

function cutPieces(
  outline: Outline,
  view: View,
  roles: Uint8Array,
  hidden: OutlineNode[],
): { pieces: Piece[]; pieceOf: Int32Array } {
  const pieces: Piece[] = [];
  const byLeaf = new Map<number, number[]>();
  const pieceOf = new Int32Array(outline.length).fill(EMPTY);
  const isHidden = new Uint8Array(outline.length);
  for (const { index, end } of hidden) isHidden.fill(1, index, end);
  const choose = (leaf: number, role: number): number => {
    const own = byLeaf.get(leaf) ?? [];
    const recent = pieces.length < MAX_PIECES ? own.slice(-1) : own;
    const known = recent.findLast((piece) => pieces[piece]?.role === role);
    if (known !== undefined) return known;
    own.push(pieces.push({ leaf, role, characters: 0, rect: undefined, id: 0 }) - 1);
    byLeaf.set(leaf, own);
    return pieces.length - 1;
  };
  const rects = placesOf(outline, view, roles);
  let leaf = view.starts.values().next().value ?? view.areas.length - 1;
  let current = EMPTY;
  for (const node of outline) {
    const { index } = node;
    leaf = view.starts.get(index) ?? leaf;
    if (!isContent(node)) continue;
    const role = roles[index] as number;
    // What cannot be seen makes no area of its own, and stays with what is before it.
    const isSeen = !isHidden[index] && (node.name !== 'img' || !rects[0] || rects[index] !== undefined);
    if (isSeen && (pieces[current]?.leaf !== leaf || pieces[current]?.role !== role))
      current = choose(leaf, role);
    pieceOf[index] = Math.max(current, 0);
    const piece = pieces[current];
    const rect = rects[index];
    if (!piece || !isSeen) continue;
    piece.characters += node.characters;
    if (rect && rect !== piece.rect) piece.rect = union(piece.rect, rect);
  }
  if (pieces.length === 0) choose(leaf, 0);
  return { pieces, pieceOf };
}

/** A node with no rectangle of its own, as most on a cached page, has that of an ancestor with its role. */
function placesOf(outline: Outline, view: View, roles: Uint8Array): (Rect | undefined)[] {
  const rects: (Rect | undefined)[] = [];
  if (!view.rects[0]) return rects;
  for (const { index, parent } of outline) {
    rects.push(
      view.rects[index] ?? (parent && roles[parent.index] === roles[index] ? rects[parent.index] : undefined),
    );
  }
  return rects;
}

/** Keeps the visual areas that have content on this page, and notes in each piece the area that it became. */
function buildAreas(visual: VisualArea[], pieces: Piece[]): Area[] {
  const tallies = new Map<number, number[]>();
  for (const { leaf, role, characters } of pieces) {
    for (let id: number | null = leaf; id !== null; id = visual[id]?.parentId ?? null) {
      const tally = tallies.get(id) ?? ROLES.map(() => 0);
      tally[role] = (tally[role] as number) + characters + 1;
      tallies.set(id, tally);
    }
  }
  const areas: Area[] = [];
  const ids = new Map<number | null, number>();
  const byLeaf = Map.groupBy(pieces, ({ leaf }) => leaf);
  for (const [index, { parentId, ...appearance }] of visual.entries()) {
    const tally = tallies.get(index);
    if (!tally) continue;
    const role = ROLES[tally.indexOf(Math.max(...tally))] as Role;
    const area: Area = { id: areas.length, parentId: ids.get(parentId) ?? null, role, ...appearance };
    ids.set(index, area.id);
    areas.push(area);
    const own = byLeaf.get(index) ?? [];
    if (own.length === 1) (own[0] as Piece).id = area.id;
    else addPieces(areas, area, own);
  }
  return areas;
}

function addPieces(areas: Area[], parent: Area, pieces: Piece[]): void {
  const { id: parentId, background, font, coherence } = parent;
  const rects = pieces.map(({ rect }) => rect && parent.rect && intersection(rect, parent.rect));
  const cells = gridCells(rects.filter((rect) => rect !== undefined)).values();
  for (const [index, piece] of pieces.entries()) {
    const rect = rects[index];
    const appearance = rect && { rect, cell: cells.next().value, background, font, coherence };
    piece.id = areas.length;
    areas.push({ id: piece.id, parentId, role: ROLES[piece.role] as Role, ...appearance });
  }
}

/** Gives each element the value that all of its content shares. */
function gather(outline: Outline, pieceOf: Int32Array, valueOfPiece: number[]): Int32Array {
  const values = new Int32Array(outline.length).fill(EMPTY);
  for (let index = outline.length - 1; index > 0; index--) {
    const parent = outline[index]?.parent?.index as number;
    const piece = pieceOf[index] as number;
    const value = (piece === EMPTY ? values[index] : valueOfPiece[piece]) as number;
    values[index] = value;
    if (value !== EMPTY)
      values[parent] = values[parent] === EMPTY || values[parent] === value ? value : MIXED;
  }
  return values;
}
