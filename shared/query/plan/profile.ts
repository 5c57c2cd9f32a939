import type { Json, Row } from './plan.ts';

/** How full a result is. */
export interface Profile {
  rows: number;
  /** The rows that have a value, by column. */
  filled: Record<string, number>;
  /** Unknown for a profile that was read from a file. */
  sourceRows?: number;
}

export function isFilled(value: Json | undefined): boolean {
  if (Array.isArray(value)) return value.some(isFilled);
  return value !== null && value !== undefined && value !== '';
}

export function noteRows(profile: Profile, columns: string[], rows: Row[]): void {
  profile.rows += rows.length;
  for (const name of columns) {
    const before = Object.hasOwn(profile.filled, name) ? (profile.filled[name] ?? 0) : 0;
    profile.filled[name] = before + rows.filter((row) => isFilled(row[name])).length;
  }
}
