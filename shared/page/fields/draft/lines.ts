/** Joins the text nodes of one line into pieces. */
import { type Box, FLAG, type Piece } from './boxes.ts';
import { KNOWN_NAMES } from './element-names.ts';
import {
  endsSentence,
  isColon,
  isCurrency,
  isPrice,
  isPriceOrDate,
  withPlainCents,
  wordCount,
} from './value-shapes.ts';

/** A text node with its white space folded, an image or a block of code. */
export interface TextRun {
  text: string;
  box: Box;
  flags: number;
  /** Whether white space or an image stands before it. */
  isApart: boolean;
  /** The index of its piece, once its line is cut. */
  place: number;
}

const LONGEST_VALUE = 200;
const LONGEST_HEADING = 400;
const SENTENCE_WORDS = 14;

/** These stress a word of a value, and do not set a value apart. Some do so only without a class. */
const STRESS = new Set('mark code tt kbd var abbr acronym q wbr'.split(' '));
const PLAIN_STRESS = new Set('i em u sub sup'.split(' '));
const NOT_TEXT = FLAG.image | FLAG.prose;

/** Adds the line's pieces, and tells each run its place. */
export function cutLine(runs: TextRun[], line: number, pieces: Piece[]): void {
  const kind = kindOf(runs);
  if (kind !== 'parts') {
    for (const run of runs) run.place = pieces.length;
    const words = runs.filter(({ flags }) => !(flags & FLAG.image));
    const text = words.map((run, at) => (at > 0 ? spaceBefore(run) : '') + run.text).join('');
    const box = commonBox((runs[0] as TextRun).box, (runs.at(-1) as TextRun).box);
    pieces.push({
      text,
      box,
      flags: box.flags | FLAG.startsLine | (kind === 'prose' ? FLAG.prose : 0),
      line,
      unread: 0,
    });
    return;
  }
  const isName = isPartlyLinkedName(runs);
  const start = pieces.length;
  let piece: Piece | undefined;
  let last: TextRun | undefined;
  for (let at = 0; at < runs.length; at++) {
    const run = runs[at] as TextRun;
    const { text, box, flags } = run;
    const joint =
      piece &&
      last &&
      (isName && goesOnWithName(last, run) ? spaceBefore(run) : jointOf(piece, last, run, runs.at(at + 1)));
    if (piece && joint !== undefined) {
      piece.text += joint + text;
      piece.box = commonBox(piece.box, box);
      piece.flags &= flags | FLAG.startsLine;
    } else {
      piece = { text, box, flags: flags | (last ? 0 : FLAG.startsLine), line, unread: 0 };
      pieces.push(piece);
    }
    run.place = pieces.length - 1;
    last = run;
  }
  for (let at = start; at < pieces.length; at++) {
    const joined = pieces[at] as Piece;
    joined.text = withPlainCents(joined.text);
  }
}

function spaceBefore({ isApart }: TextRun): string {
  return isApart ? ' ' : '';
}

/** A value may be long, and a list of links longer, but neither is made of sentences. A phrase is not taken apart. */
function kindOf(runs: TextRun[]): 'prose' | 'phrase' | 'parts' {
  let length = 0;
  for (const run of runs) if (!(run.flags & NOT_TEXT)) length += run.text.length;
  if (length < 25) return 'parts';
  let [words, all, last, isPhrase] = [0, 0, '', false];
  for (const run of runs) {
    const { text, flags } = run;
    all |= flags;
    if (flags & NOT_TEXT) continue;
    if (text.length > (flags & (FLAG.link | FLAG.heading) ? LONGEST_HEADING : LONGEST_VALUE)) return 'prose';
    const own = plainWords(run);
    words += own;
    isPhrase ||= run.box.isBlock && own >= 4;
    last = text;
  }
  if (all & FLAG.heading) return 'parts';
  if (words >= SENTENCE_WORDS && (words >= 3 * SENTENCE_WORDS || endsSentence(last))) return 'prose';
  return isPhrase && runs.length > 2 && !(all & NOT_TEXT) && !runs.some(mayBeField) ? 'phrase' : 'parts';
}

function plainWords({ text, flags }: TextRun): number {
  return flags & FLAG.link || text.length <= 5 ? 0 : wordCount(text);
}

function mayBeField({ text, box }: TextRun): boolean {
  return /[:：]$|^[:：]|\p{Sc}/u.test(text) || (!box.isBlock && KNOWN_NAMES.has(box.hint));
}

/** What joins a run to the piece before it. Undefined where it starts a piece of its own. */
function jointOf(piece: Piece, last: TextRun, run: TextRun, next: TextRun | undefined): string | undefined {
  const { text } = run;
  if ((last.flags | run.flags) & NOT_TEXT || (last.flags ^ run.flags) & FLAG.struck) return undefined;
  const space = spaceBefore(run);
  if (isColon(text)) return '';
  if (last.text.endsWith('::')) return space;
  if (isColon(last.text.at(-1)) || isColon(text[0])) return run.box === last.box ? space : undefined;
  if (isRangeDash(piece, run, next)) return ' ';
  const inPrice = priceJoint(piece.text, text, space);
  if (inPrice !== undefined) return inPrice;
  if (isCount(piece.text, text)) return space;
  if (last.box.link !== run.box.link) return undefined;
  if (last.box === run.box) return space;
  return plainBox(last.box) === plainBox(run.box) && isStressed(last, run) ? space : undefined;
}

/** A heading with one link in it, such as a brand before a model, is one name. A byline is not. */
function isPartlyLinkedName(runs: TextRun[]): boolean {
  if (runs.length < 2 || !runs.every(({ flags }) => flags & FLAG.heading)) return false;
  const links = new Set(runs.flatMap(({ box, flags }) => (flags & FLAG.image ? [] : (box.link ?? []))));
  return (
    links.size === 1 &&
    !runs.some(
      ({ text }) => /(?:^| )(?:by|von|par|por)$|[:：]$/i.test(text) || /^(?:by|von|par|por) /.test(text),
    )
  );
}

/** Unless it is a remark, a number or a badge. */
function goesOnWithName(last: TextRun, run: TextRun): boolean {
  if ((last.flags | run.flags) & NOT_TEXT || !/^[\p{L}\p{N}]/u.test(run.text) || /^\d+\.?$/.test(last.text))
    return false;
  if (isPriceOrDate(run.text) || isPriceOrDate(last.text)) return false;
  const outer = last.box.link ? run.box : last.box;
  return Boolean(last.box.link) !== Boolean(run.box.link) && (outer.isBlock || !outer.step);
}

/** "(4 customer reviews)" has its number in an element of its own. */
function isCount(before: string, text: string): boolean {
  if (before === '(') return /^\d[\d.,]*$/.test(text);
  if (before.length > 10 || !/^\(?\d[\d.,]*$/.test(before)) return false;
  return (text === ')' && before[0] === '(') || /^(?:customer )?(?:reviews?|ratings?|votes?)\)?$/i.test(text);
}

function isRangeDash(piece: Piece, { text, flags }: TextRun, next: TextRun | undefined): boolean {
  if (text.length > 2 || !next || !/^(?:[-–—~〜]|to)$/.test(text) || (next.flags ^ flags) & FLAG.struck)
    return false;
  return (
    isPrice(piece.text) &&
    (isCurrency(next.text) || isPrice(next.text) || (/^\d/.test(piece.text) && /^[\d.,]+$/.test(next.text)))
  );
}

/** Shops put the sign, the whole number and the cents in an element each. */
function priceJoint(written: string, text: string, space: string): string | undefined {
  if (text.length > 20 || written.length > 40) return undefined;
  const dash = / (?:[-–—~〜]|to)(?: |$)/.exec(written);
  const before =
    dash && isPrice(written.slice(0, dash.index)) ? written.slice(dash.index + dash[0].length) : written;
  if (before === '') return ' ';
  if (isCurrency(before)) return /^\d/.test(text) ? space : undefined;
  if (isCurrency(text)) return /^\d[\d.,' ⁰¹²³⁴-⁹]*$/.test(before) ? space : undefined;
  if (before.length > 16 || !/^(?:[.,]\d{0,2}|\d\d)(?: ?\p{Sc})?$/u.test(text)) return undefined;
  if (!/^\d+[\d.,]*$/.test(before) && !isPrice(before)) return undefined;
  if (/[.,]\d\d$|\p{Sc}$/u.test(before) || (space && /^\d/.test(before))) return undefined;
  if (/[.,]$/.test(before) || /^[.,]/.test(text)) return '';
  return /^\d/.test(before) ? undefined : '.';
}

/** One of two neighbours lies in the other's element, as a stressed word does in its phrase. */
function isStressed(a: TextRun, b: TextRun): boolean {
  return plainBox(a.box) === a.box || plainBox(b.box) === b.box;
}

function plainBox(box: Box): Box {
  let plain = box;
  while (plain.parent && isStress(plain, plain.parent)) plain = plain.parent;
  return plain;
}

/** In a title or a link, bold marks the words that were searched for. */
function isStress({ element: { name, attribs } }: Box, parent: Box): boolean {
  if (parent.flags & (FLAG.link | FLAG.heading) && !parent.isBlock && (name === 'b' || name === 'strong'))
    return true;
  return (
    STRESS.has(name) ||
    (attribs.class === undefined
      ? PLAIN_STRESS.has(name)
      : /highlight|search/.test(attribs.class) && name === 'span')
  );
}

function commonBox(a: Box, b: Box): Box {
  let common = a;
  for (let other = b; common !== other; ) {
    if (other.depth > common.depth) other = other.parent as Box;
    else if (common.parent) common = common.parent;
    else break;
  }
  return common;
}
