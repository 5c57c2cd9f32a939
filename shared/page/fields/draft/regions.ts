/** Marks the pieces that lie beside a page's own matter: in its sidebars, its recommendations or its running text. */
import type { Role } from '../../layout/areas.ts';
import { type Box, FLAG, type Piece } from './boxes.ts';
import { MARK } from './element-names.ts';
import type { Item, Repeat } from './repeats.ts';
import { isPrice } from './value-shapes.ts';

/** A sidebar may show a few goods too. */
const MOST_ASIDE_GOODS = 6;
const DOCUMENT_PARAGRAPHS = 5;
const ASIDE_ROLES: Role[] = ['navigation', 'header', 'footer', 'sidebar', 'comments', 'advertisement'];
const RECOMMENDS =
  /^(?:pairs? well|(?:explore )?related|similar|recommend|you (?:may|might)|more (?:from|like|by|to explore)|frequently bought|complete the|goes well|see also|ähnliche|das könnte|vous aimerez|produits similaires|関連|おすすめ)|\balso (?:bought|viewed|like|purchased)|recently viewed|you might like|(?:other|andere|autres) (?:products|artikel|produits)|kauften auch|買った人/i;

export function recommends(heading: string): boolean {
  return RECOMMENDS.test(heading);
}

/** Gives the index of the page's title, or -1. */
export function markRegions(pieces: Piece[], boxes: Box[]): number {
  // Whatever its class or its role says, what holds the title is the page itself. So is most of a page with no price.
  const title = titleIn(pieces);
  const titleRole = title < 0 ? 'main' : (pieces[title] as Piece).box.role;
  for (const piece of pieces) {
    const { role } = piece.box;
    if (role !== titleRole && ASIDE_ROLES.includes(role)) piece.flags |= FLAG.aside;
  }
  for (const box of boxes) {
    if (!(box.marks & (MARK.aside | MARK.menu | MARK.recommended)) || holds(box, title)) continue;
    const isMost = box.end - box.first >= 0.7 * pieces.length;
    if (isMost && !pieces.slice(title + 1, box.first).some(({ text }) => isPrice(text))) continue;
    if (box.marks & (MARK.aside | MARK.menu)) mark(pieces, box, FLAG.aside);
    if (box.marks & MARK.recommended) mark(pieces, box, FLAG.recommended);
  }
  markProse(pieces, title);
  return title;
}

function markProse(pieces: Piece[], title: number): void {
  const paragraphs = new Map<Box, { first: number; end: number }>();
  let [first, last, count] = [-1, -1, 0];
  for (let at = 0; at < pieces.length; at++) {
    const { flags, box, unread } = pieces[at] as Piece;
    if (!(flags & FLAG.prose) && unread === 0) continue;
    const { element, parent } = box;
    if (parent && (element.name === 'p' || element.name === 'pre'))
      paragraphs.set(parent, { first: paragraphs.get(parent)?.first ?? at, end: at + 1 });
    if (flags & FLAG.aside) continue;
    if (first < 0) first = at;
    last = at;
    count += 1 + unread;
  }
  // A manual's paragraphs each lie in a section of their own. A shop's page may be as wordy, but has a price.
  if (count >= DOCUMENT_PARAGRAPHS && !pieces.some(({ text }) => isPrice(text)))
    mark(pieces, { first: Math.max(first, title + 1), end: last }, FLAG.inProse);
  for (const [box, range] of paragraphs)
    if (range.end - range.first > 1) mark(pieces, holds(box, title) ? range : box, FLAG.inProse);
}

function holds({ first, end }: Box, at: number): boolean {
  return first <= at && at < end;
}

function mark(pieces: Piece[], { first, end }: Pick<Box, 'first' | 'end'>, flag: number): void {
  for (let at = first; at < end; at++) (pieces[at] as Piece).flags |= flag;
}

/** The index of the piece that is most like the page's title, or -1. */
function titleIn(pieces: Piece[]): number {
  let best = [-1, 0] as [number, number];
  for (let at = 0; at < pieces.length; at++) {
    const { text, flags } = pieces[at] as Piece;
    if (!(flags & (FLAG.inTitle | FLAG.topHeading))) continue;
    const score =
      ((flags & FLAG.inTitle ? text.length : 0) +
        (flags & FLAG.topHeading ? 30 : flags & FLAG.heading ? 5 : 0)) *
      (flags & FLAG.link ? 0.3 : 1);
    if (score > best[1]) best = [at, score];
  }
  return best[0];
}

/** Recommendations are told by the heading shortly before them. Priced goods are no menu, whatever is around them. */
export function markRepeat({ items }: Repeat, pieces: Piece[]): void {
  const { first } = items[0] as Item;
  const isHeading = ({ text, flags }: Piece): boolean =>
    !(flags & (FLAG.link | FLAG.topHeading | FLAG.prose)) &&
    ((flags & FLAG.heading) !== 0 || text.includes(' ')) &&
    recommends(text);
  const isRecommended = pieces.slice(Math.max(0, first - 3), first).some(isHeading);
  const areGoods =
    (items.length > MOST_ASIDE_GOODS ||
      items.every(({ first }) => /^(?:navigation|footer)$/.test(pieces[first]?.box.role ?? ''))) &&
    items.slice(0, 3).every((item) => pieces.slice(item.first, item.end).some(({ text }) => isPrice(text)));
  for (const item of isRecommended ? items : []) mark(pieces, item, FLAG.recommended);
  for (const item of areGoods ? items : [])
    for (const piece of pieces.slice(item.first, item.end)) piece.flags &= ~FLAG.aside;
}
