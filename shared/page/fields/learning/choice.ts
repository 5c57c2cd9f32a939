/** Chooses the fields among a kind's blanks. */
import { FLAG } from '../draft/boxes.ts';
import { type Blank, distinctValues, isKnown, someSlots, wholeValue } from './blanks.ts';
import { shareOf } from './counts.ts';
import { FEW_RECORDS, isField, isRunningText, type Setting } from './field-tests.ts';
import type { Slot } from './slots.ts';
import { titleOf } from './titles.ts';

export interface Choice extends Pick<Setting, 'title' | 'rowPaths'> {
  /** The more certain first. */
  fields: Blank[];
}

export function chooseFields(blanks: Blank[], records: number, areItems: boolean): Choice {
  const title = titleOf(blanks, records, areItems);
  const setting: Setting = { records, areItems, title, rowPaths: rowPathsOf(blanks, records) };
  const image = blanks
    .filter((blank) => isPicture(blank, records))
    .sort((a, b) => a.first.place - b.first.place);
  const others = blanks
    .filter((blank) => blank !== title && isField(blank, setting))
    .sort((a, b) => certainty(b) - certainty(a));
  const fields = title ? [title] : [];
  for (const blank of [...image.slice(0, 1), ...others]) {
    if (!fields.some((kept) => repeats(blank, kept, kept === title))) fields.push(blank);
  }
  if (areItems && !areRecords(fields, setting)) return { fields: [], rowPaths: new Set() };
  return { fields, title, rowPaths: setting.rowPaths };
}

/** The sections of a manual are alike too, but they lead nowhere and have no properties. */
function areRecords(fields: Blank[], { title, records }: Setting): boolean {
  if (title && title.flags & FLAG.result) return true;
  const usual = fields.filter(({ slots }) => slots.size >= 0.7 * records);
  if (usual.some(({ shape }) => shape === 'price') || (title && title.flags & FLAG.link))
    return usual.length > 1;
  const isProperty = (blank: Blank): boolean =>
    blank !== title &&
    !(blank.flags & (FLAG.inProse | FLAG.prose)) &&
    blank.slots.size >= 0.9 * records &&
    (blank.label !== '' || isKnown(blank) || blank.shape !== 'text');
  return usual.length > 2 && usual.filter(isProperty).length >= 2;
}

function isPicture(blank: Blank, records: number): boolean {
  const { flags, slots } = blank;
  if (!(flags & FLAG.image) || flags & (FLAG.aside | FLAG.recommended)) return false;
  return slots.size >= 0.6 * records && distinctValues(blank) >= Math.max(2, 0.5 * slots.size);
}

function rowPathsOf(blanks: Blank[], records: number): Set<number> {
  const rows = blanks.filter(({ isLabelSure, first }) => isLabelSure && first.ordinal === 0);
  const byPath = [...Map.groupBy(rows, ({ first }) => first.label?.path ?? 0)];
  return new Set(byPath.filter(([, own]) => isSpecification(own, records)).map(([path]) => path));
}

/** Most of its labels come again on other records, and have short values. */
function isSpecification(rows: Blank[], records: number): boolean {
  const sizeOf = (some: Blank[]): number => some.reduce((sum, { slots }) => sum + slots.size, 0);
  const least = rows.some(({ flags }) => flags & FLAG.inProse) ? 0.5 * records : Math.min(2, records - 1);
  const usual = rows.filter(
    (row) => row.slots.size >= least && !row.isIrregular && shareOf(someSlots(row), isRunningText) < 0.5,
  );
  if (usual.length < 2 || sizeOf(usual) < 0.6 * sizeOf(rows) || sizeOf(rows) < 0.3 * records) return false;
  if (records < FEW_RECORDS) return !usual.some(({ flags }) => flags & FLAG.aside);
  return usual.some((row) => distinctValues(row) > 1);
}

function certainty(blank: Blank): number {
  const weight = 1 + (blank.label ? 0.5 : 0) + (isKnown(blank) ? 0.3 : 0) + (blank.hint ? 0.1 : 0);
  return blank.slots.size * weight * (blank.flags & FLAG.aside ? 0.6 : 1) - blank.first.place / 1e6;
}

/** A page gives its price twice, and its title in "Be the first to review …". Another label makes another field. */
function repeats(blank: Blank, kept: Blank, isTitle: boolean): boolean {
  const name = isTitle ? 'title' : kept.label || kept.hint;
  const hasOwnName = blank.label !== '' && blank.label.toLowerCase() !== name.toLowerCase();
  if (hasOwnName && (blank.isLabelSure || !isTitle)) return false;
  // Whatever else the specification calls it, the price is looked for under that name.
  if (
    blank.shape === 'price' &&
    !blank.label &&
    blank.hint === 'price' &&
    kept.label &&
    !/^price$/i.test(kept.label)
  )
    return false;
  const tight = (slot: Slot): string => wholeValue(slot).replaceAll(' ', '');
  const agrees = ([record, slot]: [number, Slot]): boolean => {
    const other = kept.slots.get(record);
    if (!other) return false;
    const [own, theirs] = [tight(slot), tight(other)];
    if (!isTitle) return own === theirs;
    const isMostOfIt =
      !blank.label && !isKnown(blank) && own.length > theirs.length / 2 && theirs.includes(own);
    return isMostOfIt || (own.length < theirs.length + 50 && own.includes(theirs));
  };
  // A price and a list price agree on all records but those on sale.
  return shareOf(blank.slots.entries().take(40).toArray(), agrees) >= (blank.shape === 'price' ? 1 : 0.9);
}
