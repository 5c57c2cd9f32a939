import { probabilityOf, type StoredForest } from '../../shared/page/main-text/features/forest.ts';

export interface Rows {
  names: string[];
  /** Row by row. */
  values: Float32Array;
  /** From 0 to 1. */
  labels: Float32Array;
  weights: Float32Array;
  /** The log-odds that the trees correct. */
  priors: Float32Array;
}

export interface BoostingOptions {
  trees: number;
  depth: number;
  rate: number;
  /** Shrinks leaves, and is the least curvature that one may hold. */
  smoothing: number;
  /** About how many rows a tree is grown on. */
  sampleSize: number;
  featureShare: number;
  /** 1 if more of a feature may only raise the odds, -1 if it may only lower them, and else 0. */
  trendOf?: (feature: string) => number;
}

const BINS = 32;
const NEVER = 1e30;

/** The same numbers on every run, so that the same data gives the same model. */
export function randomNumbers(seed: number): () => number {
  const state = Uint32Array.of(seed);
  return () => {
    state[0] = Math.imul(state[0] as number, 1664525) + 1013904223;
    return (state[0] as number) / 2 ** 32;
  };
}

export interface Binned {
  rows: Rows;
  /** By row, then by feature. Histograms read a few whole rows, and splits a few whole columns. */
  cells: Uint8Array;
  /** By feature, then by row. */
  columns: Uint8Array[];
  /** By feature: a value is in the bin of the first edge that it does not exceed. */
  edges: number[][];
}

function edgesOf({ values, names: { length: width }, labels }: Rows, feature: number): number[] {
  const stride = Math.ceil(labels.length / 5000);
  const sample = Float32Array.from(
    { length: Math.floor(labels.length / stride) },
    (_, row) => values[row * stride * width + feature] as number,
  ).sort();
  const quantiles = Array.from(
    { length: BINS - 2 },
    (_, bin) => sample[Math.floor((bin * sample.length) / (BINS - 2))],
  );
  return [...new Set(quantiles.map((value) => Number((value ?? 0).toPrecision(3))))];
}

export function binRows(rows: Rows): Binned {
  const { values, labels } = rows;
  const width = rows.names.length;
  const cells = new Uint8Array(values.length);
  const edges = Array.from({ length: width }, (_, feature) => edgesOf(rows, feature));
  const exact = edges.map((list) => Float32Array.from(list));
  const columns = edges.map(() => new Uint8Array(labels.length));
  for (let row = 0; row < labels.length; row++) {
    for (let feature = 0; feature < width; feature++) {
      const list = exact[feature] as Float32Array;
      const value = values[row * width + feature] as number;
      let low = 0;
      for (let high = list.length; low < high; ) {
        const middle = (low + high) >> 1;
        if (value > (list[middle] as number)) low = middle + 1;
        else high = middle;
      }
      (columns[feature] as Uint8Array)[row] = low;
      cells[row * width + feature] = low;
    }
  }
  return { rows, cells, columns, edges };
}

/** One tree's view of the data. `slopes` holds each row's gradient and curvature. */
interface Round {
  binned: Binned;
  features: Int32Array;
  slopes: Float32Array;
  options: BoostingOptions;
  trends: number[];
  /** Room for one histogram a node and for a partition. Fresh arrays would keep the garbage collector busy. */
  histograms: Float64Array;
  spare: Int32Array;
}

function histogramOf(
  { binned, features, slopes, histograms }: Round,
  rows: Int32Array,
  slot: number,
): Float64Array {
  const length = features.length * BINS * 2;
  const histogram = histograms.subarray(slot * length, (slot + 1) * length).fill(0);
  const { cells } = binned;
  const width = binned.columns.length;
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index] as number;
    const start = row * width;
    const gradient = slopes[2 * row] as number;
    const curvature = slopes[2 * row + 1] as number;
    for (let column = 0; column < features.length; column++) {
      const at = 2 * (column * BINS + (cells[start + (features[column] as number)] as number));
      (histogram[at] as number) += gradient;
      (histogram[at + 1] as number) += curvature;
    }
  }
  return histogram;
}

function totalsOf(histogram: Float64Array): [gradient: number, curvature: number] {
  let [gradient, curvature] = [0, 0];
  for (let bin = 0; bin < BINS; bin++) {
    gradient += histogram[2 * bin] as number;
    curvature += histogram[2 * bin + 1] as number;
  }
  return [gradient, curvature];
}

function bestSplit(round: Round, histogram: Float64Array): { feature: number; bin: number } | undefined {
  const { smoothing } = round.options;
  const [gradient, curvature] = totalsOf(histogram);
  let bestGain = gradient ** 2 / (curvature + smoothing);
  let best: { feature: number; bin: number } | undefined;
  for (let column = 0; column < round.features.length; column++) {
    const feature = round.features[column] as number;
    const bins = (round.binned.edges[feature] as number[]).length;
    const trend = round.trends[feature] as number;
    let leftGradient = 0;
    let left = 0;
    for (let bin = 0; bin < bins; bin++) {
      leftGradient += histogram[2 * (column * BINS + bin)] as number;
      left += histogram[2 * (column * BINS + bin) + 1] as number;
      const right = curvature - left;
      if (left < smoothing || right < smoothing) continue;
      const gain =
        leftGradient ** 2 / (left + smoothing) + (gradient - leftGradient) ** 2 / (right + smoothing);
      const rise = leftGradient / left - (gradient - leftGradient) / right;
      if (gain <= bestGain || trend * rise < 0) continue;
      bestGain = gain;
      best = { feature, bin };
    }
  }
  return best;
}

/** Moves the rows that go left to the front, in order, and counts them. */
function partition(bins: Uint8Array, rows: Int32Array, bin: number, right: Int32Array): number {
  let lefts = 0;
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index] as number;
    if ((bins[row] as number) > bin) right[index - lefts] = row;
    else rows[lefts++] = row;
  }
  rows.set(right.subarray(0, rows.length - lefts), lefts);
  return lefts;
}

interface Tree {
  features: number[];
  bins: number[];
  leaves: number[];
}

function growTree(round: Round, sample: Int32Array): Tree {
  const { depth, rate, smoothing } = round.options;
  const tree: Tree = { features: [], bins: [], leaves: [] };
  const nodes = [{ rows: sample, histogram: histogramOf(round, sample, 0) }];
  for (const [index, { rows, histogram }] of nodes.entries()) {
    if (index >= 2 ** depth - 1) {
      const [gradient, curvature] = totalsOf(histogram);
      tree.leaves.push(Number(((-rate * gradient) / (curvature + smoothing)).toFixed(3)));
      continue;
    }
    const { feature, bin } = bestSplit(round, histogram) ?? { feature: 0, bin: BINS };
    tree.features.push(feature);
    tree.bins.push(bin);
    const lefts = partition(round.binned.columns[feature] as Uint8Array, rows, bin, round.spare);
    const [left, right] = [rows.subarray(0, lefts), rows.subarray(lefts)];
    const leftIsSmaller = left.length < right.length;
    const smaller = histogramOf(round, leftIsSmaller ? left : right, index + 1);
    for (let at = 0; at < smaller.length; at++) (histogram[at] as number) -= smaller[at] as number;
    nodes.push(
      { rows: left, histogram: leftIsSmaller ? smaller : histogram },
      { rows: right, histogram: leftIsSmaller ? histogram : smaller },
    );
  }
  return tree;
}

function addTree(
  { features, bins, leaves }: Tree,
  { columns }: Binned,
  taught: Int32Array,
  odds: Float32Array,
): void {
  const tested = features.map((feature) => columns[feature] as Uint8Array);
  for (let index = 0; index < taught.length; index++) {
    const row = taught[index] as number;
    let node = 0;
    while (node < tested.length) {
      node = 2 * node + 1 + +(((tested[node] as Uint8Array)[row] as number) > (bins[node] as number));
    }
    (odds[row] as number) += leaves[node - tested.length] as number;
  }
}

function needOf(slopes: Float32Array, row: number): number {
  return Math.abs(slopes[2 * row] as number) + (slopes[2 * row + 1] as number);
}

/** Samples rows in proportion to how much they still have to teach, and scales their slopes to make up for it. */
function sampleRows(
  rows: Rows,
  taught: Int32Array,
  odds: Float32Array,
  slopes: Float32Array,
  size: number,
  random: () => number,
): Int32Array {
  let need = 0;
  for (let index = 0; index < taught.length; index++) {
    const row = taught[index] as number;
    const chance = probabilityOf(odds[row] as number);
    const weight = rows.weights[row] as number;
    slopes[2 * row] = (chance - (rows.labels[row] as number)) * weight;
    slopes[2 * row + 1] = chance * (1 - chance) * weight;
    need += needOf(slopes, row);
  }
  const sample: number[] = [];
  for (let index = 0; index < taught.length; index++) {
    const row = taught[index] as number;
    const chance = Math.min(1, (size * needOf(slopes, row)) / need);
    if (random() >= chance) continue;
    (slopes[2 * row] as number) /= chance;
    (slopes[2 * row + 1] as number) /= chance;
    sample.push(row);
  }
  return Int32Array.from(sample);
}

/** Newton boosting of the logistic loss, on histograms. `taught` are the rows to learn from. */
export function boost(binned: Binned, taught: Int32Array, options: BoostingOptions): StoredForest {
  const { rows } = binned;
  const { names } = rows;
  const width = names.length;
  const trends = names.map((name) => options.trendOf?.(name) ?? 0);
  const random = randomNumbers(1);
  const odds = rows.priors.slice();
  const slopes = new Float32Array(2 * odds.length);
  const histograms = new Float64Array(2 ** options.depth * width * BINS * 2);
  const spare = new Int32Array(odds.length);
  const forest: StoredForest = { names, depth: options.depth, features: [], thresholds: [], leaves: [] };
  for (let count = 0; count < options.trees; count++) {
    const sample = sampleRows(rows, taught, odds, slopes, options.sampleSize, random);
    const features = Int32Array.from(binned.edges.keys()).filter(() => random() < options.featureShare);
    const tree = growTree({ binned, features, slopes, options, trends, histograms, spare }, sample);
    addTree(tree, binned, taught, odds);
    forest.features.push(...tree.features);
    forest.thresholds.push(
      ...tree.bins.map((bin, node) => binned.edges[tree.features[node] as number]?.[bin] ?? NEVER),
    );
    forest.leaves.push(...tree.leaves);
  }
  return forest;
}
