export interface Overlap {
  shared: number;
  predicted: number;
  true: number;
}

function overlapOf(predicted: string[], truth: string[]): Overlap {
  const left = new Map<string, number>();
  for (const item of truth) left.set(item, (left.get(item) ?? 0) + 1);
  let shared = 0;
  for (const item of predicted) {
    const count = left.get(item);
    if (!count) continue;
    left.set(item, count - 1);
    shared++;
  }
  return { shared, predicted: predicted.length, true: truth.length };
}

function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}_]+/gu) ?? [];
}

function shinglesOf(text: string): string[] {
  const words = wordsOf(text);
  const count = words.length === 0 ? 0 : Math.max(1, words.length - 3);
  return Array.from({ length: count }, (_, at) => words.slice(at, at + 4).join(' '));
}

export function lettersOf(text: string): string {
  return text.normalize('NFKC').replace(/[^\p{L}\p{N}]+/gu, '');
}

function windowsOf(text: string): string[] {
  const letters = lettersOf(text);
  const count = letters === '' ? 0 : Math.max(1, letters.length - 4);
  return Array.from({ length: count }, (_, at) => letters.slice(at, at + 5));
}

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function meanF1(pages: Overlap[]): number {
  return mean(
    pages.map((page) =>
      page.predicted + page.true === 0 ? 1 : (2 * page.shared) / (page.predicted + page.true),
    ),
  );
}

function f1OfMeans(pages: Overlap[]): number {
  const precision = mean(
    pages.filter((page) => page.predicted > 0).map((page) => page.shared / page.predicted),
  );
  const recall = mean(pages.filter((page) => page.true > 0).map((page) => page.shared / page.true));
  return (2 * precision * recall) / (precision + recall);
}

export interface Score {
  compare(predicted: string, truth: string): Overlap;
  total(pages: Overlap[]): number;
}

function scoreOver(itemsOf: (text: string) => string[], total: Score['total']): Score {
  return { compare: (predicted, truth) => overlapOf(itemsOf(predicted), itemsOf(truth)), total };
}

/** Each benchmark's own measure, and the site score. */
export const SCORES = {
  wcxb: scoreOver((text) => wordsOf(text.toLowerCase()), meanF1),
  'readability-pages': scoreOver((text) => wordsOf(text.toLowerCase()), meanF1),
  'zyte-articles': scoreOver(shinglesOf, f1OfMeans),
  sites: scoreOver(windowsOf, meanF1),
};
