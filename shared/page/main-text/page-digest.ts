import type { CookedBlock, CookedPage } from '../text/cooked-page.ts';
import { probabilityOf } from './features/forest.ts';
import { hashText } from './features/lexicon.ts';
import { type Measure, measureBlock, type Span, Totals } from './features/measures.ts';

export interface Slot extends Span {
  parent: number;
  /** The most telling first. */
  keys: number[];
}

/** What is compared between the pages of a site. It holds none of the text. */
export interface PageDigest {
  measures: Measure[];
  /** By block: a hash of its first words, less their digits. */
  leads: number[];
  /** By container. */
  slots: Slot[];
  size: Totals;
  /** The expected size of the main text. */
  mass: Totals;
}

const LEAD_LENGTH = 14;

function leadOf(text: string): number {
  return hashText(text.slice(0, LEAD_LENGTH).replace(/\d+/g, ''), LEAD_LENGTH);
}

export function digestPage({ containers }: CookedPage, blocks: CookedBlock[]): PageDigest {
  const measures = blocks.map(({ visible, runs }) => measureBlock(visible, runs));
  const slots = containers.parents.map((parent, index): Slot => {
    const slot = containers.slots[index] as number;
    const named = containers.namedSlots[index];
    return { parent, first: blocks.length, end: 0, keys: named === undefined ? [slot] : [named, slot] };
  });
  const widen = (slot: Slot | undefined, first: number, end: number): void => {
    if (!slot) return;
    slot.first = Math.min(slot.first, first);
    slot.end = Math.max(slot.end, end);
  };
  for (const [block, { container }] of blocks.entries()) widen(slots[container], block, block + 1);
  for (const { parent, first, end } of slots.toReversed()) widen(slots[parent], first, end);
  const sizeOf = (block: number): number => (measures[block] as Measure).size;
  return {
    measures,
    leads: blocks.map(({ visible }) => leadOf(visible)),
    slots,
    size: new Totals(blocks.length, sizeOf),
    mass: new Totals(
      blocks.length,
      (block) => sizeOf(block) * probabilityOf((blocks[block] as CookedBlock).odds),
    ),
  };
}

/** A page's text, split by how much of it the site's other pages share. */
export interface Novelty {
  /** By block: the share of the other pages that have its text. */
  recurrence: number[];
  novel: Totals;
  novelMass: Totals;
}

export function noveltyOf({ measures, size, mass }: PageDigest, texts: Record<number, number>): Novelty {
  const recurrence = measures.map(({ hash }) => texts[hash] ?? 0);
  const novelPart = (amount: Totals): Totals =>
    new Totals(
      measures.length,
      (block) => amount.between(block, block + 1) * (1 - (recurrence[block] as number)),
    );
  return { recurrence, novel: novelPart(size), novelMass: novelPart(mass) };
}
