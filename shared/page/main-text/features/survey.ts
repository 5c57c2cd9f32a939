import { type Container, type PageBlocks, visibleText } from '../../text/blocks.ts';
import { hintsOfNames, hintsOfTag, namesOf, nameTerms } from './hints.ts';
import { hashText, type Lexicon } from './lexicon.ts';
import { coreOf, type Measure, measureBlock, type Span, Totals } from './measures.ts';
import type { Claims } from './page-claims.ts';

/** A container, with what it inherits from those around it. */
export interface Region extends Span {
  container: Container;
  /** The nearest region around it that holds more blocks. The page has none. */
  outer: Region | undefined;
  /** The largest region around it, or itself, that does not hold the page's core. */
  branch: Region | undefined;
  /** The nearest region around it, or itself, that is one of three or more siblings of a kind. */
  card: Region | undefined;
  /** How many of its siblings have its tag and first class, itself included. */
  alike: number;
  /** A hash of the tags and first classes on the way down to it. */
  path: number;
  /** Steps down from the last region that holds the core. */
  depth: number;
  hints: number;
  /** The lexicon's scores: of the nearest named container, and over those from `branch` down. */
  nearestName: number;
  worstName: number;
  bestName: number;
  nameSum: number;
}

/** A page, measured once for all the features. */
export interface Survey {
  pageBlocks: PageBlocks;
  claims: Claims;
  texts: string[];
  measures: Measure[];
  /** By container. */
  regions: Region[];
  size: Totals;
  linked: Totals;
  prose: Totals;
  /** The innermost container with most of the prose. */
  core: Span;
}

/** What a container is by itself and among its siblings. */
interface Looks {
  names: { score: number; hints: number } | undefined;
  kind: number;
  alike: number;
}

const CORE_SHARE = 0.6;
const CARD_SIBLINGS = 3;

/** A hash of a container's tag and first class, less the digits that may number a page or an item. */
function kindOf({ tag, attributes }: Container): number {
  const name = tag === 'body' ? undefined : /[^\s\d]+/.exec(attributes.class ?? '')?.[0];
  return name ? hashText(name, hashText(tag)) : hashText(tag);
}

export function combine(outer: number, inner: number): number {
  return (Math.imul(outer, 0x9e3779b1) ^ inner) >>> 2;
}

export function tally<Key>(totals: Map<Key, number>, key: Key, amount: number): void {
  totals.set(key, (totals.get(key) ?? 0) + amount);
}

function nameReader(lexicon: Lexicon): (container: Container) => Looks['names'] {
  const known = new Map<string, { score: number; hints: number }>();
  return (container) => {
    const names = namesOf(container);
    if (names === '') return undefined;
    let reading = known.get(names);
    if (!reading) {
      const terms = nameTerms(names);
      reading = { score: lexicon.score(terms), hints: hintsOfNames(terms) };
      known.set(names, reading);
    }
    return reading;
  };
}

/** A container that holds the page's core names the layout, and hands down only what its tag says. */
function regionWithin(parent: Region | undefined, container: Container, own: Looks, core: Span): Region {
  const { first, end } = container;
  const { names, kind, alike } = own;
  const holdsCore = first <= core.first && end >= core.end;
  const isWrapped = parent?.first === first && parent.end === end;
  const score = names?.score ?? 0;
  const inherited = parent?.branch ? parent : undefined;
  const region: Region = {
    first,
    end,
    container,
    outer: isWrapped ? parent.outer : parent,
    branch: parent?.branch,
    card: parent?.card,
    alike,
    path: combine(parent?.path ?? 0, kind),
    depth: holdsCore ? 0 : (parent?.depth ?? 0) + (isWrapped ? 0 : 1),
    hints: (parent?.hints ?? 0) | hintsOfTag(container) | (holdsCore ? 0 : (names?.hints ?? 0)),
    nearestName: names ? score : (parent?.nearestName ?? 0),
    worstName: Math.min(score, inherited?.worstName ?? 0),
    bestName: Math.max(score, inherited?.bestName ?? 0),
    nameSum: score + (inherited?.nameSum ?? 0),
  };
  if (!holdsCore) region.branch ??= region;
  if (alike >= CARD_SIBLINGS && end - first > 1) region.card = region;
  return region;
}

function regionsOf(containers: Container[], core: Span, lexicon: Lexicon): Region[] {
  const readNames = nameReader(lexicon);
  const kinds = containers.map(kindOf);
  const families = containers.map(({ parent }, index) => combine(parent, kinds[index] as number));
  const familySizes = new Map<number, number>();
  for (const family of families) tally(familySizes, family, 1);
  const regions: Region[] = [];
  for (const [index, container] of containers.entries()) {
    const alike = familySizes.get(families[index] as number) as number;
    const own = { names: readNames(container), kind: kinds[index] as number, alike };
    regions.push(
      regionWithin(container.parent < 0 ? undefined : regions[container.parent], container, own, core),
    );
  }
  return regions;
}

export function surveyPage(pageBlocks: PageBlocks, claims: Claims, names: Lexicon): Survey {
  const { blocks, containers } = pageBlocks;
  const texts = blocks.map(({ text, runs }) => visibleText(text, runs));
  const measures = blocks.map(({ runs }, block) => measureBlock(texts[block] as string, runs));
  const size = new Totals(blocks.length, (block) => (measures[block] as Measure).size);
  const linked = new Totals(blocks.length, (block) => (measures[block] as Measure).linked);
  const prose = new Totals(blocks.length, (block) => (measures[block] as Measure).prose);
  const core = coreOf(containers, prose, CORE_SHARE);
  return {
    pageBlocks,
    claims,
    texts,
    measures,
    regions: regionsOf(containers, core, names),
    size,
    linked,
    prose,
    core,
  };
}

/** The smallest region that holds a block and at least one other. */
export function groupOf(region: Region): Region {
  return region.end - region.first > 1 ? region : (region.outer ?? region);
}

export function headingLevel({ container: { tag } }: Region): number {
  return tag.length === 2 && tag[0] === 'h' ? Number(tag[1]) || 0 : 0;
}
