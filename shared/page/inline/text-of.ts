import { isTag, isText } from 'domhandler';
import { type AnyNode, breaksWords, type Element, isUnread, walk } from '../dom/dom.ts';
import { HINT, hintsOf } from './class-hints.ts';
import { codeText, isCodeBlock } from './code-text.ts';
import { mayHoldTex } from './delimited-tex.ts';
import { InlineReader } from './inline-reader.ts';
import { fold, STYLE } from './text-line.ts';

export interface TextOptions {
  /** Whether an image's `alt` and a drawing's title count as words. Default: false. */
  alt?: boolean;
  /** Whether text that is struck through counts. Default: true. */
  struck?: boolean;
  /** Reading stops after this many characters and nodes of the source. Code is then read like any other text. */
  maxLength?: number;
}

/** Far enough for a highlighter's tokens. */
const CODE_DEPTH = 6;

/** Whether the node is code or a part of it, where nothing is read as TeX. */
function isInCode(node: AnyNode): boolean {
  let outer: AnyNode | null = node;
  for (let depth = 0; outer && depth < CODE_DEPTH; depth++, outer = outer.parent) {
    if (isTag(outer) && (/^(?:pre|code|textarea)$/.test(outer.name) || isUnread(outer))) return true;
  }
  return false;
}

/** Reads a node as one line, with words apart where blocks meet. */
export class FlatReader {
  private readonly inline: InlineReader;
  private readonly root: AnyNode;
  private readonly options: TextOptions;
  private left: number;

  constructor(root: AnyNode, options: TextOptions = {}) {
    const isFormula = isTag(root) && root.attribs.type?.startsWith('math/');
    this.inline = new InlineReader(root, undefined, !isFormula && isInCode(root) ? STYLE.code : 0);
    this.root = root;
    this.options = options;
    this.left = options.maxLength ?? Number.POSITIVE_INFINITY;
  }

  /** What has been read so far. */
  get text(): string {
    return this.inline.line.text;
  }

  enter(node: AnyNode): boolean {
    if (this.left-- <= 0) return false;
    if (!isText(node)) return !isTag(node) || this.enterElement(node);
    this.inline.addText(node.data.length > this.left ? node.data.slice(0, this.left) : node.data);
    this.left -= node.data.length;
    return false;
  }

  leave(node: AnyNode): void {
    if (!isTag(node)) return;
    this.inline.close(node);
    if (breaksWords(node) || node.name === 'title') this.inline.line.space();
  }

  read(): string {
    walk(
      this.root,
      (node) => this.enter(node),
      (node) => this.leave(node),
    );
    return this.inline.takeLine().text;
  }

  private enterElement(element: Element): boolean {
    const { inline, options } = this;
    const hints = hintsOf(element);
    const content = inline.classify(element, hints);
    if (content === 'omitted' || this.isUnwantedTitle(element)) return false;
    if (breaksWords(element)) inline.line.space();
    inline.open(element, hints);
    if (options.struck === false && inline.scope.style & STYLE.struck) inline.line.space();
    else if (content !== 'content') inline.addFormula(content);
    else if (options.maxLength === undefined && isCodeBlock(element, hints))
      inline.line.addFolded(` ${codeText(element)} `, STYLE.code, undefined);
    else if (element.name !== 'img') return true;
    else if (options.alt && element.attribs.alt && !(hints & HINT.emoji))
      inline.add(` ${element.attribs.alt} `);
    this.leave(element);
    return false;
  }

  private isUnwantedTitle(element: Element): boolean {
    const isDrawn = element.name === 'title' && element.namespace?.endsWith('svg') === true;
    return isDrawn && !this.options.alt && element !== this.root;
  }
}

/** What a reader sees under a node, on one line, by the rules that a page's own text is read by. */
export function textOf(root: AnyNode, options?: TextOptions): string {
  const plain = plainTextOf(root);
  return plain === undefined || options?.struck === false ? new FlatReader(root, options).read() : plain;
}

/** Most links, cells and titles are one text node, which needs no reader. */
function plainTextOf(root: AnyNode): string | undefined {
  if (!isTag(root) || root.children.length !== 1 || !/^(?:a|td|th|li|title|h\d|p)$/.test(root.name))
    return undefined;
  const [child] = root.children as [AnyNode];
  return isText(child) && !mayHoldTex(child.data) ? fold(child.data).trim() : undefined;
}
