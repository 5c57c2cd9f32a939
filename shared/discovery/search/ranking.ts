import { isUnspaced, runsOf, wordsOf } from '../words/terms.ts';
import type { Item } from './items.ts';
import type { Weights } from './preferences.ts';
import type { TextIndex } from './text-index.ts';

const MAX_QUERY_WORDS = 32;
/** A profile reorders this many of the best matches. */
const CANDIDATES = 2000;
/** The most that a set of preferences can multiply a score by is e to this power. */
const PREFERENCE_POWER = 1.2;
const PAGERANK_POWER = 0.15;

export interface Ranked {
  item: Item;
  excerpt: string;
  score: number;
}

/** A run of an unspaced script counts whole, and by its words. Stop words count when there is nothing else. */
export function queryWords(query: string): string[] {
  const words = wordsOf(query);
  const isWordOfRun = (word: string): boolean =>
    word.length > 1 || !isUnspaced(word) || words.every(({ length }) => length === 1);
  const chosen =
    words.length > 0 ? [...runsOf(query).filter(isUnspaced), ...words.filter(isWordOfRun)] : runsOf(query);
  return [...new Set(chosen)].slice(0, MAX_QUERY_WORDS);
}

/** Best first. With no words, every entry matches alike. */
export function* rank(
  index: TextIndex,
  words: string[],
  preferences: Weights[],
  isFindings: boolean,
): Generator<Ranked> {
  const scores =
    words.length > 0
      ? textScores(index, words)
      : new Map(Array.from({ length: index.size }, (_, at) => [at + 1, 1]));
  if (isFindings) {
    for (const [entry, score] of scores) {
      const { topic = 1, pagerank = 1 } = index.entry(entry).item.form ?? {};
      scores.set(entry, score * (0.1 + 0.9 * topic) * pagerank ** PAGERANK_POWER);
    }
  }
  const candidates = bestFirst(scores)
    .slice(0, CANDIDATES)
    .map(([entry]) => entry);
  for (const weights of preferences) {
    for (const [entry, liking] of likings(index, candidates, weights, words)) {
      scores.set(entry, (scores.get(entry) ?? 0) * Math.exp(PREFERENCE_POWER * liking));
    }
  }
  for (const [entry, score] of bestFirst(scores)) yield { score, ...index.entry(entry) };
}

/** BM25, lowered for an entry that lacks some of the words. */
function textScores(index: TextIndex, words: string[]): Map<number, number> {
  const sums = new Map<number, { score: number; words: number }>();
  for (const word of words) {
    const { rarity, strengths } = index.match(word);
    for (const [entry, strength] of strengths) {
      const sum = sums.get(entry) ?? { score: 0, words: 0 };
      sums.set(entry, { score: sum.score + rarity * strength, words: sum.words + 1 });
    }
  }
  return new Map(Array.from(sums, ([entry, sum]) => [entry, (sum.score * sum.words) / words.length]));
}

/** From -1 to 1, relative to the candidate that the preferences say most about. */
function likings(
  index: TextIndex,
  candidates: number[],
  weights: Weights,
  asked: string[],
): Map<number, number> {
  const sums = new Map<number, number>();
  for (const [word, weight] of weights) {
    if (asked.includes(word)) continue;
    const { rarity, strengths } = index.match(word, candidates);
    for (const [entry, strength] of strengths)
      sums.set(entry, (sums.get(entry) ?? 0) + weight * rarity * strength);
  }
  // The floor keeps one common word from deciding the order.
  const most = Math.max(1, ...sums.values().map(Math.abs));
  return new Map(
    Array.from(sums, ([entry, sum]) => [entry, Math.sign(sum) * Math.sqrt(Math.abs(sum) / most)]),
  );
}

function bestFirst(scores: Map<number, number>): [entry: number, score: number][] {
  return [...scores].sort((a, b) => b[1] - a[1] || a[0] - b[0]);
}

/** The part of an excerpt around the first word that it holds. */
export function snippetOf(excerpt: string, words: string[]): string {
  const text = excerpt.normalize('NFKC').replace(/\s+/g, ' ').trim();
  const lower = text.toLowerCase();
  const at = words.map((word) => lower.indexOf(word)).find((place) => place >= 0) ?? 0;
  const start = Math.max(0, at - 50);
  const piece = text.slice(start, start + 200).replace(/^\p{Cs}|\p{Cs}$/gu, '');
  return `${start > 0 ? '…' : ''}${piece}${start + 200 < text.length ? '…' : ''}`;
}
