import { baseUrl, type Document } from '../dom/dom.ts';
import type { PageAreas } from '../layout/areas.ts';
import { readBlocks } from '../text/blocks.ts';
import { type CookedPage, packPage } from '../text/cooked-page.ts';
import { readShapes } from '../text/structure.ts';
import { MODEL, type Model } from './model.ts';
import { judgePage } from './page-verdict.ts';

export type { CookedPage } from '../text/cooked-page.ts';

/** Reads a page's text, and judges each block of it as far as the page alone allows. */
export function cookPage(dom: Document, areas: PageAreas, url: string, model: Model = MODEL): CookedPage {
  return cookBlocks({ dom, url, ...readBlocks(dom, areas) }, model);
}

export function cookBlocks(
  { dom, url, outline, elements }: { dom: Document; url: string } & ReturnType<typeof readBlocks>,
  model: Model = MODEL,
): CookedPage {
  return packPage(outline, readShapes(outline, elements), judgePage(outline, model), baseUrl(dom, url));
}
