import { ROLES } from '../layout/areas.ts';
import type { Block } from '../text/blocks.ts';
import type { FeatureTable } from './forest.ts';
import { HINT_COUNT, nameTerms } from './hints.ts';
import { type Lexicon, termsOf } from './lexicon.ts';
import { coreOf, distancesTo, type Measure, offsetFrom, type Span, Totals } from './measures.ts';
import { groupOf, type Region, type Survey, tally } from './survey.ts';

export const BLOCK_FEATURES = 97 + ROLES.length + HINT_COUNT;

export interface Lexicons {
  /** Over the IDs and classes of elements. */
  names: Lexicon;
  /** Over the first words of blocks. */
  words: Lexicon;
}

const LEADING_WORDS = 12;
const ENDINGS = ['.。!?！？"”', ':：', '…»›>→'];
const WINDOW = 5;

export function leadingTerms(text: string): number[] {
  return termsOf(text, LEADING_WORDS);
}

function headingLevel({ container: { tag } }: Region): number {
  return tag.length === 2 && tag[0] === 'h' ? Number(tag[1]) || 0 : 0;
}

/** The block that the page's `<title>` repeats, or else its first `<h1>`; -1 when it has neither. */
export function headlineOf({ outline, texts, regions }: Survey): number {
  const title = outline.head.title.replace(/\s+/g, ' ');
  let headline = -1;
  let best = 0.3;
  for (const [block, text] of texts.entries()) {
    const level = headingLevel(regions[(outline.blocks[block] as Block).container] as Region);
    if (level === 0 || text === '') continue;
    const merit = (title.includes(text) ? text.length / title.length : 0) + (level === 1 ? 0.5 : 0);
    if (merit <= best) continue;
    best = merit;
    headline = block;
  }
  return headline;
}

/** Facts about the whole page that the rows of its blocks draw on. */
interface Landmarks {
  headline: number;
  /** The smallest region with the headline and a fair part of the prose. */
  story: Span;
  wideCore: Span;
  /** The region with the most prose directly in it. */
  densest: Region;
  proseByGroup: Map<Region, number>;
  proseByPath: Map<number, number>;
  blocksByPath: Map<number, number>;
  copies: Map<number, number>;
  firstCopy: Map<number, number>;
  toProse: { back: Int32Array; ahead: Int32Array };
  toHeading: { back: Int32Array; ahead: Int32Array };
  wordScores: number[];
  wording: Totals;
}

function storyOf(survey: Survey, headline: Region | undefined): Span {
  let story = headline ?? (survey.regions[0] as Region);
  while (story.outer && survey.prose.of(story) < 0.25 * survey.prose.all) story = story.outer;
  return story;
}

function findLandmarks(survey: Survey, own: Region[], words: Lexicon): Landmarks {
  const { measures, regions, prose, texts } = survey;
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
  let densest = regions[0] as Region;
  for (const [group, amount] of proseByGroup) if (amount > (proseByGroup.get(densest) ?? 0)) densest = group;
  const headline = headlineOf(survey);
  const wordScores = texts.map((text) => words.score(leadingTerms(text)));
  return {
    headline,
    story: storyOf(survey, own[headline]),
    wideCore: coreOf(regions, prose, 0.85),
    densest,
    proseByGroup,
    proseByPath,
    blocksByPath,
    copies,
    firstCopy,
    toProse: distancesTo(own.length, (block) => (measures[block] as Measure).prose > 0),
    toHeading: distancesTo(own.length, (block) => headingLevel(own[block] as Region) > 0),
    wordScores,
    wording: new Totals(own.length, (block) => wordScores[block] as number),
  };
}

function putText(table: FeatureTable, survey: Survey, marks: Landmarks, block: number): void {
  const measure = survey.measures[block] as Measure;
  const text = survey.texts[block] as string;
  const { title, description } = survey.outline.head;
  const last = text.slice(-1);
  table.put(measure.size);
  table.putShare(measure.linked, measure.size);
  table.put(measure.links);
  table.put(measure.anchored);
  table.put(measure.strong);
  table.put(measure.emphasis);
  table.put(measure.code);
  table.put(measure.digits);
  table.put(measure.capitals);
  table.put(measure.stops);
  table.put(measure.commas);
  table.put(text.endsWith('...') ? 2 : ENDINGS.findIndex((endings) => endings.includes(last)));
  table.put(marks.wordScores[block] as number);
  table.put(marks.copies.get(measure.hash) as number);
  table.putFlag(marks.firstCopy.get(measure.hash) === block);
  table.putShare(title.includes(text) ? text.length : 0, title.length);
  table.putFlag(text.length > 30 && description.includes(text.slice(0, 30)));
}

function putMarkup(table: FeatureTable, block: Block, region: Region, names: Lexicon): void {
  const { tag } = region.container;
  table.putFlag(block.continues);
  table.put(block.inlineNames === '' ? 0 : names.score(nameTerms(block.inlineNames)));
  table.put(headingLevel(region));
  table.putFlag(tag === 'p');
  table.putFlag(tag === 'li');
  table.putFlag(tag === 'td' || tag === 'th');
  table.putFlag(tag === 'pre');
  table.put(region.container.images);
  table.put(region.alike);
  table.put(region.depth);
  table.put(region.nearestName);
  table.put(region.worstName);
  table.put(region.bestName);
  table.put(region.nameSum);
  for (const role of ROLES) table.putFlag(block.role === role);
  for (let bit = 0; bit < HINT_COUNT; bit++) table.put((region.hints >>> bit) & 1);
}

function putRegion(table: FeatureTable, survey: Survey, marks: Landmarks, region: Region): void {
  const size = survey.size.of(region);
  const blocks = region.end - region.first;
  table.putShare(size, blocks);
  table.putShare(survey.linked.of(region), size);
  table.putShare(survey.prose.of(region), survey.prose.all);
  table.putShare(size, survey.size.all);
  table.putShare(region.container.images, blocks);
  table.putShare(region.container.controls, blocks);
  table.putShare(marks.wording.of(region), blocks);
}

function putRegions(table: FeatureTable, survey: Survey, marks: Landmarks, region: Region): void {
  const group = groupOf(region);
  const { card } = region;
  putRegion(table, survey, marks, group);
  putRegion(table, survey, marks, group.outer ?? group);
  putRegion(table, survey, marks, region.branch ?? region);
  table.put(group.end - group.first);
  table.put(card?.alike ?? 0);
  table.put(card ? card.end - card.first : 0);
  table.put(card?.container.images ?? -1);
  table.putShare(card ? survey.linked.of(card) : 0, card ? survey.size.of(card) : 0);
  table.putShare(marks.proseByGroup.get(group) ?? 0, survey.prose.all);
  table.putShare(marks.proseByPath.get(region.path) ?? 0, survey.prose.all);
  table.put(marks.blocksByPath.get(region.path) as number);
}

function putPosition(table: FeatureTable, survey: Survey, marks: Landmarks, block: number): void {
  const { size, prose, linked } = survey;
  const { headline } = marks;
  table.putShare(size.before(block), size.all);
  table.putShare(prose.before(block), prose.all);
  table.putShare(prose.all - prose.before(block + 1), prose.all);
  table.put(headline < 0 ? 0.5 : block - headline);
  table.put(headline < 0 ? 0 : prose.between(headline, block));
  table.put(offsetFrom(survey.core, block));
  table.put(offsetFrom(marks.wideCore, block));
  table.put(offsetFrom(marks.densest, block));
  table.put(offsetFrom(marks.story, block));
  table.put(marks.toProse.back[block] as number);
  table.put(marks.toProse.ahead[block] as number);
  const sinceHeading = marks.toHeading.back[block] as number;
  table.put(sinceHeading);
  table.put(block < sinceHeading ? 0 : (marks.wordScores[block - sinceHeading] as number));
  for (let side = -1; side <= 1; side += 2) {
    const neighbour = block + side;
    const first = side < 0 ? block - WINDOW : block + 1;
    table.put(size.between(neighbour, neighbour + 1));
    table.putShare(linked.between(neighbour, neighbour + 1), size.between(neighbour, neighbour + 1));
    table.put(size.between(first, first + WINDOW));
    table.putShare(linked.between(first, first + WINDOW), size.between(first, first + WINDOW));
    table.put(marks.wording.between(first, first + WINDOW));
  }
}

function pageFeatures(survey: Survey, marks: Landmarks): number[] {
  const { outline, size, prose, linked } = survey;
  const { type, metas, scripts } = outline.head;
  const roleSize = new Map<string, number>();
  for (const [block, { role }] of outline.blocks.entries())
    tally(roleSize, role, size.between(block, block + 1));
  return [
    size.all,
    prose.all,
    linked.all / size.all,
    prose.all / size.all,
    prose.of(marks.densest) / (prose.all || 1),
    (marks.proseByGroup.get(marks.densest) ?? 0) / (prose.all || 1),
    (roleSize.get('main') ?? 0) / size.all,
    (roleSize.get('comments') ?? 0) / size.all,
    metas,
    scripts,
    type.includes('article') ? 1 : 0,
    type.includes('product') ? 1 : 0,
    outline.containers.filter(({ tag }) => tag === 'article').length,
    outline.containers.some(({ tag, attributes }) => tag === 'main' || attributes.role === 'main') ? 1 : 0,
  ];
}

/** Fills the first `BLOCK_FEATURES` columns: what a block, its containers and its page look like. */
export function putBlockFeatures(table: FeatureTable, survey: Survey, lexicons: Lexicons): void {
  const { blocks } = survey.outline;
  const own = blocks.map(({ container }) => survey.regions[container] as Region);
  const marks = findLandmarks(survey, own, lexicons.words);
  const page = pageFeatures(survey, marks);
  for (const [block, region] of own.entries()) {
    table.seek(block);
    putText(table, survey, marks, block);
    putMarkup(table, blocks[block] as Block, region, lexicons.names);
    putRegions(table, survey, marks, region);
    putPosition(table, survey, marks, block);
    for (const value of page) table.put(value);
    table.expect(block, BLOCK_FEATURES);
  }
}
