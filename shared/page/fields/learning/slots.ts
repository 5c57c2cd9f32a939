/** Reads one record's values out of the blanks of its frame. */
import { FLAG } from '../draft/boxes.ts';
import { KNOWN_NAMES } from '../draft/element-names.ts';
import { STRENGTH } from '../draft/labels.ts';
import { bare, isConnector, shapeOf, startsWithPrice, wordCount } from '../draft/value-shapes.ts';
import { type Frame, inlineLabelOf, type Text, type Unit } from './frame.ts';

export interface Slot {
  /** The same for this blank in every record of the kind. */
  key: string;
  /** How many slots before it in the record have the same key but for this number. */
  ordinal: number;
  label?: { text: string; path: number; strength: number; isHeading: boolean };
  /** Several for a list. Running text that was not kept is an empty string. */
  values: string[];
  /** The first value's. */
  piece: Text;
  /** The last fixed text before it. */
  anchor: string;
  /** Among the record's pieces, and among its slots. */
  place: number;
  index: number;
}

/** Stands where a value would, or among a list's. */
const INVITATION = /^(?:(?:write|add) (?:a|your) review|be the first to|(?:see|show|view) (?:all|more)$)/i;

class SlotReader {
  readonly slots: Slot[] = [];
  private readonly unit: Unit;
  private readonly frame: Frame;
  private readonly seen = new Map<string, number>();
  private anchor = '';
  /** The slot of the last piece, while a list may go on. */
  private open: Slot | undefined;

  constructor(unit: Unit, frame: Frame) {
    this.unit = unit;
    this.frame = frame;
  }

  /** Gives the index of the next piece to read. */
  read(at: number): number {
    const piece = this.unit[at] as Text;
    if (piece.path === 0 || isConnector(piece.text) || INVITATION.test(piece.text)) return at + 1;
    const isFixed = piece.key in this.frame.fixed;
    if (isFixed && !KNOWN_NAMES.has(piece.hint)) this.anchor = piece.key;
    if (this.isLabel(piece)) return this.readLabelled(piece, at);
    const inline = this.inlineLabel(piece);
    if (inline)
      this.addLabelled({ ...piece, text: inline[0], strength: STRENGTH.marked }, [inline[1]], piece, at);
    else if (piece.flags & FLAG.listed && this.open?.piece.path === piece.path)
      this.open.values.push(bare(piece.text));
    else if (!isFixed || KNOWN_NAMES.has(piece.hint) || piece.hint === 'options') this.addPlain(piece, at);
    else this.open = undefined;
    return at + 1;
  }

  private isLabel({ key, path, strength }: Text): boolean {
    if (strength === STRENGTH.none) return false;
    return key in this.frame.labels || (strength >= STRENGTH.paired && path in this.frame.labelPaths);
  }

  private inlineLabel(piece: Text): [label: string, value: string] | undefined {
    const split = inlineLabelOf(piece);
    const { colonPaths, labels } = this.frame;
    return split && (piece.path in colonPaths || `${piece.path} ${split[0]}:` in labels) ? split : undefined;
  }

  private readLabelled(label: Text, at: number): number {
    const isLoose = label.strength === STRENGTH.before || (label.flags & FLAG.heading) !== 0;
    const scope: Text[] = [];
    for (const piece of this.unit.slice(at + 1, at + 1 + label.scope)) {
      if (piece.path === 0 || piece.flags & FLAG.topHeading) break;
      // The first value may itself stand as a label does: a number before its unit.
      if (this.isLabel(piece) && (scope.length > 0 || piece.strength >= STRENGTH.paired)) break;
      if ((isLoose || scope.length > 0) && this.inlineLabel(piece)) break;
      scope.push(piece);
    }
    const { values, first, count } = this.valuesIn(scope);
    const isPart = isLoose && count < scope.length && (scope[count] as Text).flags & FLAG.startsLine;
    this.open = undefined;
    if (!first || isPart) return at + 1;
    this.addLabelled(label, values, first, at);
    return at + 1 + count;
  }

  /** A list's members, or else the parts of one value joined. `count` is the number of pieces that they take. */
  private valuesIn(scope: Text[]): { values: string[]; first?: Text; count: number } {
    const words = scope.filter(
      ({ text, flags }) => !(flags & FLAG.image) && !isConnector(text) && !INVITATION.test(text),
    );
    // "Price: was, now" labels the price that holds.
    const first = words.find(({ flags }) => !(flags & FLAG.struck)) ?? words[0];
    if (!first) return { values: [], count: 0 };
    const values = [first.text];
    let count = scope.indexOf(first) + 1;
    for (const piece of words.slice(words.indexOf(first) + 1)) {
      const isMember = piece.path === first.path && (piece.flags & (FLAG.listed | FLAG.startsLine)) !== 0;
      if (!isMember && (values.length > 1 || !this.continues(values[0] as string, piece))) break;
      const end = scope.indexOf(piece) + 1;
      if (isMember) values.push(piece.text);
      else
        values[0] = joined([
          values[0] as string,
          ...scope
            .slice(count, end)
            .filter(({ flags }) => !(flags & FLAG.image))
            .map(({ text }) => text),
        ]);
      count = end;
    }
    for (const struck of words.slice(0, words.indexOf(first)))
      this.addPlain(struck, this.unit.indexOf(struck));
    return { values, first, count };
  }

  /** A unit goes on with a value. A remark after a price, or a link to the details, does not. */
  private continues(value: string, { text, flags, key, hint }: Text): boolean {
    if (
      flags & (FLAG.startsLine | FLAG.prose | FLAG.struck) ||
      text === value ||
      shapeOf(bare(value)) === 'price'
    )
      return false;
    if (
      shapeOf(bare(value)) === 'date' ||
      shapeOf(text) === 'date' ||
      (flags & FLAG.link && KNOWN_NAMES.has(hint))
    )
      return false;
    return !(key in this.frame.fixed && (flags & FLAG.link || wordCount(text) > 2)) && !/^[(.]/.test(text);
  }

  private addLabelled(
    { text: written, path, strength, flags }: Text,
    values: string[],
    piece: Text,
    place: number,
  ): void {
    const label = { text: bare(written), path, strength, isHeading: (flags & FLAG.heading) !== 0 };
    // On sale, "Price" may label the old price, and the one to pay keeps its element under another label.
    const element = startsWithPrice(bare(values[0] ?? '')) ? placeOf(piece) : '';
    this.add(`${path} ${label.text}:${element}`, values.map(bare), piece, place).label = label;
    this.open = undefined;
  }

  private addPlain(piece: Text, place: number): void {
    const { path, text, flags } = piece;
    const shape = flags & FLAG.prose || !(path in this.frame.crowded) ? 'text' : shapeOf(text);
    const kind = shape === 'price' || shape === 'date' ? shape : '';
    const stem = path in this.frame.crowded ? `${placeOf(piece)} ${kind} ${this.anchor}` : placeOf(piece);
    this.open = this.add(stem, [flags & (FLAG.image | FLAG.topHeading) ? text : bare(text)], piece, place);
  }

  private add(stem: string, values: string[], piece: Text, place: number): Slot {
    const { slots, anchor } = this;
    const ordinal = this.seen.get(stem) ?? 0;
    const slot = {
      key: `${ordinal} ${stem}`,
      ordinal,
      label: undefined,
      values,
      piece,
      anchor,
      place,
      index: slots.length,
    };
    this.seen.set(stem, ordinal + 1);
    slots.push(slot);
    return slot;
  }
}

/** What strikes a price through may lie further out than its path reaches. */
function placeOf({ path, flags }: Text): string {
  return flags & FLAG.struck ? `${path}~` : `${path}`;
}

function joined(parts: string[]): string {
  return parts.join(' ').replace(/ (?=[,.;)%])|(?<=\() /g, '');
}

export function readSlots(unit: Unit, frame: Frame): Slot[] {
  const reader = new SlotReader(unit, frame);
  for (let at = 0; at < unit.length; ) at = reader.read(at);
  return reader.slots;
}
