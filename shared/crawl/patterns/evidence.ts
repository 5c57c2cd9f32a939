/** What a site's pages have shown about each pattern, and what follows from it. */
import type { Span } from '../lane-state/lane-table.ts';
import type { UrlPattern } from './url-patterns.ts';

export interface Evidence {
  /** Visits that gave new content, or led to it. */
  useful: number;
  /** Visits since the last useful one, each by the weight of what it showed. */
  wasted: number;
  /** How often skipping the pattern has been proved wrong. */
  mistakes: number;
  /** The URLs that are being skipped, which are kept in case it is. */
  skipped: Span;
  /** How many had been skipped at the last check. */
  checkedAt: number;
}

/** A `noindex` page counts for three that only repeat another. */
export const WEIGHT = { strong: 3, weak: 1 } as const;

/** Needless pages in a row that condemn a pattern with no useful page. The more pages a pattern may hide, the more. */
const PROOF: Record<UrlPattern['kind'], number> = {
  view: 4,
  parameter: 12,
  shape: 20,
  calendar: 40,
  series: 500,
};
const PROOF_PER_USEFUL = 2;
const PROOF_AFTER_MISTAKE = 4;
const FIRST_CHECK = 10;

export function noEvidence(): Evidence {
  return { useful: 0, wasted: 0, mistakes: 0, skipped: { head: 0, tail: 0 }, checkedAt: 0 };
}

/** Half of the proof puts a pattern's URLs last. `unsettled` visits are counted as if they will all be wasted. */
export function isDoubtful(pattern: UrlPattern, evidence: Evidence, unsettled = 0): boolean {
  return 2 * (evidence.wasted + unsettled * WEIGHT.strong) >= proofFor(pattern, evidence);
}

export function isCondemned(pattern: UrlPattern, evidence: Evidence): boolean {
  return evidence.wasted >= proofFor(pattern, evidence);
}

/**
 * Whether the next URL of a condemned pattern is fetched as a check: after 10 skips, 30, 90, and then ever more
 * rarely. At a fixed rate, the links of each checked page could earn the next check for ever.
 */
export function isCheckDue({ skipped, checkedAt }: Evidence): boolean {
  const gap = Math.max(FIRST_CHECK, Math.min(2 * checkedAt, 20 * Math.sqrt(checkedAt)));
  return skipped.tail - skipped.head >= checkedAt + gap;
}

function proofFor({ kind }: UrlPattern, { useful, mistakes }: Evidence): number {
  return WEIGHT.strong * (PROOF[kind] + PROOF_PER_USEFUL * useful) * PROOF_AFTER_MISTAKE ** mistakes;
}
