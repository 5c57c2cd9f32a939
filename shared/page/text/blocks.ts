import { isTag, isText } from 'domhandler';
import {
  type AnyNode,
  breaksWords,
  type Document,
  type Element,
  isUnread,
  type Text,
  walk,
} from '../dom/dom.ts';
import type { PageAreas, Role } from '../layout/areas.ts';
import { notationOf, shifted } from './sup-sub.ts';
import { STYLE, type StyledSpan, TextLine } from './text-line.ts';

/** A block-level element that holds text. Containers are in document order, and 0 is the page. */
export interface Container {
  parent: number;
  tag: string;
  attributes: Record<string, string>;
  /** Its blocks are those from `first` up to `end`. */
  first: number;
  end: number;
  images: number;
  controls: number;
}

/** A paragraph, a heading, a cell, a line that `<br>` ends or a whole `<pre>`. */
export interface Block {
  container: number;
  text: string;
  runs: StyledSpan[];
  role: Role;
  /** Whether a single `<br>` is all that parts it from the block before. */
  continues: boolean;
  /** The classes of the inline elements around its first word. */
  inlineNames: string;
}

export interface PageBlocks {
  blocks: Block[];
  containers: Container[];
  /** What the page's `<meta>` and `<script>` elements say of its kind. */
  head: { title: string; description: string; type: string; metas: number; scripts: number };
}

/** What an open element hands down to its content. */
interface Scope {
  container: number;
  opensContainer: boolean;
  style: number;
  href: string | undefined;
  area: number;
  preformatted: boolean;
  /** The raised or lowered characters that stand for digits here. */
  digits: string | undefined;
  /** What the element's end writes. */
  closing: string | undefined;
  inlineNames: string;
}

export const PREFORMATTED = new Set(['pre', 'xmp', 'listing', 'plaintext']);
const ALSO_BLOCKS = new Set(['body', 'noscript', 'search', 'xmp', 'listing', 'plaintext']);
const SPACED = new Set(['option', 'optgroup', 'input', 'text']);
const UNSEEN = new Set(
  'annotation annotation-xml audio canvas datalist defs desc metadata rtc symbol video'.split(' '),
);
const CONTROLS = new Set(['input', 'select', 'textarea', 'button']);
const STYLE_OF = new Map<string, number>([
  ['b', STYLE.strong],
  ['strong', STYLE.strong],
  ['i', STYLE.emphasis],
  ['em', STYLE.emphasis],
  ['code', STYLE.code],
  ['kbd', STYLE.code],
  ['samp', STYLE.code],
  ['tt', STYLE.code],
]);
const PERMALINK = /^\s*(?:[¶#§]|🔗|[\ue000-\uf8ff])\s*$/u;
const MAX_INLINE_NAMES = 200;
/** Every block is looked for in the title and the description. */
const MAX_SUMMARY = 2000;

/** Without the stylesheet, the spelling is the only sign that two touching elements are two labels. */
function startsNewLabel(element: Element, last: string): boolean {
  const { prev } = element;
  const first = element.children[0];
  if (!prev || !isTag(prev) || !first) return false;
  if (prev.name === 'a' && element.name === 'a') return prev.attribs.href !== element.attribs.href;
  return isText(first) && /[\p{Ll}\d:]/u.test(last) && /^(?:\p{Lu}\p{Ll}|\p{Sc}\d)/u.test(first.data);
}

class OutlineReader {
  readonly outline: PageBlocks = {
    blocks: [],
    containers: [{ parent: -1, tag: 'html', attributes: {}, first: 0, end: 0, images: 0, controls: 0 }],
    head: { title: '', description: '', type: '', metas: 0, scripts: 0 },
  };
  readonly elements: (Element | undefined)[] = [undefined];
  private readonly areas: PageAreas;
  private readonly outer: Scope[] = [];
  private scope: Scope = {
    container: 0,
    opensContainer: false,
    style: 0,
    href: undefined,
    area: 0,
    preformatted: false,
    digits: undefined,
    closing: undefined,
    inlineNames: '',
  };
  private line = new TextLine();
  private lineStart: { area: number; inlineNames: string } | undefined;
  private continues = false;

  constructor(areas: PageAreas) {
    this.areas = areas;
  }

  enter(node: AnyNode): boolean {
    if (isText(node)) this.addText(node);
    if (!isTag(node)) return node.parent === null;
    if (!this.note(node) || isUnread(node) || UNSEEN.has(node.name)) return false;
    if (node.name === 'br') this.breakLine();
    else this.open(node);
    return node.name !== 'br';
  }

  leave(node: AnyNode): void {
    if (!isTag(node)) return;
    if (this.scope.closing) this.addMark(this.scope.closing);
    if (this.scope.opensContainer) this.closeContainer();
    else if (this.scope.preformatted) this.breakCode(node);
    else if (SPACED.has(node.name) || node.name === 'div') this.line.space();
    this.scope = this.outer.pop() as Scope;
  }

  endBlock(): void {
    const { text, runs } = this.line;
    if (this.lineStart) {
      const { container, preformatted } = this.scope;
      this.outline.blocks.push({
        container,
        text: preformatted ? text.trimEnd() : text,
        runs,
        role: this.areas.areas[this.lineStart.area]?.role ?? 'main',
        continues: this.continues,
        inlineNames: this.lineStart.inlineNames,
      });
    }
    if (text !== '') this.line = new TextLine();
    this.lineStart = undefined;
    this.continues = false;
  }

  /** Counts the elements that hold no text but tell about it. False for those that are not read further. */
  private note({ name, attribs, children }: Element): boolean {
    const { head, containers } = this.outline;
    const container = containers[this.scope.container] as Container;
    if (name === 'img') container.images++;
    else if (name === 'script') head.scripts++;
    else if (name === 'title') head.title ||= children.find(isText)?.data.slice(0, MAX_SUMMARY) ?? '';
    else if (CONTROLS.has(name) && attribs.type !== 'hidden') container.controls++;
    else if (name === 'meta') {
      head.metas++;
      const key = attribs.property ?? attribs.name;
      if (key === 'og:type') head.type = attribs.content ?? '';
      else if (key === 'description' || key === 'og:description')
        head.description = attribs.content?.slice(0, MAX_SUMMARY) ?? '';
    }
    return name !== 'title' && name !== 'img' && name !== 'meta';
  }

  private open(element: Element): void {
    const { name, attribs } = element;
    const scope: Scope = { ...this.scope, opensContainer: false, closing: undefined };
    scope.area = this.areas.areaOf.get(element) ?? scope.area;
    scope.style |= STYLE_OF.get(name) ?? 0;
    if (this.areas.hidden.has(element)) scope.style |= STYLE.hidden;
    if (name === 'a') scope.href = attribs.href;
    if (scope.preformatted) this.breakCode(element);
    else if (this.opensContainer(element)) this.openContainer(element, scope);
    else {
      const mayGlue = !(scope.style & STYLE.code) && startsNewLabel(element, this.line.last);
      if (mayGlue || SPACED.has(name) || name === 'div') this.line.space();
      if (attribs.class && !this.lineStart && scope.inlineNames.length < MAX_INLINE_NAMES) {
        scope.inlineNames += ` ${attribs.class}`;
      }
    }
    this.outer.push(this.scope);
    this.scope = scope;
    if ((name === 'sup' || name === 'sub') && !scope.opensContainer) this.openShift(element);
  }

  private openShift(element: Element): void {
    const { characters, before, after } = notationOf(element, this.line.touching) ?? {};
    this.scope.digits = characters;
    this.scope.closing = after;
    if (before) this.addMark(before);
  }

  private addMark(mark: string): void {
    const { style, href, preformatted } = this.scope;
    if (preformatted) this.line.addExact(mark, style & STYLE.hidden);
    else this.line.attach(mark, style, href);
  }

  /** A block that CSS makes inline still parts words, as a rule by its margins. It may sit in a sentence, though. */
  private opensContainer(element: Element): boolean {
    const { name } = element;
    if (SPACED.has(name)) return false;
    const display = this.areas.display.get(element);
    if (display === 'inline' && name === 'div' && this.lineStart) return false;
    return display === 'block' || breaksWords(element) || ALSO_BLOCKS.has(name);
  }

  private openContainer(element: Element, scope: Scope): void {
    this.endBlock();
    const { blocks, containers } = this.outline;
    containers.push({
      parent: scope.container,
      tag: element.name,
      attributes: element.attribs,
      first: blocks.length,
      end: blocks.length,
      images: 0,
      controls: 0,
    });
    this.elements.push(element);
    scope.container = containers.length - 1;
    scope.opensContainer = true;
    scope.preformatted = PREFORMATTED.has(element.name);
  }

  private closeContainer(): void {
    this.endBlock();
    const { blocks, containers } = this.outline;
    const container = containers[this.scope.container] as Container;
    const parent = containers[container.parent] as Container;
    container.end = blocks.length;
    parent.images += container.images;
    parent.controls += container.controls;
    if (container.end > container.first) return;
    containers.pop();
    this.elements.pop();
  }

  private breakLine(): void {
    if (this.scope.preformatted) {
      this.line.addExact('\n', 0);
      return;
    }
    const continues = this.lineStart !== undefined;
    this.endBlock();
    this.continues = continues;
  }

  /** Highlighters wrap each line of code in a block of its own. */
  private breakCode(element: Element): void {
    const { last } = this.line;
    if (last !== '' && last !== '\n' && breaksWords(element)) this.line.addExact('\n', 0);
  }

  private addText(node: Text): void {
    const { style, href, preformatted, area, inlineNames, digits } = this.scope;
    const data = digits ? shifted(node.data, digits) : node.data;
    let hasWords: boolean;
    if (preformatted) {
      this.line.addExact(data, style & STYLE.hidden);
      hasWords = data.trim() !== '';
    } else {
      const isPermalink = href?.includes('#') && PERMALINK.test(data);
      hasWords = this.line.addFolded(data, isPermalink ? STYLE.hidden : style, href);
    }
    if (hasWords) this.lineStart ??= { area: this.areas.areaOf.get(node) ?? area, inlineNames };
  }
}

/** Cuts a page's text into blocks. `elements` holds the element of each container but the first. */
export function readBlocks(
  dom: Document,
  areas: PageAreas,
): { outline: PageBlocks; elements: (Element | undefined)[] } {
  const reader = new OutlineReader(areas);
  walk(
    dom,
    (node) => reader.enter(node),
    (node) => reader.leave(node),
  );
  reader.endBlock();
  const { outline, elements } = reader;
  (outline.containers[0] as Container).end = outline.blocks.length;
  return { outline, elements };
}

/** A block's text without what CSS hides. */
export function visibleText(text: string, runs: readonly StyledSpan[]): string {
  if (!runs.some((run) => run[2] & STYLE.hidden)) return text;
  let visible = '';
  let at = 0;
  for (const [start, end, style] of runs) {
    if (!(style & STYLE.hidden)) continue;
    visible += text.slice(at, start);
    at = text[end] === ' ' && (start === 0 || text[start - 1] === ' ') ? end + 1 : end;
  }
  return (visible + text.slice(at)).trimEnd();
}
