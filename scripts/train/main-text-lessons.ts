import type { FeatureTable } from '../../shared/page/main-text/features/feature-table.ts';
import { Forest, type StoredForest } from '../../shared/page/main-text/features/forest.ts';
import { hashText } from '../../shared/page/main-text/features/lexicon.ts';
import { type BoostingOptions, binRows, boost, randomNumbers } from './main-text-boosting.ts';

export const FOLDS = 4;
/** Rows lighter than this are sampled, and then stand for those left out. */
const LIGHTEST_ROW = 0.05;

/** One page's rows of features, with what they teach. */
export interface Lesson {
  domain: string;
  table: FeatureTable;
  /** By row. */
  labels: ArrayLike<number>;
  weights: ArrayLike<number>;
  priors?: ArrayLike<number>;
}

export function foldOf(domain: string): number {
  return (hashText(domain) >>> 8) % FOLDS;
}

/** One made without each fold, and last one made from everything. */
export function byFold<Made>(make: (isTaught: (item: { domain: string }) => boolean) => Made): Made[] {
  return Array.from({ length: FOLDS + 1 }, (_, fold) => make(({ domain }) => foldOf(domain) !== fold));
}

export function forestsOf(lessons: Lesson[], options: BoostingOptions): StoredForest[] {
  const random = randomNumbers(3);
  const chosen = lessons.flatMap((lesson) =>
    Array.from({ length: lesson.table.rows }, (_, row) => row)
      .filter((row) => (lesson.weights[row] as number) > random() * LIGHTEST_ROW)
      .map((row) => ({ lesson, row })),
  );
  const { names = [], width = 0 } = chosen[0]?.lesson.table ?? {};
  const values = new Float32Array(chosen.length * width);
  for (const [at, { lesson, row }] of chosen.entries()) {
    values.set(lesson.table.values.subarray(row * width, (row + 1) * width), at * width);
  }
  const binned = binRows({
    names,
    values,
    labels: Float32Array.from(chosen, ({ lesson, row }) => lesson.labels[row] as number),
    weights: Float32Array.from(chosen, ({ lesson, row }) =>
      Math.max(LIGHTEST_ROW, lesson.weights[row] as number),
    ),
    priors: Float32Array.from(chosen, ({ lesson, row }) => lesson.priors?.[row] ?? 0),
  });
  const domains = Map.groupBy(chosen.keys(), (at) => chosen[at]?.lesson.domain as string);
  return byFold((isTaught) => {
    const taught = [...domains].flatMap(([domain, rows]) => (isTaught({ domain }) ? rows : []));
    return boost(binned, Int32Array.from(taught), options);
  });
}

/** Each lesson's log-odds by a forest that never saw its domain, as a new page's will be. */
export function outOfFold(lessons: Lesson[], stored: StoredForest[]): Float32Array[] {
  const forests = stored.map((forest) => new Forest(forest));
  return lessons.map(({ domain, table }) => (forests[foldOf(domain)] as Forest).predict(table));
}
