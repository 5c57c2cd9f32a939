import { STYLE, type StyledSpan } from './text-line.ts';

const SYNTAX = /[\\`*[\]<>|~]|&(?=#?\w+;|#?\w*$)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
const MAYBE_SYNTAX = /[\\`*[\]<>|~&_]/;
const SPACED_LETTER = /(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}])[\p{L}\p{N}*]/u;
const PUNCTUATION = /[\p{P}\p{S}]/u;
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
}

/** Joins code that only a change of style parts, since two code spans may not touch. */
function visibleRuns(runs: readonly StyledSpan[]): StyledSpan[] {
  const joined: StyledSpan[] = [];
  for (const run of runs) {
    const last = joined.at(-1);
    const touches = last && last[1] === run[0] && last[3] === run[3];
    if (touches && last[2] & run[2] & STYLE.code && !((last[2] | run[2]) & STYLE.hidden)) {
      joined[joined.length - 1] = [last[0], run[1], STYLE.code, run[3]];
    } else joined.push(run);
  }
  return joined;
}

/** One line of Markdown in which only the runs are syntax. */
export function inlineMarkdown(text: string, styled: readonly StyledSpan[], options: InlineOptions): string {
  const runs = visibleRuns(styled);
  const parts: string[] = [];
  let at = 0;
  let link: { href: string; target: string } | undefined;
  const write = (part: string): void => {
    if (part !== '') parts.push(part);
  };
  const closeLink = (): void => {
    if (link) write(`](${link.target})`);
    link = undefined;
  };
  for (const [start, end, style, href] of runs) {
    const gap = text.slice(at, start);
    if (href !== link?.href || gap.length > 1) closeLink();
    write(escapeText(gap));
    at = end;
    if (style & STYLE.hidden) {
      if (text[end] === ' ' && text[start - 1] === ' ') at++;
      continue;
    }
    const isLink = href !== undefined && !link && !(options.inHeading && href.startsWith('#'));
    const target = isLink && destination(href, options.base);
    if (target) {
      if (parts.at(-1)?.endsWith('!')) parts.push(`${(parts.pop() as string).slice(0, -1)}\\!`);
      write('[');
      link = { href, target };
    }
    const content = text.slice(start, end);
    const before = parts.at(-1)?.at(-1) ?? '';
    const isCode = style & STYLE.code && before !== '`';
    const markdown = isCode ? codeSpan(content, options.inTable) : escapeText(content);
    write(options.inHeading ? markdown : emphasised(markdown, style, before, text.charAt(end)));
  }
  closeLink();
  write(escapeText(text.slice(at)));
  return parts.join('').trim();
}

/** Keeps the start of a line from reading as a heading, an item, a rule or a table's rule. */
export function escapeLineStart(line: string): string {
  return line
    .replace(/^(?:#(?=#*(?: |$))|[-+=](?=[-= ]|$)|-(?=:)|:(?=-))/, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');
}
