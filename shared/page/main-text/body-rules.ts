import { STYLE } from '../inline/text-line.ts';
import type { Block } from '../text/page-blocks.ts';
import { hintMask } from './features/hints.ts';
import type { Landmarks } from './features/landmarks.ts';
import { isLink, type Measure, Totals } from './features/measures.ts';
import { combine, groupOf, headingLevel, type Region, type Survey, tally } from './features/survey.ts';

/** A page, with the log-odds of its blocks as the model left them. */
export interface JudgedBlocks {
  survey: Survey;
  marks: Landmarks;
  headline: number;
  odds: Float32Array;
}

const BODY = { prose: 500, keptShare: 0.5 };
/** The most prose between a headline and the body that it opens: a standfirst and a few captions. */
const MAX_LEAD = 1200;
/** A page with less text than this under its headline has the list that follows for its content. */
const MAX_INTRODUCTION = 400;
const TEASER = { blocks: 12, prose: 700 };
const ASIDES = hintMask(
  '<nav>',
  '<footer>',
  '<aside>',
  '<form>',
  '<button>',
  'related',
  'share',
  'modal',
  'hidden',
  'footer',
  'sidebar',
);
const LISTS = hintMask('<li>', '<dl>');
const MENU_ROLES = new Set(['header', 'navigation', 'sidebar']);
const FLOW_TAGS = new Set('p h2 h3 h4 h5 h6 pre blockquote ul ol dl table'.split(' '));

/** The runs of paragraphs that are mostly kept, and the one that the headline opens. */
function bodiesOf({ survey, marks, headline, odds }: JudgedBlocks, isArticle: boolean): Region[] {
  const kept = new Map<Region, number>();
  for (const [block, { prose }] of survey.measures.entries()) {
    if (prose > 0 && (odds[block] as number) > 0) tally(kept, groupOf(marks.own[block] as Region), prose);
  }
  const bodies = [...kept]
    .filter(
      ([group, amount]) =>
        amount > Math.max(BODY.prose, BODY.keptShare * (marks.proseByGroup.get(group) ?? 0)),
    )
    .map(([group]) => group);
  const { opening } = marks;
  const opensBody = isArticle && opening && headline >= 0 && headline === marks.headline;
  if (opensBody && survey.prose.between(headline, Math.max(headline, opening.first)) < MAX_LEAD)
    bodies.push(opening);
  return bodies;
}

/** What stands directly in a body of text, from its first paragraph to its last, whatever the model made of it. */
export function bodyBlocks(page: JudgedBlocks, isArticle: boolean): number[] {
  const { survey, marks } = page;
  const bodies = new Set(bodiesOf(page, isArticle));
  const spans = new Map<Region, { first: number; last: number }>();
  for (const [block, region] of marks.own.entries()) {
    const group = groupOf(region);
    if (!bodies.has(group) || (survey.measures[block] as Measure).prose === 0) continue;
    spans.set(group, { first: spans.get(group)?.first ?? block, last: block });
  }
  // By container: the body that it is a paragraph, list or table of. One that is named as something else is none.
  const flows: (Region | undefined)[] = [];
  for (const region of survey.regions) {
    const { parent, tag } = region.container;
    const outer = survey.regions[parent];
    const isPlain = outer !== undefined && ((region.hints ^ outer.hints) & ASIDES) === 0;
    const inherited = outer && bodies.has(outer) ? FLOW_TAGS.has(tag) && outer : flows[parent];
    flows.push(bodies.has(region) ? region : (isPlain && inherited) || undefined);
  }
  return [...marks.own.keys()].filter((block) => {
    const span = spans.get(flows[(survey.pageBlocks.blocks[block] as Block).container] as Region);
    return span && block >= span.first && block <= span.last && !isLink(survey.measures[block] as Measure);
  });
}

/** Code and formulas that follow a block that is kept. */
export function displayedBlocks({ survey, marks, odds }: JudgedBlocks): number[] {
  const displayed: number[] = [];
  for (const [block, { runs, text }] of survey.pageBlocks.blocks.entries()) {
    const [start = 0, end = 0, style = 0] = runs[0] ?? [];
    const isFormula = (style & STYLE.formula) !== 0 && end - start > text.length / 2;
    if (!isFormula && marks.own[block]?.container.tag !== 'pre') continue;
    const isAmidText =
      [1, 2].some((step) => (odds[block - step] ?? -1) > 0) || displayed.at(-1) === block - 1;
    if (isAmidText) displayed.push(block);
  }
  return displayed;
}

/** A chapter's page may be no more than its heading, a few words and the list of its sections. */
export function contentsBlocks({ survey, marks, headline, odds }: JudgedBlocks): number[] {
  const { size, measures } = survey;
  const kept = new Totals(odds.length, (block) =>
    (odds[block] as number) > 0 ? size.between(block, block + 1) : 0,
  );
  const title = marks.own[headline];
  if (!title || headingLevel(title) === 0 || kept.all - kept.of(title) > MAX_INTRODUCTION) return [];
  const isEntry = (block: number): boolean => ((marks.own[block]?.hints ?? 0) & LISTS) !== 0;
  let first = headline + 1;
  while (first < odds.length && !(isEntry(first) && (measures[first] as Measure).links > 0)) first++;
  const isFrame = ['footer', 'sidebar', 'header'].includes(survey.pageBlocks.blocks[first]?.role ?? 'footer');
  if (isFrame || size.between(headline + 1, first) > MAX_INTRODUCTION) return [];
  const { end } = marks.shared[first] as Region;
  const list = marks.own[first] as Region;
  // Beside the page's own frame, a list at the top level may as well be a menu.
  if (!(marks.shared[first] as Region).outer && list.hints & ASIDES) return [];
  const blocks: number[] = [];
  for (let block = headline + 1; block < end && (block < first || isEntry(block)); block++) {
    if (survey.pageBlocks.blocks[block]?.role !== 'footer') blocks.push(block);
  }
  return blocks;
}

/** The boxes after an article's body that are a linked heading and a few lines: the teasers of other articles. */
export function teaserBlocks({ survey, marks }: JudgedBlocks): number[] {
  const end = marks.opening?.end ?? Infinity;
  return [...marks.own.keys()].filter((block) => {
    const card = marks.own[block]?.card;
    if (!card || card.first < end || marks.teasers.of(card) === 0) return false;
    return card.end - card.first < TEASER.blocks && survey.prose.of(card) < TEASER.prose;
  });
}

/** Moves each block's log-odds halfway to the mean of its like in the same list or box, so that they share one fate. */
export function evenOut({ survey, marks, odds }: JudgedBlocks): Float32Array {
  const keys = marks.own.map((region) =>
    combine(region.card?.container.parent ?? groupOf(region).first, region.path),
  );
  const [sums, sizes] = [new Map<number, number>(), new Map<number, number>()];
  for (const [block, key] of keys.entries()) {
    const size = (survey.measures[block] as Measure).size + 1;
    tally(sums, key, size * (odds[block] as number));
    tally(sizes, key, size);
  }
  return odds.map((own, block) => {
    const key = keys[block] as number;
    return (own + (sums.get(key) as number) / (sizes.get(key) as number)) / 2;
  });
}

/** What stands above the headline and is the site's name, or a link in a menu or a sidebar. */
export function mastheadBlocks({ survey, marks, headline }: JudgedBlocks): number[] {
  const names = new Set(marks.candidates.filter(({ namesSite }) => namesSite).map(({ block }) => block));
  const isMenuLink = (block: number): boolean =>
    MENU_ROLES.has((survey.pageBlocks.blocks[block] as Block).role) &&
    isLink(survey.measures[block] as Measure);
  const above = Array.from({ length: Math.max(0, headline) }, (_, block) => block);
  return above.filter((block) => names.has(block) || isMenuLink(block));
}
