import type { Role } from '../layout/areas.ts';
import type { PageBlocks } from '../text/blocks.ts';
import { CERTAIN, type PageVerdict, type Slots } from '../text/cooked-page.ts';
import {
  bodyBlocks,
  contentsBlocks,
  displayedBlocks,
  evenOut,
  type JudgedBlocks,
  mastheadBlocks,
  teaserBlocks,
} from './body-rules.ts';
import { blockFeatures } from './features/block-features.ts';
import { contextFeatures, revisedOdds } from './features/context-features.ts';
import { probabilityOf } from './features/forest.ts';
import { chooseHeadline } from './features/headline.ts';
import { findLandmarks, type Landmarks } from './features/landmarks.ts';
import { hashText } from './features/lexicon.ts';
import { Totals } from './features/measures.ts';
import type { Claims } from './features/page-claims.ts';
import {
  kindFeatures,
  likeliestKind,
  PAGE_KINDS,
  type PageKind,
  pageFeatures,
} from './features/page-kind.ts';
import { combine, headingLevel, type Region, type Survey, surveyPage } from './features/survey.ts';
import type { Model } from './model.ts';
import { productParts } from './product-facts.ts';

const SLOT_RANGE = 2 ** 24;
/** On a longer page the features would take too much memory, and the roles of its areas decide. */
const MAX_JUDGED_BLOCKS = 50_000;
const SURE = 5;
/** The log-odds that a rule of structure gives a block. What recurs across the site can still outweigh them. */
const LIKELY = 1.5;
const TEASER_DOUBT = 2;
/** A product's facts are kept by rule, and the rest of its page is more often advertising than the model thinks. */
const PRODUCT_DOUBT = 0.4;

function isContent(role: Role | undefined): boolean {
  return role === 'main' || role === 'title';
}

function slotsOf({ regions }: Survey): Slots {
  const namedSlots: Slots['namedSlots'] = {};
  const slots = regions.map(({ container: { parent, attributes }, first, end, path }, index) => {
    const outer = regions[parent];
    const edges = attributes.class ? 0 : Number(first === outer?.first) + 2 * Number(end === outer?.end);
    if (attributes.id) namedSlots[index] = hashText(attributes.id.replace(/\d+/g, ''), path) % SLOT_RANGE;
    return combine(path, edges << 2) % SLOT_RANGE;
  });
  return { slots, namedSlots };
}

/** The model's log-odds, after the rules of structure. */
function ruledOdds(judged: JudgedBlocks, kind: PageKind, productOdds: number): Float32Array {
  const odds = evenOut(judged);
  const page = { ...judged, odds };
  const change = (blocks: number[] | undefined, changed: (odds: number) => number): void => {
    for (const block of blocks ?? []) odds[block] = changed(odds[block] as number);
  };
  const product = productParts(page, kind === 'product', productOdds);
  if (kind === 'product') change([...odds.keys()], (own) => own - PRODUCT_DOUBT);
  if (kind === 'article') change(teaserBlocks(page), (own) => own - TEASER_DOUBT);
  change([...(product?.teasers ?? []), ...mastheadBlocks(page)], (own) => Math.min(own, -LIKELY));
  const likely = [
    bodyBlocks(page, kind === 'article'),
    displayedBlocks(page),
    contentsBlocks(page),
    product?.subtitles ?? [],
  ];
  change(likely.flat(), (own) => Math.max(own, LIKELY));
  change(product?.facts, () => CERTAIN);
  return odds;
}

/** The title may repeat only a later line of a heading that `<br>` breaks. */
function firstLineOf(block: number, { pageBlocks }: Survey, { own }: Landmarks): number {
  let first = block;
  while (pageBlocks.blocks[first]?.continues && headingLevel(own[first] as Region) > 0) first--;
  return first;
}

/** `odds` are by block, and `kindOdds` by kind of page. */
export function verdictOf(
  survey: Survey,
  marks: Landmarks,
  kindOdds: number[],
  odds: Float32Array,
): PageVerdict {
  const { size } = survey;
  const mass = new Totals(
    odds.length,
    (block) => size.between(block, block + 1) * probabilityOf(odds[block] as number),
  );
  const headline = firstLineOf(chooseHeadline(marks.candidates, mass), survey, marks);
  const kind = likeliestKind(kindOdds);
  const ruled = ruledOdds(
    { survey, marks, headline, odds },
    kind,
    kindOdds[PAGE_KINDS.indexOf('product')] as number,
  );
  return { odds: ruled, headline, kind, ...slotsOf(survey) };
}

/** What kind of page it is, and how likely each block is to be main content, from the page alone. */
export function judgePage(pageBlocks: PageBlocks, claims: Claims, model: Model): PageVerdict {
  const survey = surveyPage(pageBlocks, claims, model.names);
  const marks = findLandmarks(survey, model.words);
  const kindRow = kindFeatures(survey, marks, model.kindWords);
  const kindOdds = model.kinds.map((forest) => forest.predict(kindRow)[0] as number);
  if (pageBlocks.blocks.length > MAX_JUDGED_BLOCKS) {
    const byRole = Float32Array.from(pageBlocks.blocks, ({ role }) => (isContent(role) ? SURE : -SURE));
    return verdictOf(survey, marks, kindOdds, byRole);
  }
  const rows = blockFeatures(survey, marks, pageFeatures(kindRow, kindOdds), model.names);
  const odds = model.block.predict(rows);
  const revisions = model.context.predict(contextFeatures(rows, survey, marks, odds));
  return verdictOf(survey, marks, kindOdds, revisedOdds(odds, revisions));
}
