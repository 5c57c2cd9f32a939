import type { Document } from '../dom/dom.ts';
import type { PageAreas } from './areas.ts';
import { type Outline, outlineOf } from './outline.ts';
import { readView } from './page-areas.ts';
import { declaredStyling } from './view.ts';

/** The DOM-only path: one area for each region that the markup and the text suggest, with no geometry. */
export function domAreas(dom: Document): PageAreas {
  return outlineAreas(outlineOf(dom));
}

export function outlineAreas(outline: Outline): PageAreas {
  const stylings = outline.map(declaredStyling);
  return readView(outline, { areas: [{ parentId: null }], starts: new Map(), rects: [], stylings }).areas;
}
