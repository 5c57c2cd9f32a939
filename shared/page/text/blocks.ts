import { isTag, isText } from 'domhandler';
import { type AnyNode, breaksWords, type Document, type Element, walk } from '../dom/dom.ts';
import { HINT, hintsOf } from '../inline/class-hints.ts';
import { codeText, isCodeBlock } from '../inline/code-text.ts';
import type { Formula } from '../inline/formulas.ts';
import { InlineReader, SPACED } from '../inline/inline-reader.ts';
import { SHIFTED, shifted } from '../inline/sup-sub.ts';
import { STYLE } from '../inline/text-line.ts';
import type { PageAreas, Role } from '../layout/areas.ts';
import { hideCodeLabels } from './code-labels.ts';
import { languageOf } from './code-language.ts';
import { tieFootnotes } from './footnotes.ts';
import { figureAround, mediaOf, mergeRepeat } from './media.ts';
import { BETWEEN_BLOCKS, type Container, type Media, type PageBlocks, type Target } from './page-blocks.ts';

export { type Block, type Container, type PageBlocks, visibleText } from './page-blocks.ts';

/** An open element. */
interface Scope {
  outer: Scope | undefined;
  element: Element | undefined;
  /** Its place among its parent's elements, from 1, and how many of its own have been met. */
  place: number;
  children: number;
  container: number;
  opensContainer: boolean;
  area: number;
  inlineNames: string;
  target: Target | undefined;
}

const ALSO_BLOCKS = new Set(['body', 'noscript', 'search']);
const CONTROLS = new Set(['input', 'select', 'textarea', 'button']);
const MAX_INLINE_NAMES = 200;
const MAX_MEDIA = 5000;
/** Notes within notes are read by recursion. */
const MAX_SIDE_NOTES = 500;
const MAX_INLINE_STEPS = 40;

/** Empty where too many inline elements lie between the element and its container. */
function stepsTo(scope: Scope): string {
  let steps = `${scope.element?.name}:${scope.place}`;
  let count = 0;
  for (let outer = scope.outer; outer?.element && !outer.opensContainer; outer = outer.outer) {
    if (++count > MAX_INLINE_STEPS) return '';
    steps = `${outer.element.name}:${outer.place}>${steps}`;
  }
  return steps;
}

function isFollowedByWords({ next }: Element): boolean {
  return next !== null && isText(next) && next.data.trim() !== '';
}

class BlockReader {
  readonly pageBlocks: PageBlocks = {
    blocks: [],
    containers: [
      { parent: -1, tag: 'html', attributes: {}, first: 0, end: 0, images: 0, controls: 0, steps: '' },
    ],
    media: [],
    targets: [],
    notes: [],
  };
  readonly elements: (Element | undefined)[] = [undefined];
  private readonly areas: PageAreas;
  private readonly inline: InlineReader;
  private scope: Scope = {
    outer: undefined,
    element: undefined,
    place: 0,
    children: 0,
    container: 0,
    opensContainer: false,
    area: 0,
    inlineNames: '',
    target: undefined,
  };
  private lineStart: { area: number; inlineNames: string } | undefined;
  private continues = false;
  private readonly sideNotes: { element: Element; id: string; outer: Scope }[] = [];
  private sideNoteCount = 0;

  constructor(dom: Document, areas: PageAreas) {
    this.areas = areas;
    this.inline = new InlineReader(dom, areas);
  }

  read(root: AnyNode): void {
    walk(
      root,
      (node) => this.enter(node),
      (node) => this.leave(node),
    );
  }

  private enter(node: AnyNode): boolean {
    if (isTag(node)) return this.enterElement(node);
    if (isText(node) && this.inline.addText(node.data)) this.startLine(node);
    return node.parent === null;
  }

  private leave(node: AnyNode): void {
    if (!isTag(node)) return;
    this.inline.close(node);
    if (this.scope.opensContainer) this.closeContainer();
    else if (node.name === 'div') this.inline.line.space();
    this.scope = this.scope.outer as Scope;
  }

  endBlock(): void {
    const { lineStart, inline } = this;
    if (lineStart) {
      const { text, runs } = inline.takeLine();
      const { area, inlineNames } = lineStart;
      const { container } = this.scope;
      const role = this.roleOf(area);
      this.pageBlocks.blocks.push({
        container,
        text,
        runs,
        area,
        role,
        continues: this.continues,
        inlineNames,
      });
    } else if (inline.line.pins.length > 0 || inline.line.text !== '') {
      for (const media of inline.takeLine().pins) media.offset = BETWEEN_BLOCKS;
    }
    this.lineStart = undefined;
    this.continues = false;
  }

  private enterElement(element: Element): boolean {
    this.scope.children++;
    const hints = hintsOf(element);
    if (!this.inline.isPlain(element, hints) && !this.readsOn(element, hints)) return false;
    this.open(element, hints, this.opensContainer(element));
    if (hints & HINT.emoji && this.inline.line.text !== '') this.startLine(element);
    return true;
  }

  /** False for an element that is left out, or has been read whole. */
  private readsOn(element: Element, hints: number): boolean {
    if (element.name === 'title' || element.name === 'meta') return false;
    this.count(element);
    if (element.name === 'br') {
      this.breakLine();
      return false;
    }
    const content = this.inline.classify(element, hints);
    if (typeof content !== 'string') return this.readFormula(element, hints, content);
    if (!(hints & HINT.emoji)) this.addMedia(element);
    if (content === 'omitted') return false;
    const isSideNote = hints & HINT.sideNote && element.name === 'span' && element.children.length > 0;
    if (isSideNote && this.lineStart && this.sideNoteCount < MAX_SIDE_NOTES)
      return this.deferSideNote(element);
    if (isCodeBlock(element, hints, this.areas)) return this.readCode(element, hints);
    return true;
  }

  /** Counts the elements that hold no text but tell about it. */
  private count({ name, attribs }: Element): void {
    const container = this.pageBlocks.containers[this.scope.container] as Container;
    if (name === 'img') container.images++;
    else if (CONTROLS.has(name) && attribs.type !== 'hidden') container.controls++;
  }

  /** Whatever CSS does to it, only its tag can part a formula from its sentence. */
  private readFormula(element: Element, hints: number, formula: Formula): false {
    const isAlone = formula.display && !this.lineStart && !isFollowedByWords(element);
    this.open(element, hints, isAlone || (breaksWords(element) && (formula.display || !this.lineStart)));
    this.inline.addFormula(formula);
    this.startLine(element);
    this.leave(element);
    return false;
  }

  private readCode(element: Element, hints: number): false {
    this.open(element, hints, true);
    const container = this.pageBlocks.containers[this.scope.container] as Container;
    container.tag = 'pre';
    container.language = languageOf(element);
    const code = codeText(element, this.areas);
    if (code !== '') {
      this.inline.line.addExact(code, this.inline.scope.style & STYLE.hidden);
      this.inline.line.isVerbatim = true;
      this.startLine(this.firstPlacedIn(element));
    }
    this.leave(element);
    return false;
  }

  /** An element whose content lies in several areas is listed in none of them. */
  private firstPlacedIn(element: Element): AnyNode {
    if (this.scope.area !== 0) return element;
    let placed: AnyNode | undefined;
    walk(element, (node) => {
      if (!placed && this.areas.areaOf.has(node)) placed = node;
      return !placed;
    });
    return placed ?? element;
  }

  private startLine(node: AnyNode): void {
    const { area, inlineNames } = this.scope;
    this.lineStart ??= { area: this.areas.areaOf.get(node) ?? area, inlineNames };
  }

  private roleOf(area: number): Role {
    return this.areas.areas[area]?.role ?? 'main';
  }

  private open(element: Element, hints: number, opensContainer: boolean): void {
    const { name, attribs } = element;
    const outer = this.scope;
    if (opensContainer) this.endBlock();
    const scope: Scope = {
      outer,
      element,
      place: outer.children,
      children: 0,
      container: outer.container,
      opensContainer,
      area: this.areas.areaOf.get(element) ?? outer.area,
      inlineNames: outer.inlineNames,
      target: undefined,
    };
    this.scope = scope;
    if (opensContainer) this.openContainer(element);
    else if (name === 'div') this.inline.line.space();
    if (!opensContainer && attribs.class && !this.lineStart && scope.inlineNames.length < MAX_INLINE_NAMES) {
      scope.inlineNames += ` ${attribs.class}`;
    }
    const id = attribs.id ?? (name === 'a' ? attribs.name : undefined);
    if (id) this.addTarget(element, id);
    this.inline.open(element, hints);
  }

  private addTarget(element: Element, id: string): void {
    const { scope, pageBlocks } = this;
    scope.target = {
      id,
      block: pageBlocks.blocks.length,
      offset: this.inline.line.text.length,
      container: scope.opensContainer ? scope.container : undefined,
      isEmpty: element.children.length === 0,
    };
    pageBlocks.targets.push(scope.target);
  }

  private addMedia(element: Element): void {
    const source = mediaOf(element);
    const { media, blocks, containers } = this.pageBlocks;
    const { line, scope } = this.inline;
    if (!source || media.length >= MAX_MEDIA || scope.style & STYLE.hidden) return;
    // A lazy loader hides its image until it has loaded it.
    const isDeferred = source.kind === 'image' && source.url !== element.attribs.src;
    if (this.areas.hidden.has(element) && !isDeferred) return;
    const offset = line.text.length + Number(line.touching === '' && line.text !== '');
    const last = media.at(-1);
    const follows = last?.block === blocks.length && Math.max(last.offset, 0) >= offset - 1;
    if (follows && mergeRepeat(last, source, element)) return;
    const { container, area } = this.scope;
    const role = this.roleOf(this.areas.areaOf.get(element) ?? area);
    const figure = figureAround(container, containers);
    const added: Media = {
      ...source,
      block: blocks.length,
      offset,
      container,
      figure,
      role,
      href: scope.href,
    };
    media.push(added);
    line.pins.push(added);
  }

  /** Leaves a mark in the sentence. The note is read when the sentence's container ends. */
  private deferSideNote(element: Element): false {
    const number = ++this.sideNoteCount;
    const id = `side note ${number}`;
    this.inline.line.attach(shifted(String(number), SHIFTED.sup), STYLE.raised, `#${id}`);
    this.sideNotes.push({ element, id, outer: { ...this.scope } });
    return false;
  }

  private readSideNotes(): void {
    const { scope } = this;
    const own = this.sideNotes.findLastIndex(({ outer }) => outer.container !== scope.container) + 1;
    for (const { element, id, outer } of this.sideNotes.splice(own)) {
      this.scope = outer;
      this.open(element, 0, true);
      this.addTarget(element, id);
      for (const child of element.children) this.read(child);
      this.leave(element);
    }
    this.scope = scope;
  }

  /** A block that CSS makes inline still parts words, as a rule by its margins. It may sit in a sentence, though. */
  private opensContainer(element: Element): boolean {
    const { name } = element;
    if (SPACED.has(name) || name === 'img') return false;
    const display = this.areas.display.get(element);
    if (display === 'inline' && name === 'div' && this.lineStart) return false;
    return display === 'block' || breaksWords(element) || ALSO_BLOCKS.has(name);
  }

  private openContainer(element: Element): void {
    const { scope } = this;
    const { blocks, containers } = this.pageBlocks;
    containers.push({
      parent: scope.container,
      tag: element.name,
      attributes: element.attribs,
      first: blocks.length,
      end: blocks.length,
      images: 0,
      controls: 0,
      steps: '',
    });
    this.elements.push(element);
    scope.container = containers.length - 1;
  }

  private closeContainer(): void {
    this.endBlock();
    if (this.sideNotes.length > 0) this.readSideNotes();
    const { blocks, containers, media } = this.pageBlocks;
    const { container: index, target } = this.scope;
    const container = containers[index] as Container;
    const parent = containers[container.parent] as Container;
    container.end = blocks.length;
    parent.images += container.images;
    parent.controls += container.controls;
    if (container.end > container.first || (media.at(-1)?.container ?? 0) >= index) {
      container.steps = stepsTo(this.scope);
      return;
    }
    containers.pop();
    this.elements.pop();
    if (target) target.container = undefined;
  }

  private breakLine(): void {
    const continues = this.lineStart !== undefined;
    if (continues && this.inline.isInsideFormula) {
      this.inline.line.space();
      return;
    }
    this.endBlock();
    this.continues = continues;
  }
}

/** Cuts a page's text into blocks. `elements` holds the element of each container but the first. */
export function readBlocks(
  dom: Document,
  areas: PageAreas,
): { pageBlocks: PageBlocks; elements: (Element | undefined)[] } {
  const reader = new BlockReader(dom, areas);
  reader.read(dom);
  reader.endBlock();
  const { pageBlocks, elements } = reader;
  (pageBlocks.containers[0] as Container).end = pageBlocks.blocks.length;
  hideCodeLabels(pageBlocks);
  tieFootnotes(pageBlocks);
  return { pageBlocks, elements };
}
