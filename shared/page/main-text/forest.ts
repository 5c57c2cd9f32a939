/** Gradient-boosted trees, each complete and stored level by level, so that a descent needs no branch. */
export interface StoredForest {
  /** The number of features in a row. */
  width: number;
  depth: number;
  features: number[];
  thresholds: number[];
  leaves: number[];
}

/** Rows of features, filled from left to right. */
export class FeatureTable {
  readonly values: Float32Array;
  readonly rows: number;
  readonly width: number;
  private at = 0;

  constructor(rows: number, width: number) {
    this.rows = rows;
    this.width = width;
    this.values = new Float32Array(rows * width);
  }

  seek(row: number, column = 0): void {
    this.at = row * this.width + column;
  }

  put(value: number): void {
    this.values[this.at++] = value;
  }

  putFlag(flag: boolean): void {
    this.values[this.at++] = flag ? 1 : 0;
  }

  putShare(part: number, whole: number): void {
    this.values[this.at++] = whole > 0 ? part / whole : 0;
  }

  /** Fails when a row was not filled exactly up to `column`, which would shift every feature after it. */
  expect(row: number, column: number): void {
    const filled = this.at - row * this.width;
    if (filled !== column) throw new Error(`A row has ${filled} features where ${column} were declared`);
  }
}

export class Forest {
  private readonly depth: number;
  private readonly features: Uint8Array;
  private readonly thresholds: Float32Array;
  private readonly leaves: Float32Array;

  constructor({ depth, features, thresholds, leaves }: StoredForest) {
    this.depth = depth;
    this.features = Uint8Array.from(features);
    this.thresholds = Float32Array.from(thresholds);
    this.leaves = Float32Array.from(leaves);
  }

  /** The log-odds of each row. Four rows descend side by side, since each step of one waits for the step before. */
  predict({ values, rows, width }: FeatureTable): Float32Array {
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
