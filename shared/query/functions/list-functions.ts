import { isDeepStrictEqual } from 'node:util';
import { holds, toJson, toList, toText, type Value } from '../values/values.ts';
import { type Arity, type Builtin, type Call, scalar } from './builtin.ts';
import { counted, plainNumber } from './conversion-functions.ts';

function onList(arity: Arity, apply: (list: Value[], ...args: Value[]) => Value | undefined): Builtin {
  const run = (_: Call, subject: Value, ...args: Value[]): Value | undefined =>
    subject === null ? null : apply(toList(subject), ...args);
  return { arity, givesNodes: true, run };
}

const isBlank = (value: Value): boolean => toText(value).trim() === '';
const indexOf = (value: Value): number => (isBlank(value) ? Number.NaN : Number(toText(value)));

/** A sum without the items that are no numbers would be another sum, so there is none. */
function total(apply: (numbers: number[]) => number): Builtin {
  const run = (call: Call, subject: Value): Value => {
    const items = toList(subject).filter((item) => !isBlank(item));
    const numbers = items.flatMap((item) => counted(call, item, plainNumber(item, call)) ?? []);
    return numbers.length > 0 && numbers.length === items.length ? apply(numbers) : null;
  };
  return { arity: [0, 0], run };
}

/** Texts that are both plain numbers are compared as numbers, since a CSV file or a page gives only text. */
function order(call: Call, a: Value, b: Value): number {
  const [x, y] = [plainNumber(a, call), plainNumber(b, call)];
  if (x !== undefined && y !== undefined) return x - y;
  const [left, right] = [toText(a), toText(b)];
  return left < right ? -1 : Number(left > right);
}

/** Throws for a number and a text that is none: the answer would be no for every row. NaN if one is blank. */
function compare(call: Call, a: Value, b: Value): number {
  const number = [a, b].map(toJson).find((value) => typeof value === 'number');
  if (number === undefined) return order(call, a, b);
  if (isBlank(a) || isBlank(b)) return Number.NaN;
  const other = [a, b].find((value) => plainNumber(value, call) === undefined);
  if (other === undefined) return order(call, a, b);
  if (typeof toJson(other) !== 'string') return Number.NaN;
  const text = JSON.stringify(toText(other).slice(0, 60));
  throw new Error(`the text ${text} is compared with the number ${number}; read it with toNumber() first`);
}

function ordering(test: (order: number) => boolean): Builtin {
  return scalar([1, 1], (call, a, b = null) => {
    const result = compare(call, a, b);
    return Number.isNaN(result) ? null : test(result);
  });
}

/** A list of one, as a selector gives, equals its item. */
function equal(call: Call, a: Value, b: Value): boolean {
  const [left, right] = [toJson(a), toJson(b)];
  if (Array.isArray(left) && left.length === 1 && !Array.isArray(right))
    return equal(call, left[0] ?? null, right);
  if (typeof left === 'number' || typeof right === 'number') return compare(call, left, right) === 0;
  return isDeepStrictEqual(left, right);
}

const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b);

export const LIST_FUNCTIONS: Record<string, Builtin> = {
  length: {
    arity: 'property',
    run: (_, value) => (value === null ? null : (Array.isArray(value) ? value : [...toText(value)]).length),
  },
  slice: {
    arity: [1, 2],
    givesNodes: true,
    run(_: Call, value: Value, ...range: Value[]): Value {
      if (Array.isArray(value)) return value.slice(...range.map(indexOf));
      return value === null ? null : [...toText(value)].slice(...range.map(indexOf)).join('');
    },
  },
  includes: {
    arity: [1, 1],
    run(call: Call, value: Value, part: Value = null): Value {
      if (Array.isArray(value)) return value.some((item) => equal(call, item, part));
      return value === null || part === null ? null : toText(value).includes(toText(part));
    },
  },
  first: onList('property', (list) => list[0]),
  last: onList('property', (list) => list.at(-1)),
  at: onList([1, 1], (list, index = null) => list.at(indexOf(index))),
  join: onList([0, 1], (list, separator = ', ') =>
    list
      .filter((item) => item !== null)
      .map(toText)
      .join(toText(separator)),
  ),
  concat: onList([1, 1], (list, other) => [...list, ...toList(other)]),
  distinct: onList([0, 0], (list) => [...new Map(list.map((item) => [toText(item), item])).values()]),
  compact: onList([0, 0], (list) => list.filter((item) => item !== null && item !== '')),
  sort: {
    arity: [0, 0],
    givesNodes: true,
    run: (call, list) => (list === null ? null : toList(list).toSorted((a, b) => order(call, a, b))),
  },
  reverse: onList([0, 0], (list) => list.toReversed()),
  sum: total(sum),
  mean: total((numbers) => sum(numbers) / numbers.length),
  min: total((numbers) => numbers.reduce((a, b) => Math.min(a, b))),
  max: total((numbers) => numbers.reduce((a, b) => Math.max(a, b))),

  eq: { arity: [1, 1], run: (call, a, b = null) => equal(call, a, b) },
  ne: { arity: [1, 1], run: (call, a, b = null) => !equal(call, a, b) },
  lt: ordering((order) => order < 0),
  le: ordering((order) => order <= 0),
  gt: ordering((order) => order > 0),
  ge: ordering((order) => order >= 0),
  exists: { arity: 'property', run: (_, value) => toList(value).length > 0 },
  and: { arity: [1, 1], run: (_, a, b) => holds(a) && holds(b) },
  or: { arity: [1, 1], run: (_, a, b) => holds(a) || holds(b) },
  not: { arity: [0, 0], run: (_, value) => !holds(value) },
  orElse: {
    arity: [1, 1],
    givesNodes: true,
    run: (_, value, other) => (toList(value).length > 0 ? value : other),
  },
  choose: { arity: [2, 2], givesNodes: true, run: (_, value, yes, no) => (holds(value) ? yes : no) },
};
