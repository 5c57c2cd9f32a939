import { type Column, DUCKDB_TYPES } from '../../schema/tables.ts';
import type { StoredObject } from '../../storage/interfaces.ts';

export type Columns = Pick<Column, 'name' | 'type'>[];

/** Rows that pass between the steps of a publish: Parquet files in the work store, in no order. */
export interface Relation {
  files: StoredObject[];
  /** Known where the warehouse wrote the files, or there is none. */
  columns?: Columns;
  /** Known where DuckDB wrote them. */
  rows?: number;
}

export type Relations = Record<string, Relation>;

/** A SELECT, with the relations that it names. */
export interface Statement {
  select: string;
  inputs?: Relations;
}

export function columnsOf(types: Record<string, Column['type']>): Columns {
  return Object.entries(types).map(([name, type]) => ({ name, type }));
}

export function statementOf(select: string, relations: Relations): Statement {
  const named = new Set(Array.from(select.matchAll(/\b(?:FROM|JOIN)\s+(\w+)/g), ([, name]) => name));
  return {
    select,
    inputs: Object.fromEntries(Object.entries(relations).filter(([name]) => named.has(name))),
  };
}

export function unionOf(parts: Relation[]): Relation {
  if (parts.length === 1) return parts[0] as Relation;
  return { files: parts.flatMap(({ files }) => files), columns: parts[0]?.columns };
}

export function bytesOf({ inputs = {} }: Statement): number {
  return unionOf(Object.values(inputs)).files.reduce((sum, { size }) => sum + size, 0);
}

/** Engines differ in the types of sums and literals. The names of these types are the same in Trino. */
export function typed(select: string, columns: Columns): string {
  const values = columns.map(({ name, type }) => `CAST("${name}" AS ${DUCKDB_TYPES[type]}) AS "${name}"`);
  return `SELECT ${values.join(', ')} FROM (${select})`;
}

export function noRows(columns: Columns): string {
  return typed(`SELECT ${columns.map(({ name }) => `NULL AS "${name}"`).join(', ')} LIMIT 0`, columns);
}

/** One relation for each value of the last column, `part`, in their order. Both engines name the folders alike. */
export function partsOf({ files, columns, rows }: Relation): Relation[] {
  const parts = Map.groupBy(files, ({ key }) => Number(/\/part=(\d+)\//.exec(key)?.[1]));
  const sorted = [...parts].sort(([a], [b]) => a - b).map(([, files]) => files);
  const others = columns?.slice(0, -1);
  return sorted.length > 1
    ? sorted.map((files) => ({ files, columns: others }))
    : [{ files, columns: others, rows }];
}
