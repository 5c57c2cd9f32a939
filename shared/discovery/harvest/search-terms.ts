/** What to search for: the topic's terms, and then the words that most results so far have had. */
import type { Harvest } from '../sites/snapshot.ts';
import { stemOf, writtenWordsOf } from '../words/terms.ts';

const MAX_TOPIC_TERMS = 20;
const MAX_PHRASE_WORDS = 3;
const MAX_WORDS = 2000;

type WordCounts = Harvest['words'];

/** A short phrase between commas is one term. Any other text gives its words. */
export function topicTerms(topic: string): string[] {
  const parts = topic.split(/[,;、\n]/).map((part) => part.trim());
  const terms = parts.flatMap((part) => {
    const words = writtenWordsOf(part);
    const isPhrase = parts.length > 1 && words.length > 0 && words.length <= MAX_PHRASE_WORDS;
    return isPhrase ? part.toLowerCase() : words;
  });
  return [...new Set(terms.length > 0 ? terms : parts.filter(Boolean))].slice(0, MAX_TOPIC_TERMS);
}

export function withWordsOf(counts: WordCounts, texts: string[]): WordCounts {
  const sums = new Map(counts);
  for (const word of texts.flatMap((text) => [...new Set(writtenWordsOf(text))]))
    if (isSearchable(word)) sums.set(word, (sums.get(word) ?? 0) + 1);
  return [...sums].sort((a, b) => b[1] - a[1]).slice(0, MAX_WORDS);
}

/** Most engines stem, so another form of a word that was sent would bring the same results. */
export function nextTerm(topic: string[], counts: WordCounts, sent: string[]): string | undefined {
  const stems = new Set(sent.map(stemOf));
  return topic.find((term) => !sent.includes(term)) ?? counts.find(([word]) => !stems.has(stemOf(word)))?.[0];
}

/** Many engines refuse numbers and very short words. */
function isSearchable(word: string): boolean {
  return /^\p{L}/u.test(word) && word.length >= (/^\p{sc=Latin}/u.test(word) ? 3 : 2);
}
