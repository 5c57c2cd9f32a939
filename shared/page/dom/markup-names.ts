import { html } from 'parse5';

/** The name of a tag or an attribute. */
export interface MarkupName {
  written: string;
  /** In lower case, and V8's own copy: comparing it or looking it up, as all of a page's analysis does, reads no characters. */
  name: string;
  tagID: html.TAG_ID;
}

const SLOTS = 2048;
const LONGEST_KEPT = 64;

const recent = new Array<MarkupName>(SLOTS).fill(nameOf(''));

function nameOf(spelling: string): MarkupName {
  const written = interned(spelling);
  const name = interned(written.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()));
  return { written, name, tagID: html.getTagID(name) };
}

function interned(text: string): string {
  return Object.keys({ [text]: true })[0] as string;
}

export function isSpace(code: number): boolean {
  return code === 0x20 || code === 0x0a || code === 0x09 || code === 0x0c;
}

/** The name that begins at `start`, and runs up to white space, `/`, `>`, the given character or the end. */
export function nameAt(markup: string, start: number, stop: number): MarkupName {
  let hash = markup.charCodeAt(start);
  let end = start + 1;
  for (; end < markup.length; end++) {
    const code = markup.charCodeAt(end);
    if (code <= 0x3e && (code === 0x3e || code === stop || code === 0x2f || isSpace(code))) break;
    hash = (hash * 31 + code) & 0xfffff;
  }
  const known = recent[hash % SLOTS] as MarkupName;
  if (known.written.length === end - start && isAt(markup, start, known.written)) return known;
  const found = nameOf(markup.slice(start, end));
  if (end - start <= LONGEST_KEPT) recent[hash % SLOTS] = found;
  return found;
}

/** For so few characters, a loop is faster than `startsWith`. */
function isAt(markup: string, start: number, word: string): boolean {
  for (let at = 0; at < word.length; at++)
    if (markup.charCodeAt(start + at) !== word.charCodeAt(at)) return false;
  return true;
}
