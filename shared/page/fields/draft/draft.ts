/** What is kept of a page until its site is known. */
import { foldSpace } from '../../dom/dom.ts';
import { textOf } from '../../inline/text-of.ts';
import { findRecords, searchedIn } from '../../results/result-records.ts';
import { readStatements, type Stated } from '../stated/statements.ts';
import { type Box, branchWithout, FLAG, type Piece } from './boxes.ts';
import type { DataTable } from './data-tables.ts';
import { hashOf, KNOWN_NAMES, nameInLink, statedName } from './element-names.ts';
import { type LabelPlace, labelPlaces, STRENGTH } from './labels.ts';
import { readPieces } from './pieces.ts';
import { markRegions, markRepeat } from './regions.ts';
import { findRepeats, type Item, linkOf, pathWithin, type Repeat, repeatOfResults } from './repeats.ts';
import type { SourcePage } from './source-page.ts';
import { isConnector, shapeOf } from './value-shapes.ts';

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

/** What is kept of a piece. The text of a paragraph is wanted only as an item's summary or as a label's value. */
const WANTED = { not: 0, asValue: 1, whole: 2, withProse: 3 } as const;
const LONGEST_KEPT_PROSE = 600;

export function readDraft(page: SourcePage): Draft {
  const { pieces, boxes, statements, tables } = readPieces(page);
  const title = page.title.toLowerCase();
  markPieces(pieces, title);
  markRegions(pieces, boxes);
  const labels = labelPlaces(pieces);
  const { repeats, lone } = findRepeats(pieces, boxes, labels);
  // A page's number or a record's ID is no search, and a wiki's `title` names the page itself.
  if (searchedIn(page.url).some((words) => /\p{L}/u.test(words)) && !/[?&](?:title|name)=/.test(page.url))
    repeats.push(...repeatOfResults(findRecords(page.dom, page.url), pieces, boxes, repeats));
  for (const repeat of repeats) markRepeat(repeat, pieces);
  const wanted = wantedPieces(pieces, labels, [...repeats, ...lone]);
  const kept: DraftPiece[] = [];
  const places = pieces.map((piece, at) => {
    if (wanted[at] === WANTED.not) return kept.length;
    const { strength, scope } = labels[at] as LabelPlace;
    const label = wanted[at] === WANTED.asValue ? 0 : 4 * scope + strength;
    const text = fullText(page, piece, wanted[at] === WANTED.withProse);
    return kept.push([text, piece.box.path, piece.flags, label, hintOf(piece)]) - 1;
  });
  const drafted = ({ key, items }: Repeat): DraftRepeat => ({
    key,
    items: items.map((item) => ({ first: places[item.first] as number, ...draftItem(page, item, pieces) })),
  });
  const heading = pieces.filter(({ flags }) => flags & FLAG.topHeading).map(({ text }) => text);
  return {
    address: addressOf(page.url),
    pieces: kept,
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
    if (
      piece.text.length > 2 &&
      piece.text.length <= title.length &&
      title.includes(piece.text.toLowerCase())
    )
      piece.flags |= FLAG.inTitle;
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

/** Within running text only what is labelled, repeated or named can be a field, and the rest is most of a manual. */
function wantedPieces(pieces: Piece[], labels: LabelPlace[], repeats: Repeat[]): Uint8Array {
  const wanted = new Uint8Array(pieces.length);
  let labelledTo = 0;
  for (const [at, { flags, text, box }] of pieces.entries()) {
    const { strength, scope } = labels[at] as LabelPlace;
    const isSure = strength >= STRENGTH.paired;
    if (!(flags & FLAG.inProse) || isSure || mayBeValue(text, box)) {
      wanted[at] = WANTED.whole;
      labelledTo = Math.max(labelledTo, at + scope + 1);
    } else if (at < labelledTo || flags & (FLAG.prose | FLAG.inTitle | FLAG.topHeading))
      wanted[at] = WANTED.asValue;
    if (flags & FLAG.prose && (labels[at - 1]?.strength ?? 0) >= STRENGTH.paired)
      wanted[at] = WANTED.withProse;
  }
  for (const { first, end } of repeats.flatMap(({ items }) => items))
    wanted.fill(WANTED.withProse, first, end);
  return wanted;
}

function mayBeValue(text: string, box: Box): boolean {
  return (
    KNOWN_NAMES.has(box.hint) ||
    KNOWN_NAMES.has(box.parent?.hint ?? '') ||
    /: |：/.test(text) ||
    shapeOf(text) === 'price'
  );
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

function draftItem(page: SourcePage, item: Item, pieces: Piece[]): { paths: number[]; url?: string } {
  const href = linkOf(item, pieces);
  const url = href && page.resolve(href);
  return {
    paths: pieces.slice(item.first, item.end).map(({ box }) => pathWithin(item, box)),
    url: url?.startsWith(`${page.url}#`) ? undefined : url,
  };
}
