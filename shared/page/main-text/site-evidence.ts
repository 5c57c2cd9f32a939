import { type CookedPage, unpackBlocks } from '../text/cooked-page.ts';
import { tally } from './features/survey.ts';
import { digestPage, noveltyOf, type PageDigest } from './page-digest.ts';

/** How many of a site's first documents make its sample. */
export const EVIDENCE_PAGES = 200;

const MAX_TEXTS = 5000;
const MAX_SLOTS = 1500;
const MAX_NOTICES = 100;
/** What is on fewer of the pages than this tells nothing about the site. */
const MIN_SHARE = 0.03;
/** A page with this much of its main text on one earlier page is a copy of it, and no second witness. */
const COPY_SHARE = 0.75;
const TRUSTED_PROSE = 1000;
const SITE_NAME = { pages: 3, share: 0.4 };
const NOTICE = { pages: 4, share: 0.8 };

/** A place in the site's markup. All but `pages` are means over the pages that have it. */
export interface SlotEvidence {
  /** The share of the pages that have it. */
  pages: number;
  instances: number;
  /** How likely its text is to be main content, by each page alone. */
  chance: number;
  /** The share of its text that other pages do not repeat. */
  novelty: number;
  /** Its share of the page's unrepeated main text. */
  massShare: number;
}

/** What recurs across a site. JSON, with texts and slots by their hashes. */
export interface SiteEvidence {
  /** Those of the sample that are no copy of another. */
  pages: number;
  /** For a block's text, or its first words, the share of the other pages that have it too. */
  texts: Record<number, number>;
  slots: Record<number, SlotEvidence>;
  /** By template, and under '' for the whole site: the paragraphs that nearly all of its pages repeat. */
  notices: Record<string, number[]>;
  /** The headlines that most pages have. */
  siteNames: string[];
}

interface Witness extends PageDigest {
  templateId: string | undefined;
  headline: string | undefined;
}

function rounded(value: number): number {
  return Math.round(value * 1000) / 1000;
}

function commonest(
  counts: Map<number, number>,
  fewest: number,
  limit: number,
): [key: number, count: number][] {
  return [...counts]
    .filter(([, count]) => count >= fewest)
    .sort((a, b) => b[1] - a[1])
    .slice(0, limit);
}

function withoutCopies(sample: Iterable<{ cooked: CookedPage; templateId?: string }>): Witness[] {
  const witnesses: Witness[] = [];
  const holders = new Map<number, number[]>();
  for (const { cooked, templateId } of sample) {
    const blocks = unpackBlocks(cooked);
    const digest = digestPage(cooked, blocks);
    const massByText = new Map<number, number>();
    for (const [block, { hash }] of digest.measures.entries()) {
      tally(massByText, hash, digest.mass.between(block, block + 1));
    }
    const shared = new Float64Array(witnesses.length);
    for (const [hash, mass] of massByText) {
      for (const holder of holders.get(hash) ?? []) shared[holder] = (shared[holder] as number) + mass;
    }
    if (digest.size.all === 0 || shared.some((mass) => mass >= COPY_SHARE * digest.mass.all)) continue;
    for (const hash of massByText.keys()) {
      if (!holders.get(hash)?.push(witnesses.length)) holders.set(hash, [witnesses.length]);
    }
    witnesses.push({ ...digest, templateId, headline: blocks[cooked.blocks.headline]?.visible });
  }
  return witnesses;
}

function textsOf({ measures, leads }: PageDigest): number[] {
  return [...measures.map(({ hash }) => hash), ...leads];
}

function paragraphsOf({ measures }: PageDigest): number[] {
  return measures.filter(({ prose, stops }) => prose > 0 && stops > 0).map(({ hash }) => hash);
}

function countTexts(pages: PageDigest[], hashesOf: (page: PageDigest) => number[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const page of pages) for (const hash of new Set(hashesOf(page))) tally(counts, hash, 1);
  return counts;
}

/** A page with next to no prose can only guess where its main text is, so it has little say. */
function trustIn({ measures, mass }: PageDigest): number {
  const prose = measures.reduce(
    (sum, measure, block) => sum + (measure.prose && mass.between(block, block + 1)),
    0,
  );
  return 0.03 + Math.min(1, prose / TRUSTED_PROSE) * (prose / mass.all);
}

/** Each slot's evidence from one page, with the weight of that page for `pages`. */
function slotsOn(page: PageDigest, texts: SiteEvidence['texts']): Map<number, SlotEvidence> {
  const { novel, novelMass } = noveltyOf(page, texts);
  const trust = trustIn(page);
  const sums = new Map<
    number,
    { instances: number; size: number; mass: number; novel: number; novelMass: number }
  >();
  for (const slot of page.slots) {
    if (page.size.of(slot) === 0) continue;
    for (const key of slot.keys) {
      const sum = sums.get(key) ?? { instances: 0, size: 0, mass: 0, novel: 0, novelMass: 0 };
      sum.instances++;
      sum.size += page.size.of(slot);
      sum.mass += page.mass.of(slot);
      sum.novel += novel.of(slot);
      sum.novelMass += novelMass.of(slot);
      sums.set(key, sum);
    }
  }
  return new Map(
    sums.entries().map(([key, sum]) => [
      key,
      {
        pages: trust,
        instances: sum.instances,
        chance: sum.mass / sum.size,
        novelty: sum.novel / sum.size,
        massShare: sum.novelMass / (novelMass.all || 1),
      },
    ]),
  );
}

function gatherSlots(
  witnesses: Witness[],
  texts: SiteEvidence['texts'],
  fewest: number,
): SiteEvidence['slots'] {
  if (witnesses.length < fewest) return {};
  const pages = witnesses.map((page) => slotsOn(page, texts));
  const counts = new Map<number, number>();
  for (const page of pages) for (const key of page.keys()) tally(counts, key, 1);
  const slots: SiteEvidence['slots'] = {};
  for (const [key, count] of commonest(counts, fewest, MAX_SLOTS)) {
    const sightings = pages.flatMap((page) => page.get(key) ?? []);
    const weight = sightings.reduce((sum, sighting) => sum + sighting.pages, 0);
    const mean = (field: keyof SlotEvidence): number =>
      rounded(sightings.reduce((sum, sighting) => sum + sighting[field] * sighting.pages, 0) / weight);
    slots[key] = {
      pages: rounded(count / pages.length),
      instances: mean('instances'),
      chance: mean('chance'),
      novelty: mean('novelty'),
      massShare: mean('massShare'),
    };
  }
  return slots;
}

function gatherNotices(witnesses: Witness[]): SiteEvidence['notices'] {
  const groups = Map.groupBy(witnesses, ({ templateId }) => templateId ?? '').set('', witnesses);
  const notices: SiteEvidence['notices'] = {};
  for (const [templateId, pages] of groups) {
    if (pages.length < NOTICE.pages) continue;
    const repeated = commonest(countTexts(pages, paragraphsOf), NOTICE.share * pages.length, MAX_NOTICES);
    notices[templateId] = repeated.map(([hash]) => hash);
  }
  return notices;
}

function gatherSiteNames(witnesses: Witness[]): string[] {
  return [...Map.groupBy(witnesses, ({ headline }) => headline)].flatMap(([headline, { length }]) =>
    headline && length >= Math.max(SITE_NAME.pages, SITE_NAME.share * witnesses.length) ? [headline] : [],
  );
}

export function gatherEvidence(sample: Iterable<{ cooked: CookedPage; templateId?: string }>): SiteEvidence {
  const witnesses = withoutCopies(sample);
  const pages = witnesses.length;
  const fewest = Math.max(2, MIN_SHARE * pages);
  const texts: SiteEvidence['texts'] = {};
  for (const [hash, count] of commonest(countTexts(witnesses, textsOf), fewest, MAX_TEXTS)) {
    texts[hash] = rounded((count - 1) / (pages - 1));
  }
  return {
    pages,
    texts,
    slots: gatherSlots(witnesses, texts, fewest),
    notices: gatherNotices(witnesses),
    siteNames: gatherSiteNames(witnesses),
  };
}
