import type { Profile } from '../plan/profile.ts';

const MAX_WARNINGS = 50;
const MAX_GAPS = 5;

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
  /** By a join's index: whether any of its items gave a URL. */
  linked?: Record<number, boolean>;
  /** The first places where pages are known to be missing. */
  gaps?: string[];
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

export function noteLink(findings: Findings, clause: number, hasUrl: boolean): void {
  findings.linked ??= {};
  findings.linked[clause] ||= hasUrl;
}

export function noteGap(findings: Findings, message: string): void {
  findings.gaps = [...new Set(findings.gaps).add(message)].slice(0, MAX_GAPS);
}

export function noteWarning({ warnings }: Findings, message: string): void {
  if (warnings.length < MAX_WARNINGS) warnings.push(message);
}
