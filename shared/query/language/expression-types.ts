import type { Json } from '../plan/plan.ts';

declare const TYPE: unique symbol;

/** Stands for a document or an element in a type. A column that is given one holds its text. */
export interface Node {
  readonly [TYPE]: 'node';
}

/** A column that is given a table's row holds its cells' texts by header. */
export type TableRecord = Record<string, string | null>;

/** An expression that gives a `T`, or null. */
export interface Typed<T> {
  readonly [TYPE]: () => T;
}

/** A value or an expression for one. */
export type Given<T> = T | Typed<T> | Typed<Json>;

/** What a column holds when it is given `E`. */
export type Stored<E> =
  E extends Typed<infer T> ? Plain<T> | null : E extends string ? string | null : Widened<E>;
type Plain<T> = [T] extends [Node] ? string : [T] extends [Node[]] ? string[] : T;
type Widened<E> = E extends number ? number : E extends boolean ? boolean : Json;

/** Functions of single values apply to each item of a list. */
type Each<T, R> = Expr<[T] extends [unknown[]] ? (R | null)[] : R>;
export type Item<T> = [T] extends [(infer I)[]] ? NonNullable<I> : T;
type Pattern = string | RegExp;

/** These read the first element of a list; their plural forms read all. */
interface Traversal {
  findAll(selector: Given<string>): Expr<Node[]>;
  findFirst(selector: Given<string>): Expr<Node>;
  children(selector?: Given<string>): Expr<Node[]>;
  child(selector?: Given<string>): Expr<Node>;
  readonly uri: Expr<string>;
  readonly uris: Expr<string[]>;
  readonly status: Expr<number>;
  readonly contentType: Expr<string>;
  readonly fetchedAt: Expr<string>;
  /** A header of the response, other than `Set-Cookie`. */
  header(name: string): Expr<string>;
  /** The URL that the `Link` header gives for a relation such as `next`. */
  link(relation: string): Expr<string>;
  /** Why an error page stands in for the page. */
  readonly error: Expr<string>;
  readonly code: Expr<string>;
  readonly text: Expr<string>;
  readonly texts: Expr<string[]>;
  readonly ownText: Expr<string>;
  readonly ownTexts: Expr<string[]>;
  /** With `nullable` false, a missing attribute is empty text. */
  attr(name: string, nullable?: boolean): Expr<string>;
  attrs(name: string, nullable?: boolean): Expr<(string | null)[]>;
  readonly href: Expr<string>;
  readonly hrefs: Expr<(string | null)[]>;
  readonly src: Expr<string>;
  readonly srcs: Expr<(string | null)[]>;
  /** The main text. */
  readonly boilerpipe: Expr<string>;
  /** The rows of a table. Their selectors are its headers. */
  readonly records: Expr<TableRecord[]>;
  /** A field of the element's page, by its name in the table `fields`, such as `Product.offers.price`. */
  field(name: string): Expr<string>;
  /** All of the page's own fields, by name. */
  readonly fields: Expr<Json>;
  /** The page's repeated items and table rows, each with its fields by name. */
  readonly items: Expr<Json[]>;
  /** A JSON value with its own type. */
  readonly value: Expr<Json>;
}

interface TextFunctions<T> {
  trim(): Each<T, string>;
  toLowerCase(): Each<T, string>;
  toUpperCase(): Each<T, string>;
  toText(): Each<T, string>;
  startsWith(start: Given<string>): Each<T, boolean>;
  endsWith(end: Given<string>): Each<T, boolean>;
  padStart(length: number, filler?: string): Each<T, string>;
  urlEncode(): Each<T, string>;
  urlParameter(name: Given<string>): Each<T, string>;
  split(separator: Pattern): Each<T, string[]>;
  matches(pattern: Pattern): Each<T, boolean>;
  /** The first group, or the whole match of a pattern that has none. */
  extract(pattern: Pattern): Each<T, string>;
  extractAll(pattern: Pattern): Each<T, string[]>;
  replaceAll(pattern: Pattern, replacement: Given<string>): Each<T, string>;
  parseJson(): Each<T, Json>;
  parseHtml(): Each<T, Node>;
}

interface NumberFunctions<T> {
  /** The one number in a text such as "$1,299.00". Takes a locale such as `de`, or a decimal mark. */
  toNumber(localeOrMark?: Given<string>): Each<T, number>;
  /** The ISO 4217 code of the currency that the text names. */
  toCurrency(locale?: Given<string>): Each<T, string>;
  plus(other: Given<number>): Each<T, number>;
  minus(other: Given<number>): Each<T, number>;
  times(other: Given<number>): Each<T, number>;
  dividedBy(other: Given<number>): Each<T, number>;
  mod(other: Given<number>): Each<T, number>;
  abs(): Each<T, number>;
  floor(): Each<T, number>;
  ceil(): Each<T, number>;
  round(digits?: number): Each<T, number>;
}

/** Dates are ISO 8601 text. Formats are made of tokens such as YYYY, MMMM and DD. */
interface DateFunctions<T> {
  toDate(format?: string, locale?: Given<string>): Each<T, string>;
  readonly year: Each<T, number>;
  readonly month: Each<T, number>;
  readonly day: Each<T, number>;
  addDays(days: Given<number>): Each<T, string>;
  daysSince(earlier: Given<string>): Each<T, number>;
  formatDate(format: string, locale?: string): Each<T, string>;
}

interface ListFunctions<T> {
  /** Of a list or a text, as are `slice` and `includes`. */
  readonly length: Expr<number>;
  slice(start: Given<number>, end?: Given<number>): Expr<T>;
  includes(part: Given<Json>): Expr<boolean>;
  readonly first: Expr<Item<T>>;
  readonly last: Expr<Item<T>>;
  at(index: Given<number>): Expr<Item<T>>;
  join(separator?: string): Expr<string>;
  concat(other: Given<T>): Expr<Item<T>[]>;
  distinct(): Expr<T>;
  /** Without nulls and empty texts. */
  compact(): Expr<Item<T>[]>;
  sort(): Expr<T>;
  reverse(): Expr<T>;
  sum(): Expr<number>;
  mean(): Expr<number>;
  min(): Expr<number>;
  max(): Expr<number>;
}

interface Logic<T> {
  eq(other: Given<Json>): Expr<boolean>;
  ne(other: Given<Json>): Expr<boolean>;
  lt(other: Given<number | string>): Each<T, boolean>;
  le(other: Given<number | string>): Each<T, boolean>;
  gt(other: Given<number | string>): Each<T, boolean>;
  ge(other: Given<number | string>): Each<T, boolean>;
  /** Neither null nor an empty list. */
  readonly exists: Expr<boolean>;
  and(other: Typed<unknown>): Expr<boolean>;
  or(other: Typed<unknown>): Expr<boolean>;
  not(): Expr<boolean>;
  orElse(other: T | Typed<T>): Expr<T>;
  choose<R extends Json>(ifTrue: R | Typed<R>, ifFalse: R | Typed<R>): Expr<R>;
}

export interface Expr<T>
  extends Typed<T>,
    Traversal,
    TextFunctions<T>,
    NumberFunctions<T>,
    DateFunctions<T>,
    ListFunctions<T>,
    Logic<T> {}

/** Called with a selector, it is `findAll`. */
export type Selectable<T> = Expr<T> & ((selector: Given<string>) => Expr<Node[]>);
