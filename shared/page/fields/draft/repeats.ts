/** Finds the items that a page repeats: the cards of a listing, but also recommendations and reviews. */
import type { Element } from '../../dom/dom.ts';
import { type Box, branchWithout, FLAG, type Piece } from './boxes.ts';
import { MARK, mix } from './element-names.ts';
import { type LabelPlace, STRENGTH } from './labels.ts';

export interface Item {
  box: Box;
  first: number;
  /** Past the box's own end where the item goes on in its siblings, as a `dt` does in its `dd`. */
  end: number;
}

export interface Repeat {
  /** The same for this list on the site's other pages. */
  key: number;
  items: Item[];
}

const MOST_ITEM_PIECES = 120;
/** An item that leads nowhere is told by its shape alone, which the large parts of a page often share. */
const MOST_UNLINKED_PIECES = 20;
const MOST_PARAGRAPHS = 2;
const MOST_LONE_ITEMS = 10;
const PARTS = new Set(['thead', 'tbody', 'body', 'html', 'th', 'ul', 'ol']);

export function keyOf(box: Box): number {
  return mix(box.parent?.path ?? 0, box.signature);
}

/** Repeats do not overlap. `lone` are elements that would be items if the site's other pages repeat them. */
export function findRepeats(
  pieces: Piece[],
  boxes: Box[],
  labels: LabelPlace[],
): { repeats: Repeat[]; lone: Repeat[] } {
  const alike = new Map<number, Box[]>();
  for (const box of boxes) {
    if (!mayBeItem(box, pieces)) continue;
    const members = alike.get(keyOf(box));
    if (members) members.push(box);
    else alike.set(keyOf(box), [box]);
  }
  const found: Repeat[] = [];
  const lone: Repeat[] = [];
  for (const [key, members] of alike) {
    const items = members.length > 1 ? itemsOf(members, pieces, labels) : [];
    if (items.length > 1) found.push({ key, items });
    else if (members.length === 1 && isCard(members[0] as Box, pieces))
      lone.push({ key, items: members.map(wholeOf) });
  }
  const repeats = withoutOverlaps(found, pieces);
  const taken = repeats.flatMap(({ items }) => items);
  const isFree = ({ items: [item] }: Repeat): boolean => !taken.some((other) => overlap(item as Item, other));
  // A page that lists many things is not the last of a listing, with one.
  const isLong = ({ items }: Repeat): boolean =>
    items.length > 5 && !has(items[0] as Item, pieces, FLAG.aside);
  return { repeats, lone: repeats.some(isLong) ? [] : lone.slice(0, MOST_LONE_ITEMS).filter(isFree) };
}

/** A search's records, where no repeat has them: they may be bare links, or only one. */
export function repeatOfResults(
  records: Element[],
  pieces: Piece[],
  boxes: Box[],
  repeats: Repeat[],
): Repeat[] {
  const elements = new Set(records);
  const members = boxes.filter(({ element }) => elements.has(element));
  const items = withFollowers(members, pieces).filter((item) => has(item, pieces, FLAG.link));
  const [first] = items;
  if (!first || repeats.some((repeat) => repeat.items.some((other) => overlap(first, other)))) return [];
  for (const piece of items.flatMap((item) => pieces.slice(item.first, item.end)))
    piece.flags = (piece.flags | FLAG.result) & ~FLAG.aside;
  return [{ key: keyOf(first.box), items }];
}

function wholeOf(box: Box): Item {
  return { box, first: box.first, end: box.end };
}

function mayBeItem(box: Box, pieces: Piece[]): boolean {
  const size = box.end - box.first;
  if (size > MOST_ITEM_PIECES || PARTS.has(box.element.name)) return false;
  const { flags } = pieces[box.first] as Piece;
  if (!(flags & FLAG.startsLine) && !box.element.attribs.class) return false;
  return size > 1 || (flags & (FLAG.link | FLAG.aside)) === FLAG.link;
}

function isCard(box: Box, pieces: Piece[]): boolean {
  const isNamed =
    box.marks & MARK.card ||
    /^(?:li|article|tr)$/.test(box.element.name) ||
    (pieces[box.first] as Piece).flags & FLAG.image;
  return (
    Boolean(isNamed) &&
    box.end - box.first > 1 &&
    box.end - box.first <= MOST_UNLINKED_PIECES &&
    !has(wholeOf(box), pieces, FLAG.topHeading | FLAG.aside) &&
    has(wholeOf(box), pieces, FLAG.link)
  );
}

function has({ first, end }: Item, pieces: Piece[], flag: number): boolean {
  for (let at = first; at < end; at++) if ((pieces[at] as Piece).flags & flag) return true;
  return false;
}

function itemsOf(members: Box[], pieces: Piece[], labels: LabelPlace[]): Item[] {
  const outermost = members.filter((box, at) => (members.at(at + 1)?.first ?? box.end) >= box.end);
  const whole = withFollowers(outermost, pieces).filter((item) => hasParts(item, pieces));
  if (whole.length < 2 || areLabelledRows(whole, pieces, labels)) return [];
  const items = mostAlike(whole, pieces);
  if (items.filter((item) => has(item, pieces, FLAG.topHeading)).length === 1) return [];
  const links = new Set(
    items.filter((item) => startsLinked(item, pieces)).map((item) => linkOf(item, pieces)),
  );
  links.delete(undefined);
  const isLinked = links.size >= 2 && links.size >= 0.6 * items.length;
  const small = items.filter(
    (item) => item.end - item.first <= MOST_UNLINKED_PIECES && paragraphsIn(item, pieces) <= MOST_PARAGRAPHS,
  );
  return isLinked || (small.length >= 3 && small.length >= 0.7 * whole.length) ? items : [];
}

function startsLinked({ box, first, end }: Item, pieces: Piece[]): boolean {
  for (let at = first; at < Math.min(end, first + 5); at++) {
    const { flags } = pieces[at] as Piece;
    if (flags & (FLAG.link | FLAG.prose)) return !(flags & FLAG.prose) || box.link !== undefined;
  }
  return false;
}

function paragraphsIn({ first, end }: Item, pieces: Piece[]): number {
  let count = 0;
  for (const { flags, unread } of pieces.slice(first, end)) count += unread + (flags & FLAG.prose ? 1 : 0);
  return count;
}

/** A list of links, or a line of them, has items of one part. */
function hasParts({ first, end }: Item, pieces: Piece[]): boolean {
  const { box } = pieces[first] as Piece;
  for (let at = first + 1; at < end; at++) {
    const other = pieces[at] as Piece;
    if (other.box.path !== box.path && /[\p{L}\p{N}]/u.test(other.text)) return true;
  }
  return false;
}

/** Where a few pieces follow each of the siblings, they belong to it. */
function withFollowers(members: Box[], pieces: Piece[]): Item[] {
  const items = members.map(wholeOf);
  if (members.length < 3 || !items.every((item) => has(item, pieces, FLAG.link))) return items;
  const filled: number[] = [];
  let gaps = 0;
  for (let at = 1; at < members.length; at++) {
    const { end, parent } = members[at - 1] as Box;
    const box = members[at] as Box;
    if (parent !== box.parent) continue;
    gaps++;
    if (box.first > end && box.first - end <= 15) filled.push(box.first - end);
  }
  if (filled.length < 2 || filled.length < 0.8 * gaps) return items;
  const longest = Math.max(...filled.slice(0, 1000));
  return items.map((item, at) => {
    const limit = Math.min(item.box.parent?.end ?? item.end, members[at + 1]?.first ?? pieces.length);
    let end = Math.min(limit, item.end + longest);
    // An element that starts within the item is not cut.
    const cut = end < limit ? branchWithout((pieces[end] as Piece).box, item.first) : undefined;
    if (cut && cut.first < end) end = cut.first;
    return { ...item, end };
  });
}

/** The rows of a specification each start with another label. Records repeat theirs. */
function areLabelledRows(items: Item[], pieces: Piece[], labels: LabelPlace[]): boolean {
  const leads = items.flatMap(({ first, end }) => {
    const isLabel = ({ strength }: LabelPlace, at: number): boolean =>
      strength >= (at === 0 ? STRENGTH.paired : STRENGTH.marked);
    const at = labels.slice(first, end - 1).findIndex(isLabel);
    return at < 0 ? [] : (pieces[first + at] as Piece).text;
  });
  return leads.length >= 0.5 * items.length && new Set(leads).size >= Math.max(2, 0.3 * leads.length);
}

/** The items that have most of the parts that most of them have. */
function mostAlike(items: Item[], pieces: Piece[]): Item[] {
  const shapes = items.map((item) => new Set(pathsOf(item, pieces)));
  const counts = new Map<number, number>();
  for (const shape of shapes) for (const path of shape) counts.set(path, (counts.get(path) ?? 0) + 1);
  const usual = [...counts].filter(([, count]) => count > items.length / 2).map(([path]) => path);
  if (usual.length < 2) return [];
  return items.filter((_, at) => {
    const shape = shapes[at] as Set<number>;
    const shared = usual.filter((path) => shape.has(path)).length;
    return shared >= 2 && shared >= 0.5 * usual.length && shared >= 0.4 * shape.size;
  });
}

/** The steps from an item down to each of its pieces, which may lie in its followers. */
export function pathsOf(item: Item, pieces: Piece[]): number[] {
  const paths: number[] = [];
  for (let at = item.first; at < item.end; at++) paths.push(pathWithin(item, (pieces[at] as Piece).box));
  return paths;
}

function pathWithin(item: Item, inner: Box): number {
  let path = 0;
  for (let box: Box | undefined = inner; box && box !== item.box; box = box.parent) {
    if (box === item.box.parent) return mix(path, 1);
    if (box.step !== 0) path = mix(path, box.step);
  }
  return path;
}

/** Where an item leads: the link in its heading, or else the one that it has most text and images in. */
export function linkOf({ first, end, box: own }: Item, pieces: Piece[]): string | undefined {
  const weights = new Map<string, number>();
  for (let at = first; at < end; at++) {
    const { box, flags, text } = pieces[at] as Piece;
    const href = (box.link ?? own.link)?.attribs.href;
    if (!href || /^(?:#|javascript:)/.test(href)) continue;
    if (flags & FLAG.heading) return href;
    const weight = flags & FLAG.image ? 40 : Math.min(text.length, 30) + (weights.size === 0 ? 25 : 0);
    weights.set(href, (weights.get(href) ?? 0) + weight);
  }
  let best: [string | undefined, number] = [undefined, 0];
  for (const entry of weights) if (entry[1] > best[1]) best = entry;
  return best[0];
}

function overlap(a: Item, b: Item): boolean {
  return a.first < b.end && b.first < a.end;
}

/** The outer of two repeats stands, unless it only wraps more items, as the rows of a grid do. */
function withoutOverlaps(found: Repeat[], pieces: Piece[]): Repeat[] {
  const sized = found.map((repeat) => ({
    repeat,
    size: repeat.items.reduce((sum, { first, end }) => sum + end - first, 0),
  }));
  if (found.length < 2) return found;
  const owners: ((typeof sized)[number] | undefined)[] = new Array(pieces.length);
  const kept = new Set<(typeof sized)[number]>();
  // Inner boxes come first, so among repeats of one size the outermost is taken first.
  for (const each of sized.reverse().sort((a, b) => b.size - a.size)) {
    const { items } = each.repeat;
    const rivals = new Set<typeof each>();
    for (const { first, end } of items)
      for (const rival of owners.slice(first, end)) if (rival && kept.has(rival)) rivals.add(rival);
    const isFiner = (rival: typeof each): boolean =>
      each.size >= 0.7 * rival.size && items.length >= 1.3 * rival.repeat.items.length;
    if (
      ![...rivals].every(isFiner) ||
      (rivals.size > 0 && !items.every((item) => has(item, pieces, FLAG.link)))
    )
      continue;
    for (const rival of rivals) kept.delete(rival);
    kept.add(each);
    for (const { first, end } of items) owners.fill(each, first, end);
  }
  return [...kept]
    .map(({ repeat }) => repeat)
    .sort((a, b) => (a.items[0] as Item).first - (b.items[0] as Item).first);
}
