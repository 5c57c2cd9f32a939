/** Counts by figure and value. Shards' tallies add up to the collection's, in any order. */
export class Tally {
  readonly #counts = new Map<string, number[]>();

  /** Counts are whole numbers, so that their sums are exact. A figure's name has no space. */
  add(figure: string, value: string | number, ...counts: number[]): void {
    const key = `${figure} ${typeof value === 'number' ? value : JSON.stringify(value)}`;
    const sums = this.#counts.get(key);
    this.#counts.set(key, sums ? addCounts(sums, counts) : counts);
  }

  lines(): string[] {
    return [...this.#counts].map(([key, counts]) => `${key}\t${counts.join('\t')}`);
  }
}

export function addCounts(sums: number[], counts: number[]): number[] {
  return counts.map((count, at) => count + (sums[at] ?? 0));
}

export type TallyRow = [value: string | number, ...counts: number[]];

/** Each figure's rows. */
export type Totals = Map<string, TallyRow[]>;
