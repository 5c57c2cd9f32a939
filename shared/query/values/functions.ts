import { isDeepStrictEqual } from 'node:util';
import { addDays, daysBetween, formatDate, parseDate, parseNumber } from './conversions.ts';
import { JsonNode } from './json-node.ts';
import { holds, PageNode, toJson, toList, toText, type Value } from './values.ts';

/** A function of the expression language. Its first argument is the value that it is called on. */
export interface Builtin {
  /** The fewest and the most further arguments. A property has none, and is read without a call. */
  arity: [least: number, most: number] | 'property';
  /** What the first further argument must be, when the plan states it. */
  takes?: 'selector' | 'pattern';
  /** Whether it needs an element or a JSON value, and whether it can give anything but text and numbers. */
  traverses?: boolean;
  givesNodes?: boolean;
  run(subject: Value, ...args: Value[]): Value | undefined;
}

type Arity = Builtin['arity'];

function nodesOf(value: Value): PageNode[] {
  return toList(value).map((item) => (item instanceof PageNode ? item : new JsonNode(toJson(item))));
}

function search(
  arity: Arity,
  find: (node: PageNode, selector?: string) => PageNode[],
  isFirst = false,
): Builtin {
  const run = (subject: Value, selector?: Value): Value | undefined => {
    if (selector === null) return null;
    const found = nodesOf(subject).flatMap((node) =>
      find(node, selector === undefined ? undefined : toText(selector)),
    );
    return isFirst ? found[0] : found;
  };
  return { arity, takes: 'selector', traverses: true, givesNodes: true, run };
}

type Reader = (node: PageNode, ...args: Value[]) => Value | undefined;

/** Reads the first of the elements. */
function first(read: Reader, arity: Arity = 'property'): Builtin {
  const run = (subject: Value, ...args: Value[]): Value | undefined => {
    const [node] = nodesOf(toList(subject).slice(0, 1));
    return node && read(node, ...args);
  };
  return { arity, traverses: true, run };
}

function each(read: Reader, arity: Arity = 'property'): Builtin {
  const run = (subject: Value, ...args: Value[]): Value =>
    nodesOf(subject).map((node) => read(node, ...args) ?? null);
  return { arity, traverses: true, run };
}

/** Null in, null out. On a list, it applies to each item. */
function scalar(arity: Arity, apply: Builtin['run'], takes?: Builtin['takes']): Builtin {
  const run = (subject: Value, ...args: Value[]): Value => {
    if (Array.isArray(subject)) return subject.map((item) => run(item, ...args));
    return toJson(subject) === null || args.includes(null) ? null : (apply(subject, ...args) ?? null);
  };
  return { arity, takes, run };
}

function onText(
  arity: Arity,
  apply: (...texts: string[]) => Value | undefined,
  takes?: Builtin['takes'],
): Builtin {
  return scalar(arity, (...values) => apply(...values.map(toText)), takes);
}

function numberOf(value: Value): number {
  const json = toJson(value);
  if (typeof json === 'number') return json;
  return typeof json === 'string' && json.trim() !== '' ? Number(json) : Number.NaN;
}

function onNumber(arity: Arity, apply: (...numbers: number[]) => number): Builtin {
  return scalar(arity, (...values) => toJson(apply(...values.map(numberOf))));
}

function onDate(arity: Arity, apply: (date: string, ...texts: string[]) => Value | undefined): Builtin {
  return onText(arity, (text = '', ...texts) => {
    const date = parseDate(text);
    return date && apply(date, ...texts);
  });
}

function onList(arity: Arity, apply: (list: Value[], ...args: Value[]) => Value | undefined): Builtin {
  const run = (subject: Value, ...args: Value[]): Value | undefined =>
    subject === null ? null : apply(toList(subject), ...args);
  return { arity, givesNodes: true, run };
}

function total(apply: (numbers: number[]) => number): Builtin {
  return onList([0, 0], (list) => {
    const numbers = list.map(numberOf).filter(Number.isFinite);
    return numbers.length > 0 ? apply(numbers) : null;
  });
}

/** A number makes the comparison numeric, since a CSV file or a page gives only text. */
function compare(a: Value, b: Value): number {
  if (typeof toJson(a) === 'number' || typeof toJson(b) === 'number') return numberOf(a) - numberOf(b);
  const [left, right] = [toText(a), toText(b)];
  return left < right ? -1 : Number(left > right);
}

function ordering(test: (order: number) => boolean): Builtin {
  return scalar([1, 1], (a, b = null) => (Number.isNaN(compare(a, b)) ? null : test(compare(a, b))));
}

function equal(a: Value, b: Value): boolean {
  const [left, right] = [toJson(a), toJson(b)];
  if (typeof left === 'number' || typeof right === 'number') return compare(left, right) === 0;
  return isDeepStrictEqual(left, right);
}

const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b);
/** The first group, or the whole match of a pattern that has none. */
const captured = (match: RegExpMatchArray): string | null => (match.length > 1 ? match[1] : match[0]) ?? null;
const readAttribute: Reader = (node, name, nullable) =>
  node.attr(toText(name)) ?? (nullable === false ? '' : null);

export const BUILTINS: Record<string, Builtin> = {
  findAll: search([1, 1], (node, selector = '') => node.findAll(selector)),
  findFirst: search([1, 1], (node, selector = '') => node.findAll(selector), true),
  children: search([0, 1], (node, selector) => node.children(selector)),
  child: search([0, 1], (node, selector) => node.children(selector), true),
  uri: first(({ page }) => page.uri),
  uris: each(({ page }) => page.uri),
  status: first(({ page }) => page.status),
  contentType: first(({ page }) => page.contentType),
  error: first(({ page }) => page.error),
  fetchedAt: first(({ page }) =>
    page.fetchedAt === undefined ? null : new Date(page.fetchedAt).toISOString(),
  ),
  code: first((node) => node.code()),
  text: first((node) => node.text()),
  texts: each((node) => node.text()),
  ownText: first((node) => node.ownText()),
  ownTexts: each((node) => node.ownText()),
  attr: first(readAttribute, [1, 2]),
  attrs: each(readAttribute, [1, 2]),
  href: first((node) => node.link('href')),
  hrefs: each((node) => node.link('href')),
  src: first((node) => node.link('src')),
  srcs: each((node) => node.link('src')),
  boilerpipe: first((node) => node.boilerpipe()),
  value: { ...first((node) => node.toJson()), givesNodes: true },

  trim: onText([0, 0], (text = '') => text.trim()),
  toLowerCase: onText([0, 0], (text = '') => text.toLowerCase()),
  toUpperCase: onText([0, 0], (text = '') => text.toUpperCase()),
  toText: onText([0, 0], (text) => text),
  startsWith: onText([1, 1], (text = '', start = '') => text.startsWith(start)),
  endsWith: onText([1, 1], (text = '', end = '') => text.endsWith(end)),
  padStart: onText([1, 2], (text = '', length, filler) =>
    text.padStart(Math.min(Number(length), 1000), filler),
  ),
  urlEncode: onText([0, 0], (text = '') => encodeURIComponent(text.toWellFormed())),
  urlParameter: onText([1, 1], (url = '', name = '') => URL.parse(url)?.searchParams.get(name)),
  split: onText([1, 2], (text = '', source = '', flags) => text.split(new RegExp(source, flags)), 'pattern'),
  matches: onText([1, 2], (text = '', source = '', flags) => new RegExp(source, flags).test(text), 'pattern'),
  extract: onText(
    [1, 2],
    (text = '', source = '', flags) => {
      const match = new RegExp(source, flags).exec(text);
      return match && captured(match);
    },
    'pattern',
  ),
  extractAll: onText(
    [1, 2],
    (text = '', source = '', flags = '') => [...text.matchAll(new RegExp(source, `g${flags}`))].map(captured),
    'pattern',
  ),
  replaceAll: onText(
    [3, 3],
    (text = '', source = '', flags = '', replacement = '') =>
      text.replace(new RegExp(source, `g${flags}`), replacement),
    'pattern',
  ),
  parseJson: {
    ...onText([0, 0], (text = '') => JsonNode.parse(text)),
    givesNodes: true,
  },

  toNumber: scalar([0, 1], (value, mark) =>
    typeof toJson(value) === 'number' ? toJson(value) : parseNumber(toText(value), mark === ',' ? ',' : '.'),
  ),
  plus: onNumber([1, 1], (a = 0, b = 0) => a + b),
  minus: onNumber([1, 1], (a = 0, b = 0) => a - b),
  times: onNumber([1, 1], (a = 0, b = 0) => a * b),
  dividedBy: onNumber([1, 1], (a = 0, b = 0) => a / b),
  mod: onNumber([1, 1], (a = 0, b = 0) => a % b),
  abs: onNumber([0, 0], Math.abs),
  floor: onNumber([0, 0], Math.floor),
  ceil: onNumber([0, 0], Math.ceil),
  round: onNumber(
    [0, 1],
    (a = 0, digits = 0) => Math.round(Number((a * 10 ** digits).toPrecision(15))) / 10 ** digits,
  ),

  toDate: onText([0, 1], (text = '', format) => parseDate(text, format)),
  year: onDate('property', (date) => Number(date.slice(0, 4))),
  month: onDate('property', (date) => Number(date.slice(5, 7))),
  day: onDate('property', (date) => Number(date.slice(8, 10))),
  addDays: onDate([1, 1], (date, days) => addDays(date, Number(days))),
  daysSince: onDate([1, 1], (date, earlier = '') => daysBetween(parseDate(earlier), date)),
  formatDate: onDate([1, 1], (date, format = '') => formatDate(date, format)),

  length: {
    arity: 'property',
    run: (value) => (value === null ? null : (Array.isArray(value) ? value : [...toText(value)]).length),
  },
  slice: {
    arity: [1, 2],
    givesNodes: true,
    run(value: Value, ...range: Value[]): Value {
      if (Array.isArray(value)) return value.slice(...range.map(numberOf));
      return value === null ? null : [...toText(value)].slice(...range.map(numberOf)).join('');
    },
  },
  includes: {
    arity: [1, 1],
    run(value: Value, part: Value = null): Value {
      if (Array.isArray(value)) return value.some((item) => equal(item, part));
      return value === null || part === null ? null : toText(value).includes(toText(part));
    },
  },
  first: onList('property', (list) => list[0]),
  last: onList('property', (list) => list.at(-1)),
  at: onList([1, 1], (list, index = null) => list.at(numberOf(index))),
  join: onList([0, 1], (list, separator = ', ') =>
    list
      .filter((item) => item !== null)
      .map(toText)
      .join(toText(separator)),
  ),
  concat: onList([1, 1], (list, other) => [...list, ...toList(other)]),
  distinct: onList([0, 0], (list) => [...new Map(list.map((item) => [toText(item), item])).values()]),
  compact: onList([0, 0], (list) => list.filter((item) => item !== null && item !== '')),
  sort: onList([0, 0], (list) => list.toSorted(compare)),
  reverse: onList([0, 0], (list) => list.toReversed()),
  sum: total(sum),
  mean: total((numbers) => sum(numbers) / numbers.length),
  min: total((numbers) => numbers.reduce((a, b) => Math.min(a, b))),
  max: total((numbers) => numbers.reduce((a, b) => Math.max(a, b))),

  eq: { arity: [1, 1], run: (a, b = null) => equal(a, b) },
  ne: { arity: [1, 1], run: (a, b = null) => !equal(a, b) },
  lt: ordering((order) => order < 0),
  le: ordering((order) => order <= 0),
  gt: ordering((order) => order > 0),
  ge: ordering((order) => order >= 0),
  exists: { arity: 'property', run: (value) => toList(value).length > 0 },
  and: { arity: [1, 1], run: (a, b) => holds(a) && holds(b) },
  or: { arity: [1, 1], run: (a, b) => holds(a) || holds(b) },
  not: { arity: [0, 0], run: (value) => !holds(value) },
  orElse: {
    arity: [1, 1],
    givesNodes: true,
    run: (value, other) => (toList(value).length > 0 ? value : other),
  },
  choose: { arity: [2, 2], givesNodes: true, run: (value, yes, no) => (holds(value) ? yes : no) },
};
