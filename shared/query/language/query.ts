import { InputError } from '../../errors.ts';
import {
  type Clause,
  type ClauseOf,
  clauseLabel,
  type Expression,
  type Json,
  PLAN_VERSION,
  type QueryPlan,
  type Source,
} from '../plan/plan.ts';
import type { QuerySettings } from '../plan/settings.ts';
import { type Actions, chainsOf, visit, wget } from './action-builders.ts';
import { A, column, expressionOf } from './expression-builders.ts';
import type { Item, Stored, Typed } from './expression-types.ts';

type Options<Name extends Clause['clause']> = Omit<ClauseOf<Name>, 'clause' | 'over' | 'chains' | 'columns'>;
type Columns = Record<string, Json | Typed<unknown>>;
type Over = Typed<unknown> | readonly Json[];

/** `Row` with the columns of `Added`, in place of any that have their names. */
type With<Row, Added> = Flat<{ [Name in keyof Row as Exclude<Name, keyof Added>]: Row[Name] } & Added>;
type Flat<T> = { [Name in keyof T]: T[Name] } & {};
/** The column that an option names, if it is given. */
type Named<Given, Key extends string, T> =
  Given extends Record<Key, infer Name extends string> ? Record<Name, T> : unknown;
type Ordinals<Given> = Named<Given, 'ordinalKey', number | null> &
  Named<Given, 'flattenPagesOrdinalKey', number | null>;
type ItemOf<E> = E extends Typed<infer T> ? Stored<Typed<Item<T>>> : Json;
type Flattened<Row, E, Given> = With<Row, Ordinals<Given> & Named<Given, 'as', ItemOf<E>>>;
type Explored<Row, Given> = With<
  Row,
  Named<Given, 'depthKey', number> & Named<Given, 'ordinalKey', number[]>
>;
type Selected<Row, C, Given> = With<
  Row,
  { -readonly [Name in keyof C]: Given extends { existing: 'append' } ? Json[] : Stored<C[Name]> }
>;
type None = Record<never, never>;

interface Expectations<Name> {
  required?: Name | Name[];
  minRows?: number;
  /** The columns that together tell a row from all others. */
  unique?: Name | Name[];
}

/** A source and the clauses that follow it. Each clause gives a new query. */
export class Query<Row = Record<string, Json>> {
  readonly plan: QueryPlan;
  /** Only for types: `typeof query.row` is the type of the rows. */
  declare readonly row: Row;

  constructor(plan: QueryPlan) {
    this.plan = plan;
  }

  /** Runs the actions for each row, and gives the row their pages. */
  fetch<const O extends Options<'fetch'> = None>(
    actions: Actions,
    options?: O,
  ): Query<With<Row, Ordinals<O>>> {
    return this.#add('fetch', () => ({ ...options, chains: chainsOf(actions) }));
  }

  wget<const O extends Options<'fetch'> = None>(
    url: string | Typed<unknown>,
    options?: O,
  ): Query<With<Row, Ordinals<O>>> {
    return this.fetch(wget(url), options);
  }

  visit<const O extends Options<'fetch'> = None>(
    url: string | Typed<unknown>,
    options?: O,
  ): Query<With<Row, Ordinals<O>>> {
    return this.fetch(visit(url), options);
  }

  /** Adds columns. A name that exists is an error, unless `existing` says to replace or append. */
  select<C extends Columns, const O extends Options<'select'> = None>(
    columns: C,
    options?: O,
  ): Query<Selected<Row, C, O>> {
    return this.#add('select', () => ({ ...options, columns: columnsOf(columns) }));
  }

  remove<Name extends keyof Row & string>(...names: Name[]): Query<With<Omit<Row, Name>, None>> {
    return this.#add('remove', () => ({ names }));
  }

  /** Gives a row for each item, which is `A` from then on. A column's name has that column hold the item. */
  flatten<Name extends keyof Row & string, const O extends Options<'flatten'> = None>(
    over: Name,
    options?: O,
  ): Query<
    With<
      Row,
      Ordinals<O> & Record<O extends { as: string } ? O['as'] : Name, Item<NonNullable<Row[Name]>> | null>
    >
  >;
  flatten<E extends Over, const O extends Options<'flatten'> = None>(
    over: E,
    options?: O,
  ): Query<Flattened<Row, E, O>>;
  flatten(over: Over | string, options?: Options<'flatten'>): unknown {
    const isColumn = typeof over === 'string';
    return this.#add('flatten', () => ({
      ...(isColumn && { as: over }),
      ...options,
      over: expressionOf(isColumn ? column(over) : over, false),
    }));
  }

  get explode(): this['flatten'] {
    return this.flatten;
  }

  flatSelect<E extends Over, C extends Columns, const O extends Options<'flatSelect'> = None>(
    over: E,
    columns: C,
    options?: O,
  ): Query<Selected<Flattened<Row, E, O>, C, O>> {
    return this.#add('flatSelect', () => ({ ...options, over: overOf(over), columns: columnsOf(columns) }));
  }

  /** `flatten`, then `fetch`. */
  join<E extends Over, const O extends Options<'join'> = None>(
    over: E,
    actions: Actions,
    options?: O,
  ): Query<Flattened<Row, E, O>> {
    return this.#add('join', () => ({ ...options, over: overOf(over), chains: chainsOf(actions) }));
  }

  /** Joins with the page of each URL or link. */
  wgetJoin<E extends Over, const O extends Options<'join'> = None>(
    links: E,
    options?: O,
  ): Query<Flattened<Row, E, O>> {
    return this.join(links, wget(A.href), options);
  }

  visitJoin<E extends Over, const O extends Options<'join'> = None>(
    links: E,
    options?: O,
  ): Query<Flattened<Row, E, O>> {
    return this.join(links, visit(A.href), options);
  }

  /** Joins again and again, breadth first, and visits a page once for each starting row. */
  explore<const O extends Options<'explore'> = None>(
    over: Over,
    actions: Actions,
    options?: O,
  ): Query<Explored<Row, O>> {
    return this.#add('explore', () => ({ ...options, over: overOf(over), chains: chainsOf(actions) }));
  }

  wgetExplore<const O extends Options<'explore'> = None>(links: Over, options?: O): Query<Explored<Row, O>> {
    return this.explore(links, wget(A.href), options);
  }

  visitExplore<const O extends Options<'explore'> = None>(links: Over, options?: O): Query<Explored<Row, O>> {
    return this.explore(links, visit(A.href), options);
  }

  filter(condition: Typed<unknown>): Query<Row> {
    return this.#add('filter', () => ({ condition: overOf(condition) }));
  }

  /** Keeps the first row of each key. A string is a column's name. */
  distinctBy(...keys: ((keyof Row & string) | Typed<unknown>)[]): Query<Row> {
    return this.#add('distinctBy', () => ({
      keys: keys.map((key) => expressionOf(typeof key === 'string' ? column(key) : key)),
    }));
  }

  /** Fails the query unless the rows are as stated: with values in `required`, enough, and of a `unique` key. */
  expect(expectations: Expectations<keyof Row & string>): Query<Row> {
    return this.#add('expect', () => {
      const { required, unique } = expectations ?? {};
      return { ...expectations, required: required && [required].flat(), unique: unique && [unique].flat() };
    });
  }

  limit(count: number): Query<Row> {
    return this.#add('limit', () => ({ count }));
  }

  /** Saves each row's pages as files. `pathKey` names a column for their names. */
  savePages<const O extends { name?: string | Typed<unknown>; pathKey?: string } = None>(
    options?: O,
  ): Query<With<Row, Named<O, 'pathKey', string[]>>> {
    return this.#add('savePages', () => ({
      ...options,
      ...(options?.name && { name: expressionOf(options.name) }),
    }));
  }

  /** Settings that travel with the plan. Flags override them. */
  configure(settings: Partial<QuerySettings>): Query<Row> {
    return new Query({ ...this.plan, settings: { ...this.plan.settings, ...settings } });
  }

  toJSON(): QueryPlan {
    return this.plan;
  }

  #add<Next>(kind: Clause['clause'], parameters: () => object): Query<Next> {
    const { clauses } = this.plan;
    try {
      return new Query({ ...this.plan, clauses: [...clauses, { clause: kind, ...parameters() } as Clause] });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`${clauseLabel(clauses.length, kind)}: ${error.message}`);
    }
  }
}

function columnsOf(columns: Columns): Record<string, Expression> {
  return Object.fromEntries(
    Object.entries(columns).map(([name, given]) => {
      if (given === undefined) throw new InputError(`${name} is undefined; is a function's name misspelt?`);
      return [name, expressionOf(given)];
    }),
  );
}

function overOf(given: Over): Expression {
  if (typeof given !== 'string') return expressionOf(given, false);
  throw new InputError(
    `expected an expression such as S('${given}') or column('${given}'), and got a string`,
  );
}

function start<Row>(source: Source): Query<Row> {
  return new Query({ version: PLAN_VERSION, from: source, clauses: [], settings: {} });
}

/** One empty row, or the array's. An item that is no object goes in the column `_`. */
export function from(): Query<None>;
export function from<Row extends object>(rows: readonly Row[]): Query<Row>;
export function from<T extends string | number | boolean>(values: readonly T[]): Query<{ _: T }>;
export function from(items: readonly unknown[] = [{}]): Query<unknown> {
  if (!Array.isArray(items))
    throw new InputError('from() takes an array; a file goes to fromCsv() or fromJsonl()');
  const rows = JSON.parse(JSON.stringify(items)).map(rowOf);
  return start({ source: 'rows', rows });
}

export function rowOf(item: Json): Record<string, Json> {
  return typeof item === 'object' && item !== null && !Array.isArray(item) ? item : { _: item };
}

/** Rows of text from a path or an s3:// URL. `columns` names those of a file that has no header. */
export function fromCsv<Row = Record<string, string | null>>(
  location: string,
  options?: Omit<Source & { source: 'csv' }, 'source' | 'location'>,
): Query<Row> {
  return start({ source: 'csv', location, ...options });
}

export function fromJsonl<Row = Record<string, Json>>(location: string): Query<Row> {
  return start({ source: 'jsonl', location });
}

/** The result of SQL over a collection: a folder on one machine, a crawl's ID on AWS. */
export function fromSql<Row = Record<string, Json>>(collection: string, query: string): Query<Row> {
  return start({ source: 'sql', collection, query });
}

/** A row for each document of a collection, with its stored page. `where` is SQL over the table `documents`. */
export function fromCollection(
  collection: string,
  options?: { where?: string },
): Query<{ doc_id: string; url: string }> {
  return start({ source: 'collection', collection, ...options });
}
