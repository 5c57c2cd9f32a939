/** Tells a listing's items from recommendations, and from the sections of one record. */
import { FLAG } from '../draft/boxes.ts';
import type { Draft, DraftPiece, DraftRepeat } from '../draft/draft.ts';
import { STRENGTH } from '../draft/labels.ts';
import { isPrice } from '../draft/value-shapes.ts';
import { Counts, countsOf, type Members, membersOf, shareOf } from './counts.ts';
import { GAP, type Text, textOfPiece, type Unit } from './frame.ts';
import { type PageKinds, repeatsOf, weightOf } from './page-kinds.ts';

const LEAST_GOODS = 8;
const MOST_OPENING_PIECES = 25;

type Item = DraftRepeat['items'][number];

function piecesOf({ pieces }: Draft, { first, paths }: Item): DraftPiece[] {
  return pieces.slice(first, first + paths.length);
}

export function itemUnit(draft: Draft, item: Item): Unit {
  return piecesOf(draft, item).map((piece, at) => {
    // The regions of the page say nothing within an item.
    const text = textOfPiece(piece, (item.paths[at] as number) + 1);
    return { ...text, flags: text.flags & ~(FLAG.aside | FLAG.inTitle | FLAG.recommended) };
  });
}

/** The page without its items, and without related goods, whose prices may have the paths of its own. */
export function pageUnit(draft: Draft, sections: Members, kinds: PageKinds): Unit {
  const isInItem = new Uint8Array(draft.pieces.length);
  for (const { key, items } of repeatsOf(draft, kinds)) {
    const isCard =
      items.length > 1 || (draft.pieces[items[0]?.first ?? 0]?.[2] ?? 0) & (FLAG.link | FLAG.image);
    if (isCard && key in kinds.repeated && !(key in sections))
      for (const { first, paths } of items) isInItem.fill(1, first, first + paths.length);
  }
  return draft.pieces.map((piece, at) =>
    isInItem[at] || piece[2] & FLAG.recommended ? GAP : textOfPiece(piece),
  );
}

/** The keys of repeats that are parts of one record: tabs, or the groups of a specification. */
export function sectionsOf(drafts: Draft[], kinds: PageKinds): Members {
  const isLabel = ({ strength }: Text): boolean => strength === STRENGTH.marked;
  const ownLabels = countsOf(
    drafts.flatMap((draft) => [
      ...new Set(
        pageUnit(draft, {}, kinds)
          .filter(isLabel)
          .map(({ key }) => key),
      ),
    ]),
  );
  const all = drafts.flatMap((draft) => draft.repeats.map((repeat) => ({ draft, repeat })));
  const keys = [...Map.groupBy(all, ({ repeat }) => repeat.key)].filter(([, found]) => {
    const labels = found
      .slice(0, 10)
      .flatMap(({ draft, repeat }) => repeat.items.slice(0, 10).flatMap((item) => piecesOf(draft, item)))
      .map((piece) => textOfPiece(piece))
      .filter(isLabel);
    const own = labels.filter(({ key }) => ownLabels.of(key) >= Math.max(2, 0.3 * drafts.length));
    // The labels that other pages of the kind have outside any item.
    if (found.length < 0.7 * drafts.length && new Set(own.map(({ key }) => key)).size > 1) return true;
    const leads = found.map(({ draft, repeat }) =>
      repeat.items.map((item) => piecesOf(draft, item).find(([, , flags]) => !(flags & FLAG.image))),
    );
    const pages = new Counts<string | undefined>();
    for (const own of leads) for (const text of new Set(own.map((piece) => piece?.[0]))) pages.add(text);
    const isVaried =
      shareOf(leads, (own) => new Set(own.map((piece) => piece?.[0])).size > 0.7 * own.length) > 0.5;
    const isHead = (piece: DraftPiece | undefined): boolean =>
      piece !== undefined &&
      /\p{L}/u.test(piece[0]) &&
      !(piece[2] & FLAG.link) &&
      pages.of(piece[0]) >= 0.6 * found.length;
    return found.length >= 2 && isVaried && shareOf(leads.flat(), isHead) >= 0.5;
  });
  return membersOf(keys.map(([key]) => key));
}

/** Whether a long list with prices follows the page's heading. A product's page tells of itself first. */
export function opensWithGoods(draft: Draft, items: Item[]): boolean {
  if (items.length < LEAST_GOODS) return false;
  const before = draft.pieces.slice(0, items[0]?.first).filter(({ 2: flags }) => !(flags & FLAG.aside));
  const isPriced = ({ 0: text }: DraftPiece): boolean => isPrice(text);
  return (
    before.length - before.findLastIndex(({ 2: flags }) => flags & FLAG.topHeading) <= MOST_OPENING_PIECES &&
    !before.some(isPriced) &&
    items.slice(0, 3).every((item) => item.url && piecesOf(draft, item).some(isPriced))
  );
}

/** The repeats that are what the page is there for. */
export function listingsOf(draft: Draft, kinds: PageKinds, sections: Members): DraftRepeat[] {
  const repeats = repeatsOf(draft, kinds).filter(({ key }) => !(key in sections));
  if (repeats.length === 0) return [];
  const weights = repeats.map(({ items }) =>
    weightOf(
      items.flatMap((item) => piecesOf(draft, item)),
      kinds,
    ),
  );
  const rest = weightOf(draft.pieces, kinds) - weights.reduce((sum, weight) => sum + weight, 0);
  const most = Math.max(...weights);
  return repeats.filter(({ items }, at) => {
    const weight = weights[at] as number;
    const isRecommended =
      shareOf(items, ({ first }) => (draft.pieces[first]?.[2] ?? 0) & FLAG.recommended) > 0.5;
    // A listing may be sorted by "recommended", and no list of recommendations is this long.
    return (
      (!isRecommended || items.length > 20) &&
      weight > 0 &&
      (weight >= 0.5 * rest || opensWithGoods(draft, items)) &&
      weight >= 0.3 * most
    );
  });
}
