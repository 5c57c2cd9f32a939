/** DuckDB cannot fold width, so a typed word becomes a pattern for each way that it may be written. */

const WIDE_AND_NARROW = /[\uFF01-\uFFEE]+/g;
const APOSTROPHES = [..."'‘’ʼ´`′＇"];

/** By a character: its forms in the other width. A narrow kana's voicing mark is a character of its own. */
const OTHER_WIDTHS = Map.groupBy(
  Array.from({ length: 0xee }, (_, at) => String.fromCharCode(0xff01 + at)).flatMap((form) =>
    ['', 'ﾞ', 'ﾟ'].map((mark) => form + mark),
  ),
  (form) => form.normalize('NFKC'),
);

/** In RE2's syntax. */
export function textPattern(word: string): string {
  return Array.from(foldWidth(word).replace(/\s+/g, ' '), (character) => {
    if (character === ' ') return '[\\s\\p{Zs}]+';
    const forms = APOSTROPHES.includes(character)
      ? APOSTROPHES
      : [character, ...(OTHER_WIDTHS.get(character) ?? [])];
    return `(?:${forms.map(literal).join('|')})`;
  }).join('');
}

/** A URL has what is not ASCII as escapes. */
export function urlPattern(word: string): string {
  return `${textPattern(word)}|${literal(encodeURI(foldWidth(word).toWellFormed()))}`;
}

function foldWidth(text: string): string {
  return text.replace(WIDE_AND_NARROW, (run) => run.normalize('NFKC')).normalize('NFC');
}

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
