import type { CookedBlock } from '../text/cooked-page.ts';
import { FeatureTable } from './forest.ts';
import { type Measure, type Span, Totals } from './measures.ts';
import { type Novelty, noveltyOf, type PageDigest, type Slot } from './page-digest.ts';
import type { SiteEvidence, SlotEvidence } from './site-evidence.ts';

/** Which way each feature may move the odds: few sites can be trained on, and this keeps their quirks out. */
export const SITE_TRENDS: readonly number[] = [
  ...[0, 0, 0, 0, -1, -1],
  ...[1, 1, 1, 1, 1, 1],
  ...[1, 1, 1, 1, 1, 1],
  ...[1, 1, 1, 1, 1, 1],
];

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

function standingsOf(digest: PageDigest, novelty: Novelty, evidence: SiteEvidence): Standing[] {
  const standings: Standing[] = [];
  for (const slot of digest.slots) {
    const outer = slot.parent < 0 ? undefined : standings[slot.parent];
    const known = evidence.slots[slot.keys[0] as number] ?? evidence.slots[slot.keys[1] ?? -1];
    const seen = known ?? ownEvidence(slot, digest, novelty);
    const isSingle = seen.instances < FIXTURE.instances;
    const isFixture = isSingle && seen.pages > FIXTURE.pages;
    const isHome = isSingle && seen.massShare > HOME_SHARE;
    const fit = isSingle ? (2 * seen.chance * seen.massShare) / (seen.chance + seen.massShare || 1) : 0;
    const inherited = outer?.part ? outer.leastChance : 1;
    standings.push({
      slot: known ?? outer?.slot ?? seen,
      fixture: isFixture || !outer ? seen : outer.fixture,
      part: outer?.part ?? (isHome || !outer ? undefined : seen),
      group: slot.end - slot.first > 1 || !outer ? slot : outer.group,
      leastChance: Math.min(known || !outer?.part ? seen.chance : 1, inherited),
      fit: Math.max(known || !outer?.part ? fit : 0, outer?.fit ?? 0),
    });
  }
  return standings;
}

function putSlot(table: FeatureTable, { chance, novelty }: SlotEvidence): void {
  table.put(chance);
  table.put(novelty);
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
  const table = new FeatureTable(chosen.length, SITE_TRENDS.length);
  for (const [row, block] of chosen.entries()) {
    const { odds, setting } = blocks[block] as CookedBlock;
    const measure = digest.measures[block] as Measure;
    const { slot, fixture, part = slot, group, leastChance, fit } = standingOf(block);
    table.put(odds);
    table.put(measure.size);
    table.putShare(measure.linked, measure.size);
    table.put(setting.heading ?? 0);
    table.put(recurrence[block] as number);
    table.put(evidence.texts[digest.leads[block] as number] ?? 0);

    putSlot(table, slot);
    putSlot(table, fixture);
    putSlot(table, part);

    table.put(leastChance);
    table.put(fit);
    table.put(fit - bestFit);
    table.put(part.massShare);
    table.putShare(novel.of(group), size.of(group));
    table.putShare(mass.of(group), size.of(group));

    const [before, after] = [likely.before(block), likely.all - likely.before(block + 1)];
    table.putShare(novel.between(block - WINDOW, block), size.between(block - WINDOW, block));
    table.putShare(novel.between(block + 1, block + 1 + WINDOW), size.between(block + 1, block + 1 + WINDOW));
    table.putShare(Math.min(before, after), likely.all);
    table.putShare(after, likely.all);
    table.putShare(likely.between(block, block + 1), likely.all);
    table.put(Number(setting.table !== undefined || setting.language !== undefined));
    table.expect(row, SITE_TRENDS.length);
  }
  return table;
}
