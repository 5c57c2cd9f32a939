import { wordHashes } from '../text/fingerprint.ts';

/** The measures by which corpus builders filter texts. Shares are from 0 to 1. */
export interface TextQuality {
  /** In scripts written without spaces, each character is a word. */
  words: number;
  /** The share of the characters that are in a line which repeats an earlier one. */
  lineRepetition: number;
  /** The share of the runs of five words that repeat an earlier one. */
  ngramRepetition: number;
}

const NGRAM_WORDS = 5;

export function roundedShare(part: number, whole: number): number {
  return whole > 0 ? Math.round((part / whole) * 1000) / 1000 : 0;
}

function lineRepetition(text: string): number {
  const lines = text.split('\n');
  const sizeOf = (some: Iterable<string>): number => [...some].reduce((sum, line) => sum + line.length, 0);
  return roundedShare(sizeOf(lines) - sizeOf(new Set(lines)), sizeOf(lines));
}

function ngramRepetition(words: number[]): number {
  const ngrams = new Int32Array(Math.max(0, words.length - NGRAM_WORDS + 1));
  for (let start = 0; start < ngrams.length; start++) {
    let hash = 0;
    for (let at = start; at < start + NGRAM_WORDS; at++)
      hash = (Math.imul(hash, 0x9e3779b1) + (words[at] as number)) | 0;
    ngrams[start] = hash;
  }
  ngrams.sort();
  let repeats = 0;
  for (let at = 1; at < ngrams.length; at++) if (ngrams[at] === ngrams[at - 1]) repeats++;
  return roundedShare(repeats, ngrams.length);
}

export function textQuality(text: string): TextQuality {
  const words = wordHashes(text);
  return {
    words: words.length,
    lineRepetition: lineRepetition(text),
    ngramRepetition: ngramRepetition(words),
  };
}
