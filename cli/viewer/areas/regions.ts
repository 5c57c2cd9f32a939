/** The part of a page that a picture shows. */
import type { Rect } from '../../../shared/page/layout/areas.ts';
import { VIEWPORT } from '../../../shared/page/layout/box-tree.ts';
import { bottom, right, union } from '../../../shared/page/layout/geometry.ts';
import type { Query } from '../parts/markup.ts';

const MOST_LENGTH = 12_000;
const MOST_PIXELS = 24_000_000;

export const FIRST_SCREEN: Rect = { x: 0, y: 0, ...VIEWPORT };

/** The first screen's width, widened to the content: vertical text runs on sideways. */
export function regionAround(rects: Rect[]): Rect {
  const { x, width } = rects.reduce(union, FIRST_SCREEN);
  return limited(x, x + width, MOST_LENGTH);
}

export function regionOf({ x, width, height }: Query): Rect {
  const left = Math.round(Number(x)) || 0;
  return limited(left, left + (Math.round(Number(width)) || 0), Math.round(Number(height)) || MOST_LENGTH);
}

export function holds(region: Rect, rect: Rect): boolean {
  return rect.x >= region.x && right(rect) <= right(region) && bottom(rect) <= bottom(region);
}

function limited(left: number, end: number, height: number): Rect {
  const x = Math.max(Math.min(0, left), VIEWPORT.width - MOST_LENGTH);
  const width = Math.min(Math.max(end, VIEWPORT.width) - x, MOST_LENGTH);
  const most = Math.min(MOST_LENGTH, Math.floor(MOST_PIXELS / width));
  return { x, y: 0, width, height: Math.min(Math.max(height, VIEWPORT.height), most) };
}
