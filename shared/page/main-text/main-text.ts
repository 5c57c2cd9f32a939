import { type CookedPage, unpackBlocks } from '../text/cooked-page.ts';
import { type WrittenPage, writePage } from '../text/page-writer.ts';
import { chooseBlocks, type SiteContext } from './main-blocks.ts';
import { MODEL, type Model } from './model.ts';

/** Chooses a page's main content, with its site's evidence if there is any, and writes it. */
export function finishPage(cooked: CookedPage, site?: SiteContext, model: Model = MODEL): WrittenPage {
  const blocks = unpackBlocks(cooked);
  const chosen = chooseBlocks(cooked, blocks, site, model.site);
  if (cooked.blocks.headline >= 0) chosen[cooked.blocks.headline] = true;
  return writePage(cooked, blocks, chosen);
}
