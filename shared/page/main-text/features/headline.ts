import { isSiteMark, letterPairs, likeness } from '../../dom/title-likeness.ts';
import type { Role } from '../../layout/areas.ts';
import type { Block, Container } from '../../text/page-blocks.ts';
import type { Measure, Totals } from './measures.ts';
import type { Claims } from './page-claims.ts';
import { headingLevel, type Region, type Survey } from './survey.ts';

/** A block that may be the page's headline. */
export interface Candidate {
  block: number;
  merit: number;
  namesSite: boolean;
}

const MAX_LENGTH = 300;
const MAX_SITE_NAME = 50;
const EARLY_HEADINGS = 8;
const MAX_CANDIDATES = 60;
const LEVEL_MERITS = [0, 1.2, 0.6, 0.45, 0.3, 0.3, 0.3];
const ROLE_MERITS: Record<Role, number> = {
  title: 0.4,
  main: 0.2,
  form: 0,
  header: -0.4,
  sidebar: -0.6,
  navigation: -0.8,
  comments: -0.8,
  footer: -1,
  advertisement: -1,
};
const SITE_NAME_MERIT = -2.5;
const LEAST_MERIT = 0.65;
const TITLE_SEPARATOR = /\s[-–—»·/]\s|\s?(?:[|｜[]|::)\s?|:\s/;

/** What a page is called, against which its blocks are compared. */
interface Namings {
  /** Its title, the title's first and longest parts, and what its markup calls it. */
  all: string[];
  pairs: Set<number>[];
  /** The title's last part of several, which is as a rule the site's name. */
  last: string | undefined;
}

function namingsOf({ title, names, siteName }: Claims): Namings {
  const every = title.split(TITLE_SEPARATOR);
  const parts = every.filter((part) => part !== siteName);
  const longest = parts.reduce((best, part) => (part.length > best.length ? part : best), '');
  const all = [...new Set([title, longest, parts[0] ?? '', ...names])].filter(Boolean);
  return { all, pairs: all.map(letterPairs), last: every.slice(1).at(-1)?.replace(/\]$/, '') };
}

function isRepeated(text: string, { all }: Namings): boolean {
  return all.some((naming) =>
    naming.length < text.length
      ? 2 * naming.length > text.length && text.startsWith(naming)
      : 3 * text.length > naming.length && naming.includes(text),
  );
}

function isSiteName({ pageBlocks, claims, texts }: Survey, block: number): boolean {
  const text = texts[block] as string;
  if (text === claims.siteName) return true;
  if (text.length > MAX_SITE_NAME) return false;
  const { container, runs, inlineNames } = pageBlocks.blocks[block] as Block;
  const own = pageBlocks.containers[container] as Container;
  const parent = pageBlocks.containers[own.parent];
  const marks = [own.attributes, { class: inlineNames, href: runs[0]?.[3] ?? '' }];
  if (parent && parent.tag !== 'body' && parent.end - parent.first <= 2) marks.push(parent.attributes);
  // Some themes call a post's title `blog-title`, and some shops a product's `brand-name`.
  const isPageName = claims.names.includes(text) && runs[0]?.[3] === undefined && claims.siteName !== '';
  return !isPageName && marks.some(isSiteMark);
}

function candidateAt(survey: Survey, block: number, level: number, namings: Namings): Candidate {
  const text = survey.texts[block] as string;
  const own = letterPairs(text);
  const echo = Math.max(0, ...namings.pairs.map((naming) => likeness(own, naming)));
  const { linked, size } = survey.measures[block] as Measure;
  const namesSite = isSiteName(survey, block);
  const merit =
    (LEVEL_MERITS[level] as number) +
    (echo > 0 && text !== namings.last ? 0.3 + echo : 0) +
    ROLE_MERITS[(survey.pageBlocks.blocks[block] as Block).role] +
    (linked > size / 2 ? -0.3 : 0) +
    (namesSite ? SITE_NAME_MERIT : 0);
  return { block, merit, namesSite };
}

/** The high headings, and the other blocks that the title repeats, since many a shop sets a product's name in a `<div>`. */
export function headlineCandidates(survey: Survey): Candidate[] {
  const { pageBlocks, regions, texts, claims } = survey;
  const namings = namingsOf(claims);
  const candidates: Candidate[] = [];
  for (const [block, text] of texts.entries()) {
    if (text === '' || text.length > MAX_LENGTH) continue;
    const { container, role } = pageBlocks.blocks[block] as Block;
    const level = headingLevel(regions[container] as Region);
    const isEarlyHeading =
      level > 0 && level <= 3 && ROLE_MERITS[role] > -0.5 && candidates.length < EARLY_HEADINGS;
    if (level === 1 || role === 'title' || isEarlyHeading || isRepeated(text, namings)) {
      if (candidates.push(candidateAt(survey, block, level, namings)) === MAX_CANDIDATES) break;
    }
  }
  return candidates;
}

/** The best candidate that has little of `content` before it, and little else between it and that. -1 if there is none. */
export function chooseHeadline(candidates: Candidate[], content: Totals): number {
  let headline = -1;
  let best = LEAST_MERIT;
  for (const { block, merit } of candidates) {
    const before = content.before(block) / (content.all || 1);
    const leads = content.between(block + 1, block + 12) > Math.min(100, content.all / 10);
    const score = merit - Math.min(0.8, 2 * before) + (leads ? 0.1 : -0.1);
    if (score > best) [headline, best] = [block, score];
  }
  return headline;
}
