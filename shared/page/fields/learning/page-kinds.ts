/** Which pages of a site fill in the same template, whether or not a browser laid them out. */
import { FLAG } from '../draft/boxes.ts';
import type { Draft, DraftPiece, DraftRepeat } from '../draft/draft.ts';
import { hashOf, mix } from '../draft/element-names.ts';
import { type Centre, findCentres, type Member, nearestCentre } from './clusters.ts';
import { Counts, type Members, membersOf } from './counts.ts';

export interface PageKinds {
  /** Paths whose text is the same wherever they are: the site's own frame, which tells no page from another. */
  constant: Members;
  /** The keys of the repeats that the sample has. */
  repeated: Members;
  centres: Centre[];
}

export function learnKinds(drafts: Draft[]): PageKinds {
  const [pages, pieces, texts] = [new Counts<number>(), new Counts<number>(), new Map<number, Set<string>>()];
  for (const draft of drafts) {
    const paths = new Set<number>();
    for (const { 0: text, 1: path, 2: flags } of draft.pieces) {
      paths.add(path);
      pieces.add(path);
      const own = texts.get(path) ?? new Set();
      texts.set(path, own.add(flags & FLAG.prose ? String(own.size) : text));
    }
    for (const path of paths) pages.add(path);
  }
  const isConstant = ([path, count]: [number, number]): boolean =>
    count > 1 && (texts.get(path)?.size ?? 0) <= (1.2 * pieces.of(path)) / count;
  const kinds: PageKinds = {
    constant: membersOf([...pages].filter(isConstant).map(([path]) => path)),
    repeated: membersOf(drafts.flatMap(({ repeats }) => repeats.map(({ key }) => key))),
    centres: [],
  };
  return { ...kinds, centres: findCentres(drafts.map((draft) => featuresOf(draft, kinds))) };
}

/** -1 for a page that is like none of the sample. */
export function kindOf(draft: Draft, kinds: PageKinds): number {
  return nearestCentre(featuresOf(draft, kinds), kinds.centres);
}

/** With the one item of a listing's last page. */
export function repeatsOf({ repeats, lone }: Draft, { repeated }: PageKinds): DraftRepeat[] {
  const starts = new Set(repeats.map(({ items }) => items[0]?.first));
  const single = lone.findLast(({ key, items }) => key in repeated && !starts.has(items[0]?.first));
  return single ? [...repeats, single] : repeats;
}

/** How much of a page's own matter a range of pieces is. */
export function weightOf(pieces: DraftPiece[], { constant }: PageKinds): number {
  let weight = 0;
  for (const piece of pieces) if (!(piece[1] in constant) && !(piece[2] & FLAG.aside)) weight += piece[5];
  return weight;
}

function featuresOf(draft: Draft, kinds: PageKinds): Member {
  const { pieces } = draft;
  const features = new Set<number>();
  const isInItem = new Uint8Array(pieces.length);
  const whole = weightOf(pieces, kinds);
  let isListing = false;
  for (const { key, items } of repeatsOf(draft, kinds)) {
    for (const { first, paths } of items) isInItem.fill(1, first, first + paths.length);
    const own = items.flatMap(({ first, paths }) => pieces.slice(first, first + paths.length));
    if ((own[0]?.[2] ?? 0) & FLAG.recommended || weightOf(own, kinds) <= 0.6 * whole) continue;
    features.add(key).add(mix(key, 1));
    isListing = true;
  }
  for (let at = 0; at < pieces.length; at++) {
    const { 1: path, 2: flags } = pieces[at] as DraftPiece;
    // Running text has another structure on every page.
    const isPassing =
      flags & (FLAG.aside | FLAG.recommended) || (flags & FLAG.inProse && !(flags & FLAG.prose));
    if (!isInItem[at] && !isPassing && !(path in kinds.constant)) features.add(path);
  }
  for (const { type } of draft.stated.own) if (type) features.add(hashOf(type));
  const title =
    pieces.find(({ 2: flags }) => flags & FLAG.topHeading) ??
    pieces.find(({ 2: flags }) => flags & FLAG.heading && flags & FLAG.inTitle);
  return { features: [...features], family: mix(mix(draft.address, title?.[1] ?? 0), Number(isListing)) };
}
