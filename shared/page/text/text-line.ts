export const STYLE = { strong: 1, emphasis: 2, code: 4, hidden: 8 } as const;

/** A stretch of a block's text with one style, as a sum of `STYLE`, and one link. Runs never overlap. */
export type StyledSpan = [start: number, end: number, style: number, href?: string];

const UNFOLDED = /[^\S ]| {2}|[\u00ad\u200b]/;
const INVISIBLE = /[\u00ad\u200b\ufeff]/g;
const WIDE = '[\\u3001-\\u30ff\\u3400-\\u9fff\\uff01-\\uff60]';
const WRAPPED_WIDE = new RegExp(`(?<=${WIDE})[ \\t]*\\n[ \\t\\n]*(?=${WIDE})`, 'g');

/** Chinese and Japanese have no spaces, so a line that wraps in the source does not end a word. */
function fold(data: string): string {
  if (!UNFOLDED.test(data)) return data;
  return data.replace(INVISIBLE, '').replace(WRAPPED_WIDE, '').replace(/\s+/g, ' ');
}

/** Gathers the inline content of one block. */
export class TextLine {
  text = '';
  runs: StyledSpan[] = [];
  /** The last character, kept apart because reading it from `text` would flatten that string each time. */
  last = '';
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
    const folded = data.trim() === '' ? ' ' : fold(data);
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
    if (run && run[1] === previousEnd && run[2] === style && run[3] === href) run[1] = end;
    else this.runs.push(href === undefined ? [start, end, style] : [start, end, style, href]);
  }
}
