import { IPADIC_CHARACTER, ipadicAnalyser } from './ipadic.ts';

export const MAX_TOKEN_LENGTH = 255;

const LONG_RUN = new RegExp(`(?<!\\S)\\S{${MAX_TOKEN_LENGTH}}\\S+`, 'g');
const HALF_RUN_LENGTH = (MAX_TOKEN_LENGTH + 1) / 2;
const HALF_RUN = new RegExp(`\\S{${HALF_RUN_LENGTH}}`, 'y');
const RUN_PIECE = new RegExp(
  `.{1,${MAX_TOKEN_LENGTH}}$|.{1,${MAX_TOKEN_LENGTH - 1}}[。、，！？()/<>=&-]|.{1,${MAX_TOKEN_LENGTH}}`,
  'gu',
);

/** On a Japanese page: all that the analyser knows, but not the symbols that are part of an emoji. */
const ANALYSABLE = new RegExp(
  `(?:(?!\\u200d|.[\\ufe0f\\u200d])${IPADIC_CHARACTER}){1,4000}(?:(?<=\\s)|(?!${IPADIC_CHARACTER})|(?=.[\\ufe0f\\u200d]))`,
  'gu',
);
/** On any other page: runs of kana, kanji and their punctuation. Without kana, a run is as likely Chinese. */
const KANA_AND_KANJI = /[\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f]{2,}/g;
const KANA = /[\u3041-\u3096\u30a1-\u30fa\uff66-\uff9d]/;
const EACH_KANA = new RegExp(KANA, 'g');
/** Fewer than both are a name or a menu's entry, and not worth the dictionary's second and 120 MB. */
const STRAY_KANA = { count: 40, share: 0.01 };

/** Unicode's word boundaries as they fall in ASCII, where they give just what `Intl.Segmenter` gives. */
const ASCII_TOKEN = /\w+(?:(?:(?<=[A-Za-z])[.:'](?=[A-Za-z])|(?<=\d)[.,;'](?=\d))\w+)*|\S/g;
const NOT_ASCII = /[^\0-\x7f\s]/g;
/** The segmenter slows down with the length of its input, so it gets a few words at a time. */
const NOT_ASCII_WORDS = /\S+(?:\s+(?=\S*[^\0-\x7f\s])\S+){0,15}/y;

const LOWERED_DIGIT = /[₀-₉]/g;
const RAISED = /^[¹²³⁰⁴-⁾]+$/;

const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

/** Words and punctuation marks. Joined, they are the text without its white space. */
export async function tokenize(text: string, language: string): Promise<string[]> {
  const spaced = mayHaveLongRun(text) ? text.replace(LONG_RUN, (run) => run.replace(RUN_PIECE, '$& ')) : text;
  const parts: string[][] = [];
  let done = 0;
  if (language === 'ja' || holdsJapanese(spaced)) {
    for (const { 0: run, index } of spaced.matchAll(language === 'ja' ? ANALYSABLE : KANA_AND_KANJI)) {
      if (language !== 'ja' && !KANA.test(run)) continue;
      const analyse = await ipadicAnalyser();
      parts.push(segment(spaced.slice(done, index)), analyse(run));
      done = index + run.length;
    }
  }
  const rest = segment(spaced.slice(done));
  return done === 0 ? rest : joined([...parts, rest]);
}

function holdsJapanese(text: string): boolean {
  const count = text.matchAll(EACH_KANA).take(STRAY_KANA.count).toArray().length;
  return count === STRAY_KANA.count || count > STRAY_KANA.share * text.length;
}

/** A long run covers a whole stretch of half its length, wherever it starts, so few places need a look. */
function mayHaveLongRun(text: string): boolean {
  for (let at = 0; at < text.length; at += HALF_RUN_LENGTH) {
    HALF_RUN.lastIndex = at;
    if (HALF_RUN.test(text)) return true;
  }
  return false;
}

function segment(text: string): string[] {
  const parts: string[][] = [];
  let done = 0;
  while (done < text.length) {
    const start = nextNotAsciiWord(text, done);
    parts.push(text.slice(done, start).match(ASCII_TOKEN) ?? []);
    NOT_ASCII_WORDS.lastIndex = start;
    const words = NOT_ASCII_WORDS.exec(text)?.[0] ?? '';
    if (words) parts.push(unicodeWords(words));
    done = start + words.length;
  }
  return joined(parts);
}

function nextNotAsciiWord(text: string, from: number): number {
  NOT_ASCII.lastIndex = from;
  let start = NOT_ASCII.exec(text)?.index;
  if (start === undefined) return text.length;
  while (start > from && /\S/.test(text.charAt(start - 1))) start--;
  return start;
}

function unicodeWords(text: string): string[] {
  const words: string[] = [];
  // A line break, unlike a space, takes no combining mark with it.
  const lines = text.replace(/\s+/g, '\n');
  let previous = '';
  // The segmenter would make a token of each lowered or raised digit, as in H₂O and 2³².
  for (const { segment: word, index } of segmenter.segment(lines.replace(LOWERED_DIGIT, '0'))) {
    if (RAISED.test(word) && RAISED.test(previous)) words.push(words.pop() + word);
    else if (word !== '\n') words.push(lines.slice(index, index + word.length));
    previous = word;
  }
  return words;
}

/** `Array.prototype.flat` is slow on long arrays. */
function joined(parts: string[][]): string[] {
  if (parts.length === 1) return parts[0] ?? [];
  const tokens: string[] = [];
  for (const part of parts) for (const token of part) tokens.push(token);
  return tokens;
}
