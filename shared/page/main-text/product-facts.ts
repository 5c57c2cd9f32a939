import type { Role } from '../layout/areas.ts';
import type { Block } from '../text/page-blocks.ts';
import type { JudgedBlocks } from './body-rules.ts';
import { hintMask } from './features/hints.ts';
import { isLink, type Measure } from './features/measures.ts';
import { groupOf, type Region } from './features/survey.ts';

/** In blocks from the headline. */
const PRICE_REACH = { before: 8, after: 80 };
/** A list price, the price asked and the saving stand within this many blocks of each other. */
const PRICE_GAP = 3;
const MAX_PRICES = 6;
const SUBTITLES = 3;
/** In sizes, as `Measure` counts them. */
const MAX_SIZE = { price: 50, label: 40, subtitle: 100, value: 200 };

const FRAME = new Set<Role>(['navigation', 'footer', 'comments', 'advertisement']);
const ELSEWHERE = hintMask('<nav>', '<footer>', 'comment', 'related', 'review', 'modal', 'footer', 'filter');
const CONTROLS = hintMask('<button>');
const SPECIFICATION = /spec|attribut|characteris|propert|technical|techni[sc]|merkmal|caracter|param/i;

/** One of several boxes of a kind with a picture, a link and a price is the teaser of another product. */
function isTeaser({ survey, marks, headline }: JudgedBlocks, { card }: Region): boolean {
  if (!card || (card.first <= headline && headline < card.end)) return false;
  const isLinked = survey.linked.of(card) > 0.25 * survey.size.of(card);
  return isLinked && (card.container.images > 0 || marks.prices.of(card) > 0);
}

/** Whether a block may tell of the page's own product. What holds the headline too is no other part of the page. */
function isOwn(page: JudgedBlocks, block: number): boolean {
  const { survey, marks, headline } = page;
  const region = marks.own[block];
  if (!region || survey.texts[block] === '') return false;
  const { role } = survey.pageBlocks.blocks[block] as Block;
  const hints = region.hints & ~(marks.own[headline] as Region).hints;
  return !FRAME.has(role) && (hints & ELSEWHERE) === 0 && !isTeaser(page, region);
}

function isLabel({ survey }: JudgedBlocks, block: number): boolean {
  return (
    (survey.measures[block]?.size ?? Infinity) <= MAX_SIZE.label &&
    /[:：]$/.test(survey.texts[block] as string)
  );
}

/** The prices that follow each other closely from the first on. */
function priceBox(prices: number[], first: number): number[] {
  const box = prices.filter((block) => block <= first && first - block <= PRICE_GAP);
  for (const block of prices) {
    const gap = block - (box.at(-1) as number);
    if (gap > 0 && gap <= PRICE_GAP && box.length < MAX_PRICES) box.push(block);
  }
  return box;
}

/** The first prices after the headline, or else the last before it, each with its label. */
function priceBlocks(page: JudgedBlocks): number[] {
  const { survey, headline } = page;
  const isPrice = (block: number): boolean => {
    const measure = survey.measures[block];
    return (
      measure?.isPrice === true &&
      (measure.size <= MAX_SIZE.price || measure.isLabelled) &&
      !isLink(measure) &&
      isOwn(page, block)
    );
  };
  const from = (first: number, length: number): number[] => Array.from({ length }, (_, at) => first + at);
  const after = from(headline + 1, PRICE_REACH.after).filter(isPrice);
  // A bare amount is the price, where a sentence with one may be about delivery.
  const first = after.find((block) => (survey.measures[block] as Measure).digits > 0.15) ?? after[0];
  const before = (): number[] =>
    from(headline - PRICE_REACH.before, PRICE_REACH.before)
      .filter(isPrice)
      .slice(-2);
  const prices = first === undefined ? before() : priceBox(after, first);
  return prices.flatMap((block) => (isLabel(page, block - 1) ? [block - 1, block] : [block]));
}

/** A row of a name and its value: two cells, a term and its definition, or one of the like pairs in a list of specifications. */
function isPair({ survey, marks }: JudgedBlocks, block: number): boolean {
  const name = marks.own[block] as Region;
  const row = groupOf(name);
  const [label, value] = [survey.measures[block] as Measure, survey.measures[block + 1]];
  if (!value || label.size > MAX_SIZE.label || label.links > 0 || value.size > MAX_SIZE.value) return false;
  if (name.container.tag === 'dt') return true;
  if (row.first !== block || row.end !== block + 2) return false;
  const names = `${row.container.attributes.class} ${row.outer?.container.attributes.class}`;
  return row.container.tag === 'tr' ? row.alike > 1 : row.alike > 2 && SPECIFICATION.test(names);
}

function specificationBlocks(page: JudgedBlocks): number[] {
  const { survey, marks, headline } = page;
  const blocks: number[] = [];
  for (let block = headline + 1; block < marks.own.length; block++) {
    const isControl = ((marks.own[block] as Region).hints & CONTROLS) !== 0;
    const { isLabelled, isPrice, prose } = survey.measures[block] as Measure;
    if (isControl || isPrice || !isOwn(page, block)) continue;
    if (isLabelled && prose === 0) blocks.push(block);
    else if (
      (isLabel(page, block) || isPair(page, block)) &&
      isOwn(page, block + 1) &&
      !survey.measures[block + 1]?.isPrice
    ) {
      blocks.push(block, block + 1);
    }
  }
  return blocks;
}

/** The lines just under a product's name, which give its maker, author or edition. */
function subtitleBlocks(page: JudgedBlocks): number[] {
  const { survey, marks, headline } = page;
  return Array.from({ length: SUBTITLES }, (_, at) => headline + 1 + at).filter(
    (block) =>
      isOwn(page, block) &&
      (survey.measures[block] as Measure).size <= MAX_SIZE.subtitle &&
      ((marks.own[block] as Region).hints & hintMask('<button>', 'share')) === 0,
  );
}

/** What the rules make of a product's page, by block. */
export interface ProductParts {
  /** Its price and specifications. */
  facts: number[];
  subtitles: number[];
  /** The priced teasers of other products. */
  teasers: number[];
}

/** The log-odds of being a product's page above which a price beside the headline decides it. */
const PRICED_ODDS = -4;

/**
 * A product's price and specifications are short, full of figures and alike from page to page, which is how
 * boilerplate looks, so they are found by their form and place. Undefined for a page that is of no product.
 */
export function productParts(
  page: JudgedBlocks,
  isProduct: boolean,
  productOdds: number,
): ProductParts | undefined {
  if (page.headline < 0 || productOdds < PRICED_ODDS) return undefined;
  const prices = priceBlocks(page);
  if (prices.length === 0 && !isProduct) return undefined;
  const { own } = page.marks;
  const isOffer = (region: Region): boolean =>
    isTeaser(page, region) && page.marks.prices.of(region.card as Region) > 0;
  return {
    facts: [...prices, ...specificationBlocks(page)],
    subtitles: subtitleBlocks(page),
    teasers:
      isProduct && prices.length > 0 ? [...own.keys()].filter((block) => isOffer(own[block] as Region)) : [],
  };
}
