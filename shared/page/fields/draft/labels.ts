/** Which pieces stand where a label would, as far as one page tells. The site's other pages decide. */
import { type Box, branchWithout, FLAG, isChoice, type Piece } from './boxes.ts';
import { MARK } from './element-names.ts';
import {
  isColon,
  isConnector,
  isPriceOrDate,
  mayBeLabel,
  splitAtBracket,
  splitAtColon,
  wordCount,
} from './value-shapes.ts';

export const STRENGTH = {
  none: 0,
  /** It stands right before something else. */
  before: 1,
  /** It is the first half of a row, among rows like it. */
  paired: 2,
  /** A colon or its tag says that it is a label. */
  marked: 3,
} as const;

export interface LabelPlace {
  strength: number;
  /** How many of the following pieces it would label. */
  scope: number;
  /** Whether it and those pieces make a row. */
  isPair: boolean;
}

const NO_LABEL: LabelPlace = { strength: STRENGTH.none, scope: 0, isPair: false };
const MOST_SCOPE = 60;
const NEVER = FLAG.image | FLAG.prose | FLAG.topHeading | FLAG.struck;

export function labelPlaces(pieces: Piece[]): LabelPlace[] {
  const rows = new Map<number, LabelPlace>();
  const places = pieces.map((piece, at) => {
    const next = pieces[at + 1];
    if (!next || piece.flags & NEVER || !mayBeLabel(piece.text) || isConnector(piece.text)) return NO_LABEL;
    if (splitAtColon(piece.text) || splitAtBracket(piece.text)) return NO_LABEL;
    const place = placeOf(pieces, at, piece, next);
    if (!place.isPair) return place;
    const before = rows.get(piece.box.path);
    rows.set(piece.box.path, place);
    if (before) for (const row of [before, place]) row.strength = Math.max(row.strength, STRENGTH.paired);
    return place;
  });
  return places;
}

function placeOf(pieces: Piece[], at: number, piece: Piece, next: Piece): LabelPlace {
  const own = branchWithout(piece.box, at + 1);
  const theirs = branchWithout(next.box, at);
  const hasColon = isColon(piece.text.at(-1)) || isColon(next.text[0]) || /^【[^】]+】$/.test(piece.text);
  // What ends a larger part of the page does not label the start of the next.
  if (own && own.first < at && !(own.first === at - 1 && (pieces[own.first] as Piece).flags & FLAG.image))
    return NO_LABEL;
  const isSameLine = piece.line === next.line;
  const end = isSameLine
    ? endOfLine(pieces, at, (own ?? theirs)?.parent ?? piece.box)
    : endOfBlock(pieces, at, theirs);
  const scope = Math.min(end - at - 1, MOST_SCOPE);
  if (labelsNothing(own, theirs, isSameLine)) return NO_LABEL;
  if (!hasColon && precedesName(pieces, at) && !isHeaderCell(own)) return NO_LABEL;
  if (hasColon || isMarked(piece.box, own)) return { strength: STRENGTH.marked, scope, isPair: false };
  if (piece.flags & FLAG.link || (own && isChoice(own))) return NO_LABEL;
  const row = own?.parent;
  const leadsInBold = isSameLine && piece.flags & FLAG.startsLine && piece.flags & ~next.flags & FLAG.bold;
  const isPair = Boolean(leadsInBold) || (row !== undefined && isRowOfPairs(row, at, end, own));
  const mayLabel =
    isPair || (wordCount(piece.text) <= 4 && (isSameLine || piece.flags & (FLAG.bold | FLAG.heading)));
  return mayLabel && !isPriceOrDate(piece.text) ? { strength: STRENGTH.before, scope, isPair } : NO_LABEL;
}

/** A row holds one label and its value, or a table's row two of each. */
function isRowOfPairs(row: Box, at: number, end: number, own: Box | undefined): boolean {
  if (row.first === at && row.end === end) return true;
  return (
    row.cells === 4 &&
    own?.element.name === 'td' &&
    (row.first === at || (row.end === end && at - row.first >= 2))
  );
}

/** A row of headers labels columns, and a label with nothing after it in its row labels nothing. */
function labelsNothing(own: Box | undefined, theirs: Box | undefined, isSameLine: boolean): boolean {
  return isHeaderCell(theirs) || own?.element.name === 'tr' || (own?.element.name === 'li' && !isSameLine);
}

/** A card's badge or control is no label of the name after it. */
function precedesName(pieces: Piece[], at: number): boolean {
  const next = pieces[at + 1] as Piece;
  const { flags, box } = next.flags & FLAG.image ? (pieces.at(at + 2) ?? next) : next;
  return (flags & FLAG.link) !== 0 && ((flags & FLAG.heading) !== 0 || box.hint === 'title');
}

function isHeaderCell(box: Box | undefined): boolean {
  return box?.element.name === 'th' || box?.element.name === 'dt';
}

function isMarked(inner: Box, own: Box | undefined): boolean {
  for (let box: Box | undefined = own && inner; box; box = box === own ? undefined : box.parent) {
    if (box.marks & MARK.label || (isHeaderCell(box) && (box.element.name === 'th' || !inner.link)))
      return true;
  }
  return false;
}

function endOfLine(pieces: Piece[], at: number, around: Box): number {
  const { line } = pieces[at + 1] as Piece;
  let end = at + 1;
  while (end < around.end && end - at <= MOST_SCOPE && pieces[end]?.line === line) end++;
  return end;
}

/** The next element, with any further `dd`, or else the next line. */
function endOfBlock(pieces: Piece[], at: number, theirs: Box | undefined): number {
  if (!theirs?.isBlock) return endOfLine(pieces, at, theirs?.parent ?? (pieces[at + 1] as Piece).box);
  let last = theirs;
  while (last.element.name === 'dd' && last.end - at < MOST_SCOPE) {
    const following = pieces[last.end] && branchWithout((pieces[last.end] as Piece).box, at);
    if (following?.element.name !== 'dd' || following.parent !== last.parent) break;
    last = following;
  }
  return last.end;
}
