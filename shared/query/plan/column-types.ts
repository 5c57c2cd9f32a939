import type { Json, Row } from './plan.ts';

type Scalar = 'string' | 'bigint' | 'double' | 'boolean';
export type ColumnType = Scalar | `array<${Exclude<Scalar, 'boolean'>}>` | 'json';

export interface Column {
  name: string;
  type: ColumnType;
}

/** `array` is the type of a column whose lists have all been empty. */
export type SeenType = ColumnType | 'array' | null;

/** Widens each column's type to hold the row's value. */
export function noteTypes(types: SeenType[], names: readonly string[], row: Row): void {
  for (const [index, name] of names.entries())
    types[index] = widest(types[index] ?? null, typeOf(row[name] ?? null));
}

export function columnsOf(types: SeenType[], names: readonly string[]): Column[] {
  return names.map((name, index) => {
    const type = types[index] ?? 'string';
    return { name, type: type === 'array' ? 'array<string>' : type };
  });
}

function scalarType(value: Json): SeenType {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? 'bigint' : 'double';
  if (typeof value === 'object') return value === null ? null : 'json';
  return typeof value === 'string' ? 'string' : 'boolean';
}

function typeOf(value: Json): SeenType {
  if (!Array.isArray(value)) return scalarType(value);
  const item = value.map(scalarType).reduce(widest, null);
  if (item === null) return 'array';
  return item === 'string' || item === 'bigint' || item === 'double' ? `array<${item}>` : 'json';
}

function widest(a: SeenType, b: SeenType): SeenType {
  if (a === null || b === null || a === b) return a ?? b;
  const [low, high] = [a, b].sort() as [string, ColumnType];
  const widens = low.replace('bigint', 'double') === high || (low === 'array' && high.startsWith('array'));
  return widens ? high : 'json';
}
