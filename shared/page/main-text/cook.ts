import { baseUrl, type Document } from '../dom/dom.ts';
import type { PageAreas } from '../layout/areas.ts';
import { readBlocks } from '../text/blocks.ts';
import { CERTAIN, type CookedPage, type PageVerdict, packPage } from '../text/cooked-page.ts';
import { readShapes } from '../text/structure.ts';
import { type Ruling, rulingsOf, type Selection } from './content-selectors.ts';
import { claimsOf } from './features/page-claims.ts';
import { MODEL, type Model } from './model.ts';
import { judgePage } from './page-verdict.ts';

export type { CookedPage } from '../text/cooked-page.ts';

/** Reads a page's text, and judges each block of it as far as the page alone allows. */
export function cookPage(dom: Document, areas: PageAreas, url: string, model: Model = MODEL): CookedPage {
  return cookBlocks({ dom, url, ...readBlocks(dom, areas) }, undefined, model);
}

/** The headline opens the main text from outside the content too, unless it is excepted. */
function overrule(verdict: PageVerdict, rulings: Ruling[]): PageVerdict {
  const odds = verdict.odds.map((judged, block) => {
    if (rulings[block] === undefined) return judged;
    return rulings[block] === 'content' ? CERTAIN : -CERTAIN;
  });
  return { ...verdict, odds, headline: rulings[verdict.headline] === 'excepted' ? -1 : verdict.headline };
}

export function cookBlocks(
  { dom, url, pageBlocks, elements }: { dom: Document; url: string } & ReturnType<typeof readBlocks>,
  selection?: Selection,
  model: Model = MODEL,
): CookedPage {
  const judged = judgePage(pageBlocks, claimsOf(dom, url), model);
  const verdict = selection ? overrule(judged, rulingsOf(selection, pageBlocks, elements)) : judged;
  return packPage(pageBlocks, readShapes(pageBlocks, elements), verdict, baseUrl(dom, url));
}
