/** What a site's pages have shown about each pattern, and what follows from it. */
import type { Span } from '../lane-state/lane-table.ts';
import type { Entry } from '../lane-state/messages.ts';
import type { UrlPattern } from './url-patterns.ts';

export interface Evidence {
  /** Visits that gave new content, or led to it. */
  useful: number;
  /** Visits since the last useful one, each by the weight of what it showed. */
  wasted: number;
  /** The part of that which useful pages linked to, and the last of those pages. */
  wastedDirectly: number;
  lastLinkedFrom?: string;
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
const FIRST_CHECK = 4;

export function noEvidence(): Evidence {
  return {
    useful: 0,
    wasted: 0,
    wastedDirectly: 0,
    mistakes: 0,
    skipped: { head: 0, tail: 0 },
    checkedAt: 0,
  };
}

/** One page's many links make a weak case against the same links of other pages. */
export function withWaste(evidence: Evidence, { kind }: UrlPattern, entry: Entry, weight: number): Evidence {
  const isSamePage = kind === 'view' && entry.linkedFrom === evidence.lastLinkedFrom;
  const waste = isSamePage ? Math.min(weight, WEIGHT.weak) : weight;
  const wasted = evidence.wasted + waste;
  if (entry.reachedThrough) return { ...evidence, wasted };
  return {
    ...evidence,
    wasted,
    wastedDirectly: evidence.wastedDirectly + waste,
    lastLinkedFrom: entry.linkedFrom,
  };
}

/**
 * How much of the proof against a URL's pattern there is: at a half the URL goes last, and at 1 it is skipped.
 * `unsettled` visits are counted as if they will all be wasted.
 */
export function proofAgainst(entry: Entry, pattern: UrlPattern, evidence: Evidence, unsettled = 0): number {
  const { useful, mistakes } = evidence;
  // What an old version of a manual links to says nothing about the same links of the current one.
  const wasted = entry.reachedThrough ? evidence.wasted : evidence.wastedDirectly;
  const needed = (PROOF[pattern.kind] + PROOF_PER_USEFUL * useful) * PROOF_AFTER_MISTAKE ** mistakes;
  return (wasted / WEIGHT.strong + unsettled) / needed;
}

/**
 * Whether the next URL of a condemned pattern is fetched as a check: after 4 skips, 12, 36, and then ever more
 * rarely. At a fixed rate, the links of each checked page could earn the next check for ever.
 */
export function isCheckDue({ skipped, checkedAt }: Evidence): boolean {
  const gap = Math.max(FIRST_CHECK, Math.min(2 * checkedAt, 20 * Math.sqrt(checkedAt)));
  return skipped.tail - skipped.head >= checkedAt + gap;
}
