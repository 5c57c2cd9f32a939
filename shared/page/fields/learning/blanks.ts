/** Gathers the slots of a kind's records into blanks, each of which may become a column. */
import { FLAG } from '../draft/boxes.ts';
import { KNOWN_NAMES } from '../draft/element-names.ts';
import { STRENGTH } from '../draft/labels.ts';
import { type Shape, shapeOf, startsWithPrice } from '../draft/value-shapes.ts';
import { countsOf, shareOf } from './counts.ts';
import type { Slot } from './slots.ts';

export interface Blank {
  keys: string[];
  /** By record. */
  slots: Map<number, Slot>;
  /** The rest is of its most frequent key. */
  first: Slot;
  /** Empty where it has none, or only a word that happens to stand before a value of a known name. */
  label: string;
  /** The label in lower case and in the singular. */
  stem: string;
  /** Whether the label is one by its markup, and not only by its place. */
  isLabelSure: boolean;
  /** Whether the same value goes by several labels, as "Price" and "Sale price" do. */
  hasLabels: boolean;
  /** Those that most of its pieces have. */
  flags: number;
  hint: string;
  shape: Shape;
  /** The keys of the slots around it. */
  before: string;
  after: string;
  /** The slot before it, in its first record. */
  previous: Slot | undefined;
  /** Whether a record may have any number like it, as in free text. A field comes once. */
  isIrregular: boolean;
}

type Slots = Map<number, Slot>;

const MOST_BLANKS = 400;
/** Only the most frequent blanks take in others by their likeness. */
const MOST_HOSTS = 100;
const TITLE = FLAG.heading | FLAG.inTitle;
const FLAGS = Object.values(FLAG);
/** Amounts beside the one that is to be paid. */
const OTHER_AMOUNT = /sav|ship|deliver|list|rrp|msrp|was|old|tax|vat|used|rent|month|deposit|retail|uvp/i;

export function gatherBlanks(records: Slot[][]): Blank[] {
  const byKey = new Map<string, Slots>();
  for (const [record, slots] of records.entries()) {
    for (const slot of slots) byKey.set(slot.key, (byKey.get(slot.key) ?? new Map()).set(record, slot));
  }
  // What stands in one record of many, with nothing to name it, is no field and adds little to one.
  const mayCount = (slots: Slots): boolean => {
    const { label, piece, values } = slots.values().next().value as Slot;
    return (
      slots.size >= 0.02 * records.length ||
      label !== undefined ||
      KNOWN_NAMES.has(piece.hint) ||
      shapeOf(values[0] ?? '') === 'price'
    );
  };
  const frequent = [...byKey.values()]
    .filter(mayCount)
    .sort((a, b) => b.size - a.size)
    .slice(0, MOST_BLANKS);
  const blanks = frequent.map((slots) => blankOf(slots, records, byKey));
  const isSameElement = (a: Blank, b: Blank): boolean =>
    a.first.piece.path === b.first.piece.path && isSameBlank(a, b);
  const isSameLabel = (a: Blank, b: Blank): boolean =>
    a.stem !== '' && a.stem === b.stem && isSameBlank(a, b);
  return merged(merged(merged(blanks, isSameElement), isSameLabel), isSameBlank, MOST_HOSTS);
}

/** Each joins the first before it that is the same and never on one record with it. */
function merged(all: Blank[], isSame: (a: Blank, b: Blank) => boolean, mostHosts = MOST_BLANKS): Blank[] {
  const blanks: Blank[] = [];
  for (const blank of all) {
    const host = blanks.find((other, at) => at < mostHosts && isSame(other, blank) && areApart(other, blank));
    if (host) absorb(host, blank);
    else blanks.push(blank);
  }
  return blanks;
}

/** Enough of its slots to judge it by. */
export function someSlots({ slots }: Pick<Blank, 'slots'>): Slot[] {
  const some: Slot[] = [];
  for (const slot of slots.values()) if (some.push(slot) === 40) break;
  return some;
}

export function wholeValue({ values }: Slot): string {
  return values.length === 1 ? (values[0] as string) : values.join('\n');
}

export function distinctValues({ slots }: Blank): number {
  return new Set(slots.values().map(wholeValue)).size;
}

export function isKnown({ hint, shape }: Blank): boolean {
  return KNOWN_NAMES.has(hint) || shape === 'price';
}

function blankOf(slots: Slots, records: Slot[][], byKey: Map<string, Slots>): Blank {
  const some = someSlots({ slots });
  const [first] = some as [Slot];
  const mostly = <T>(all: Iterable<T>): T => countsOf(all).top() as T;
  const neighbours = (step: number): string =>
    mostly(
      slots
        .entries()
        .take(10)
        .map(([record, { index }]) => records[record]?.[index + step]?.key ?? ''),
    );
  const present = some.reduce((all, { piece }) => all | piece.flags, 0);
  const flags = FLAGS.filter(
    (flag) => present & flag && shareOf(some, ({ piece }) => piece.flags & flag) > 0.5,
  ).reduce((a, b) => a | b, 0);
  const hint = mostly(some.map(({ piece }) => piece.hint));
  const isLabelSure = (first.label?.strength ?? 0) >= STRENGTH.paired;
  const label = first.label && (isLabelSure || !KNOWN_NAMES.has(hint)) ? first.label.text : '';
  return {
    keys: [first.key],
    slots,
    first,
    label,
    stem: singular(label),
    isLabelSure,
    hasLabels: false,
    flags,
    hint,
    shape: mostly(
      some.map(({ values: [value = ''] }) =>
        value.length < 25 && startsWithPrice(value) ? 'price' : shapeOf(value),
      ),
    ),
    before: neighbours(-1),
    after: neighbours(1),
    previous: records[slots.keys().next().value as number]?.[first.index - 1],
    isIrregular: isIrregular(first, flags, byKey),
  };
}

function isIrregular({ key, label }: Slot, flags: number, byKey: Map<string, Slots>): boolean {
  const stem = key.slice(key.indexOf(' '));
  const having = (ordinal: number): number => byKey.get(ordinal + stem)?.size ?? 0;
  // A page may show its specification twice, but not within running text.
  if (label) return (flags & FLAG.inProse) !== 0 && having(1) > 0.25 * having(0);
  let usual = 0;
  for (let ordinal = 0; ordinal < 8; ordinal++)
    usual = Math.max(usual, having(ordinal) - having(ordinal + 1));
  return usual < 0.75 * having(0);
}

/** A template words a value otherwise in another state: on sale, sold out, with one author or two. */
function isSameBlank(a: Blank, b: Blank): boolean {
  if ((a.flags ^ b.flags) & (FLAG.struck | FLAG.image | FLAG.recommended)) return false;
  if (a.stem !== '' && a.stem === b.stem) return true;
  const isSamePath = a.first.piece.path === b.first.piece.path;
  const likeness =
    Number(a.before === b.before) + Number(a.after === b.after) + Number(a.first.anchor === b.first.anchor);
  if (a.shape === 'price' && b.shape === 'price') {
    const isSameName = a.hint === b.hint && (isSamePath || a.hint === 'price');
    return (likeness > 0 || isSameName) && !OTHER_AMOUNT.test(`${a.label} ${b.label}`);
  }
  if (a.label || b.label) return false;
  if ((a.flags & b.flags & TITLE) === TITLE) return true;
  if (KNOWN_NAMES.has(a.hint) && a.hint === b.hint)
    return isSamePath || (a.shape === b.shape && !((a.flags ^ b.flags) & FLAG.aside));
  // A card's name may have another class where it takes two lines.
  const isAfterImage = ({ flags, previous }: Blank): unknown =>
    flags & FLAG.link && (previous?.piece.flags ?? 0) & FLAG.image;
  if (a.before === b.before && a.shape === b.shape && isAfterImage(a) && isAfterImage(b)) return true;
  return isSamePath ? likeness >= 2 : likeness === 3 && a.shape === b.shape && !isKnown(a) && !isKnown(b);
}

function singular(label: string): string {
  return label
    .toLowerCase()
    .replace(/ies$/, 'y')
    .replace(/\(s\)$|s$/, '');
}

function areApart(large: Blank, small: Blank): boolean {
  let room = 0.05 * small.slots.size;
  for (const record of small.slots.keys()) if (large.slots.has(record) && --room < 0) return false;
  return true;
}

function absorb(host: Blank, blank: Blank): void {
  host.keys.push(...blank.keys);
  host.hasLabels ||= blank.hasLabels || (host.shape === 'price' && host.stem !== blank.stem);
  for (const [record, slot] of blank.slots) if (!host.slots.has(record)) host.slots.set(record, slot);
}
