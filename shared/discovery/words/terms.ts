import { stemmer } from 'stemmer';

const UNSPACED_LETTER = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}';
const UNSPACED = new RegExp(`^[${UNSPACED_LETTER}]`, 'u');
export const UNSPACED_RUN = new RegExp(`[${UNSPACED_LETTER}]+`, 'gu');
/** The segmenter slows down with the length of its input, and no word is longer. */
const RUN = new RegExp(`[${UNSPACED_LETTER}]{1,200}|[[\\p{L}\\p{M}\\p{N}]--[${UNSPACED_LETTER}]]+`, 'gv');
const LATIN_ACCENTS = /(?<=[a-z])[\u0300-\u036f]+/g;
const PARTICLE = /^\p{sc=Hiragana}{1,2}$/u;
const MAX_WORD_LENGTH = 40;
const MAX_CACHED_STEMS = 100_000;

const STOP_WORDS = new Set(
  `a about after all also am an and any are as at be because been before being but by can could did do does each for
  from had has have he her here him his how i if in into is it its just may me more most much my no not now of on
  only or other our out over s she should so some such t than that the their them then there these they this those to
  too up us very was we were what when where which while who why will with would you your
  あります います ください ません ました でした されて ている しています について として による により という ための これら`.split(
    /\s+/,
  ),
);

const segmenter = new Intl.Segmenter('ja', { granularity: 'word' });
const stems = new Map<string, string>();

/** Words, or for a script without spaces whole runs of it, with case, width and Latin accents folded. */
export function runsOf(text: string): string[] {
  if (!/\P{ASCII}/u.test(text)) return text.toLowerCase().match(/[a-z\d]+/g) ?? [];
  const folded = text.normalize('NFKD').toLowerCase().replace(LATIN_ACCENTS, '').normalize('NFC');
  return folded.match(RUN) ?? [];
}

export function isUnspaced(run: string): boolean {
  return run.charCodeAt(0) > 0xdff && UNSPACED.test(run);
}

export function wordsOfRun(run: string): string[] {
  return isUnspaced(run) ? Array.from(segmenter.segment(run), ({ segment }) => segment) : [run];
}

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word) || word.length > MAX_WORD_LENGTH || (word.length < 3 && PARTICLE.test(word));
}

export function stemOf(word: string): string {
  let stem = stems.get(word);
  if (stem === undefined) {
    stem = word.length <= MAX_WORD_LENGTH && /^[a-z]+$/.test(word) ? stemmer(word) : word;
    if (stems.size >= MAX_CACHED_STEMS) stems.clear();
    stems.set(word, stem);
  }
  return stem;
}

/** A text's content words, in order. */
export function wordsOf(text: string): string[] {
  const runs = runsOf(text);
  return (runs.some(isUnspaced) ? runs.flatMap(wordsOfRun) : runs).filter((word) => !isStopWord(word));
}

/** The same with their accents, which another site's search may need. */
export function writtenWordsOf(text: string): string[] {
  const runs = text.normalize('NFKC').toLowerCase().match(RUN) ?? [];
  return runs.flatMap(wordsOfRun).filter((word) => !isStopWord(word));
}

export function termsOf(text: string): string[] {
  return wordsOf(text).map(stemOf);
}

export function countsOf(terms: Iterable<string>): Map<string, number> {
  const counts = new Map<string, number>();
  for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  return counts;
}

/** The most frequent terms that are not numbers; among equals, the first. */
export function topTerms(terms: Iterable<string>, most: number): string[] {
  return [...countsOf(terms)]
    .filter(([term]) => !/^\d+$/.test(term))
    .sort((a, b) => b[1] - a[1])
    .slice(0, most)
    .map(([term]) => term);
}

/** Part of a URL or a programmer's name as text: escapes undone, and camel case taken apart. */
export function nameText(name: string): string {
  return name
    .replace(/(?:%[\da-f]{2})+/gi, (escapes) => Buffer.from(escapes.replaceAll('%', ''), 'hex').toString())
    .replace(/([a-z])(?=[A-Z\d])/g, '$1 ');
}
