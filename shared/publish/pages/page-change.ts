/**
 * Whether a page's own content is what it was. Equal main texts would be too strict a test: an edited sidebar, other
 * pages of the site or a newer model can tip a line into the main text or out of it while the line itself stays.
 */
import { hashText } from '../../page/main-text/features/lexicon.ts';
import { tally } from '../../page/main-text/features/survey.ts';
import { type CookedPage, unpackBlocks } from '../../page/text/cooked-page.ts';
import { separator } from '../../page/text/structure.ts';
import { normalizeUrl } from '../../web/urls.ts';

export type CookedTexts = Record<'text' | 'main_text' | 'markdown', string>;

/** A page's lines, as hashes. JSON. */
export interface PageLines {
  all: number[];
  main: number[];
  /** For each line of the Markdown, its words and then its link targets. */
  links: [words: number, targets: number][];
  /** Whether the Markdown was written with its images and embeds. */
  hasMedia: boolean;
}

const LINK_TARGET = /\]\((<[^>]*>|(?:\\.|[^)\s])*)\)/g;
const BLANK = hashText('');

function linesOf(text: string): number[] {
  return text.split('\n').map((line) => hashText(line.trim()));
}

/** A session's ID or a tracking parameter in an address leads to no other page. */
function targetOf(address: string): string {
  const url = address.replace(/^<|>$|\\/g, '');
  return (normalizeUrl(url) ?? url) + (/#.*/.exec(url)?.[0] ?? '');
}

export function pageLines({ text, main_text, markdown }: CookedTexts, hasMedia = true): PageLines {
  const links = markdown
    .split('\n')
    .filter(Boolean)
    .map((line): [number, number] => {
      const targets = Array.from(line.matchAll(LINK_TARGET), ([, address = '']) => targetOf(address));
      return [hashText(line.replace(LINK_TARGET, '').replaceAll('[', '')), hashText(targets.join(' '))];
    });
  return { all: linesOf(text), main: linesOf(main_text), links, hasMedia };
}

function countsOf(items: number[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const item of items) tally(counts, item, 1);
  return counts;
}

/** The items that `more` has more often than `fewer`. */
function surplus(more: number[], fewer: number[]): Set<number> {
  const counts = countsOf(fewer);
  return new Set(
    countsOf(more)
      .entries()
      .flatMap(([item, count]) => (count > (counts.get(item) ?? 0) ? [item] : [])),
  );
}

/** Unlike those of its `text`, these leave out what CSS hides. */
function shownLines(cooked: CookedPage): number[] {
  const blocks = unpackBlocks(cooked).filter(({ visible }) => visible !== '');
  return linesOf(
    blocks.map(({ setting, visible }, at) => separator(blocks[at - 1]?.setting, setting) + visible).join(''),
  );
}

/** The headline is left out, since it is moved to the front. */
function isReordered(earlier: number[], now: number[]): boolean {
  const [before, after] = [countsOf(earlier), countsOf(now)];
  const isLandmark = (line: number): boolean =>
    before.get(line) === 1 && after.get(line) === 1 && line !== now[0] && line !== earlier[0];
  return earlier.filter(isLandmark).join() !== now.filter(isLandmark).join();
}

function isRelinked(earlier: PageLines['links'], now: PageLines['links']): boolean {
  const targetsOf = (lines: PageLines['links']): number[] => lines.map(([, targets]) => targets);
  const before = Map.groupBy(earlier, ([words]) => words);
  return Map.groupBy(now, ([words]) => words)
    .entries()
    .some(([words, lines]) => {
      const [was, is] = [targetsOf(before.get(words) ?? []), targetsOf(lines)];
      return surplus(was, is).size > 0 && surplus(is, was).size > 0;
    });
}

/** An image goes where the text around it goes, so it only counts as added or removed amid the same main text. */
function hasOtherMedia(earlier: PageLines, now: PageLines): boolean {
  const targetsOf = ({ links }: PageLines): string =>
    links.flatMap(([, targets]) => (targets === BLANK ? [] : [targets])).join();
  return earlier.hasMedia && earlier.main.join() === now.main.join() && targetsOf(earlier) !== targetsOf(now);
}

/** False when a main line is new to the page or gone from it, or has another place, other link targets or other images. */
export function hasSameContent(earlier: PageLines, cooked: CookedPage, texts: CookedTexts): boolean {
  const now = pageLines(texts);
  const was = new Set([...earlier.all, ...earlier.main, BLANK]);
  const is = new Set([...shownLines(cooked), ...now.main, BLANK]);
  const [arrived, left] = [surplus(now.all, earlier.all), surplus(earlier.all, now.all)];
  return !(
    [...surplus(now.main, earlier.main)].some((line) => arrived.has(line) || !was.has(line)) ||
    [...surplus(earlier.main, now.main)].some((line) => left.has(line) || !is.has(line)) ||
    isReordered(earlier.main, now.main) ||
    isRelinked(earlier.links, now.links) ||
    hasOtherMedia(earlier, now)
  );
}
