import AhoCorasick from 'modern-ahocorasick';
import { isStopWord, isUnspaced, nameText, runsOf, stemOf, topTerms, wordsOfRun } from './terms.ts';

const MAX_WORDS = 100;
/** Shorter words turn up inside too many others: "art" in "start". */
const LEAST_EMBEDDED_LENGTH = 4;
/** These say what discovery looks for on any topic. */
const GENERIC = new Set(
  'search find database site website online form 検索 探す データベース サイト 情報 関する'
    .split(' ')
    .map(stemOf),
);

/** The words of a topic, matched all at once with Aho-Corasick. */
export class TopicWords {
  readonly terms: string[];
  readonly #inText: AhoCorasick;
  readonly #inUrl: AhoCorasick;

  constructor(topic: string) {
    const runs = runsOf(topic);
    const words = runs.flatMap(contentWords);
    const particular = words.filter((word) => !GENERIC.has(word));
    const chosen = [particular, words, runs.map(stemOf)].find((list) => list.length > 0) ?? [];
    const frequent = topTerms(chosen, MAX_WORDS);
    this.terms = frequent.length > 0 ? frequent : chosen.slice(0, MAX_WORDS);
    const whole = (term: string): string => (isUnspaced(term) ? term : ` ${term} `);
    this.#inText = new AhoCorasick(this.terms.map(whole));
    this.#inUrl = new AhoCorasick(
      this.terms.map((term) => (term.length >= LEAST_EMBEDDED_LENGTH ? term : whole(term))),
    );
  }

  /** How often each of `terms` occurs. */
  counts(text: string): number[] {
    return this.#inText.countByPattern(stemmed(text));
  }

  /** How many of the words occur. */
  inText(text: string): number {
    return this.counts(text).filter(Boolean).length;
  }

  /** Like `inText`, but names run words together, so a word may lie inside another. */
  inUrl(url: string): number {
    return this.#inUrl.countByPattern(stemmed(nameText(url))).filter(Boolean).length;
  }
}

/** A lone character is too common to stand for a longer run: 車 in 中古車. */
function contentWords(run: string): string[] {
  const words = wordsOfRun(run).filter((word) => !isStopWord(word));
  if (!isUnspaced(run)) return words.map(stemOf);
  const long = words.filter((word) => word.length > 1);
  const isCompound = run.length <= 6 && !/\p{sc=Hiragana}/u.test(run) && !long.includes(run);
  if (isCompound) return [run, ...long];
  return long.length > 0 ? long : words;
}

function stemmed(text: string): string {
  return ` ${runsOf(text).map(stemOf).join(' ')} `;
}
