/** Cuts a page's visible text into the pieces that may be labels or values. */
import { isTag, isText } from 'domhandler';
import { type AnyNode, breaksWords, type Element, foldSpace, walk } from '../../dom/dom.ts';
import { shiftedText } from '../../inline/sup-sub.ts';
import { fold } from '../../inline/text-line.ts';
import { type Box, FLAG, openBox, type Piece } from './boxes.ts';
import { type DataTable, mayBeSpecification, readDataTable } from './data-tables.ts';
import { MARK } from './element-names.ts';
import { isLeftOut, isLeftOutByName } from './left-out.ts';
import { cutLine, type TextRun } from './lines.ts';
import { findPassages, type Passages } from './passages.ts';
import { type SourcePage, searchedWords } from './source-page.ts';

/** A page's further text is not read. */
const MOST_PIECES = 20_000;
/** Nor is text that is nested deeper, since a piece's ancestors are gone through several times. */
const MOST_DEPTH = 200;

export interface PagePieces {
  pieces: Piece[];
  /** Those that hold a piece, inner ones first. */
  boxes: Box[];
  tables: DataTable[];
}

class PieceReader {
  readonly read: PagePieces = { pieces: [], boxes: [], tables: [] };
  private readonly page: SourcePage;
  private box: Box | undefined;
  private readonly runs: TextRun[] = [];
  /** The boxes that began or ended in the open line. Until it ends, their `first` or `end` counts its runs. */
  private readonly opened: Box[] = [];
  private readonly closed: Box[] = [];
  private isApart = true;
  private line = 0;
  private readonly passages: Passages;
  /** The starts of the words that were searched for. */
  private readonly stems: string[];

  constructor(page: SourcePage, passages: Passages) {
    this.page = page;
    this.passages = passages;
    this.stems = searchedWords(page.url).map((word) => word.slice(0, 4));
  }

  enter(node: AnyNode): boolean {
    if (isText(node)) this.addText(node.data);
    if (!isTag(node)) return node.parent === null;
    if (this.isHighlight(node)) return true;
    const isBlock = breaksWords(node);
    if (isBlock) this.endLine();
    const box = isBlock && this.passOver(node) ? undefined : this.boxOf(node, isBlock);
    if (!box) return false;
    if (this.open(box)) return true;
    this.leave(node);
    return false;
  }

  leave(node: AnyNode): void {
    const { box } = this;
    if (box?.element !== node) return;
    if (box.marks & MARK.stars && this.isEmpty(box)) this.addStars(box);
    // An empty link is often stretched over a whole card. It counts as a picture of nothing.
    if (box.link === node && box.element.attribs.class && this.isEmpty(box)) this.addRun('', FLAG.image);
    this.box = box.parent;
    box.end = this.runs.length;
    this.closed.push(box);
    if (box.isBlock) this.endLine();
  }

  endLine(): void {
    const { pieces, boxes } = this.read;
    const { runs, opened, closed } = this;
    const start = pieces.length;
    if (runs.length > 0) cutLine(runs, this.line++, pieces);
    for (let box = opened.pop(); box; box = opened.pop())
      box.first = box.first < runs.length ? (runs[box.first] as TextRun).place : pieces.length;
    for (const box of closed) {
      box.end = box.end > 0 ? (runs[box.end - 1] as TextRun).place + 1 : start;
      if (box.end > box.first) boxes.push(box);
    }
    while (closed.length > 0) closed.pop();
    while (runs.length > 0) runs.pop();
    this.isApart = true;
  }

  private isHighlight({ name, children }: Element): boolean {
    if (this.stems.length === 0 || (name !== 'b' && name !== 'strong') || children.length !== 1) return false;
    const [word] = children as [AnyNode];
    const text = isText(word) ? word.data.toLowerCase() : '';
    return /^[\p{L}\p{N}_]+$/u.test(text) && this.stems.some((stem) => text.startsWith(stem));
  }

  /** The piece before running text that is not read stands for it. */
  private passOver(element: Element): boolean {
    const count = this.passages.unread.get(element);
    if (count === undefined) return false;
    const last = this.read.pieces.at(-1);
    if (last) last.unread += count;
    return true;
  }

  /** Undefined for an element whose content gives no pieces. */
  private boxOf(element: Element, isBlock: boolean): Box | undefined {
    const { areas } = this.page;
    if (isLeftOut(element) || areas.hidden.has(element)) return undefined;
    if ((this.box?.depth ?? 0) > MOST_DEPTH || this.read.pieces.length + this.runs.length > MOST_PIECES)
      return undefined;
    const area = areas.areaOf.get(element);
    const role = area === undefined ? this.box?.role : areas.areas[area]?.role;
    const box = openBox(element, this.box, role ?? 'main', isBlock);
    return isLeftOutByName(box) ? undefined : box;
  }

  /** False for an element that is read whole. */
  private open(box: Box): boolean {
    const { element } = box;
    const { name } = element;
    if ((name === 'sup' || name === 'sub') && this.addShifted(element)) return false;
    box.first = this.runs.length;
    this.opened.push(box);
    this.box = box;
    if (name === 'img') this.addImage(box);
    if (name === 'table') return !this.addTable(box);
    const prose = name === 'p' ? this.passages.paragraphs.get(element) : name === 'pre' ? '' : undefined;
    if (prose !== undefined) this.addRun(prose, FLAG.prose);
    return prose === undefined;
  }

  /** True where the table gives no pieces. */
  private addTable({ element, role }: Box): boolean {
    const isContent = !/^(?:header|footer|sidebar|advertisement)$/.test(role);
    const table = isContent ? readDataTable(this.page, element) : undefined;
    if (table) this.read.tables.push(table);
    return table !== undefined && !mayBeSpecification(table);
  }

  private addText(data: string): void {
    const text = data.trim();
    this.isApart ||= text[0] !== data[0];
    if (text === '') return;
    this.addRun(fold(text), 0);
    this.isApart = !data.endsWith(text);
  }

  private addRun(text: string, flags: number): void {
    const { box } = this;
    if (box) this.runs.push({ text, box, flags: box.flags | flags, isApart: this.isApart, place: 0 });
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
    return this.opened.lastIndexOf(box) >= 0
      ? box.first === this.runs.length
      : this.runs.length === 0 && box.first === this.read.pieces.length;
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
    this.addRun(foldSpace(text), 0);
    this.isApart = true;
  }
}

export function readPieces(page: SourcePage): PagePieces {
  const reader = new PieceReader(page, findPassages(page));
  walk(
    page.dom,
    (node) => reader.enter(node),
    (node) => reader.leave(node),
  );
  reader.endLine();
  return reader.read;
}
