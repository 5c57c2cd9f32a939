import { UNFOLDED_SPACE } from '../dom/dom.ts';

export const STYLE = {
  strong: 1,
  emphasis: 2,
  code: 4,
  hidden: 8,
  struck: 16,
  /** TeX, with its dollars. */
  formula: 32,
  /** In a `<sup>`, or named as a footnote's mark. */
  raised: 64,
  /** A footnote's mark in the text. Its link is `#` and the note's label. */
  noteMark: 128,
  /** The number that a footnote opens with. */
  noteLabel: 256,
} as const;

/** A stretch of a block's text with one style, as a sum of `STYLE`, and one link. Runs never overlap. */
export type StyledSpan = [start: number, end: number, style: number, href?: string];

const UNFOLDED = /[^\S ]| {2}|[\u00ad\u200b]/;
const BEYOND_ASCII = /[^\0-\x7f]/;
const INVISIBLE = /[\u00ad\u200b\ufeff]/g;
const WIDE = '[\\u3001-\\u30ff\\u3400-\\u9fff\\uff01-\\uff60]';
const WRAPPED_WIDE = new RegExp(`(?<=${WIDE})[ \\t]*\\n[ \\t\\n]*(?=${WIDE})`, 'g');

/** Chinese and Japanese have no spaces, so a line that wraps in the source does not end a word. */
export function fold(data: string): string {
  if (!UNFOLDED.test(data)) return data;
  const visible = BEYOND_ASCII.test(data) ? data.replace(INVISIBLE, '').replace(WRAPPED_WIDE, '') : data;
  return visible.replace(UNFOLDED_SPACE, ' ');
}

function spanOf(start: number, end: number, style: number, href: string | undefined): StyledSpan {
  return href === undefined ? [start, end, style] : [start, end, style, href];
}

/** Gathers the inline content of one block. */
export class TextLine {
  text = '';
  runs: StyledSpan[] = [];
  /** Places in the text, in order, that move with it. */
  pins: { offset: number }[] = [];
  /** The last character, kept apart because reading it from `text` would flatten that string each time. */
  last = '';
  /** Code, in which nothing is a formula. */
  isVerbatim = false;
  private spaced = false;

  /** The character that the next one would follow with no space between. */
  get touching(): string {
    return this.spaced ? '' : this.last;
  }

  /** Ends a word. The space is written only when another word follows. */
  space(): void {
    this.spaced = this.text !== '';
  }

  /** Adds text with its white space folded, and tells whether it held anything else. */
  addFolded(data: string, style: number, href: string | undefined): boolean {
    if (data.trim() === '') {
      this.space();
      return false;
    }
    const folded = fold(data);
    const words = folded.trim();
    if (folded.startsWith(' ')) this.space();
    if (words === '') return false;
    this.addExact(words, style, href);
    this.spaced = folded.endsWith(' ');
    return true;
  }

  /** Adds text to the last word, ahead of a space that has ended it. */
  attach(data: string, style: number, href?: string): void {
    const { spaced } = this;
    this.spaced = false;
    this.addExact(data, style, href);
    this.spaced = spaced;
  }

  addExact(data: string, style: number, href?: string): void {
    const previousEnd = this.text.length;
    if (this.spaced) this.text += ' ';
    this.spaced = false;
    const start = this.text.length;
    this.text += data;
    this.last = data.at(-1) ?? this.last;
    if (style === 0 && href === undefined) return;
    const run = this.runs.at(-1);
    const end = this.text.length;
    const goesOn = run?.[1] === previousEnd && run[2] === style && run[3] === href;
    if (goesOn && !(style & STYLE.formula)) run[1] = end;
    else this.runs.push(spanOf(start, end, style, href));
  }

  /** The text with NULs in the place of the runs that have one of these styles. */
  without(styles: number): string {
    let text = '';
    for (const [start, end, style] of this.runs) {
      if (style & styles) text += this.text.slice(text.length, start) + '\0'.repeat(end - start);
    }
    return text + this.text.slice(text.length);
  }
}

/** A stretch of text that becomes one run, with other characters where `text` is given. */
export interface Edit {
  start: number;
  end: number;
  style: number;
  href?: string;
  text?: string;
}

/** Applies edits that are in order and do not overlap. What was hidden or struck stays so. */
export function applyEdits(
  line: { text: string; runs: StyledSpan[]; pins?: { offset: number }[] },
  edits: readonly Edit[],
): void {
  const { text, runs, pins = [] } = line;
  line.text = '';
  line.runs = [];
  let at = 0;
  let nextRun = 0;
  let nextPin = 0;
  const copyUpTo = (limit: number): void => {
    const shift = line.text.length - at;
    for (let run = runs[nextRun]; run && run[0] < limit; run = runs[++nextRun]) {
      const [start, end] = [Math.max(run[0], at), Math.min(run[1], limit)];
      if (start < end) line.runs.push(spanOf(start + shift, end + shift, run[2], run[3]));
      if (run[1] > limit) break;
    }
    for (let pin = pins[nextPin]; pin && pin.offset <= limit; pin = pins[++nextPin]) {
      pin.offset = Math.max(pin.offset, at) + shift;
    }
    line.text += text.slice(at, limit);
  };
  for (const edit of edits) {
    if (edit.start < at) continue;
    copyUpTo(edit.start);
    const around = runs[nextRun];
    const kept = around && around[0] <= edit.start ? around[2] & (STYLE.hidden | STYLE.struck) : 0;
    const start = line.text.length;
    line.text += edit.text ?? text.slice(edit.start, edit.end);
    line.runs.push(spanOf(start, line.text.length, edit.style | kept, edit.href));
    at = edit.end;
  }
  copyUpTo(text.length);
}
