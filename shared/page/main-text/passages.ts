/** Hashes by which a crawl tells whether a page says anything that its site has not said before. */
import { hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { isDateWord } from '../language/date-words.ts';
import type { Role } from '../layout/areas.ts';
import type { Block } from '../text/blocks.ts';

export interface Passages {
  /** Of the title and all that may be main content, exactly. */
  digest: string;
  /** A sample of the content's passages, in which long ones are likelier. Pages that share a passage share its hash. */
  sample: number[];
}

const SAMPLE_SIZE = 24;
/** Blocks that are read for the sample. Later ones count only in the digest. */
const MOST_BLOCKS = 400;
/** Shorter blocks are often put together from a few words, as "March" and "Boats: red, oak" are. */
const PHRASE_LENGTH = 60;
const CONTENT: ReadonlySet<Role> = new Set(['main', 'title', 'comments']);
const BESIDE: ReadonlySet<Role> = new Set(['sidebar', 'header', 'footer', 'advertisement']);

const WORDS = /[\p{L}\p{M}]+|\d+(?:[.,]\d+)*/gu;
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
  const ranks = new Map<number, number>();
  for (const { role, text } of likely.slice(0, MOST_BLOCKS)) {
    if (BESIDE.has(role)) continue;
    for (const passage of passagesOf(text, echoes)) {
      const code = crc32(passage);
      ranks.set(code, -Math.log((code + 1) / 2 ** 32) / passage.length);
    }
  }
  return {
    digest: hash('sha1', [title, ...likely.map(({ text }) => text)].join('\n'), 'base64url').slice(0, 16),
    sample: [...ranks]
      .sort((a, b) => a[1] - b[1])
      .slice(0, SAMPLE_SIZE)
      .map(([code]) => code),
  };
}

/** Figures are content. Dates, and what only repeats the page's URL, are not. */
function passagesOf(text: string, echoes: ReadonlySet<string>): string[] {
  const isDated = YEAR.test(text);
  if (text.length > 4 * PHRASE_LENGTH && !isDated) return [text];
  const isDatePart = (word: string): boolean =>
    isDated && (/^(\d\d?|st|nd|rd|th)$/.test(word) || YEAR.test(word) || isDateWord(word));
  const words = wordsOf(text).filter((word) => !echoes.has(word) && !isDatePart(word));
  const isPhrase = text.length < PHRASE_LENGTH && !words.some((word) => /^\d/.test(word));
  return isPhrase || words.length === 0 ? words : [words.join(' ')];
}

function wordsOf(text: string): string[] {
  return (text.toLowerCase().match(WORDS) ?? []).map((word) =>
    word[0] === '0' ? word.replace(/^0+(?=\d)/, '') : word,
  );
}
