import type { CookedBlock } from '../text/cooked-page.ts';
import { FeatureTable } from './features/feature-table.ts';
import { type Measure, type Span, Totals } from './features/measures.ts';
import { type Novelty, noveltyOf, type PageDigest, type Slot } from './page-digest.ts';
import type { SiteEvidence, SlotEvidence } from './site-evidence.ts';

const SITE_FEATURES = 24;

/** Which way a feature may move the odds: few sites can be trained on, and this keeps their quirks out. */
export function siteTrend(feature: string): number {
  if (feature.startsWith('block.')) return 0;
  return feature.startsWith('recurrence.') ? -1 : 1;
}

const WINDOW = 3;
const FIXTURE = { instances: 2.5, pages: 0.25 };
const HOME_SHARE = 0.6;

/** What the site says of a container and of those around it. */
interface Standing {
  /** Of the nearest container that the site knows. */
  slot: SlotEvidence;
  /** Of the nearest fixture: a container that is on many pages, and about once on each. */
  fixture: SlotEvidence;
  /** Of the largest container around it that is not, across the site, the home of the main text. */
  part: SlotEvidence | undefined;
  /** The nearest container with more than one block. */
  group: Span;
  leastChance: number;
  /** The best that any container around it fits the site's main text, by F1. */
  fit: number;
}

/** A container that no other page has speaks for itself. */
function ownEvidence(slot: Slot, { size, mass }: PageDigest, { novel, novelMass }: Novelty): SlotEvidence {
  const amount = size.of(slot) || 1;
  return {
    pages: 0,
    instances: 1,
    chance: mass.of(slot) / amount,
    novelty: novel.of(slot) / amount,
    massShare: novelMass.of(slot) / (novelMass.all || 1),
  };
}

/** `known` is what the site says of the container, and `seen` that or else what it says of itself. */
function standingWithin(
  outer: Standing,
  slot: Slot,
  seen: SlotEvidence,
  known: SlotEvidence | undefined,
): Standing {
  const isSingle = seen.instances < FIXTURE.instances;
  const counts = known !== undefined || !outer.part;
  return {
    slot: known ?? outer.slot,
    fixture: isSingle && seen.pages > FIXTURE.pages ? seen : outer.fixture,
    part: outer.part ?? (isSingle && seen.massShare > HOME_SHARE ? undefined : seen),
    group: slot.end - slot.first > 1 ? slot : outer.group,
    leastChance: Math.min(counts ? seen.chance : 1, outer.part ? outer.leastChance : 1),
    fit: Math.max(counts ? fitOf(seen) : 0, outer.fit),
  };
}

function fitOf({ instances, chance, massShare }: SlotEvidence): number {
  return instances < FIXTURE.instances ? (2 * chance * massShare) / (chance + massShare || 1) : 0;
}

function standingsOf(digest: PageDigest, novelty: Novelty, evidence: SiteEvidence): Standing[] {
  const standings: Standing[] = [];
  for (const slot of digest.slots) {
    const outer = slot.parent < 0 ? undefined : standings[slot.parent];
    const known = evidence.slots[slot.keys[0] as number] ?? evidence.slots[slot.keys[1] ?? -1];
    const seen = known ?? ownEvidence(slot, digest, novelty);
    standings.push(
      outer
        ? standingWithin(outer, slot, seen, known)
        : {
            slot: seen,
            fixture: seen,
            part: undefined,
            group: slot,
            leastChance: seen.chance,
            fit: fitOf(seen),
          },
    );
  }
  return standings;
}

function putSlot(table: FeatureTable, subject: string, { chance, novelty }: SlotEvidence): void {
  table.subject = subject;
  table.put('chance', chance);
  table.put('novelty', novelty);
}

/** A row for each of the blocks in `chosen`: how its text and its containers fare on the site's other pages. */
export function siteFeatures(
  blocks: CookedBlock[],
  chosen: number[],
  digest: PageDigest,
  evidence: SiteEvidence,
): FeatureTable {
  const { size, mass } = digest;
  const novelty = noveltyOf(digest, evidence.texts);
  const { novel, recurrence } = novelty;
  const standings = standingsOf(digest, novelty, evidence);
  const standingOf = (block: number): Standing =>
    standings[(blocks[block] as CookedBlock).container] as Standing;
  const likely = new Totals(
    blocks.length,
    (block) => novel.between(block, block + 1) * standingOf(block).leastChance ** 3,
  );
  const bestFit = standings.reduce((best, { fit }) => Math.max(best, fit), 0);
  const table = new FeatureTable(chosen.length, SITE_FEATURES);
  for (const [row, block] of chosen.entries()) {
    const { odds, setting } = blocks[block] as CookedBlock;
    const measure = digest.measures[block] as Measure;
    const { slot, fixture, part = slot, group, leastChance, fit } = standingOf(block);
    table.subject = 'block';
    table.put('odds', odds);
    table.put('size', measure.size);
    table.putShare('linkedShare', measure.linked, measure.size);
    table.put('heading', setting.heading ?? 0);
    table.subject = 'recurrence';
    table.put('text', recurrence[block] as number);
    table.put('lead', evidence.texts[digest.leads[block] as number] ?? 0);

    putSlot(table, 'slot', slot);
    putSlot(table, 'fixture', fixture);
    putSlot(table, 'part', part);
    table.put('massShare', part.massShare);

    table.subject = 'containers';
    table.put('leastChance', leastChance);
    table.put('fit', fit);
    table.put('belowBestFit', fit - bestFit);
    table.putShare('groupNovelty', novel.of(group), size.of(group));
    table.putShare('groupChance', mass.of(group), size.of(group));
    table.putFlag('isTableOrCode', setting.table !== undefined || setting.language !== undefined);

    const [before, after] = [likely.before(block), likely.all - likely.before(block + 1)];
    table.subject = 'novel';
    table.putShare('windowBefore', novel.between(block - WINDOW, block), size.between(block - WINDOW, block));
    table.putShare(
      'windowAfter',
      novel.between(block + 1, block + 1 + WINDOW),
      size.between(block + 1, block + 1 + WINDOW),
    );
    table.putShare('lesserSide', Math.min(before, after), likely.all);
    table.putShare('after', after, likely.all);
    table.putShare('own', likely.between(block, block + 1), likely.all);
    table.endRow(row);
  }
  return table;
}
