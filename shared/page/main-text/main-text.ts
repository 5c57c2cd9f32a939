import { type CookedBlock, type CookedPage, unpackBlocks } from '../text/cooked-page.ts';
import { type WrittenPage, writePage } from '../text/page-writer.ts';
import { countRuns } from './features/measures.ts';
import { chooseBlocks, type SiteContext } from './main-blocks.ts';
import { MODEL, type Model } from './model.ts';
import { roundedShare } from './text-quality.ts';

export interface FinishedPage extends WrittenPage {
  /** The line that opens the main text, if the page has a headline. */
  headline: string | undefined;
  /** The share of the main text's characters that are in links. */
  linkDensity: number;
}

const MAX_BLOCKS_ABOVE = 4;

/** What heads most pages of a site is the site's name, and the first heading of the content then heads the page. */
function headlineOf(
  { blocks: { headline } }: CookedPage,
  blocks: CookedBlock[],
  chosen: boolean[],
  site?: SiteContext,
): number {
  const text = blocks[headline]?.visible;
  if (text === undefined || !site?.evidence.siteNames.includes(text)) return headline;
  const first = blocks.findIndex(
    ({ setting, visible }, block) => chosen[block] && setting.heading && visible !== text,
  );
  return first >= 0 && chosen.slice(0, first).filter(Boolean).length < MAX_BLOCKS_ABOVE ? first : headline;
}

/** A headline is a heading of its own, also where the page sets it in a cell, an item or a `<div>`. */
function asHeadline(block: CookedBlock): CookedBlock {
  return { ...block, setting: { nesting: [], heading: 1 } };
}

function linkDensityOf(main: CookedBlock[]): number {
  const sum = (amountOf: (block: CookedBlock) => number): number =>
    main.reduce((total, block) => total + amountOf(block), 0);
  return roundedShare(
    sum(({ runs }) => countRuns(runs).linked),
    sum(({ visible }) => visible.length),
  );
}

/** Chooses a page's main content, with its site's evidence if there is any, and writes it under its headline. */
export function finishPage(cooked: CookedPage, site?: SiteContext, model: Model = MODEL): FinishedPage {
  const blocks = unpackBlocks(cooked);
  const chosen = chooseBlocks(cooked, blocks, site, model.site);
  const headline = headlineOf(cooked, blocks, chosen, site);
  if (headline !== cooked.blocks.headline) chosen[cooked.blocks.headline] = false;
  const lines: string[] = [];
  for (let at = headline; at >= 0 && blocks[at]; at++) {
    const block = blocks[at] as CookedBlock;
    if (at > headline && !(block.continues && block.setting.heading)) break;
    chosen[at] = true;
    blocks[at] = asHeadline(block);
    lines.push(block.visible);
  }
  const after = blocks[headline + lines.length];
  if (after && lines.length > 0) after.continues = false;
  const written = writePage({ ...cooked, blocks: { ...cooked.blocks, headline } }, blocks, chosen);
  return {
    ...written,
    headline: lines.join('\n') || undefined,
    linkDensity: linkDensityOf(blocks.filter((_, block) => written.isMain[block])),
  };
}
