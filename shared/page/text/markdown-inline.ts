import { STYLE, type StyledSpan } from '../inline/text-line.ts';
import type { Media } from './page-blocks.ts';

const SYNTAX = /[\\`*[\]<>|~]|&(?=#?\w+;|#?\w*$)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
const MAYBE_SYNTAX = /[\\`*[\]<>|~&_]/;
const SPACED_LETTER = /(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}])[\p{L}\p{N}*]/u;
const PUNCTUATION = /[\p{P}\p{S}]/u;
/** What Pandoc and GitHub would read as a formula. Two prices are not. */
const DOLLAR_PAIR = /\$\$|\$[^\s$](?:[^$]*[^\s$])?\$(?!\d)/;
const LINKED_SCHEMES = new Set(['http:', 'https:', 'ftp:', 'mailto:']);

function escapeText(text: string): string {
  return MAYBE_SYNTAX.test(text) ? text.replace(SYNTAX, '\\$&') : text;
}

/** A fence of backticks that is longer than any in the code. */
export function fenceFor(code: string, shortest: number): string {
  let length = shortest;
  for (const ticks of code.match(/`+/g) ?? []) length = Math.max(length, ticks.length + 1);
  return '`'.repeat(length);
}

function codeSpan(code: string, inTable: boolean): string {
  // In a cell, parsers disagree on whether a backslash before an escaped pipe ends the cell, and the span with it.
  if (inTable && code.includes('\\|')) return escapeText(code);
  const fence = fenceFor(code, 1);
  const padding = fence.length > 1 ? ' ' : '';
  return fence + padding + (inTable ? code.replaceAll('|', '\\|') : code) + padding + fence;
}

function destination(href: string, base: string): string | undefined {
  const url = URL.parse(href, base);
  if (!url || !LINKED_SCHEMES.has(url.protocol)) return undefined;
  return url.href
    .replace(/[\s()<>|\\`]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`)
    .replace(/&(?=#?\w+;)/g, '\\&');
}

/** Whether asterisks between these two characters would be read as emphasis, and would split no word. */
function canDelimit(inside: string, outside: string): boolean {
  if (outside === '' || outside === ' ') return true;
  return !SPACED_LETTER.test(outside) && (!PUNCTUATION.test(inside) || PUNCTUATION.test(outside));
}

function emphasised(markdown: string, style: number, before: string, after: string): string {
  const stars = '*'.repeat((style & STYLE.strong ? 2 : 0) + (style & STYLE.emphasis ? 1 : 0));
  const fits =
    stars !== '' && canDelimit(markdown.charAt(0), before) && canDelimit(markdown.slice(-1), after);
  return fits ? stars + markdown + stars : markdown;
}

interface InlineOptions {
  /** The URL that links resolve against. */
  base: string;
  inTable: boolean;
  inHeading: boolean;
  /** The footnote's own number is left out where its label is written. */
  inNote: boolean;
}

/** A stretch of a line with one style and one link, or an image or embed. */
interface Piece {
  text: string;
  style: number;
  href?: string;
  media?: Media;
}

/** A Markdown reader that knows no formulas must still find no tag and no link in one. */
function formulaSpan(tex: string, inTable: boolean): string {
  const inert = tex.replace(/<(?=[a-zA-Z/!?])/g, '< ').replaceAll('](', '] (');
  return inTable ? inert.replaceAll('\\|', '\\Vert ').replaceAll('|', '\\vert ') : inert;
}

function mediaSpan({ kind, url, label }: Media, base: string): string {
  const target = destination(url, base);
  return target ? `${kind === 'image' ? '!' : ''}[${escapeText(label)}](${target})` : '';
}

function append(pieces: Piece[], piece: Piece): void {
  const last = pieces.at(-1);
  const text = last?.text.endsWith(' ') && piece.text.startsWith(' ') ? piece.text.slice(1) : piece.text;
  if (text === '' && !piece.media) return;
  const isPlain = ({ style, href, media }: Piece): boolean => style === 0 && href === undefined && !media;
  // Two code spans may not touch.
  const joinsCode = last && last.style & piece.style & STYLE.code && last.href === piece.href;
  if (last && (joinsCode || (isPlain(last) && isPlain(piece)))) {
    last.text += text;
    last.style &= piece.style;
  } else pieces.push({ ...piece, text });
}

function piecesOf({ text, runs, media = [] }: InlineContent, { inHeading, inNote }: InlineOptions): Piece[] {
  const pieces: Piece[] = [];
  const unwritten = STYLE.hidden | (inNote ? STYLE.noteLabel : 0);
  let at = 0;
  let next = inHeading ? media.length : 0;
  const addUpTo = (end: number, style: number, href?: string): void => {
    const add = (limit: number): void => {
      if (!(style & unwritten)) append(pieces, { text: text.slice(at, limit), style, href });
      at = limit;
    };
    for (let item = media[next]; item && item.offset <= end; item = media[++next]) {
      add(Math.max(at, item.offset));
      append(pieces, {
        text: '',
        style: 0,
        href: item.kind === 'image' ? item.href : undefined,
        media: item,
      });
      if (/^[\p{L}\p{N}]/u.test(text.charAt(at))) append(pieces, { text: ' ', style: 0 });
    }
    add(end);
  };
  for (const [start, end, style, href] of runs) {
    addUpTo(start, 0);
    addUpTo(end, style & ~STYLE.raised, href);
  }
  addUpTo(text.length, 0);
  if (next < media.length) append(pieces, { text: ' ', style: 0 });
  addUpTo(Number.POSITIVE_INFINITY, 0);
  return pieces;
}

/** Runs of pieces that have one key. A lone space between two such pieces goes with them. */
function* groupsOf<Key>(pieces: Piece[], keyOf: (piece: Piece) => Key): Generator<[Key, Piece[]]> {
  for (let start = 0, end = 1; start < pieces.length; start = end++) {
    const key = keyOf(pieces[start] as Piece);
    const belongs = (index: number): boolean =>
      index < pieces.length && keyOf(pieces[index] as Piece) === key;
    while (belongs(end) || (pieces[end]?.text === ' ' && belongs(end + 1))) end++;
    yield [key, pieces.slice(start, end)];
  }
}

class InlineWriter {
  private readonly parts: string[] = [];
  private readonly options: InlineOptions;
  /** Whether the line's dollars could be taken for a formula's. */
  private readonly escapesDollars: boolean;
  private followsMark = false;

  constructor(options: InlineOptions, escapesDollars: boolean) {
    this.options = options;
    this.escapesDollars = escapesDollars;
  }

  line(pieces: Piece[]): string {
    let written = 0;
    for (const [isStruck, group] of groupsOf(pieces, ({ style }) => style & STYLE.struck)) {
      written += group.length;
      const after = pieces[written]?.text.charAt(0) ?? '';
      if (isStruck) this.struck(group, after);
      else this.linked(group, after === '' ? '' : '~');
    }
    return this.parts.join('').trim();
  }

  private get last(): string {
    return this.parts.at(-1)?.at(-1) ?? '';
  }

  private write(part: string): void {
    if (part === '') return;
    const { parts } = this;
    if (part.startsWith('[') && this.last === '!') parts.push(`${(parts.pop() as string).slice(0, -1)}\\!`);
    parts.push(this.followsMark ? part.replace(parts.length === 1 ? /^[(:]/ : /^\(/, '\\$&') : part);
    this.followsMark = false;
  }

  /** Tildes between a word and punctuation are not read as marks, so there a space goes outside them. */
  private struck(pieces: Piece[], after: string): void {
    const inner = new InlineWriter(this.options, this.escapesDollars);
    inner.linked(pieces, '');
    const markdown = inner.parts.join('').trim();
    const pad = (inside: string, outside: string): string =>
      PUNCTUATION.test(inside) && outside.trim() !== '' && !PUNCTUATION.test(outside) ? ' ' : '';
    const before = this.last === '~' ? ' ' : pad(markdown.charAt(0), this.last);
    if (markdown !== '') this.write(`${before}~~${markdown}~~${pad(markdown.slice(-1), after)}`);
  }

  private linked(pieces: Piece[], after: string): void {
    const { base, inHeading } = this.options;
    let written = 0;
    for (const [href, group] of groupsOf(pieces, (piece) =>
      piece.style & STYLE.noteMark ? undefined : piece.href,
    )) {
      const target = href !== undefined && !(inHeading && href.startsWith('#')) && destination(href, base);
      if (target) this.write('[');
      for (const piece of group) this.piece(piece, pieces[++written]?.text.charAt(0) ?? after);
      if (target) this.write(`](${target})`);
    }
  }

  private piece({ text, style, href, media }: Piece, after: string): void {
    const { base, inTable, inHeading } = this.options;
    if (media) this.write(mediaSpan(media, base));
    else if (style & STYLE.formula) this.write(formulaSpan(text, inTable));
    else if (style & STYLE.noteMark && href) {
      this.write(`[^${href.slice(1)}]`);
      this.followsMark = true;
    } else {
      const before = this.last;
      const markdown = style & STYLE.code && before !== '`' ? codeSpan(text, inTable) : this.escaped(text);
      this.write(inHeading || text.trim() !== text ? markdown : emphasised(markdown, style, before, after));
    }
  }

  private escaped(text: string): string {
    return this.escapesDollars ? escapeText(text).replaceAll('$', '\\$') : escapeText(text);
  }
}

export interface InlineContent {
  text: string;
  runs: readonly StyledSpan[];
  media?: readonly Media[];
}

/** One line of Markdown in which only the runs are syntax. */
export function inlineMarkdown(content: InlineContent, options: InlineOptions): string {
  const { text, runs, media } = content;
  const escapesDollars = text.includes('$') && DOLLAR_PAIR.test(text);
  if (runs.length === 0 && !media && !escapesDollars) return escapeText(text);
  return new InlineWriter(options, escapesDollars).line(piecesOf(content, options));
}

/** Keeps the start of a line from reading as a heading, an item, a rule or a table's rule. */
export function escapeLineStart(line: string): string {
  return line
    .replace(/^(?:#(?=#*(?: |$))|[-+=](?=[-= ]|$)|-(?=:)|:(?=-))/, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');
}
