import { FLAG } from '../draft/boxes.ts';
import { KNOWN_NAMES, wordsOf } from '../draft/element-names.ts';
import { amountIn, isAvailability, isPrice, wordCount } from '../draft/value-shapes.ts';
import type { Field } from '../stated/flattening.ts';
import { type Blank, distinctValues, someSlots } from './blanks.ts';
import { countsOf, shareOf } from './counts.ts';

const BYLINE = /^(?:(?:posted|written|published|made|created) )?(?:by|von|par|por)$/i;
const RATING = /out of (?:5|10)\b|^[★☆]+$|^\d(?:\.\d)? ?\/ ?5$/;
const STUCK_LABEL =
  /^(?:\p{L}+ ){0,2}?(?:by|von|par|por) (?=\S)|^(?:\p{L}+ ){1,2}?(?:on|am|le) (?=.*\d)|^(?:[\p{L}.]+ ){1,3}(?:# ?)?(?=\p{Sc}|[A-Z-]*\d)/iu;

/** The words that stand before the value in nearly every record, as in "Posted on May 3". */
export function stuckLabelOf(blank: Blank): string {
  const { first, slots, flags, shape } = blank;
  if (
    first.label ||
    slots.size < 3 ||
    flags & (FLAG.image | FLAG.prose) ||
    shape === 'date' ||
    shape === 'price'
  )
    return '';
  const starts = countsOf(
    slots.values().map(({ values: [value = ''] }) => STUCK_LABEL.exec(value)?.[0] ?? ''),
  );
  const start = starts.top() ?? '';
  return starts.of(start) >= 0.85 * slots.size && (distinctValues(blank) > 2 || /by $/i.test(start))
    ? start
    : '';
}

/** Its label where it has one, and else what its markup, the page's statements or its values call it. */
export function nameOf(blank: Blank, stuckLabel: string, stated: (record: number) => Field[]): string {
  const { flags, hint, shape } = blank;
  if (flags & FLAG.image) return 'image';
  const label = blank.hasLabels ? '' : blank.label || stuckLabel.replace(/[\s#]+$/, '');
  const isByline = BYLINE.test(label);
  if (label && blank.isLabelSure && !isByline) return label;
  if (shape === 'price' && hint !== 'discount' && !/price|preis|sav|ship/i.test(label))
    return flags & FLAG.struck ? 'old_price' : 'price';
  if (fits(hint, blank)) return (hint === 'rating' && nameByValues(blank)) || hint;
  if (label) return isByline ? nameAsStated(blank, stated) || 'by' : label;
  return nameAsStated(blank, stated) || nameByValues(blank) || plainName(blank);
}

function plainName(blank: Blank): string {
  const { hint, flags, shape } = blank;
  if (hint && !KNOWN_NAMES.has(hint)) return hint;
  const isLong = shareOf(someSlots(blank), ({ values: [value = ''] }) => wordCount(value) > 8) > 0.7;
  return flags & FLAG.prose || isLong ? 'summary' : shape;
}

/** Much that is no price lies in an element named `price`. */
function fits(hint: string, { first }: Blank): boolean {
  if (hint === 'price' || hint === 'title') return false;
  return hint === 'summary' ? wordCount(first.values[0] ?? '') > 5 : KNOWN_NAMES.has(hint);
}

function nameAsStated({ slots }: Blank, stated: (record: number) => Field[]): string {
  const names = [...slots]
    .slice(0, 20)
    .map(([record, { values }]) => stated(record).find(([, value]) => value === values[0])?.[0] ?? '');
  const counts = countsOf(names);
  const name = counts.top() ?? '';
  const property =
    name
      .replace(/\.name$/, '')
      .split(/[.:]/)
      .slice(1)
      .at(-1) ?? '';
  return counts.of(name) > names.length / 2 ? wordsOf(property).replaceAll(' ', '_') : '';
}

function nameByValues(blank: Blank): string {
  const values = someSlots(blank).map(({ values: [value = ''] }) => value);
  if (shareOf(values, (value) => isAvailability(value)) > 0.5) return 'availability';
  if (shareOf(values, (value) => /^[-−–] ?\d\d? ?%$|^\d\d? ?% off$/i.test(value)) > 0.5) return 'discount';
  if (shareOf(values, (value) => /\b(?:shipping|delivery|versand)\b/i.test(value)) > 0.5) return 'shipping';
  if (values.every((value) => /^#\d+$/.test(value) && value.length < 5)) return 'rank';
  if (shareOf(values, (value) => /^(?:19|20)\d\d$/.test(value)) > 0.9) return 'year';
  if (shareOf(values, (value) => /^\d{1,3}(?:,?\d{3})*$/.test(value)) > 0.9)
    return nameOfCount(blank, values);
  if (shareOf(values, (value) => RATING.test(value)) > 0.5) return 'rating';
  // "17 customer reviews"
  const nouns = countsOf(values.map((value) => /^[\d.,]+ ((?:\p{L}+ )?\p{L}{4,})$/u.exec(value)?.[1] ?? ''));
  const noun = nouns.top() ?? '';
  return nouns.of(noun) > values.length / 2 ? noun.toLowerCase().replace(' ', '_') : '';
}

/** A whole number beside the stars counts the reviews, and one in brackets after a value counts that. */
function nameOfCount({ hint, first, previous }: Blank, values: string[]): string {
  const isBracketed = first.piece.text.startsWith('(') && !(first.piece.flags & FLAG.startsLine);
  if (isBracketed && previous?.label) return `${previous.label.text} count`;
  const isBesideStars =
    hint === 'rating' ||
    (!hint && (previous?.piece.hint === 'rating' || RATING.test(previous?.values[0] ?? '')));
  return isBesideStars &&
    values.some((value) => amountIn(value) > 10) &&
    !values.every((value) => value.endsWith('0'))
    ? 'reviews'
    : '';
}

/** What a second price is to the first, where it is the same, always more or always less. */
export function relationOf(blank: Blank, price: Blank): 'same' | 'old_price' | 'sale_price' | undefined {
  const ratios = [...blank.slots].flatMap(
    ([
      record,
      {
        values: [own = ''],
      },
    ]) => {
      const usual = price.slots.get(record)?.values[0];
      return usual ? amountIn(own) / amountIn(usual) : [];
    },
  );
  if (ratios.length < 0.9 * blank.slots.size) return undefined;
  if (ratios.every((ratio) => ratio === 1)) return 'same';
  const isBeside = Math.abs(blank.first.place - placeBeside(blank, price)) <= 3;
  if (blank.hint !== 'price' || !isBeside || !isPrice(blank.first.values[0] ?? '')) return undefined;
  if (ratios.every((ratio) => ratio > 1)) return 'old_price';
  return ratios.every((ratio) => ratio < 1) ? 'sale_price' : undefined;
}

function placeBeside(blank: Blank, other: Blank): number {
  return other.slots.get(blank.slots.keys().next().value as number)?.place ?? Number.POSITIVE_INFINITY;
}

/** SQL takes `Price` and `price` for one name. */
export function distinctName(name: string, taken: Set<string>): string {
  let own = name;
  for (let ordinal = 2; taken.has(own.toLowerCase()); ordinal++) own = `${name}_${ordinal}`;
  taken.add(own.toLowerCase());
  return own;
}
