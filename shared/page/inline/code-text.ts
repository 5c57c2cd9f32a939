/** Reads a block of code as it was written, however a highlighter has laid it out. */
import { isTag, isText } from 'domhandler';
import { type AnyNode, breaksWords, type Element, isUnread, rawText, walk } from '../dom/dom.ts';
import { HINT, hintsOf } from './class-hints.ts';
import { isLineNumber } from './omissions.ts';
import { shiftedText } from './sup-sub.ts';

/** What CSS does to a page's elements, where that is known. */
export interface Styles {
  hidden: ReadonlySet<Element>;
  display: ReadonlyMap<Element, string>;
  struck?: ReadonlySet<Element>;
}

const PREFORMATTED = new Set(['pre', 'xmp', 'listing', 'plaintext']);
const LINE = /(?:^|[\s_-])(?:line|row)(?!\S)|Line(?!\S)/;
const TOOL =
  /(?:^|[\s_-])(?:copy|clipboard|toolbar|tooltip[_-]{0,2}(?:text|content)|popup|ttc)(?![a-z])|^(?:code-)?lang(?:uage)?(?:-(?:label|name))?$/i;
/** A word of the code, which may be called `copy` or have a popup. */
const TOKEN = /(?:^|\s)(?:token(?!\S)|has-)/;
const MAX_HEADER_LENGTH = 40;
const KEEPS_SPACE = /white-space:\s*pre/;
const TABLE_PARTS = new Set(['table', 'tbody', 'tr', 'td', 'th', 'ol', 'ul']);

function isNamedLine(node: AnyNode): boolean {
  return isTag(node) && LINE.test(node.attribs.class ?? '');
}

function isAlone(element: Element): boolean {
  const siblings = element.parent?.children ?? [];
  return (
    siblings.length <= 3 && siblings.every((node) => node === element || (isText(node) && !node.data.trim()))
  );
}

/** The `<code>` with a language that an element is, or wraps in `<div>`s that end with it. */
export function markedCodeIn(element: Element, levels = 3): Element | undefined {
  if (element.name === 'code') return element.attribs.class?.includes('language-') ? element : undefined;
  const last = element.children.slice(-2).findLast(isTag);
  return last && levels > 0 && /^(?:div|code)$/.test(last.name) ? markedCodeIn(last, levels - 1) : undefined;
}

/** A bar with the language and a button, which some sites put inside the `<pre>`. */
function isHeader(element: Element): boolean {
  const { name, prev, next } = element;
  if (name !== 'div' || prev || !next || !isTag(next) || next.next || !markedCodeIn(next)) return false;
  return !isNamedLine(element) && !markedCodeIn(element) && rawText(element).length <= MAX_HEADER_LENGTH;
}

/** A `<code>` that stands in for `<pre>`: several lines, which its style or its line breaks keep apart. */
function isBareCode(code: Element, styles: Styles | undefined): boolean {
  const { style = '', class: names = '' } = code.attribs;
  const isBlock = styles?.display.get(code) === 'block';
  if (code.children.some((node) => isTag(node) && node.name === 'br')) return isBlock || isAlone(code);
  const keepsLines = isBlock || KEEPS_SPACE.test(style) || (/language-|hljs/.test(names) && isAlone(code));
  return keepsLines && code.children.some((node) => isText(node) && node.data.trim().includes('\n'));
}

export function isCodeBlock(element: Element, hints: number, styles?: Styles): boolean {
  if (PREFORMATTED.has(element.name)) return true;
  if (element.name === 'code') return isBareCode(element, styles);
  if (!(hints & HINT.listing)) return false;
  // Slides have fragments too.
  return element.attribs.class?.includes('fragment') ? element.children.some(isNamedLine) : true;
}

/** A line that an element wraps. */
interface Line {
  element: Element;
  /** How many lines had ended when it began. */
  index: number;
}

class CodeReader {
  private readonly lines: string[] = [];
  private line = '';
  /** A line's element has ended, and the source may or may not go on with a line break of its own. */
  private hasEnded = false;
  private readonly open: Line[] = [];
  /** By line, the length of an element of digits that opens it. */
  private readonly leadingNumbers: number[] = [];
  private readonly areLines = new Map<AnyNode | null, boolean>();
  /** Of the `<pre>` elements around here. Outside them, the source's line breaks are only layout. */
  private preformatted = 0;
  private readonly root: Element;
  private readonly styles: Styles | undefined;

  constructor(root: Element, styles: Styles | undefined) {
    this.root = root;
    this.styles = styles;
  }

  enter(node: AnyNode): boolean {
    if (isText(node)) this.addText(node.data, node.parent as Element);
    if (!isTag(node) || (node !== this.root && !this.reads(node))) return false;
    if (PREFORMATTED.has(node.name)) this.preformatted++;
    if (node !== this.root && this.isLine(node)) {
      if (this.hasEnded || this.line !== '') this.breakLine();
      this.open.push({ element: node, index: this.lines.length });
    } else if (this.line === '' || this.hasEnded) this.noteNumber(node);
    return true;
  }

  leave(node: AnyNode): void {
    if (isTag(node) && PREFORMATTED.has(node.name)) this.preformatted--;
    const line = this.open.at(-1);
    if (line?.element !== node) return;
    this.open.pop();
    const isBlank =
      this.lines.length === line.index && (isNamedLine(node) || /^(?:tr|li)$/.test(line.element.name));
    this.hasEnded ||= this.line !== '' || isBlank;
  }

  text(): string {
    const lines = [...this.lines, this.line];
    while (lines.length > 0 && (lines.at(-1) as string).trim() === '') lines.pop();
    const code = this.withoutNumbers(lines).join('\n');
    return code
      .replace(/^\u00a0$/gm, '')
      .replaceAll('\u00a0', ' ')
      .replace(/^(?: *\n)+/, '')
      .trimEnd();
  }

  /** False for what is skipped, or has been read whole. */
  private reads(element: Element): boolean {
    const { name, attribs } = element;
    if (name === 'br') this.addBreak();
    if (name === 'br' || name === 'button' || name === 'svg' || isUnread(element)) return false;
    if (this.styles?.hidden.has(element) || isLineNumber(element, hintsOf(element), true)) return false;
    const isTool = attribs.class !== undefined && TOOL.test(attribs.class) && !TOKEN.test(attribs.class);
    if ((isTool && !this.holdsCode(element)) || attribs.role === 'tooltip' || isHeader(element)) return false;
    const shifted = (name === 'sup' || name === 'sub') && shiftedText(element, this.line.at(-1) ?? '');
    if (shifted) this.addText(shifted, element);
    return !shifted;
  }

  /** `has-copy-button` and the like are said of the code itself. */
  private holdsCode(element: Element): boolean {
    return element.name === 'code' || element.name === 'pre' || isAlone(element);
  }

  private isLine(element: Element): boolean {
    if (element.name === 'td' || element.name === 'th') return false;
    if (breaksWords(element)) return true;
    // The children of a line that is a flex box are blocks too.
    if (this.open.length > 0 && !breaksWords((this.open.at(-1) as Line).element)) return false;
    const { parent } = element;
    if (isNamedLine(element)) {
      // Some grammars call a comment a line.
      if (!this.areLines.has(parent))
        this.areLines.set(parent, parent?.children.filter(isTag).every(isNamedLine) ?? false);
      if (this.areLines.get(parent)) return true;
    }
    return this.open.length === 0 && this.styles?.display.get(element) === 'block' && !isAlone(element);
  }

  private breakLine(): void {
    this.lines.push(this.line);
    this.line = '';
    this.hasEnded = false;
  }

  /** A blank line may be written with both a line break and a `<br>`. */
  private addBreak(): void {
    const start = this.open.at(-1)?.index;
    const isRepeat = start === this.lines.length - 1 && this.line === '' && this.lines[start] === '';
    if (!isRepeat) this.breakLine();
  }

  private addText(data: string, parent: Element): void {
    const isLayout = this.preformatted === 0 && this.root.name !== 'code';
    if (TABLE_PARTS.has(parent.name) && parent.name !== 'td' && data.trim() === '') return;
    if (isLayout && data.includes('\n') && data.trim() === '') return;
    const followsBreak =
      this.preformatted === 0 && this.line === '' && !this.hasEnded && data.startsWith('\n');
    const [first = '', ...rest] = (followsBreak ? data.slice(1) : data).split('\n');
    if (first !== '' && this.hasEnded) {
      if (first.trim() === '' && rest.length === 0) return;
      this.breakLine();
    }
    this.line += first;
    for (const line of rest) {
      this.breakLine();
      this.line = line;
    }
  }

  private noteNumber({ children: [text, other] }: Element): void {
    if (!text || other || !isText(text) || !/^\s*\d+[.:]?\s*$/.test(text.data)) return;
    this.leadingNumbers[this.lines.length + Number(this.hasEnded)] = text.data.length;
  }

  /** Numbers that no name gives away: they count up, one opens every line, and code touches them. */
  private withoutNumbers(lines: string[]): string[] {
    const { leadingNumbers } = this;
    if (lines.length < 2 || leadingNumbers.length < lines.length) return lines;
    const first = Number.parseInt(lines[0] as string, 10);
    const counts = lines.every(
      (line, index) => Number.parseInt(line.slice(0, leadingNumbers[index] ?? 0), 10) === first + index,
    );
    const rest = lines.map((line, index) => line.slice(leadingNumbers[index]));
    return counts && rest.some((line) => /^[^\s,.;:|)]/.test(line)) ? rest : lines;
  }
}

export function codeText(root: Element, styles?: Styles): string {
  const reader = new CodeReader(root, styles);
  walk(
    root,
    (node) => reader.enter(node),
    (node) => reader.leave(node),
  );
  return reader.text();
}
