/** Whether a blank is a field, and not a menu, running text or chance. */
import { FLAG } from '../draft/boxes.ts';
import { BESIDE_TITLE } from '../draft/draft.ts';
import { STRENGTH } from '../draft/labels.ts';
import { recommends } from '../draft/regions.ts';
import { isAvailability, wordCount } from '../draft/value-shapes.ts';
import { type Blank, distinctValues, isKnown, someSlots, wholeValue } from './blanks.ts';
import { shareOf } from './counts.ts';
import type { Slot } from './slots.ts';

export interface Setting {
  records: number;
  areItems: boolean;
  title?: Blank;
  /** The paths of the labels of a specification, in which any row is a field. */
  rowPaths: Set<number>;
}

/** With fewer records than this, nothing can be told from what stays. */
export const FEW_RECORDS = 3;

const MOST_OWN_LINKS = 8;
const NEVER = Number.POSITIVE_INFINITY;

/** The share of the records that must have a blank, by where it stands and by what names it. */
const LEAST_SHARE = {
  item: { surely: 0.03, weakly: 0.1, nothing: 0.5 },
  besideTitle: { surely: 0.02, weakly: 0.3, nothing: 0.5 },
  main: { surely: 0.1, weakly: 0.5, nothing: 0.8 },
  far: { surely: 0.1, weakly: NEVER, nothing: NEVER },
  prose: { surely: 0.5, weakly: NEVER, nothing: NEVER },
  aside: { surely: 0.5, weakly: NEVER, nothing: NEVER },
};

/** In pieces from the title. */
const REACH = { beside: BESIDE_TITLE, nothing: 25, weakly: 60, surely: NEVER };

/** These say something of a record even where all of a site's records agree in them. */
const MAY_BE_CONSTANT = /^(?:author|brand|categories|availability|price|date)$/;
const CONTROL =
  /^(?:add to|buy now|read more|learn more|more info|view(?: all| other| more| details| product|$)|browse all|see (?:all|more|details|larger)|show (?:all|more)|shop now|select options|quick ?view|compare$|details$|next\b|prev(?:ious)?\b|back to|continue reading|sign (?:in|up)|log ?in|share\b|page \d|showing\b|sort by|qty|quantity$|in den warenkorb|clear$|search took)|\b(?:showing|reviewing)$|^\d+ ?[-–] ?\d+ of /i;
const ADDRESS = /^(?:https?:\/\/|www\.|\/)\S+$/;
const CUT_SENTENCE = /^[.)](?![.\d])| (?:by|of|in|to|for|from|the)$/;
/** What starts a remark, or is a part of a sentence. */
const NO_NAME =
  /^(?:[Nn]otes?|NOTE|Tip|Warning|Important|Example|See [Aa]lso|Table of Contents|Contents)$|^[^\p{L}\p{N}#]|["“(]$|^(?:in|of|that|with|to|for|and|or|the)\b/u;

export function isField(blank: Blank, setting: Setting): boolean {
  const { first, flags, slots } = blank;
  const { records, areItems, rowPaths } = setting;
  if (flags & (FLAG.recommended | FLAG.image)) return false;
  if (first.label && rowPaths.has(first.label.path))
    return first.ordinal === 0 && holdsValues(blank, areItems);
  if (first.label ? !isName(first.label.text) : isUnnamedText(blank, areItems) || isMenu(blank)) return false;
  if (records < FEW_RECORDS && !areItems) return isPlainField(blank) && holdsValues(blank, areItems);
  if (slots.size < Math.max(2, leastShare(blank, setting) * records) || !holdsValues(blank, areItems))
    return false;
  return varies(blank) || isTellingConstant(blank, records);
}

export function isRunningText({ values, piece }: Slot): boolean {
  const [value = ''] = values;
  const isSentence = /[.!?。…]$/.test(value) || values.length > 2;
  return (piece.flags & FLAG.prose) !== 0 || wordCount(value) > (isSentence ? 6 : 12);
}

/** A long list of links that many records share is the site's categories, and not theirs. */
function isMenu(blank: Blank): boolean {
  const isLong = shareOf(someSlots(blank), ({ values }) => values.length > MOST_OWN_LINKS) > 0.5;
  return (blank.flags & FLAG.link) !== 0 && isLong && distinctValues(blank) <= blank.slots.size / 2;
}

export function isAddress(blank: Blank): boolean {
  return shareOf(someSlots(blank), ({ values: [value = ''] }) => ADDRESS.test(value)) > 0.5;
}

/** A page's headings and short sentences are its description, and an item's address is its `url`. */
function isUnnamedText(blank: Blank, areItems: boolean): boolean {
  if (areItems) return isAddress(blank);
  if (blank.hint === 'title' && blank.flags & (FLAG.heading | FLAG.inTitle)) return true;
  const isSentence = ({ values: [value = ''] }: Slot): boolean =>
    wordCount(value) > 2 && /[.!?。]$/.test(value) && !isAvailability(value);
  return (blank.hint === 'summary' || !isKnown(blank)) && shareOf(someSlots(blank), isSentence) > 0.8;
}

function isName(label: string): boolean {
  return !CONTROL.test(label) && !NO_NAME.test(label) && !(recommends(label) && !/categor/i.test(label));
}

/** An item's summary is running text, and a field all the same. */
function holdsValues(blank: Blank, areItems: boolean): boolean {
  const [slots, { label }] = [someSlots(blank), blank.first];
  const isValue = ({ values: [value = ''], piece }: Slot): boolean =>
    value !== '' &&
    !CONTROL.test(value) &&
    !CUT_SENTENCE.test(value) &&
    (label !== undefined || !piece.text.endsWith(':'));
  if (shareOf(slots, isValue) < 0.7) return false;
  const mostProse = blank.label && !(blank.flags & FLAG.inProse) ? 0.7 : 0.3;
  return (areItems && !label) || shareOf(slots, isRunningText) <= mostProse;
}

/** What one or two pages tell by themselves. */
function isPlainField({ first, flags, hint, shape }: Blank): boolean {
  if (flags & FLAG.aside || first.ordinal > 0) return false;
  if (first.label?.strength === STRENGTH.marked)
    return !(flags & FLAG.inProse) && wordCount(first.label.text) <= 3;
  if (shape === 'price') return hint === 'price';
  return /^(?:sku|brand|author|availability)$/.test(hint) && !(flags & FLAG.heading);
}

function leastShare(blank: Blank, setting: Setting): number {
  const { first, flags, isIrregular } = blank;
  const naming = namingOf(blank);
  const place = placeOf(blank, naming, setting);
  const least = LEAST_SHARE[place][naming];
  if (first.ordinal > 0)
    return first.label || isIrregular || flags & FLAG.prose ? NEVER : Math.max(least, 0.85);
  if (!isIrregular) return flags & FLAG.struck ? Math.min(least, 0.02) : least;
  const isFirstOfItsOwn =
    isKnown(blank) || place === 'besideTitle' || (place === 'item' && flags & FLAG.prose);
  return isFirstOfItsOwn ? Math.max(least, 0.7) : NEVER;
}

function namingOf(blank: Blank): 'surely' | 'weakly' | 'nothing' {
  const { hint, first, shape, flags } = blank;
  const isLinkedValue = first.label && flags & FLAG.link && !first.label.isHeading;
  if (blank.isLabelSure || isLinkedValue || (isKnown(blank) && hint !== 'title' && hint !== 'summary'))
    return 'surely';
  return first.label || hint || shape === 'date' ? 'weakly' : 'nothing';
}

function placeOf(
  blank: Blank,
  naming: keyof typeof REACH,
  { areItems, title }: Setting,
): keyof typeof LEAST_SHARE {
  const { flags, shape } = blank;
  if (areItems) return 'item';
  if (flags & FLAG.inProse && shape !== 'price') return 'prose';
  const distance = distanceOf(blank, title);
  const isFurniture = naming !== 'surely' && flags & (FLAG.aside | FLAG.heading) && !blank.hint;
  if (title && distance >= 0 && distance <= REACH.beside && !isFurniture) return 'besideTitle';
  if (flags & FLAG.aside) return 'aside';
  const reach =
    blank.isLabelSure || shape === 'date'
      ? NEVER
      : flags & FLAG.heading
        ? REACH.beside
        : blank.label
          ? NEVER
          : REACH[naming];
  return Math.abs(distance) > reach ? 'far' : 'main';
}

/** The median over its first records; negative before the title. */
function distanceOf({ slots }: Blank, title: Blank | undefined): number {
  const distances = slots
    .entries()
    .take(15)
    .map(([record, { place }]) => place - (title?.slots.get(record)?.place ?? place))
    .toArray();
  return distances.sort((a, b) => a - b)[distances.length >> 1] ?? 0;
}

/** What has no name must be more than a choice between two of the template's own phrases. */
function varies(blank: Blank): boolean {
  const { hint, flags, shape, first } = blank;
  const isNamed =
    blank.isLabelSure || (hint !== 'title' && (isKnown(blank) || (hint !== '' && !(flags & FLAG.heading))));
  return distinctValues(blank) > (isNamed || shape !== 'text' || isAvailability(wholeValue(first)) ? 1 : 2);
}

function isTellingConstant({ hint, shape, flags, first, slots }: Blank, records: number): boolean {
  if (hint === 'author' && first.label) return true;
  if (flags & (FLAG.aside | FLAG.heading)) return false;
  if (slots.size < 0.5 * records) return hint === 'availability';
  const name = MAY_BE_CONSTANT.test(hint) ? hint : (first.label?.text.toLowerCase() ?? '');
  if (name === 'price' || name === 'date') return shape === name;
  const value = wholeValue(first).toLowerCase();
  // The word "Brand" in an element named `brand` is no brand.
  return MAY_BE_CONSTANT.test(name) && wordCount(value) <= 4 && !value.startsWith(name.slice(0, 5));
}
