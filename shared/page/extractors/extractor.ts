import type { finishPage } from '../main-text/main-text.ts';
import type { CookedPage } from '../text/cooked-page.ts';
import type { Page } from './page.ts';

/** What a column of each type takes. The names are Hive's, as in Glue and Athena. */
interface Values {
  string: string;
  int: number;
  bigint: number;
  double: number;
  boolean: boolean;
  /** A date, milliseconds since 1970, or ISO 8601, in UTC unless it gives an offset. */
  timestamp: Date | number | string;
  'array<string>': readonly string[];
  'array<struct<name:string,type:string,label:string,value:string,options:array<string>>>': readonly object[];
}

export type ColumnType = keyof Values;

/** Each column's type, alone or with what the column means. */
export type Columns = Record<string, ColumnType | readonly [type: ColumnType, description: string]>;

export type TypeOf<Column> = Column extends readonly [infer Type, string] ? Type : Column;

/** A column that a row leaves out is null. */
export type RowOf<Shape extends Columns> = {
  -readonly [Name in keyof Shape]?: Values[TypeOf<Shape[Name]> & ColumnType] | null;
};

interface Described<Name extends string, Shape extends Columns> {
  /** The table's name in SQL. Its first column is always `doc_id`. */
  table: Name;
  description?: string;
  columns: Shape;
}

/** Reads one page into rows of one table. */
export interface Extractor<Name extends string = string, Shape extends Columns = Columns>
  extends Described<Name, Shape> {
  extract(page: Page): readonly RowOf<Shape>[] | Promise<readonly RowOf<Shape>[]>;
}

/** A page at publish, when its site is known and its DOM is gone. */
export interface PublishedPage {
  url: string;
  templateId?: string;
  cooked: CookedPage;
  main: ReturnType<typeof finishPage>;
}

export interface SamplePage<Draft> {
  url: string;
  templateId?: string;
  draft: Draft;
}

/** A built-in extractor whose rows depend on the whole site. A draft and evidence are both JSON. */
export interface SiteExtractor<
  Name extends string = string,
  Shape extends Columns = Columns,
  Draft = unknown,
  Evidence = unknown,
> extends Described<Name, Shape> {
  /** In the crawl. The draft is kept in the page's pack. */
  extract(page: Page): Draft;
  /** At publish, from a bounded sample of the site's pages. */
  learn?(sample: Iterable<SamplePage<Draft>>): Evidence;
  /** At publish, for every page. */
  finish(draft: Draft, page: PublishedPage, evidence: Evidence): readonly RowOf<Shape>[];
}

export type AnyExtractor = Described<string, Columns> &
  Pick<SiteExtractor, 'extract' | 'learn'> &
  Partial<Pick<SiteExtractor, 'finish'>>;

/** Registered, since a user's module may have loaded another copy of this one. */
const MARK = Symbol.for('sitefold.extractor');

export function defineExtractor<const Name extends string, const Shape extends Columns>(
  extractor: Extractor<Name, Shape>,
): Extractor<Name, Shape> {
  return Object.assign({ [MARK]: true }, extractor);
}

export function defineSiteExtractor<const Name extends string, const Shape extends Columns, Draft, Evidence>(
  extractor: SiteExtractor<Name, Shape, Draft, Evidence>,
): SiteExtractor<Name, Shape, Draft, Evidence> {
  return extractor;
}

/** The extractors that a module exports, singly or in lists. */
export function extractorsOf(module: object): Extractor[] {
  return [...new Set(Object.values(module).flat())].filter((value) => value?.[MARK]);
}

export function columnsOf(columns: Columns): { name: string; type: ColumnType; description: string }[] {
  return Object.entries(columns).map(([name, column]) =>
    Array.isArray(column)
      ? { name, type: column[0], description: column[1] }
      : { name, type: column, description: '' },
  );
}
