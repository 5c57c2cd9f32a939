import { ROLES } from '../../layout/areas.ts';
import type { Block } from '../../text/page-blocks.ts';
import { FeatureTable } from './feature-table.ts';
import { HINTS, hintMask, nameTerms } from './hints.ts';
import type { Landmarks } from './landmarks.ts';
import type { Lexicon } from './lexicon.ts';
import { type Measure, offsetFrom } from './measures.ts';
import { PAGE_FEATURES } from './page-kind.ts';
import { groupOf, headingLevel, type Region, type Survey } from './survey.ts';

export const BLOCK_FEATURES: number = 107 + ROLES.length + HINTS.length + PAGE_FEATURES;

const ENDINGS = ['.。!?！？"”', ':：', '…»›>→'];
const REVIEWS = hintMask('review', 'comment', 'related');
const WINDOW = 5;
const QUOTED_LENGTH = 24;

function putText(table: FeatureTable, survey: Survey, marks: Landmarks, block: number): void {
  const measure = survey.measures[block] as Measure;
  const text = survey.texts[block] as string;
  const { title, description } = survey.claims;
  const last = text.slice(-1);
  const mayBeQuoted = text.length > QUOTED_LENGTH && description !== '' && measure.links === 0;
  table.subject = 'text';
  table.put('size', measure.size);
  table.putShare('linkedShare', measure.linked, measure.size);
  table.put('links', measure.links);
  table.put('anchored', measure.anchored);
  table.put('strong', measure.strong);
  table.put('emphasis', measure.emphasis);
  table.put('code', measure.code);
  table.put('digits', measure.digits);
  table.put('capitals', measure.capitals);
  table.put('stops', measure.stops);
  table.put('commas', measure.commas);
  table.putFlag('isPrice', measure.isPrice);
  table.putFlag('isLabelled', measure.isLabelled);
  table.put('ending', text.endsWith('...') ? 2 : ENDINGS.findIndex((endings) => endings.includes(last)));
  table.put('wording', marks.wordScores[block] as number);
  table.put('topic', marks.topics[block] as number);
  table.put('copies', marks.copies.get(measure.hash) as number);
  table.putFlag('isFirstCopy', marks.firstCopy.get(measure.hash) === block);
  table.putShare('titleShare', title.includes(text) ? text.length : 0, title.length);
  table.putFlag(
    'inDescription',
    mayBeQuoted && description.includes(text.slice(0, QUOTED_LENGTH).replaceAll(' ', '')),
  );
}

function putMarkup(table: FeatureTable, block: Block, region: Region, names: Lexicon): void {
  const { tag } = region.container;
  table.subject = 'markup';
  table.putFlag('continues', block.continues);
  table.put('inlineName', block.inlineNames === '' ? 0 : names.score(nameTerms(block.inlineNames)));
  table.put('heading', headingLevel(region));
  table.putFlag('isParagraph', tag === 'p');
  table.putFlag('isItem', tag === 'li');
  table.putFlag('isCell', tag === 'td' || tag === 'th');
  table.putFlag('isCode', tag === 'pre');
  table.put('images', region.container.images);
  table.put('alike', region.alike);
  table.put('depth', region.depth);
  table.put('nearestName', region.nearestName);
  table.put('worstName', region.worstName);
  table.put('bestName', region.bestName);
  table.put('nameSum', region.nameSum);
  table.subject = 'role';
  for (const role of ROLES) table.putFlag(role, block.role === role);
  table.subject = 'hint';
  for (let bit = 0; bit < HINTS.length; bit++) table.put(HINTS[bit] as string, (region.hints >>> bit) & 1);
}

function putRegion(
  table: FeatureTable,
  subject: string,
  survey: Survey,
  marks: Landmarks,
  region: Region,
): void {
  const size = survey.size.of(region);
  const blocks = region.end - region.first;
  table.subject = subject;
  table.putShare('blockSize', size, blocks);
  table.putShare('linkedShare', survey.linked.of(region), size);
  table.putShare('proseShare', survey.prose.of(region), survey.prose.all);
  table.putShare('sizeShare', size, survey.size.all);
  table.putShare('images', region.container.images, blocks);
  table.putShare('controls', region.container.controls, blocks);
  table.putShare('wording', marks.wording.of(region), blocks);
  table.put('openingWording', marks.wordScores[region.first] ?? 0);
  table.putShare('topic', marks.topic.of(region), blocks);
  table.putShare('prices', marks.prices.of(region), blocks);
}

function putRegions(table: FeatureTable, survey: Survey, marks: Landmarks, region: Region): void {
  const group = groupOf(region);
  const { card } = region;
  putRegion(table, 'branch', survey, marks, region.branch ?? region);
  putRegion(table, 'outer', survey, marks, group.outer ?? group);
  putRegion(table, 'group', survey, marks, group);
  table.put('blocks', group.end - group.first);
  table.putShare('ownProseShare', marks.proseByGroup.get(group) ?? 0, survey.prose.all);
  table.put('ownProse', marks.proseByGroup.get(group) ?? 0);
  table.putFlag('isLikeOpening', group.path === marks.opening?.path);
  table.subject = 'card';
  table.put('alike', card?.alike ?? 0);
  table.put('blocks', card ? card.end - card.first : 0);
  table.put('images', card?.container.images ?? -1);
  table.put('prose', card ? survey.prose.of(card) : -1);
  table.putShare('linkedShare', card ? survey.linked.of(card) : 0, card ? survey.size.of(card) : 0);
  table.put('teasers', card ? marks.teasers.of(card) : -1);
  table.subject = 'path';
  table.putShare('proseShare', marks.proseByPath.get(region.path) ?? 0, survey.prose.all);
  table.put('blocks', marks.blocksByPath.get(region.path) as number);
}

function putPosition(
  table: FeatureTable,
  survey: Survey,
  marks: Landmarks,
  block: number,
  isProduct: boolean,
): void {
  const { size, prose } = survey;
  const { headline, wordScores } = marks;
  const shared = marks.shared[block] as Region;
  const sinceHeading = marks.toHeading.back[block] as number;
  table.subject = 'place';
  table.putShare('sizeBefore', size.before(block), size.all);
  table.putShare('proseBefore', prose.before(block), prose.all);
  table.putShare('proseAfter', prose.all - prose.before(block + 1), prose.all);
  table.put('blocksFromHeadline', headline < 0 ? 0.5 : block - headline);
  table.put('proseFromHeadline', headline < 0 ? 0 : prose.between(headline, block));
  table.put('pricesFromHeadline', headline < 0 ? 0 : marks.prices.between(headline, block));
  table.putShare('sizeWithHeadline', size.of(shared), size.all);
  table.putShare('proseWithHeadline', prose.of(shared), prose.all);
  table.put('fromCore', offsetFrom(survey.core, block));
  table.put('fromWideCore', offsetFrom(marks.wideCore, block));
  table.put('fromDensest', offsetFrom(marks.densest, block));
  table.put('fromStory', offsetFrom(marks.story, block));
  table.put('fromOpening', marks.opening ? offsetFrom(marks.opening, block) : 0.5);
  table.put('teasersFromHeadline', marks.teasers.between(headline + 1, block + 1));
  table.put('underTeaser', marks.teasers.between(block - sinceHeading, block - sinceHeading + 1));
  table.putFlag('isProductReview', isProduct && ((marks.own[block] as Region).hints & REVIEWS) !== 0);
  table.put('sinceProse', marks.toProse.back[block] as number);
  table.put('untilProse', marks.toProse.ahead[block] as number);
  table.put('sinceHeading', sinceHeading);
  table.put('headingWording', block < sinceHeading ? 0 : (wordScores[block - sinceHeading] as number));
  const chapter = block - (marks.toChapter.back[block] as number);
  table.put('chapterWording', chapter < 0 ? 0 : (wordScores[chapter] as number));
}

/** `neighbour` is the next block on that side, and the window starts at `first`. */
function putSide(
  table: FeatureTable,
  { size, linked }: Survey,
  marks: Landmarks,
  neighbour: number,
  first: number,
): void {
  table.put('size', size.between(neighbour, neighbour + 1));
  table.putShare(
    'linkedShare',
    linked.between(neighbour, neighbour + 1),
    size.between(neighbour, neighbour + 1),
  );
  table.put('windowSize', size.between(first, first + WINDOW));
  table.putShare(
    'windowLinkedShare',
    linked.between(first, first + WINDOW),
    size.between(first, first + WINDOW),
  );
  table.put('windowWording', marks.wording.between(first, first + WINDOW));
}

/** A row for each block: what it, its containers and its page look like. */
export function blockFeatures(
  survey: Survey,
  marks: Landmarks,
  page: FeatureTable,
  names: Lexicon,
): FeatureTable {
  const table = new FeatureTable(marks.own.length, BLOCK_FEATURES);
  const isProduct = (page.values[page.names.indexOf('kind.product')] as number) > -1;
  for (const [block, region] of marks.own.entries()) {
    putText(table, survey, marks, block);
    putMarkup(table, survey.pageBlocks.blocks[block] as Block, region, names);
    putRegions(table, survey, marks, region);
    putPosition(table, survey, marks, block, isProduct);
    table.subject = 'before';
    putSide(table, survey, marks, block - 1, block - WINDOW);
    table.subject = 'after';
    putSide(table, survey, marks, block + 1, block + 1);
    table.putRow(page, 0);
    table.endRow(block);
  }
  return table;
}
