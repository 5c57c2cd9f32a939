import type { Profile } from '../plan/profile.ts';

const MAX_WARNINGS = 50;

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
