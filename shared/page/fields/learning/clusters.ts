/** Sorts pages, or items, into kinds by the places in which their text varies. */
import { Counts } from './counts.ts';

export interface Member {
  features: number[];
  /** Members that agree in this need fewer features in common. 0 agrees with nothing. */
  family: number;
}

export interface Centre {
  /** The share of the members that have each feature, scaled to a length of 1. */
  shares: Record<number, number>;
  family: number;
}

const SAME_KIND = 0.55;
const FITS_KIND = 0.4;
const FAMILY_BONUS = 0.3;
const MOST_KINDS = 60;

interface Cluster {
  counts: Counts<number>;
  /** The sum of the squares of the counts. */
  squares: number;
  size: number;
  families: Counts<number>;
}

export function findCentres(members: Member[]): Centre[] {
  const clusters: Cluster[] = [];
  for (const { features, family } of members) {
    if (features.length === 0) continue;
    const single = {
      counts: new Counts(features.map((feature) => [feature, 1])),
      squares: features.length,
      size: 1,
      families: new Counts([[family, 1]]),
    };
    if (!joinNearest(single, clusters) && clusters.length < MOST_KINDS) clusters.push(single);
  }
  // A kind's first pages may have been too unlike for each other, and its centres are not.
  const merged: Cluster[] = [];
  for (const cluster of clusters.sort((a, b) => b.size - a.size))
    if (!joinNearest(cluster, merged)) merged.push(cluster);
  return merged
    .sort((a, b) => b.size - a.size)
    .map(({ counts, squares, families }) => ({
      shares: Object.fromEntries(
        [...counts].map(([feature, count]) => [feature, count / Math.sqrt(squares)]),
      ),
      family: families.top() ?? 0,
    }));
}

function joinNearest(one: Cluster, clusters: Cluster[]): boolean {
  let best: [Cluster | undefined, number] = [undefined, SAME_KIND];
  const family = one.families.top() ?? 0;
  for (const cluster of clusters) {
    let product = 0;
    for (const [feature, count] of one.counts) product += count * cluster.counts.of(feature);
    const cosine =
      product / Math.sqrt(one.squares * cluster.squares) + bonusOf(family, cluster.families.top());
    if (cosine >= best[1]) best = [cluster, cosine];
  }
  const [cluster] = best;
  if (!cluster) return false;
  for (const [feature, count] of one.counts) {
    cluster.squares += count * (count + 2 * cluster.counts.of(feature));
    cluster.counts.add(feature, count);
  }
  for (const [each, count] of one.families) cluster.families.add(each, count);
  cluster.size += one.size;
  return true;
}

function bonusOf(family: number, other: number | undefined): number {
  return family !== 0 && family === other ? FAMILY_BONUS : 0;
}

/** -1 when it fits none. */
export function nearestCentre({ features, family }: Member, centres: Centre[]): number {
  let best = [-1, FITS_KIND] as [number, number];
  for (const [at, centre] of centres.entries()) {
    let product = 0;
    for (const feature of features) product += centre.shares[feature] ?? 0;
    const likeness = product / Math.sqrt(features.length) + bonusOf(family, centre.family);
    if (likeness > best[1]) best = [at, likeness];
  }
  return best[0];
}
