/** The columns of one kind of record: learned from a sample of them, and then read from each. */
import { FLAG } from '../draft/boxes.ts';
import { KNOWN_NAMES } from '../draft/element-names.ts';
import { STRENGTH } from '../draft/labels.ts';
import { amountIn } from '../draft/value-shapes.ts';
import type { Field } from '../stated/flattening.ts';
import { type Blank, gatherBlanks } from './blanks.ts';
import { chooseFields } from './choice.ts';
import { distinctName, nameOf, relationOf, stuckLabelOf } from './column-names.ts';
import { Counts, type Members, membersOf } from './counts.ts';
import { type Frame, learnFrame, type Unit } from './frame.ts';
import { readSlots, type Slot } from './slots.ts';

interface Column {
  name: string;
  /** Words that are cut from the start of its values. */
  stuckLabel: string;
  isPrice: boolean;
  /** It does not fit into the record, and goes into a second one. */
  isExtra: boolean;
}

export interface Columns {
  frame: Frame;
  columns: Column[];
  /** The column of each slot's key, or -1 for a row of a specification that is no field. */
  slots: Record<string, number>;
  /** Where a label that the sample did not have is a column too. */
  rowPaths: Members;
}

/** In a page's own record, with what the page states. A long specification's rarer rows go into a second. */
const MOST_VALUES = 60;
const LEAST_COLUMNS = 24;
const MOST_LIST_VALUES = 30;

export function learnColumns(
  units: Unit[],
  areItems: boolean,
  stated: (record: number) => Field[] = () => [],
): Columns {
  const frame = learnFrame(units);
  let records = units.map((unit) => readSlots(unit, frame));
  frame.crowded = crowdedPaths(records);
  records = records.map((slots, at) =>
    slots.some(({ piece }) => piece.path in frame.crowded) ? readSlots(units[at] as Unit, frame) : slots,
  );
  const blanks = gatherBlanks(records);
  const { fields, title, rowPaths } = chooseFields(blanks, units.length, areItems);

  const sizes = units.map((_, record) => stated(record).length);
  const chosen = namedColumns(
    fields,
    title,
    stated,
    (blank) => blank.slots.size >= 0.9 * units.length && (areItems || units.length > 2),
  );
  const isCore = ({ column }: { column: Column }): number =>
    Number(KNOWN_NAMES.has(column.name.toLowerCase().replace(/^(?:old|sale)_/, '')));
  for (const [rank, { blank, column }] of chosen.toSorted((a, b) => isCore(b) - isCore(a)).entries())
    column.isExtra = !areItems && !takeRoom(blank, sizes, rank < LEAST_COLUMNS);
  const placed = inPageOrder(chosen, title);
  const refused = blanks
    .filter(({ first }) => rowPaths.has(first.label?.path ?? 0))
    .flatMap(({ keys }) => keys.map((key) => [key, -1]));
  return {
    frame,
    columns: placed.map(({ column }) => column),
    slots: Object.fromEntries([
      ...refused,
      ...placed.flatMap(({ blank }, at) => blank.keys.map((key) => [key, at])),
    ]),
    rowPaths: membersOf(rowPaths),
  };
}

function namedColumns(
  fields: Blank[],
  title: Blank | undefined,
  stated: (record: number) => Field[],
  isUsual: (blank: Blank) => boolean,
): { blank: Blank; column: Column }[] {
  const taken = new Set<string>();
  let price: Blank | undefined;
  return fields.flatMap((blank) => {
    const stuckLabel = blank === title ? '' : stuckLabelOf(blank);
    let wanted = blank === title ? 'title' : nameOf(blank, stuckLabel, stated).replace(/^url$/i, 'link');
    const relation = price && /^price$/i.test(wanted) ? relationOf(blank, price) : undefined;
    if (relation === 'same') return [];
    if (relation && !isUsual(blank)) wanted = relation;
    const lower = wanted.toLowerCase();
    if (lower === 'price') price ??= blank;
    // A second `price` is as a rule another offer's, unless every record has it. A third always is.
    if (taken.has(lower) && (!isUsual(blank) || taken.has(`${lower}_${KNOWN_NAMES.has(wanted) ? 2 : 3}`)))
      return [];
    const isPrice = blank.shape === 'price' && !(blank.flags & FLAG.struck);
    return { blank, column: { name: distinctName(wanted, taken), stuckLabel, isPrice, isExtra: false } };
  });
}

function crowdedPaths(records: Slot[][]): Members {
  const [once, twice] = [new Counts<number>(), new Counts<number>()];
  for (const slots of records)
    for (const { ordinal, label, piece } of slots)
      if (!label && ordinal < 2) (ordinal === 0 ? once : twice).add(piece.path);
  return membersOf([...twice].filter(([path, count]) => count > 0.1 * once.of(path)).map(([path]) => path));
}

function takeRoom({ slots }: Blank, sizes: number[], always: boolean): boolean {
  const grown = [...slots].map(
    ([record, { values }]) =>
      [record, (sizes[record] as number) + Math.min(values.length, MOST_LIST_VALUES)] as const,
  );
  if (!always && grown.some(([, size]) => size > MOST_VALUES)) return false;
  for (const [record, size] of grown) sizes[record] = size;
  return true;
}

/** The title first, and each other after the last that stands before it on one of its records. */
function inPageOrder<T extends { blank: Blank }>(chosen: T[], title: Blank | undefined): T[] {
  const placed: T[] = [];
  for (const each of chosen) {
    const [record, { place }] = each.blank.slots.entries().next().value as [number, Slot];
    const before = placed.findLastIndex(
      ({ blank }) => blank === title || (blank.slots.get(record)?.place ?? place + 1) <= place,
    );
    placed.splice(before + 1, 0, each);
  }
  return placed;
}

/** A record's fields in the order of the columns, and those that did not fit into it. */
export function readColumns(
  unit: Unit,
  { frame, columns, slots, rowPaths }: Columns,
): { fields: Field[]; extra: Field[] } {
  const found: (Slot | undefined)[] = new Array(columns.length);
  const unseen: Slot[] = [];
  for (const slot of columns.length > 0 ? readSlots(unit, frame) : []) {
    const at = slots[slot.key];
    if (at !== undefined && at >= 0) found[at] ??= slot;
    else if (at === undefined && isRow(slot, rowPaths)) unseen.push(slot);
  }
  const [fields, extra]: [Field[], Field[]] = [[], []];
  const add = ({ name, stuckLabel, isExtra }: Omit<Column, 'isPrice'>, slot: Slot | undefined): void => {
    for (const value of new Set(slot?.values.slice(0, MOST_LIST_VALUES))) {
      if (value)
        (isExtra ? extra : fields).push([
          name,
          value.startsWith(stuckLabel) ? value.slice(stuckLabel.length) : value,
        ]);
    }
  };
  const amountAt = (at: number): number => amountIn(found[at]?.values[0] ?? '');
  for (const [at, column] of columns.entries()) {
    // A theme may write the price to pay into the hidden place of the old one.
    const isStale =
      column.name === 'old_price' &&
      amountAt(at) <= amountAt(columns.findIndex(({ name }) => name === 'price'));
    if (!isStale) add(column, found[at]);
  }
  for (const slot of unseen) {
    const name = slot.label?.text ?? '';
    const known = columns.findIndex((column) => column.name.toLowerCase() === name.toLowerCase());
    if (known < 0) add({ name, stuckLabel: '', isExtra: columns.some(({ isExtra }) => isExtra) }, slot);
    else if (!found[known]) add(columns[known] as Column, slot);
  }
  return { fields, extra };
}

function isRow({ ordinal, label, piece }: Slot, rowPaths: Members): boolean {
  return (
    label !== undefined &&
    label.strength >= STRENGTH.paired &&
    label.path in rowPaths &&
    ordinal === 0 &&
    !(piece.flags & FLAG.prose)
  );
}
