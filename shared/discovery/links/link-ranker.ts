import type { Features } from './link-features.ts';

/** For each feature, what the links with it that were followed were expected to pay, and what they paid. JSON. */
export type FeatureCounts = [feature: string, expected: number, paid: number][];

/** Every link has this feature. */
const ANY = '';
const MAX_FEATURES = 20_000;
/** Counts are rounded to this, so that a sum does not depend on the order in which sites finish. */
const PRECISION = 1e6;

type Doubts = Record<string, number>;

/**
 * How many links must pay before what they show counts as much as what was believed. A link's own words are
 * soon trusted. Nearby text is often a menu's other links.
 */
export const FORM_DOUBTS: Doubts = { anchor: 0.25, path: 0.25, folder: 2.5, nearby: 10 };
export const SITE_DOUBTS: Doubts = { source: 2 };
const USUAL_DOUBT = 4;

/** The log-odds that are believed before anything is learned. */
export type Hints = Record<string, number>;

export const FORM_HINTS: Hints = {
  'hint:search': 4,
  'hint:frame': 1.5,
  'hint:catalogue': 2.5,
  'hint:topic': 0.4,
  'hint:account': -1.5,
  // Long anchors are the headlines of articles.
  'length:4': -0.7,
  'length:5': -1.5,
};
export const SITE_HINTS: Hints = { 'hint:topic': 1.5, 'hint:near-topic': 0.7 };

/** Gathers feature counts: a lane's for its report, or all lanes' for the snapshot. */
export class FeatureTally {
  readonly #counts = new Map<string, [expected: number, paid: number]>();

  constructor(...earlier: FeatureCounts[]) {
    for (const counts of earlier)
      for (const [feature, expected, paid] of counts) this.#add(feature, expected, paid);
  }

  add(features: Features, expected: number, paid: number): void {
    for (const feature of [ANY, ...features]) this.#add(feature, expected, paid);
  }

  /** The features with the most evidence. */
  counts(): FeatureCounts {
    return Array.from(this.#counts, ([feature, [expected, paid]]): FeatureCounts[number] => [
      feature,
      expected / PRECISION,
      paid / PRECISION,
    ])
      .sort((a, b) => b[1] + b[2] - a[1] - a[2] || (a[0] < b[0] ? -1 : 1))
      .slice(0, MAX_FEATURES);
  }

  #add(feature: string, expected: number, paid: number): void {
    const counts = this.#counts.get(feature) ?? [0, 0];
    counts[0] += Math.round(expected * PRECISION);
    counts[1] += Math.round(paid * PRECISION);
    this.#counts.set(feature, counts);
  }
}

/** The chance that a link pays, before anything is learned. `chance` is that of a link in its place with no hint. */
export function believed(features: Features, chance: number, hints: Hints): number {
  return sigmoid(features.reduce((odds, feature) => odds + (hints[feature] ?? 0), logit(chance)));
}

/**
 * Corrects what was believed of a link. Each feature moves the odds by how much more its links paid than was
 * expected of them. The words of one group say much the same, so their sum is damped.
 */
export function linkRanker(
  counts: FeatureCounts,
  doubts: Doubts,
): (features: Features, belief: number) => number {
  const [, allExpected = 0, allPaid = 0] = counts.find(([feature]) => feature === ANY) ?? [];
  const level = (allPaid + USUAL_DOUBT) / (allExpected + USUAL_DOUBT);
  const shifts = new Map(
    counts.map(([feature, expected, paid]) => {
      const doubt = doubts[groupOf(feature)] ?? USUAL_DOUBT;
      return [feature, Math.log((paid + doubt) / (level * expected + doubt))];
    }),
  );
  return (features, belief) => {
    let odds = logit(belief) + Math.log(level);
    // A group's features stand together.
    for (let at = 0; at < features.length; ) {
      const group = `${groupOf(features[at] as string)}:`;
      let [sum, members] = [0, 0];
      for (; features[at]?.startsWith(group); at++, members++) sum += shifts.get(features[at] as string) ?? 0;
      odds += sum / Math.sqrt(members);
    }
    return sigmoid(odds);
  };
}

function groupOf(feature: string): string {
  return feature.slice(0, feature.indexOf(':'));
}

export function sigmoid(odds: number): number {
  return 1 / (1 + Math.exp(-odds));
}

export function logit(chance: number): number {
  return Math.log(chance / (1 - chance));
}
