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

const LANES = 4;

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
    // Each tree gets 2^depth places, with its root at 1, and empty trees fill the last four up.
    const size = 1 << depth;
    const trees = leaves.length / size;
    const places = Math.ceil(trees / LANES) * LANES * size;
    this.features = new Uint16Array(places);
    this.thresholds = new Float32Array(places);
    this.leaves = new Float32Array(places);
    this.leaves.set(leaves);
    for (let tree = 0; tree < trees; tree++) {
      const [first, end] = [tree * (size - 1), (tree + 1) * (size - 1)];
      this.features.set(features.slice(first, end), tree * size + 1);
      this.thresholds.set(thresholds.slice(first, end), tree * size + 1);
    }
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

  /** The log-odds of each row. */
  predict({ names, values, rows, width }: FeatureTable): Float32Array {
    if (rows > 0 && !this.isChecked) this.check(names);
    const odds = new Float32Array(rows);
    for (let row = 0; row < rows; row++) odds[row] = this.oddsAt(values, row * width);
    return odds;
  }

  /** Four trees are descended side by side, since each step in one waits for the step before. */
  private oddsAt(values: Float32Array, row: number): number {
    const { depth, features, thresholds, leaves } = this;
    const size = 1 << depth;
    let sum = 0;
    for (let tree = 0; tree < leaves.length; tree += LANES * size) {
      const atB = tree + size;
      const atC = atB + size;
      const atD = atC + size;
      let a = 1;
      let b = 1;
      let c = 1;
      let d = 1;
      for (let level = 0; level < depth; level++) {
        a =
          (2 * a +
            +((values[row + (features[tree + a] as number)] as number) > (thresholds[tree + a] as number))) |
          0;
        b =
          (2 * b +
            +((values[row + (features[atB + b] as number)] as number) > (thresholds[atB + b] as number))) |
          0;
        c =
          (2 * c +
            +((values[row + (features[atC + c] as number)] as number) > (thresholds[atC + c] as number))) |
          0;
        d =
          (2 * d +
            +((values[row + (features[atD + d] as number)] as number) > (thresholds[atD + d] as number))) |
          0;
      }
      sum += (leaves[tree + a - size] as number) + (leaves[tree + b] as number);
      sum += (leaves[atB + c] as number) + (leaves[atC + d] as number);
    }
    return sum;
  }
}

export function probabilityOf(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}
