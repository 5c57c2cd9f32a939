import { isTag, isText } from 'domhandler';
import { type AnyNode, type Element, mayHold, rootOf } from '../dom/dom.ts';
import { HINT } from './class-hints.ts';
import type { Styles } from './code-text.ts';
import { endsInsideFormula, markDelimitedTex, mayHoldTex } from './delimited-tex.ts';
import { delimit, type Formula, formulaOf, isDrawing, precedesItsSource, statedTex } from './formulas.ts';
import { isEditLink, isOmitted } from './omissions.ts';
import { notationOf, shifted } from './sup-sub.ts';
import { STYLE, TextLine } from './text-line.ts';

/** What an open element hands down to its content. */
interface Scope {
  style: number;
  href: string | undefined;
  /** The raised or lowered characters that stand for digits here. */
  digits: string | undefined;
  /** What the element's end writes. */
  closing: string | undefined;
  inHeading: boolean;
  inFormula: boolean;
  /** In a formula that gave no TeX, and is read as its characters. */
  inDrawing: boolean;
}

/** Elements that part words within a line. */
export const SPACED = new Set(['option', 'optgroup', 'input', 'text']);
const HEADINGS = new Set(['h1', 'h2', 'h3', 'h4', 'h5', 'h6']);
/** Most of a page's elements. Without a hint they are neither a formula, code, an image nor left out. */
const PLAIN = new Set('div span p li ul ol dl dt dd tr tbody section article nav path'.split(' '));
const STYLE_OF = new Map<string, number>([
  ['b', STYLE.strong],
  ['strong', STYLE.strong],
  ['i', STYLE.emphasis],
  ['em', STYLE.emphasis],
  ['code', STYLE.code],
  ['kbd', STYLE.code],
  ['samp', STYLE.code],
  ['tt', STYLE.code],
  ['del', STYLE.struck],
  ['s', STYLE.struck],
  ['strike', STYLE.struck],
  ['sup', STYLE.raised],
]);
const LINE_THROUGH = /(?:^|[;\s])text-decoration(?:-line)?\s*:[^;]*line-through/i;
/** Text for screen readers, which is no part of the word beside it. */
const SPOKEN = /screen-reader-text|visually-hidden|sr-only/;
const MAX_BROKEN_FORMULA = 5000;

/** Without the stylesheet, the spelling is the only sign that two touching elements are two labels. */
function startsNewLabel(element: Element, last: string): boolean {
  const { prev } = element;
  const first = element.children[0];
  if (!prev || !isTag(prev) || !first) return false;
  if (prev.name === 'a' && element.name === 'a') return prev.attribs.href !== element.attribs.href;
  if (prev.name === 'label' && element.name === 'label') return true;
  if (SPOKEN.test(prev.attribs.class ?? '') || SPOKEN.test(element.attribs.class ?? '')) return true;
  return isText(first) && /[\p{Ll}\d:]/u.test(last) && /^(?:\p{Lu}\p{Ll}|\p{Sc}\d)/u.test(first.data);
}

function styleOf({ name, attribs, children }: Element, hints: number): number {
  let style = STYLE_OF.get(name) ?? 0;
  // On a whole article, `strike` is its subject.
  if (
    (hints & HINT.struck && children.length <= 3) ||
    (attribs.style !== undefined && LINE_THROUGH.test(attribs.style))
  )
    style |= STYLE.struck;
  if (name === 'a' && (hints & HINT.noteMark || attribs.role === 'doc-noteref')) style |= STYLE.raised;
  return style;
}

/**
 * The rules from DOM to running text. A caller walks the DOM and decides where lines end: the blocks of a page, a
 * title, an anchor and a query's `.text` all go through here.
 */
export class InlineReader {
  line = new TextLine();
  scope: Scope;
  private readonly outer: Scope[] = [];
  private readonly root: AnyNode;
  private readonly styles: Styles | undefined;
  private lineHasTex = false;
  private pageHasTypesetter: boolean | undefined;

  constructor(root: AnyNode, styles?: Styles, style = 0) {
    this.root = root;
    this.styles = styles;
    this.scope = {
      style,
      href: undefined,
      digits: undefined,
      closing: undefined,
      inHeading: false,
      inFormula: false,
      inDrawing: false,
    };
  }

  /** A quick test for what is surely `content`. */
  isPlain(element: Element, hints: number): boolean {
    return (
      hints === 0 && PLAIN.has(element.name) && !this.scope.inHeading && statedTex(element) === undefined
    );
  }

  /** What the element is to the text: a formula, nothing, or content to go into. The root is never nothing. */
  classify(element: Element, hints: number): Formula | 'omitted' | 'content' {
    const { inFormula, inDrawing, inHeading, style } = this.scope;
    const isRoot = element === this.root;
    if (hints & HINT.typeset && !isRoot && precedesItsSource(element)) return 'omitted';
    const formula =
      style & STYLE.code || inDrawing
        ? undefined
        : formulaOf(element, hints, inFormula || (hints & HINT.tex) !== 0);
    if (formula) return formula;
    if (isRoot) return 'content';
    return isOmitted(element, hints) || (inHeading && this.line.text !== '' && isEditLink(element))
      ? 'omitted'
      : 'content';
  }

  open(element: Element, hints: number): void {
    const { name } = element;
    const outer = this.scope;
    const hidden = this.styles?.hidden.has(element) ? STYLE.hidden : 0;
    const struck = this.styles?.struck?.has(element) ? STYLE.struck : 0;
    const style = outer.style | styleOf(element, hints) | hidden | struck;
    this.outer.push(outer);
    const changes = style !== outer.style || outer.closing !== undefined || hints !== 0 || !PLAIN.has(name);
    if (changes) {
      this.scope = {
        style,
        href: name === 'a' ? element.attribs.href : outer.href,
        digits: outer.digits,
        closing: undefined,
        inHeading: outer.inHeading || HEADINGS.has(name),
        inFormula: outer.inFormula || (hints & HINT.tex) !== 0,
        inDrawing: outer.inDrawing || isDrawing(element, hints),
      };
    }
    const { touching } = this.line;
    if (
      touching !== '' &&
      (SPACED.has(name) || (!(style & STYLE.code) && startsNewLabel(element, touching)))
    ) {
      this.line.space();
    }
    if (name === 'sup' || name === 'sub') this.openShift(element);
    else if (name === 'img' && hints & HINT.emoji) this.add(element.attribs.alt ?? '');
  }

  close(element: Element): void {
    const { closing, style, href } = this.scope;
    if (closing) this.line.attach(closing, style, href);
    if (this.line.touching !== '' && SPACED.has(element.name)) this.line.space();
    this.scope = this.outer.pop() as Scope;
  }

  /** Tells whether the text held more than white space. */
  addText(data: string): boolean {
    const { digits, inFormula } = this.scope;
    this.lineHasTex ||= inFormula;
    return this.add(digits ? shifted(data, digits) : data);
  }

  add(data: string): boolean {
    return this.line.addFolded(data, this.scope.style, this.scope.href);
  }

  addFormula(formula: Formula): void {
    const { style, href } = this.scope;
    if (formula.display || this.line.last === '$') this.line.space();
    this.line.addExact(delimit(formula), (style & (STYLE.hidden | STYLE.struck)) | STYLE.formula, href);
    if (formula.display) this.line.space();
  }

  /** Editors put `<br>` between the lines of a displayed formula. */
  get isInsideFormula(): boolean {
    const { line } = this;
    return (
      line.text.length < MAX_BROKEN_FORMULA && this.isTypeset() && endsInsideFormula(line.without(STYLE.code))
    );
  }

  /** Hands over the line, and begins the next. */
  takeLine(): TextLine {
    const { line } = this;
    if (!line.isVerbatim && mayHoldTex(line.text)) markDelimitedTex(line, this.isTypeset());
    this.line = new TextLine();
    this.lineHasTex = false;
    return line;
  }

  private isTypeset(): boolean {
    this.pageHasTypesetter ??= mayHold(rootOf(this.root), 'typesetter');
    return this.lineHasTex || this.pageHasTypesetter;
  }

  private openShift(element: Element): void {
    const { characters, before, after } = notationOf(element, this.line.touching) ?? {};
    this.scope.digits = characters;
    this.scope.closing = after;
    if (before) this.line.attach(before, this.scope.style, this.scope.href);
  }
}
