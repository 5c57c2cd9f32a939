/** What is kept of a page until its site is known. */
import { foldSpace } from '../../dom/dom.ts';
import { textOf } from '../../inline/text-of.ts';
import { readStatements, type Stated } from '../stated/statements.ts';
import { type Box, branchWithout, FLAG, type Piece } from './boxes.ts';
import type { DataTable } from './data-tables.ts';
import { hashOf, nameInLink, statedName } from './element-names.ts';
import { type LabelPlace, labelPlaces, STRENGTH } from './labels.ts';
import { readPieces } from './pieces.ts';
import { markRegions, markRepeat } from './regions.ts';
import { findRepeats, type Item, linkOf, pathWithin, type Repeat } from './repeats.ts';
import type { SourcePage } from './source-page.ts';
import { isConnector } from './value-shapes.ts';

/** `label` is four times the number of pieces that it would label, plus its strength. */
export type DraftPiece = [text: string, path: number, flags: number, label: number, hint: string];

export interface DraftRepeat {
  key: number;
  /** `paths` lead from the item to each of its pieces. */
  items: { first: number; paths: number[]; url?: string }[];
}

export interface Draft {
  /** A hash of the form of its URL. */
  address: number;
  pieces: DraftPiece[];
  repeats: DraftRepeat[];
  /** Single elements that look like items. They may overlap. */
  lone: DraftRepeat[];
  tables: DataTable[];
  stated: Stated;
}

const LONGEST_KEPT_PROSE = 600;

export function readDraft(page: SourcePage): Draft {
  const { pieces, boxes, statements, tables } = readPieces(page);
  const title = page.title.toLowerCase();
  markPieces(pieces, title);
  markRegions(pieces, boxes);
  const labels = labelPlaces(pieces);
  const { repeats, lone } = findRepeats(pieces, boxes, labels);
  for (const repeat of repeats) markRepeat(repeat, pieces);
  const isWanted = proseWanted(labels, repeats);
  const drafted = ({ key, items }: Repeat): DraftRepeat => ({
    key,
    items: items.map((item) => draftItem(page, item, pieces)),
  });
  const heading = pieces.filter(({ flags }) => flags & FLAG.topHeading).map(({ text }) => text);
  return {
    address: addressOf(page.url),
    pieces: pieces.map((piece, at): DraftPiece => {
      const { strength, scope } = labels[at] as LabelPlace;
      return [
        fullText(page, piece, isWanted[at] === 1),
        piece.box.path,
        piece.flags,
        4 * scope + strength,
        hintOf(piece),
      ];
    }),
    repeats: repeats.map(drafted),
    lone: lone.map(drafted),
    tables,
    stated: readStatements(page, statements, [title, heading.join(' ').toLowerCase()]),
  };
}

/** The first folder and the depth, or a script with the names of its parameters. */
function addressOf(url: string): number {
  const [path = '', query] = url.replace(/^\w+:\/\/[^/]*\//, '').split('?');
  const parts = path.split('/').filter(Boolean);
  const start = parts.length > 1 || query !== undefined ? parts[0] : '';
  return hashOf(`${parts.length} ${start} ${query?.split(/[=&]/)[0]}`.replace(/(?<= .*)\d+/g, ''));
}

function markPieces(pieces: Piece[], title: string): void {
  let last = -1;
  for (const [at, piece] of pieces.entries()) {
    if (piece.flags & (FLAG.prose | FLAG.image) || isConnector(piece.text)) continue;
    if (piece.text.length > 2 && title.includes(piece.text.toLowerCase())) piece.flags |= FLAG.inTitle;
    const before = pieces[last];
    if (before?.box.path === piece.box.path && before.box !== piece.box) {
      const name = branchWithout(piece.box, last)?.element.name;
      if (
        name === 'li' ||
        (before.line === piece.line && (piece.flags & FLAG.link || at - last > 1 || piece.box.hint))
      )
        piece.flags |= FLAG.listed;
    }
    last = at;
  }
}

/** Running text is kept only as an item's summary or as a label's value. */
function proseWanted(labels: LabelPlace[], repeats: Repeat[]): Uint8Array {
  const isWanted = new Uint8Array(labels.length);
  for (const [at, { strength }] of labels.entries()) if (strength >= STRENGTH.paired) isWanted[at + 1] = 1;
  for (const { first, end } of repeats.flatMap(({ items }) => items)) isWanted.fill(1, first, end);
  return isWanted;
}

function fullText(page: SourcePage, { text, flags, box }: Piece, isWanted: boolean): string {
  if (flags & FLAG.image) return (text && page.resolve(text)) ?? '';
  if (flags & FLAG.prose) {
    const folded = isWanted ? text || (box.element.name === 'p' ? textOf(box.element) : '') : '';
    return folded.length > LONGEST_KEPT_PROSE ? '' : folded;
  }
  // A listing cuts long names short, and gives them whole in the link's title.
  const whole = box.link?.attribs.title;
  const start = whole && /^(.+?) ?(?:\.\.\.|…)$/.exec(text)?.[1];
  return whole && start && foldSpace(whole).startsWith(start) ? foldSpace(whole) : text;
}

/** From the nearest element that has a name and holds little else. */
function hintOf({ box: inner, flags }: Piece): string {
  if (flags & FLAG.image) return '';
  let box: Box | undefined = inner;
  for (let level = 0; box && level < 5; level++, box = box.parent) {
    const isList = flags & FLAG.link || box.element.name === 'ul';
    if (level > 0 && box.end - box.first > (isList && level < 3 ? 12 : 3)) break;
    const hint = statedName(box.element) || box.hint;
    if (hint) return hint;
  }
  return inner.link ? nameInLink(inner.link.attribs.href ?? '') : '';
}

function draftItem(page: SourcePage, item: Item, pieces: Piece[]): DraftRepeat['items'][number] {
  const href = linkOf(item, pieces);
  const url = href && page.resolve(href);
  return {
    first: item.first,
    paths: pieces.slice(item.first, item.end).map(({ box }) => pathWithin(item, box)),
    url: url?.startsWith(`${page.url}#`) ? undefined : url,
  };
}
