/** What a profile likes and dislikes, as weighted words. */
import { countsOf, stemOf, termsOf, wordsOf } from '../words/terms.ts';
import { type Item, keyOf } from './items.ts';
import type { PastSearch, Profile } from './profile-store.ts';
import type { TextIndex } from './text-index.ts';
import { foldText } from './titles.ts';

const WORDS_WEIGHED = 40;
const CONCEPTS_PER_RESULT = 12;
const MAX_STATED = 30;
const MAX_LEARNED = 40;
const MAX_PASSED = 5;
const PASSED_WEIGHT = 0.6;
/** How much a search's lesson fades with each later one. */
const FADING = 0.95;
/** What a lesson counts for when the new query has no word in common with the old. */
const OTHER_QUERY_WEIGHT = 0.15;
const MAX_REOPENINGS = 5;

export type Weights = Map<string, number>;

export interface Preferences {
  stated: Weights;
  learned: Weights;
  /** By an item's key: how often it was opened after this same query. */
  opened: Map<string, number>;
}

/** `history` is newest first. */
export function preferencesOf(profile: Profile, history: PastSearch[], query: string): Preferences {
  const opened = history
    .filter((search) => foldText(search.query) === foldText(query))
    .flatMap(({ results, clicked }) => results.filter(({ rank }) => clicked.includes(rank)))
    .slice(0, MAX_REOPENINGS);
  return {
    stated: statedWeights(profile),
    learned: learnedWeights(history, query),
    opened: countsOf(opened.map(keyOf)),
  };
}

function statedWeights({ profession, interests }: Profile): Weights {
  return new Map(
    wordsOf([...interests, profession].join('\n'))
      .slice(0, MAX_STATED)
      .map((word) => [word, 1]),
  );
}

function learnedWeights(history: PastSearch[], query: string): Weights {
  const asked = new Set(termsOf(query));
  const weights: Weights = new Map();
  for (const [age, search] of history.entries()) {
    const earlier = new Set(termsOf(search.query));
    const either = earlier.union(asked).size;
    const bearing = either === 0 ? 1 : earlier.intersection(asked).size / either;
    addTo(weights, search.concepts, FADING ** age * Math.max(OTHER_QUERY_WEIGHT, bearing));
  }
  return new Map([...weights].sort((a, b) => Math.abs(b[1]) - Math.abs(a[1])).slice(0, MAX_LEARNED));
}

/**
 * The results that a user saw and did not open: those just above a click, and the one after the last.
 * Further down, a result may never have been read.
 */
export function passedOver({ results, clicked }: PastSearch): Item[] {
  if (clicked.length === 0) return [];
  const seen = results.slice(0, Math.max(...clicked) + 1);
  return seen.filter(({ rank }) => !clicked.includes(rank)).slice(-MAX_PASSED);
}

/** The concepts of what was opened, less those of what was passed over. */
export function lessonOf(
  index: TextIndex,
  query: string,
  opened: string[],
  passed: string[],
): PastSearch['concepts'] {
  const weights: Weights = new Map();
  for (const text of opened) addTo(weights, conceptsOf(index, text, query), 1 / opened.length);
  for (const text of passed)
    addTo(weights, conceptsOf(index, text, query), -PASSED_WEIGHT / Math.sqrt(passed.length));
  return [...weights].map(([word, weight]) => [word, Math.round(weight * 100) / 100]);
}

/** The words that set a text apart, by TF-IDF. A word of that text alone would say nothing about another. */
function conceptsOf(index: TextIndex, text: string, query: string): [string, number][] {
  const asked = new Set(wordsOf(query).map(stemOf));
  const words = wordsOf(text).filter(
    (word) => word.length > 1 && !/^\d+$/.test(word) && !asked.has(stemOf(word)),
  );
  const spelling = new Map(words.map((word) => [stemOf(word), word]));
  const rarest = index.rarityOf(2);
  const concepts = [...countsOf(words.map(stemOf))]
    .sort((a, b) => b[1] - a[1])
    .slice(0, WORDS_WEIGHED)
    .map(([stem, count]): [string, number] => {
      const word = spelling.get(stem) ?? stem;
      const rarity = index.rarity(word);
      return [word, (1 + Math.log(count)) * (rarity > rarest ? rarest / 2 : rarity)];
    })
    .sort((a, b) => b[1] - a[1])
    .slice(0, CONCEPTS_PER_RESULT);
  return concepts.map(([word, weight]) => [word, weight / (concepts[0]?.[1] ?? 1)]);
}

function addTo(weights: Weights, concepts: [string, number][], factor: number): void {
  for (const [word, weight] of concepts) weights.set(word, (weights.get(word) ?? 0) + factor * weight);
}
