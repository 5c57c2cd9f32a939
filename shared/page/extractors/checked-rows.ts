import { inspect } from 'node:util';
import { type Columns, type ColumnType, columnsOf } from './extractor.ts';

export type StoredRow = Record<string, unknown>;

/** Of one page in one table, as JSON. */
const MOST_CHARACTERS = 16_000_000;

const ISO_TIME = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?$/;

/** Each gives the value as it is stored, or undefined for one that its type cannot hold. */
const STORED: Partial<Record<ColumnType, (value: unknown) => unknown>> = {
  string: (value) => (typeof value === 'string' ? value : undefined),
  int: (value) => (typeof value === 'number' && (value | 0) === value ? value : undefined),
  bigint: (value) => (Number.isSafeInteger(value) ? value : undefined),
  double: (value) => (Number.isFinite(value) ? value : undefined),
  boolean: (value) => (typeof value === 'boolean' ? value : undefined),
  timestamp: millisecondsOf,
  'array<string>': (value) =>
    Array.isArray(value) && value.every((item) => typeof item === 'string') ? value : undefined,
};

/** Checks what a user's extractor returned. A wrong value would otherwise fail the whole publish. */
export function checkedRows(rows: unknown, columns: Columns): StoredRow[] {
  if (!Array.isArray(rows)) throw new Error(`extract must return a list of rows, not ${shown(rows)}`);
  const types = new Map(columnsOf(columns).map(({ name, type }) => [name, type]));
  const checked = Array.from(rows, (row) => {
    if (typeof row !== 'object' || row === null || Array.isArray(row))
      throw new Error(`a row must be an object, not ${shown(row)}`);
    return Object.fromEntries(
      Object.entries(row).map(([name, value]) => [name, checkedValue(name, types.get(name), value)]),
    );
  });
  if (JSON.stringify(checked).length > MOST_CHARACTERS)
    throw new Error(`the rows of one page may hold ${MOST_CHARACTERS} characters`);
  return checked;
}

function checkedValue(name: string, type: ColumnType | undefined, value: unknown): unknown {
  if (!type) throw new Error(`${name} is not among the columns`);
  if (value === null || value === undefined || Number.isNaN(value)) return null;
  const stored = STORED[type]?.(value);
  if (stored === undefined) throw new Error(`${name} has the type ${type}, and was given ${shown(value)}`);
  return stored;
}

function millisecondsOf(value: unknown): number | undefined {
  let time = value instanceof Date || typeof value === 'number' ? new Date(value) : undefined;
  const written = typeof value === 'string' ? ISO_TIME.exec(value) : null;
  // JavaScript would read a time with no offset in the machine's zone.
  if (written) time = new Date(written[0].length > 10 && !written[1] ? `${written[0]}Z` : written[0]);
  const year = time?.getUTCFullYear() ?? Number.NaN;
  return year >= 1 && year <= 9999 ? time?.getTime() : undefined;
}

function shown(value: unknown): string {
  return inspect(value, { depth: 0, maxStringLength: 60, maxArrayLength: 3, breakLength: Infinity });
}
