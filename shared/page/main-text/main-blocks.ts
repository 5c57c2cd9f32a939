import { CERTAIN, type CookedBlock, type CookedPage, HOPELESS } from '../text/cooked-page.ts';
import { type Forest, probabilityOf } from './features/forest.ts';
import type { Measure } from './features/measures.ts';
import { tally } from './features/survey.ts';
import { digestPage, type PageDigest } from './page-digest.ts';
import type { SiteEvidence } from './site-evidence.ts';
import { siteFeatures } from './site-features.ts';

export interface SiteContext {
  evidence: SiteEvidence;
  templateId?: string;
}

export const MIN_EVIDENCE_PAGES = 2;
/** With a sample of this many pages, the site's evidence counts half. */
const HALF_TRUSTED_PAGES = 2;
/** With this much of its main text in paragraphs that recur, a page is a copy, and recurrence says nothing. */
const COPIED_SHARE = 0.6;

/** A page of many blocks, with no headline and none as likely as this, is a site's frame around nothing. */
const LEAST_CHANCE = 0.25;
const FRAME_BLOCKS = 10;

/** The blocks that the site's evidence may still decide either way. */
export function openBlocks(blocks: CookedBlock[]): number[] {
  return [...blocks.keys()].filter((block) => {
    const { odds, visible } = blocks[block] as CookedBlock;
    return odds > HOPELESS && odds < CERTAIN && visible !== '';
  });
}

function isCopy({ measures, mass }: PageDigest, { texts }: SiteEvidence): boolean {
  const copied = measures.reduce(
    (sum, { prose, hash }, block) => sum + (prose > 0 && texts[hash] ? mass.between(block, block + 1) : 0),
    0,
  );
  return copied > COPIED_SHARE * mass.all;
}

/** Labels such as "Returns" or "Weight" recur, but amid the page's own text they are a part of it. */
function restoreLabels(
  blocks: CookedBlock[],
  odds: number[],
  { measures }: PageDigest,
  { texts }: SiteEvidence,
): void {
  const isOwn = ({ hash }: Measure, block: number): boolean => (odds[block] as number) > 0 && !texts[hash];
  const last = measures.findLastIndex(isOwn);
  for (let block = measures.findIndex(isOwn) + 1; block < last; block++) {
    const { prose, linked, size } = measures[block] as Measure;
    if (prose > 0 || linked > size / 2) continue;
    odds[block] = Math.max(odds[block] as number, (blocks[block] as CookedBlock).odds);
  }
}

function oddsOf(
  cooked: CookedPage,
  blocks: CookedBlock[],
  site: SiteContext | undefined,
  forest: Forest,
): number[] {
  const odds = blocks.map((block) => block.odds);
  if (!site || site.evidence.pages < MIN_EVIDENCE_PAGES) return odds;
  const { evidence, templateId = '' } = site;
  const digest = digestPage(cooked, blocks);
  if (isCopy(digest, evidence)) return odds;
  const open = openBlocks(blocks);
  const corrections = forest.predict(siteFeatures(blocks, open, digest, evidence));
  const trust = evidence.pages / (evidence.pages + HALF_TRUSTED_PAGES);
  const notices = new Set([...(evidence.notices[''] ?? []), ...(evidence.notices[templateId] ?? [])]);
  for (const [row, block] of open.entries()) {
    const isNotice = notices.has((digest.measures[block] as Measure).hash);
    odds[block] = isNotice ? HOPELESS : (odds[block] as number) + trust * (corrections[row] as number);
  }
  restoreLabels(blocks, odds, digest, evidence);
  return odds;
}

/** Each block's chance of being main content. The blocks of a data table share one, so that it is kept whole. */
function chancesOf(blocks: CookedBlock[], odds: number[]): number[] {
  const chances = odds.map(probabilityOf);
  const mass = new Map<number | undefined, number>();
  const size = new Map<number | undefined, number>();
  for (const [block, { setting, visible }] of blocks.entries()) {
    tally(mass, setting.table, (chances[block] as number) * visible.length);
    tally(size, setting.table, visible.length);
  }
  return blocks.map(({ setting: { table }, visible }, block) => {
    if (visible === '') return 0;
    return table === undefined || Math.abs(odds[block] as number) === CERTAIN
      ? (chances[block] as number)
      : (mass.get(table) as number) / (size.get(table) as number);
  });
}

/**
 * The chance above which keeping a block raises the F1 that can be expected, which is half of that F1. A page that the
 * model is unsure of thus keeps more: lost content is worse than a stray label.
 */
function cutOf(blocks: CookedBlock[], chances: number[]): number {
  const massAbove = (cut: number): [mass: number, size: number] => {
    let [mass, size] = [0, 0];
    for (const [block, chance] of chances.entries()) {
      const length = chance > cut ? (blocks[block] as CookedBlock).visible.length : 0;
      mass += chance * length;
      size += length;
    }
    return [mass, size];
  };
  const [all] = massAbove(0);
  const [mass, size] = massAbove(chances.reduce((a, b) => Math.max(a, b), 0) * 0.4);
  return mass / (size + all);
}

/** Whether each block is main content. */
export function chooseBlocks(
  cooked: CookedPage,
  blocks: CookedBlock[],
  site: SiteContext | undefined,
  forest: Forest,
): boolean[] {
  const chances = chancesOf(blocks, oddsOf(cooked, blocks, site, forest));
  const best = chances.reduce((a, b) => Math.max(a, b), 0);
  const isOnlyFrame = best < LEAST_CHANCE && cooked.blocks.headline < 0 && blocks.length >= FRAME_BLOCKS;
  if (isOnlyFrame || best <= probabilityOf(-CERTAIN)) return chances.map(() => false);
  const cut = cutOf(blocks, chances);
  return chances.map((chance) => chance > cut);
}
