/** What is kept of a page until its site is known. */
import { foldSpace } from '../../dom/dom.ts';
import { statementsOf } from '../../metadata/statements.ts';
import { findRecords } from '../../results/result-records.ts';
import { readStatements, type Stated } from '../stated/statements.ts';
import { type Box, branchWithout, FLAG, isChoice, type Piece } from './boxes.ts';
import type { DataTable } from './data-tables.ts';
import { hashOf, KNOWN_NAMES, nameInLink, statedName } from './element-names.ts';
import { type LabelPlace, labelPlaces, STRENGTH } from './labels.ts';
import { readPieces } from './pieces.ts';
import { markRegions, markRepeat } from './regions.ts';
import { findRepeats, type Item, linkOf, pathsOf, type Repeat, repeatOfResults } from './repeats.ts';
import { isSearch, type SourcePage } from './source-page.ts';
import { isConnector, isPrice } from './value-shapes.ts';

/** `label` is four times the number of pieces that it would label, plus its strength. `weight` counts the running text that it stands for. */
export type DraftPiece = [
  text: string,
  path: number,
  flags: number,
  label: number,
  hint: string,
  weight: number,
];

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
/** In pieces after the title. */
export const BESIDE_TITLE = 6;

export function readDraft(page: SourcePage): Draft {
  const { pieces, boxes, tables } = readPieces(page);
  const title = page.title.toLowerCase();
  markPieces(pieces, title);
  const titlePlace = markRegions(pieces, boxes);
  const labels = labelPlaces(pieces);
  const { repeats: found, lone } = findRepeats(pieces, boxes, labels);
  if (isSearch(page.url))
    found.push(...repeatOfResults(findRecords(page.dom, page.url), pieces, boxes, found));
  for (const repeat of found) markRepeat(repeat, pieces);
  const wanted = wantedPieces(pieces, labels, titlePlace);
  const repeats = found.filter((repeat) => !isTeasers(repeat, pieces));
  for (const repeat of [...found, ...lone]) {
    const want = isTeasers(repeat, pieces) ? WANTED.not : WANTED.withProse;
    for (const { first, end } of repeat.items) wanted.fill(want, first, end);
  }
  const kept: DraftPiece[] = [];
  const places = pieces.map((piece, at) => {
    if (wanted[at] === WANTED.not) return kept.length;
    const { strength, scope } = labels[at] as LabelPlace;
    const label = wanted[at] === WANTED.asValue ? 0 : 4 * scope + strength;
    const text = fullText(page, piece, wanted[at] === WANTED.withProse);
    const weight = (piece.flags & FLAG.prose ? 2 : 1) + 2 * piece.unread;
    return kept.push([text, piece.box.path, piece.flags, label, hintOf(piece), weight]) - 1;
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
    stated: readStatements(page, statementsOf(page.dom).sources, [title, heading.join(' ').toLowerCase()]),
  };
}

/** Linked items beside the content are neither a listing nor a part of the page's own record. */
function isTeasers({ items }: Repeat, pieces: Piece[]): boolean {
  return items.every(
    (item) =>
      pieces.slice(item.first, item.end).every(({ flags }) => flags & FLAG.aside) &&
      (pieces[item.first] as Piece).flags & FLAG.link,
  );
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
  for (let at = 0; at < pieces.length; at++) {
    const piece = pieces[at] as Piece;
    if (piece.flags & (FLAG.prose | FLAG.image) || isConnector(piece.text)) continue;
    if (isInTitle(piece.text, title)) piece.flags |= FLAG.inTitle;
    const before = last < 0 ? undefined : pieces[last];
    if (before?.box.path === piece.box.path && before.box !== piece.box) {
      const branch = branchWithout(piece.box, last);
      if (
        (branch && (branch.element.name === 'li' || isChoice(branch))) ||
        (before.line === piece.line && (piece.flags & FLAG.link || at - last > 1 || piece.box.hint))
      )
        piece.flags |= FLAG.listed;
    }
    last = at;
  }
}

/** A heading may give only the start of a long name. */
function isInTitle(text: string, title: string): boolean {
  const words = text.endsWith('...') ? text.slice(0, -3) : text.endsWith('…') ? text.slice(0, -1) : text;
  return words.length > 2 && words.length <= title.length && title.includes(words.toLowerCase());
}

/** Within running text and beside the content, only what is labelled or named can be a field. */
function wantedPieces(pieces: Piece[], labels: LabelPlace[], title: number): Uint8Array {
  const wanted = new Uint8Array(pieces.length);
  let [labelledTo, before] = [0, 0];
  for (let at = 0; at < pieces.length; at++) {
    const { flags, text, box } = pieces[at] as Piece;
    const { strength, scope } = labels[at] as LabelPlace;
    const isAside =
      flags & FLAG.aside && strength === STRENGTH.none && (at < title || at > title + BESIDE_TITLE);
    if (!(flags & FLAG.inProse || isAside) || strength >= STRENGTH.paired || mayBeValue(text, box)) {
      wanted[at] = WANTED.whole;
      labelledTo = Math.max(labelledTo, at + scope + 1);
    } else if (at < labelledTo || flags & (FLAG.prose | FLAG.inTitle | FLAG.topHeading))
      wanted[at] = WANTED.asValue;
    if (flags & FLAG.prose && before >= STRENGTH.paired) wanted[at] = WANTED.withProse;
    before = strength;
  }
  return wanted;
}

function mayBeValue(text: string, box: Box): boolean {
  return (
    KNOWN_NAMES.has(box.hint) ||
    KNOWN_NAMES.has(box.parent?.hint ?? '') ||
    /: |：|^【/.test(text) ||
    isPrice(text)
  );
}

function fullText(page: SourcePage, { text, flags, box }: Piece, isWanted: boolean): string {
  if (flags & FLAG.image) return (text && page.resolve(text)) ?? '';
  if (flags & FLAG.prose) return isWanted && text.length <= LONGEST_KEPT_PROSE ? text : '';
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
    paths: pathsOf(item, pieces),
    url: url?.startsWith(`${page.url}#`) ? undefined : url,
  };
}
