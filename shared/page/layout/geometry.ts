import type { Cell, Rect } from './areas.ts';

export const right = (rect: Rect): number => rect.x + rect.width;
export const bottom = (rect: Rect): number => rect.y + rect.height;

export function union(a: Rect | undefined, b: Rect): Rect {
  if (!a) return b;
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  return { x, y, width: Math.max(right(a), right(b)) - x, height: Math.max(bottom(a), bottom(b)) - y };
}

export function intersection(a: Rect, b: Rect): Rect | undefined {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const [width, height] = [Math.min(right(a), right(b)) - x, Math.min(bottom(a), bottom(b)) - y];
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

/** Places sibling rectangles in the grid that their edges draw. */
export function gridCells(rects: Rect[]): Cell[] {
  const lines = (edges: number[]): Map<number, number> =>
    new Map([...new Set(edges)].sort((a, b) => a - b).map((edge, index) => [edge, index]));
  const columns = lines(rects.flatMap((rect) => [rect.x, right(rect)]));
  const rows = lines(rects.flatMap((rect) => [rect.y, bottom(rect)]));
  return rects.map((rect) => {
    const [column, row] = [columns.get(rect.x) ?? 0, rows.get(rect.y) ?? 0];
    return {
      column,
      row,
      columns: (columns.get(right(rect)) ?? 0) - column,
      rows: (rows.get(bottom(rect)) ?? 0) - row,
    };
  });
}
