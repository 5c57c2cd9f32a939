import type { FeatureTable } from './feature-table.ts';

/** Gradient-boosted trees, each complete and stored level by level, so that a descent needs no branch. */
export interface StoredForest {
  /** The features of a row, in order. */
  names: string[];
  depth: number;
  features: number[];
  thresholds: number[];
  leaves: number[];
}

export class ModelMismatchError extends Error {
  override readonly name: string = 'ModelMismatchError';
}

export class Forest {
  private readonly names: string[];
  private isChecked = false;
  private readonly depth: number;
  private readonly features: Uint16Array;
  private readonly thresholds: Float32Array;
  private readonly leaves: Float32Array;

  constructor({ names, depth, features, thresholds, leaves }: StoredForest) {
    this.names = names;
    this.depth = depth;
    this.features = Uint16Array.from(features);
    this.thresholds = Float32Array.from(thresholds);
    this.leaves = Float32Array.from(leaves);
  }

  /** Trees that read other columns than they were trained on would give wrong text with no sign of it. */
  private check(names: string[]): void {
    const longer = names.length > this.names.length ? names : this.names;
    const column = longer.findIndex((_, at) => names[at] !== this.names[at]);
    if (column >= 0) {
      throw new ModelMismatchError(
        `The main-text model has ${this.names[column] ?? 'nothing'} as feature ${column}, where the code has ${names[column] ?? 'nothing'}. Train it again with "npm run train".`,
      );
    }
    this.isChecked = true;
  }

  /** The log-odds of each row. Four rows descend side by side, since each step of one waits for the step before. */
  predict({ names, values, rows, width }: FeatureTable): Float32Array {
    if (rows > 0 && !this.isChecked) this.check(names);
    const { depth, features, thresholds, leaves } = this;
    const splits = (1 << depth) - 1;
    const odds = new Float32Array(rows);
    const step = (root: number, node: number, offset: number): number => {
      const value = values[offset + (features[root + node] as number)] as number;
      return (2 * node + 1 + +(value > (thresholds[root + node] as number))) | 0;
    };
    const offsetOf = (row: number): number => Math.min(row, rows - 1) * width;
    const sums = new Float64Array(4);
    for (let row = 0; row < rows; row += 4) {
      const [atA, atB, atC, atD] = [offsetOf(row), offsetOf(row + 1), offsetOf(row + 2), offsetOf(row + 3)];
      sums.fill(0);
      for (let root = 0, leaf = -splits; root < features.length; root += splits, leaf += splits + 1) {
        let a = 0;
        let b = 0;
        let c = 0;
        let d = 0;
        for (let level = 0; level < depth; level++) {
          a = step(root, a, atA);
          b = step(root, b, atB);
          c = step(root, c, atC);
          d = step(root, d, atD);
        }
        (sums[0] as number) += leaves[leaf + a] as number;
        (sums[1] as number) += leaves[leaf + b] as number;
        (sums[2] as number) += leaves[leaf + c] as number;
        (sums[3] as number) += leaves[leaf + d] as number;
      }
      for (let at = row; at < Math.min(row + 4, rows); at++) odds[at] = sums[at - row] as number;
    }
    return odds;
  }
}

export function probabilityOf(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}
