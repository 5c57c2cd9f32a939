import type { Json, Row } from '../plan/plan.ts';

const MAX_WARNINGS = 50;

/** How full a result is. */
export interface Profile {
  rows: number;
  /** The rows that have a value, by column. */
  filled: Record<string, number>;
  /** Unknown for a profile that was read from a file. */
  sourceRows?: number;
}

/** Texts that one function could not read, for one column or clause. */
export interface FailedConversions {
  place: string;
  name: string;
  count: number;
  example: string;
}

export interface QueryReport extends Profile {
  conversions: FailedConversions[];
  /** The first of the run's notices. */
  warnings: string[];
}

/** What a run has noticed so far. It is JSON, and part of the checkpoint. */
export interface Findings extends QueryReport {
  /** By a clause's index: whether what it flattens, explores or pages by has matched for any row. */
  matched: Record<number, boolean>;
}

export function noFindings(sourceRows?: number): Findings {
  return { rows: 0, filled: {}, sourceRows, conversions: [], warnings: [], matched: {} };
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

export function noteConversion({ conversions }: Findings, place: string, name: string, text: string): void {
  const known = conversions.find((each) => each.place === place && each.name === name);
  if (known) known.count++;
  else conversions.push({ place, name, count: 1, example: text.slice(0, 60) });
}

export function noteMatch({ matched }: Findings, clause: number, hasMatched: boolean): void {
  matched[clause] ||= hasMatched;
}

export function noteWarning({ warnings }: Findings, message: string): void {
  if (warnings.length < MAX_WARNINGS) warnings.push(message);
}
