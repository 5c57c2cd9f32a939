/** The text that stays the same across the records of one kind. */
import { FLAG } from '../draft/boxes.ts';
import type { DraftPiece } from '../draft/draft.ts';
import { KNOWN_NAMES } from '../draft/element-names.ts';
import { STRENGTH } from '../draft/labels.ts';
import { splitAtBracket, splitAtColon } from '../draft/value-shapes.ts';
import { Counts, type Members, membersOf } from './counts.ts';

export interface Text {
  text: string;
  /** 0 for a piece that belongs to something else, such as an item on the page. */
  path: number;
  flags: number;
  strength: number;
  scope: number;
  hint: string;
  /** Its path and its text. */
  key: string;
}

/** A page, or one of its items. */
export type Unit = Text[];

export interface Frame {
  /** Keys of what nearly every record has. */
  fixed: Members;
  /** Keys of labels, whole or before a colon. */
  labels: Members;
  /** Paths at which whatever stands as a label is one, even if the sample never had it. */
  labelPaths: Members;
  /** The same for what stands before a colon. */
  colonPaths: Members;
  /** Paths that hold several values of one record, which have to be told apart by what stands before them. */
  crowded: Members;
}

export const GAP: Text = { text: '', path: 0, flags: 0, strength: 0, scope: 0, hint: '', key: '' };

export function textOfPiece(piece: DraftPiece, path: number = piece[1]): Text {
  const { 0: text, 2: flags, 3: label, 4: hint } = piece;
  return { text, path, flags, strength: label & 3, scope: label >> 2, hint, key: `${path} ${text}` };
}

/** A title may hold a colon or brackets of its own. */
export function inlineLabelOf({ text, flags }: Text): [label: string, value: string] | undefined {
  if (flags & (FLAG.topHeading | FLAG.image | FLAG.prose)) return undefined;
  return (
    (flags & (FLAG.link | FLAG.heading | FLAG.inTitle) ? undefined : splitAtBracket(text)) ??
    splitAtColon(text)
  );
}

interface Candidate {
  key: string;
  piece: Text;
}

export function learnFrame(units: Unit[]): Frame {
  const [texts, paths, prefixes, pieces] = [
    new Counts<string>(),
    new Counts<number>(),
    new Counts<string>(),
    new Counts<number>(),
  ];
  const [standing, inline, weak]: [Candidate[], Candidate[], Candidate[]] = [[], [], []];
  for (const unit of units) {
    const seen = new Set<string | number>();
    const isNew = (key: string | number): boolean => !seen.has(key) && Boolean(seen.add(key));
    for (let at = 0; at < unit.length; at++) {
      const piece = unit[at] as Text;
      if (isNew(piece.path)) paths.add(piece.path);
      if (!piece.text || !isNew(piece.key)) continue;
      texts.add(piece.key);
      pieces.add(piece.path);
      if (piece.strength >= STRENGTH.paired) standing.push({ key: piece.key, piece });
      if (piece.strength !== STRENGTH.none && !isOwnValue(piece, unit[at + 1]))
        weak.push({ key: piece.key, piece });
      const label = inlineLabelOf(piece)?.[0];
      const key = `${piece.path} ${label}`;
      if (label === undefined || !isNew(`${key}:`)) continue;
      prefixes.add(key);
      inline.push({ key, piece });
    }
  }
  const few = units.length < 3;
  const often = (count: number, path: number): boolean =>
    count >= 2 && count >= Math.min(0.9 * paths.of(path), 0.6 * units.length);
  // One pair a record, with a first half that changes, is two values: a brand and a model.
  const isListed = ({ piece: { path, strength } }: Candidate): boolean =>
    strength === STRENGTH.marked || pieces.of(path) > 1.3 * paths.of(path);
  const isLabel = ({ key, piece }: Candidate): boolean =>
    often(texts.of(key), piece.path) &&
    (piece.strength === STRENGTH.marked ||
      pieces.of(piece.path) > 1.3 * paths.of(piece.path) ||
      texts.of(key) >= 0.95 * paths.of(piece.path));
  const isPlain = ({ piece }: Candidate): boolean =>
    !(piece.flags & (FLAG.link | FLAG.heading | FLAG.inTitle));
  return {
    fixed: membersOf(
      [...texts].filter(([, count]) => count > 1 && count >= 0.97 * units.length).map(([key]) => key),
    ),
    labels: membersOf([
      ...weak.filter(isLabel).map(({ key }) => key),
      ...standing
        .filter(
          ({ key, piece }) => piece.strength === STRENGTH.marked && texts.of(key) > 1 && /[:：]$/.test(key),
        )
        .map(({ key }) => key),
      ...inline
        .filter(
          (each) =>
            often(prefixes.of(each.key), each.piece.path) ||
            (isPlain(each) && prefixes.of(each.key) >= Math.max(3, 0.1 * units.length)),
        )
        .map(({ key }) => `${key}:`),
    ]),
    // With no other page to tell, a heading above a phrase is an advertisement's.
    labelPaths: recurringPaths(
      standing.filter((each) => isListed(each) && !(few && each.piece.flags & FLAG.heading)),
      (key) => few || texts.of(key) > 1,
      new Counts(),
    ),
    colonPaths: recurringPaths(inline.filter(isPlain), (key) => few || prefixes.of(key) > 1, pieces),
    crowded: {},
  };
}

/** A blog's only author stands before the date on every page, and is no label of it. */
function isOwnValue({ hint, strength }: Text, next: Text | undefined): boolean {
  return strength === STRENGTH.before && KNOWN_NAMES.has(hint) && next?.hint !== hint;
}

/** The paths at which most candidates come again in other records. `all` counts the pieces that are no candidates too. */
function recurringPaths(
  candidates: Candidate[],
  recurs: (key: string) => boolean,
  all: Counts<number>,
): Members {
  const byPath = Map.groupBy(candidates, ({ piece }) => piece.path);
  const isMostly = ([path, own]: [number, Candidate[]]): boolean =>
    own.filter(({ key }) => recurs(key)).length >= 0.5 * Math.max(own.length, all.of(path));
  return membersOf([...byPath].filter(isMostly).map(([path]) => path));
}
