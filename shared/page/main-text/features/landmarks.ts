import { type Candidate, chooseHeadline, headlineCandidates } from './headline.ts';
import { type Lexicon, termsOf } from './lexicon.ts';
import { coreOf, distancesTo, isLink, type Measure, type Span, Totals } from './measures.ts';
import { groupOf, headingLevel, type Region, type Survey, tally } from './survey.ts';

/** Facts about the whole page that the rows of its blocks draw on. */
export interface Landmarks {
  /** By block. */
  own: Region[];
  candidates: Candidate[];
  /** -1 when the page has none. */
  headline: number;
  /** By block: the smallest region that holds both it and the headline. */
  shared: Region[];
  /** The smallest region with the headline and a fair part of the prose. */
  story: Region;
  wideCore: Span;
  /** The region with the most prose directly in it. */
  densest: Region;
  /** The first region after the headline with paragraphs of its own: as a rule, the start of an article's body. */
  opening: Region | undefined;
  proseByGroup: Map<Region, number>;
  proseByPath: Map<number, number>;
  blocksByPath: Map<number, number>;
  copies: Map<number, number>;
  firstCopy: Map<number, number>;
  toProse: { back: Int32Array; ahead: Int32Array };
  toHeading: { back: Int32Array; ahead: Int32Array };
  /** To a heading of the first two levels. */
  toChapter: { back: Int32Array; ahead: Int32Array };
  wordScores: number[];
  wording: Totals;
  /** By block: the share of its first words that the headline has too. */
  topics: number[];
  topic: Totals;
  prices: Totals;
  /** Headings that link to another page. */
  teasers: Totals;
}

const LEADING_WORDS = 12;
const OPENING_PROSE = 700;

export function leadingTerms(text: string): number[] {
  return termsOf(text, LEADING_WORDS);
}

function storyOf({ prose }: Survey, headline: Region): Region {
  let story = headline;
  while (story.outer && prose.of(story) < 0.25 * prose.all) story = story.outer;
  return story;
}

function sharedRegions(blocks: number, headline: Region): Region[] {
  const shared = new Array<Region>(blocks);
  let inner: Span = { first: headline.first, end: headline.first };
  for (let region: Region | undefined = headline; region; inner = region, region = region.outer) {
    shared.fill(region, region.first, inner.first).fill(region, inner.end, region.end);
  }
  return shared;
}

function countBlocks(
  { measures }: Survey,
  own: Region[],
): Pick<Landmarks, 'proseByGroup' | 'proseByPath' | 'blocksByPath' | 'copies' | 'firstCopy'> {
  const proseByGroup = new Map<Region, number>();
  const proseByPath = new Map<number, number>();
  const blocksByPath = new Map<number, number>();
  const copies = new Map<number, number>();
  const firstCopy = new Map<number, number>();
  for (const [block, measure] of measures.entries()) {
    const region = own[block] as Region;
    if (measure.prose > 0) tally(proseByGroup, groupOf(region), measure.prose);
    if (measure.prose > 0) tally(proseByPath, region.path, measure.prose);
    tally(blocksByPath, region.path, 1);
    tally(copies, measure.hash, 1);
    if (!firstCopy.has(measure.hash)) firstCopy.set(measure.hash, block);
  }
  return { proseByGroup, proseByPath, blocksByPath, copies, firstCopy };
}

export function findLandmarks(survey: Survey, words: Lexicon): Landmarks {
  const { measures, regions, prose, texts, pageBlocks, claims } = survey;
  const page = regions[0] as Region;
  const own = pageBlocks.blocks.map(({ container }) => regions[container] as Region);
  const counts = countBlocks(survey, own);
  let densest = page;
  for (const [group, amount] of counts.proseByGroup) {
    if (amount > (counts.proseByGroup.get(densest) ?? 0)) densest = group;
  }
  const candidates = headlineCandidates(survey);
  const headline = chooseHeadline(candidates, prose);
  const terms = texts.map(leadingTerms);
  const wordScores = terms.map((leading) => words.score(leading));
  const subject = new Set(terms[headline] ?? leadingTerms(claims.title));
  const topics = terms.map(
    (leading) => leading.reduce((sum, term) => sum + Number(subject.has(term)), 0) / (leading.length + 1),
  );
  const levels = own.map(headingLevel);
  return {
    own,
    candidates,
    headline,
    shared: sharedRegions(own.length, own[headline] ?? page),
    story: storyOf(survey, own[headline] ?? page),
    wideCore: coreOf(regions, prose, 0.85),
    densest,
    opening: own
      .values()
      .drop(headline + 1)
      .map(groupOf)
      .find((group) => (counts.proseByGroup.get(group) ?? 0) > OPENING_PROSE),
    ...counts,
    toProse: distancesTo(own.length, (block) => (measures[block] as Measure).prose > 0),
    toHeading: distancesTo(own.length, (block) => levels[block] !== 0),
    toChapter: distancesTo(own.length, (block) => levels[block] === 1 || levels[block] === 2),
    wordScores,
    wording: new Totals(own.length, (block) => wordScores[block] as number),
    topics,
    topic: new Totals(own.length, (block) => topics[block] as number),
    prices: new Totals(own.length, (block) => Number((measures[block] as Measure).isPrice)),
    teasers: new Totals(own.length, (block) =>
      Number(levels[block] !== 0 && isLink(measures[block] as Measure)),
    ),
  };
}
