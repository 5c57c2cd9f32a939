/** Hashes by which a crawl tells whether a page says anything that its site has not said before. */
import { hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { isDateWord } from '../language/date-words.ts';
import type { Role } from '../layout/areas.ts';
import type { Block } from '../text/blocks.ts';

/** Its hash without the words that repeat the page's URL, and with them: a red boat is the same under `?colour=red`. */
export type Passage = [bare: number, whole: number];

export interface Passages {
  /** Of the title and all that may be main content, exactly. */
  digest: string;
  /** The content's passages, long ones likelier first, in an order that all pages agree on. */
  ranked: Passage[];
}

const MOST_PASSAGES = 400;
/** Blocks that are read for passages. Later ones count only in the digest. */
const MOST_BLOCKS = 400;
/** Shorter blocks are often put together from a few words, as "March" and "Boats: red, oak" are. */
const PHRASE_LENGTH = 60;
const CONTENT: ReadonlySet<Role> = new Set(['main', 'title', 'comments']);
const BESIDE: ReadonlySet<Role> = new Set(['sidebar', 'header', 'footer', 'advertisement']);

const WORDS = /[\p{L}\p{M}]+|\d+(?:[.,]\d+)*/gu;
const ASCII_WORDS = /[a-z]+|\d+(?:[.,]\d+)*/g;
/** Beyond ASCII, and not among the dashes and quotation marks. */
const MAYBE_LETTER = /[^\0-\xa9\u2000-\u206f]/;
const YEAR = /(?<![\d.,])(19|2[01])\d\d(?![\d]|[.,]\d)|\b\d\d?[./]\d\d?[./]\d{2,4}\b/;

/** `odds` are each block's log-odds of being main content. */
export function readPassages(
  blocks: readonly Block[],
  odds: readonly number[],
  title: string,
  url: string,
): Passages {
  const likely = blocks.filter(({ role }, at) => CONTENT.has(role) || (odds[at] ?? 0) > 0);
  const echoes = new Set(
    wordsOf(url.slice(url.indexOf('/', 'https://'.length)).replace(/%[\dA-F]{2}/g, ' ')),
  );
  const ranks = new Map<number, { passage: Passage; rank: number }>();
  for (const { role, text } of likely.slice(0, MOST_BLOCKS)) {
    if (BESIDE.has(role)) continue;
    for (const [bare, whole = bare] of passagesOf(text, echoes)) {
      const code = crc32(bare);
      const passage: Passage = [code, whole === bare ? code : crc32(whole)];
      ranks.set(code, { passage, rank: -Math.log((code + 1) / 2 ** 32) / bare.length });
    }
  }
  return {
    digest: hash('sha1', [title, ...likely.map(({ text }) => text)].join('\n'), 'base64url').slice(0, 16),
    ranked: [...ranks.values()]
      .sort((a, b) => a.rank - b.rank)
      .slice(0, MOST_PASSAGES)
      .map(({ passage }) => passage),
  };
}

/** Figures are content. Dates, and what only repeats the page's URL, are not. */
function passagesOf(text: string, echoes: ReadonlySet<string>): [bare: string, whole?: string][] {
  const isDated = YEAR.test(text);
  if (text.length > 4 * PHRASE_LENGTH && !isDated) return [[text]];
  const isDatePart = (word: string): boolean =>
    /^(\d\d?|st|nd|rd|th)$/.test(word) || YEAR.test(word) || isDateWord(word);
  const whole = isDated ? wordsOf(text).filter((word) => !isDatePart(word)) : wordsOf(text);
  const words = whole.filter((word) => !echoes.has(word));
  const isPhrase = text.length < PHRASE_LENGTH && !words.some((word) => /^\d/.test(word));
  if (isPhrase || words.length === 0) return words.map((word) => [word]);
  return [[words.join(' '), words.length < whole.length ? whole.join(' ') : undefined]];
}

function wordsOf(text: string): string[] {
  return (text.toLowerCase().match(MAYBE_LETTER.test(text) ? WORDS : ASCII_WORDS) ?? []).map((word) =>
    word[0] === '0' ? word.replace(/^0+(?=\d)/, '') : word,
  );
}
