import { type CookedPage, unpackBlocks } from '../text/cooked-page.ts';
import { writeMarkdown } from '../text/markdown.ts';
import { separator } from '../text/structure.ts';
import { chooseBlocks, type SiteContext } from './main-blocks.ts';
import { MODEL, type Model } from './model.ts';

/** Chooses a page's main content, with its site's evidence if there is any, and writes it. */
export function finishPage(
  cooked: CookedPage,
  site?: SiteContext,
  model: Model = MODEL,
): { mainText: string; markdown: string } {
  const blocks = unpackBlocks(cooked);
  const chosen = chooseBlocks(cooked, blocks, site, model.site);
  const main = blocks.filter((_, block) => chosen[block]);
  const titled = blocks.filter((_, block) => chosen[block] || block === cooked.blocks.headline);
  return {
    mainText: main
      .map(({ setting, visible }, at) => separator(main[at - 1]?.setting, setting) + visible)
      .join(''),
    markdown: writeMarkdown(titled, cooked.containers.shapes, cooked.base),
  };
}
