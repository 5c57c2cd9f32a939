/** Cuts a page's visible text into the pieces that may be labels or values. */
import { isTag, isText } from 'domhandler';
import { type AnyNode, type Element, foldSpace, isUnread, walk } from '../../dom/dom.ts';
import { shiftedText } from '../../inline/sup-sub.ts';
import { type Box, FLAG, openBox, type Piece } from './boxes.ts';
import { type DataTable, readDataTable } from './data-tables.ts';
import { MARK } from './element-names.ts';
import { cutLine, isLongParagraph, type TextRun } from './lines.ts';
import type { SourcePage } from './source-page.ts';

/** A page's further text is not read. */
const MOST_PIECES = 20_000;
/** Nor is text that is nested deeper, since a piece's ancestors are gone through several times. */
const MOST_DEPTH = 200;
const MOST_TRAIL_NODES = 200;

const SKIPPED = new Set(
  'nav select datalist textarea button svg math video audio canvas dialog title'.split(' '),
);
const SKIPPED_ROLES = new Set(['navigation', 'menu', 'menubar', 'dialog', 'search', 'tablist']);

export interface PagePieces {
  pieces: Piece[];
  /** Those that hold a piece, inner ones first. */
  boxes: Box[];
  /** Scripts of JSON-LD, `meta` elements with a property, and outermost microdata items. */
  statements: Element[];
  tables: DataTable[];
}

class PieceReader {
  readonly read: PagePieces = { pieces: [], boxes: [], statements: [], tables: [] };
  private readonly page: SourcePage;
  private box: Box | undefined;
  private depth = 0;
  private runs: TextRun[] = [];
  /** The boxes that began or ended in the open line, with the number of runs before that. */
  private opened: [Box, number][] = [];
  private closed: [Box, number][] = [];
  private isApart = true;
  private line = 0;
  /** The element whose content is only searched for statements. */
  private muted: Element | undefined;
  private item: Element | undefined;

  constructor(page: SourcePage) {
    this.page = page;
  }

  enter(node: AnyNode): boolean {
    if (isText(node)) {
      if (!this.muted) this.addText(node.data);
      return false;
    }
    if (!isTag(node)) return node.parent === null;
    this.noteStatement(node);
    if (this.muted) return node.name !== 'template';
    const box = node.name === 'br' ? undefined : this.boxOf(node);
    if (node.name === 'br' || box?.isBlock) this.endLine();
    if (!box) this.muted = node;
    else if (!this.open(box)) {
      this.leave(node);
      return false;
    }
    return true;
  }

  leave(node: AnyNode): void {
    if (node === this.item) this.item = undefined;
    if (node === this.muted) this.muted = undefined;
    const { box } = this;
    if (box?.element !== node) return;
    if (box.marks & MARK.stars && this.isEmpty(box)) this.addStars(box);
    // An empty link is often stretched over a whole card. It counts as a picture of nothing.
    if (box.link === node && box.element.attribs.class && this.isEmpty(box)) this.addRun('', FLAG.image);
    this.closed.push([box, this.runs.length]);
    if (box.isBlock) this.endLine();
    this.box = box.parent;
    this.depth--;
  }

  endLine(): void {
    const { pieces, boxes } = this.read;
    const start = pieces.length;
    const { runs } = this;
    const places = runs.length > 0 ? cutLine(runs, this.line++, pieces) : undefined;
    for (const [box, run] of this.opened) box.first = places?.[run] ?? pieces.length;
    for (const [box, run] of this.closed) {
      box.end = run > 0 && places ? (places[run - 1] as number) + 1 : start;
      if (box.end > box.first) boxes.push(box);
    }
    if (runs.length > 0) this.runs = [];
    if (this.opened.length > 0) this.opened = [];
    if (this.closed.length > 0) this.closed = [];
    this.isApart = true;
  }

  private noteStatement(element: Element): void {
    const { name, attribs } = element;
    const isItem = attribs.itemscope !== undefined && !this.item;
    if (isItem) this.item = element;
    const isScript = name === 'script' && attribs.type?.toLowerCase().includes('ld+json');
    if (isItem || isScript || name === 'meta') this.read.statements.push(element);
  }

  /** Undefined for an element whose content gives no pieces. */
  private boxOf(element: Element): Box | undefined {
    const { areas } = this.page;
    const { name, attribs } = element;
    if (SKIPPED.has(name) || isUnread(element) || areas.hidden.has(element)) return undefined;
    if (this.depth > MOST_DEPTH || this.read.pieces.length + this.runs.length > MOST_PIECES) return undefined;
    if (attribs.role !== undefined && SKIPPED_ROLES.has(attribs.role)) return undefined;
    const area = areas.areaOf.get(element);
    const role = area === undefined ? this.box?.role : areas.areas[area]?.role;
    const box = openBox(element, this.box, role ?? 'main');
    const isMenu = box.marks & MARK.menu && name === 'ul' && box.role !== 'main';
    return isMenu || (box.marks & MARK.skipped && !isWrapper(element)) ? undefined : box;
  }

  /** False for an element that is read whole. */
  private open(box: Box): boolean {
    const { element } = box;
    const { name } = element;
    if ((name === 'sup' || name === 'sub') && this.addShifted(element)) return false;
    box.first = this.read.pieces.length;
    this.opened.push([box, this.runs.length]);
    this.box = box;
    this.depth++;
    if (name === 'img') this.addImage(box);
    if (name === 'table') return !this.addTable(box);
    // Most of a manual is such paragraphs, so this saves most of the time.
    const isProse = name === 'pre' || (name === 'p' && isLongParagraph(element));
    if (isProse) this.addRun('', FLAG.prose);
    return !isProse;
  }

  /** Two columns may be labels and values, whatever stands above them, so they are read as pieces too. */
  private addTable({ element, role }: Box): boolean {
    const isContent = !/^(?:header|footer|sidebar|advertisement)$/.test(role);
    const table = isContent ? readDataTable(this.page, element) : undefined;
    if (table) this.read.tables.push(table);
    return table !== undefined && table.headers.length > 3;
  }

  private addText(data: string): void {
    if (!/\S/.test(data)) {
      this.isApart = true;
      return;
    }
    this.addRun(data, 0);
  }

  private addRun(text: string, flags: number): void {
    const { box } = this;
    if (box) this.runs.push({ text, box, flags: box.flags | flags, isApart: this.isApart });
    this.isApart = flags !== 0;
  }

  private addShifted(element: Element): boolean {
    const last = this.isApart ? undefined : this.runs.at(-1);
    const text = last && shiftedText(element, last.text.slice(-1));
    if (last && text) last.text += text;
    return Boolean(text);
  }

  private addImage({ element: { attribs } }: Box): void {
    const source = [attribs['data-src'], attribs['data-lazy-src'], attribs.src].find(
      (url) => url && !url.startsWith('data:'),
    );
    const isIcon = Number(attribs.width) < 40 || Number(attribs.height) < 40;
    if (source && !isIcon && source.length < 1000) this.addRun(source, FLAG.image);
  }

  private isEmpty(box: Box): boolean {
    const inLine = this.opened.findLast(([open]) => open === box)?.[1];
    return inLine === undefined
      ? this.runs.length === 0 && box.first === this.read.pieces.length
      : inLine === this.runs.length;
  }

  /** A rating is often drawn, and told only by an attribute or a class. */
  private addStars({ element: { attribs } }: Box): void {
    const inClass =
      /(?:^|[\s_-])(one|two|three|four|five)(?:$|\s)|(?:stars?|rating)[-_]?([0-5](?:[._-]5)?)(?:$|\s)/i.exec(
        attribs.class ?? '',
      );
    const told = [attribs['data-rating'], attribs['aria-label'], attribs.title].find(
      (text) => text && /\d/.test(text),
    );
    const text = told ?? inClass?.[1] ?? inClass?.[2]?.replace(/[_-]/, '.');
    if (!text) return;
    this.isApart = true;
    this.addRun(` ${foldSpace(text)} `, 0);
  }
}

/** A class such as `page-with-breadcrumbs` may stand on what holds the whole page. */
function isWrapper(element: Element): boolean {
  let room = MOST_TRAIL_NODES;
  walk(element, (node) => {
    room = isTag(node) && node.name === 'h1' ? 0 : room - 1;
    return room > 0;
  });
  return room <= 0;
}

export function readPieces(page: SourcePage): PagePieces {
  const reader = new PieceReader(page);
  walk(
    page.dom,
    (node) => reader.enter(node),
    (node) => reader.leave(node),
  );
  reader.endLine();
  return reader.read;
}
