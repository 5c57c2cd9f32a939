/** The query sets each score. A profile then multiplies it by a bounded factor, which decides close calls. */
import { isStopWord, isUnspaced, runsOf, termsOf, wordsOf } from '../words/terms.ts';
import { type Item, keyOf } from './items.ts';
import type { Preferences, Weights } from './preferences.ts';
import type { TextIndex } from './text-index.ts';
import { foldText, titleJudge } from './titles.ts';

const MAX_QUERY_WORDS = 32;
/** Titles and the profile reorder this many of the best matches. */
const CANDIDATES = 1000;
/** Besides those, the entries whose titles have most of the query. */
const TITLE_CANDIDATES = 200;
const PAGERANK_POWER = 0.15;

/** The most that each kind of evidence multiplies a score by is e to its power. */
const POWERS = { phrase: 0.7, overlap: 1.5, naming: 2, stated: 2, statedTitle: 1.5, learned: 1.2 };
/** For each time that a result was opened after the same query. */
const REOPENING_POWER = 0.8;
/** The sums of matching words at which a profile has half of its power. */
const HALF_LIKING = { stated: 0.5, learned: 1 };

export interface Ranked {
  item: Item;
  excerpt: string;
  score: number;
}

export interface Ranking {
  total: number;
  /** Best first, read as they are asked for. */
  entries: IteratorObject<Ranked>;
}

export interface RankRequest {
  /** With no words, every entry matches alike. */
  query: string;
  preferences?: Preferences;
  /** A factor for an entry's own worth, or 0 to leave it out. */
  worthOf?(item: Item): number;
}

type Scores = Map<number, number>;

/** A run of an unspaced script counts whole, and by its words. Stop words count when there is nothing else. */
export function queryWords(query: string): string[] {
  const [words, runs] = [wordsOf(foldText(query)), runsOf(foldText(query))];
  const isWordOfRun = (word: string): boolean =>
    word.length > 1 || !isUnspaced(word) || words.every(({ length }) => length === 1);
  const chosen = words.length > 0 ? [...runs.filter(isUnspaced), ...words.filter(isWordOfRun)] : runs;
  return [...new Set(chosen)].slice(0, MAX_QUERY_WORDS);
}

export function findingWorth({ form }: Item): number {
  const { topic = 1, pagerank = 1 } = form ?? {};
  return (0.1 + 0.9 * topic) * pagerank ** PAGERANK_POWER;
}

export function rank(index: TextIndex, { query, preferences, worthOf }: RankRequest): Ranking {
  const words = queryWords(query);
  const scores: Scores =
    words.length > 0
      ? textScores(index, words)
      : new Map(Array.from({ length: index.size }, (_, at) => [at + 1, 1]));
  if (worthOf) {
    for (const [entry, item] of index.items([...scores.keys()])) {
      const score = (scores.get(entry) ?? 0) * worthOf(item);
      if (score > 0) scores.set(entry, score);
      else scores.delete(entry);
    }
  }
  const best = bestFirst(scores).slice(0, CANDIDATES);
  const titled = index.titledWith(words, TITLE_CANDIDATES).filter((entry) => scores.has(entry));
  const candidates = index.items([...best.map(([entry]) => entry), ...titled]);
  const powers = [
    ...phrasePowers(index, [...candidates.keys()], query),
    ...titlePowers(candidates, query),
    ...(preferences ? profilePowers(index, candidates, preferences, words) : []),
  ];
  for (const [entry, power] of powers) scores.set(entry, (scores.get(entry) ?? 0) * Math.exp(power));
  const entries = bestFirst(scores)
    .values()
    .map(([entry, score]) => ({ score, ...index.entry(entry) }));
  return { total: scores.size, entries };
}

/** BM25, lowered for an entry that lacks some of the words. */
function textScores(index: TextIndex, words: string[]): Scores {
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

/** For the query's neighbouring words standing together. */
function* phrasePowers(index: TextIndex, candidates: number[], query: string): Generator<[number, number]> {
  const runs = runsOf(foldText(query)).slice(0, MAX_QUERY_WORDS);
  const pairs = runs
    .slice(1)
    .map((run, at) => [runs[at] as string, run])
    .filter((pair) => !pair.some(isUnspaced) && !pair.every(isStopWord));
  for (const pair of pairs) {
    for (const [entry, strength] of index.match(pair.join(' '), candidates).strengths)
      yield [entry, (POWERS.phrase * strength) / pairs.length];
  }
}

function* titlePowers(candidates: Map<number, Item>, query: string): Generator<[number, number]> {
  if (query.trim() === '') return;
  const judge = titleJudge(query);
  for (const [entry, { title }] of candidates) {
    const { overlap, naming } = judge(title);
    yield [entry, POWERS.overlap * overlap ** 2 + POWERS.naming * naming];
  }
}

function* profilePowers(
  index: TextIndex,
  candidates: Map<number, Item>,
  preferences: Preferences,
  words: string[],
): Generator<[number, number]> {
  // Each further word says more of what is wanted, and leaves less to the profile.
  const openness = 1 / Math.sqrt(Math.max(1, words.length));
  for (const kind of ['stated', 'learned'] as const) {
    for (const [entry, sum] of likings(index, [...candidates.keys()], preferences[kind], words))
      yield [entry, (POWERS[kind] * openness * sum) / (Math.abs(sum) + HALF_LIKING[kind])];
  }
  for (const [entry, share] of titleInterests(candidates, preferences.stated, words))
    yield [entry, POWERS.statedTitle * openness * share];
  for (const [entry, item] of candidates)
    yield [entry, REOPENING_POWER * (preferences.opened.get(keyOf(item)) ?? 0)];
}

/** Below 1, for a title with all of the query and words that the profile states: "JSON Functions" for "functions". */
function* titleInterests(
  candidates: Map<number, Item>,
  stated: Weights,
  words: string[],
): Generator<[number, number]> {
  const asked = new Set(termsOf(words.join(' ')));
  const liked = new Set(termsOf([...stated.keys()].join(' '))).difference(asked);
  if (asked.size === 0 || liked.size === 0) return;
  for (const [entry, { title }] of candidates) {
    const terms = new Set(termsOf(foldText(title)));
    if (asked.isSubsetOf(terms)) yield [entry, 1 - 0.25 ** terms.intersection(liked).size];
  }
}

/** Not scaled to the best candidate, so that little evidence has little effect. */
function likings(index: TextIndex, candidates: number[], weights: Weights, asked: string[]): Scores {
  const sums: Scores = new Map();
  for (const [word, weight] of weights) {
    if (asked.includes(word)) continue;
    const { rarity, strengths } = index.match(word, candidates);
    const worth = (weight * rarity) / index.rarityOf(1);
    // Squared, a page about a word counts for much more than one that mentions it.
    for (const [entry, strength] of strengths)
      sums.set(entry, (sums.get(entry) ?? 0) + worth * strength ** 2);
  }
  return sums;
}

function bestFirst(scores: Scores): [entry: number, score: number][] {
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
