import type { Rect, Role } from './areas.ts';
import type { Outline, OutlineNode } from './outline.ts';
import type { Measures } from './text-measures.ts';

/** What is known of a page while its roles are being found. */
export interface Page extends Measures {
  outline: Outline;
  rects: (Rect | undefined)[];
  /** The elements that begin a region, and its role. */
  regions: Map<OutlineNode, Role>;
  /** How much each node has of what main content is made of, not counting the regions inside it. */
  mass: Float64Array;
}

export function at(sums: Float64Array, { index }: OutlineNode): number {
  return sums[index] as number;
}

/** Sentences count most, and links least. */
export function substance(page: Page, node: OutlineNode): number {
  return 0.6 * at(page.prose, node) + 0.4 * at(page.characters, node) - 0.3 * at(page.linked, node);
}
