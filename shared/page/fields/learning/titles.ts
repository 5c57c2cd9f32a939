import { FLAG } from '../draft/boxes.ts';
import { type Blank, distinctValues, isKnown, someSlots } from './blanks.ts';
import { isAddress } from './field-tests.ts';

type Sign = [isShown: (blank: Blank) => unknown, weight: number];

const PAGE_SIGNS: Sign[] = [
  [({ flags }) => flags & FLAG.inTitle, 2],
  [({ flags }) => flags & FLAG.topHeading, 2],
  [({ flags }) => flags & FLAG.heading, 1],
  [({ hint }) => hint === 'title', 0.5],
];

const ITEM_SIGNS: Sign[] = [
  [({ flags }) => flags & FLAG.heading, 2],
  [({ flags, shape }) => flags & FLAG.link && shape !== 'date', 1.5],
  [({ hint }) => hint === 'title', 2],
  [(blank) => blank.shape === 'text' && !isKnown(blank) && !blank.label, 0.5],
];

/** The blank that names each record. */
export function titleOf(blanks: Blank[], records: number, areItems: boolean): Blank | undefined {
  let best: [Blank | undefined, number] = [undefined, 0];
  for (const blank of blanks) {
    const score = mayBeTitle(blank, records) ? scoreOf(blank, records, areItems) : 0;
    if (score > best[1]) best = [blank, score];
  }
  return best[0];
}

function mayBeTitle(blank: Blank, records: number): boolean {
  const { flags, slots, shape, first } = blank;
  if (flags & (FLAG.image | FLAG.prose) || shape === 'price' || blank.isLabelSure || isAddress(blank))
    return false;
  if (/^[\d.,]+ (?:reviews?|ratings?)$/i.test(first.values[0] ?? '')) return false;
  return slots.size >= 0.5 * records && (records === 1 || distinctValues(blank) > 1);
}

function scoreOf(blank: Blank, records: number, areItems: boolean): number {
  const signs = (areItems ? ITEM_SIGNS : PAGE_SIGNS).reduce(
    (sum, [isShown, weight]) => (isShown(blank) ? sum + weight : sum),
    0,
  );
  const some = someSlots(blank);
  const length =
    some.reduce((sum, { values: [value = ''] }) => sum + Math.min(value.length, 60), 0) / some.length;
  const variety = distinctValues(blank) / blank.slots.size;
  // A card's name may be plain text, which differs on every card.
  const least = areItems && variety > 0.9 && length > 8 ? 0.5 : 1.5;
  if (signs < least) return 0;
  return (
    (signs + length / 60) *
    Math.sqrt(variety) *
    (blank.slots.size / records) *
    (blank.flags & FLAG.aside ? 0.7 : 1)
  );
}
