/** Joins the text nodes of one line into pieces. */
import { isTag, isText } from 'domhandler';
import { type Element, foldSpace } from '../../dom/dom.ts';
import { type Box, FLAG, type Piece } from './boxes.ts';
import { KNOWN_NAMES } from './element-names.ts';
import { isCurrency, shapeOf, wordCount } from './value-shapes.ts';

/** A text node as it is written, an image or a block of code. */
export interface TextRun {
  text: string;
  box: Box;
  flags: number;
  /** Whether white space or an image stands before it. */
  isApart: boolean;
  /** Whether it ends in white space. */
  endsApart?: boolean;
}

const LONGEST_VALUE = 200;
const LONGEST_HEADING = 400;
const SENTENCE_WORDS = 14;

/** These stress a word of a value, and do not set a value apart. Some do so only without a class. */
const STRESS = new Set('mark code tt kbd var abbr acronym q wbr'.split(' '));
const PLAIN_STRESS = new Set('i em u sub sup'.split(' '));
const NOT_TEXT = FLAG.image | FLAG.prose;

/** Adds the line's pieces, and gives the index of each run's piece. */
export function cutLine(runs: TextRun[], line: number, pieces: Piece[]): number[] {
  const start = pieces.length;
  const [first] = runs as [TextRun];
  for (const run of runs) if (!(run.flags & NOT_TEXT)) foldRun(run);
  const kind = kindOf(runs);
  if (kind !== 'parts') {
    const words = runs.filter(({ flags }) => !(flags & NOT_TEXT));
    const text = words
      .map((run, at) => (at > 0 && isSpaced(words[at - 1] as TextRun, run) ? ` ${run.text}` : run.text))
      .join('');
    const box = commonBox(first.box, (runs.at(-1) as TextRun).box);
    pieces.push({
      text,
      box,
      flags: box.flags | FLAG.startsLine | (kind === 'prose' ? FLAG.prose : 0),
      line,
    });
    return runs.map(() => start);
  }
  let last: TextRun | undefined;
  const places = runs.map((run) => {
    const [text, piece] = [run.text, pieces.at(-1)];
    const joint = last && piece ? jointOf(piece, last, run, text) : undefined;
    if (piece && joint !== undefined) {
      piece.text += joint + text;
      piece.box = commonBox(piece.box, run.box);
      piece.flags &= run.flags | FLAG.startsLine;
    } else pieces.push({ text, box: run.box, flags: run.flags | (last ? 0 : FLAG.startsLine), line });
    last = run;
    return pieces.length - 1;
  });
  return places;
}

function foldRun(run: TextRun): void {
  const { text } = run;
  run.isApart ||= /\s/.test(text[0] as string);
  run.endsApart = /\s/.test(text.at(-1) as string);
  run.text = /\s\s|[^\S ]/.test(text) ? foldSpace(text) : text.trim();
}

function isSpaced(last: TextRun, run: TextRun): boolean {
  return run.isApart || last.endsApart === true;
}

/** Whether a paragraph is running text by its own words alone, and has no lines or labels to read. */
export function isLongParagraph({ children }: Element): boolean {
  let length = 0;
  for (const child of children) {
    if (isText(child)) length += child.data.length;
    else if (isTag(child) && /^(?:br|b|strong|font|label|img)$/.test(child.name)) return false;
  }
  if (length < LONGEST_VALUE) return false;
  let words = 0;
  for (const child of children)
    if (isText(child)) words += child.data.match(/[a-z] [a-z]|[、。]/g)?.length ?? 0;
  return words >= 20;
}

/** A value may be long, and a list of links longer, but neither is made of sentences. A phrase is not taken apart. */
function kindOf(runs: TextRun[]): 'prose' | 'phrase' | 'parts' {
  let length = 0;
  for (const run of runs) if (!(run.flags & FLAG.image)) length += run.text.length;
  if (length < 25) return 'parts';
  const texts = runs.filter(({ flags }) => !(flags & NOT_TEXT));
  if (
    texts.some(
      ({ text, flags }) =>
        text.length > (flags & (FLAG.link | FLAG.heading) ? LONGEST_HEADING : LONGEST_VALUE),
    )
  )
    return 'prose';
  if (texts.some(({ flags }) => flags & FLAG.heading)) return 'parts';
  const words = texts.reduce((sum, run) => sum + plainWords(run), 0);
  const endsSentence = /[.!?:。…]["”')\]]?$/.test(texts.at(-1)?.text ?? '');
  if (words >= (endsSentence ? 1 : 3) * SENTENCE_WORDS) return 'prose';
  const isPhrase =
    runs.length > 2 &&
    texts.length === runs.length &&
    texts.some((run) => run.box.isBlock && plainWords(run) >= 4);
  return isPhrase && !texts.some(mayBeField) ? 'phrase' : 'parts';
}

function plainWords({ text, flags }: TextRun): number {
  return flags & FLAG.link || text.length <= 5 ? 0 : wordCount(text);
}

function mayBeField({ text, box }: TextRun): boolean {
  return /[:：]$|^[:：]|\p{Sc}/u.test(text) || (!box.isBlock && KNOWN_NAMES.has(box.hint));
}

/** What joins a run to the piece before it. Undefined where it starts a piece of its own. */
function jointOf(piece: Piece, last: TextRun, run: TextRun, text: string): string | undefined {
  if ((last.flags | run.flags) & NOT_TEXT || (last.flags ^ run.flags) & FLAG.struck) return undefined;
  const space = isSpaced(last, run) ? ' ' : '';
  if (/^[:：]$/.test(text)) return '';
  if (/[:：]$/.test(piece.text) || /^[:：]/.test(text)) return run.box === last.box ? space : undefined;
  const inPrice = priceJoint(piece.text, text, space);
  if (inPrice !== undefined) return inPrice;
  if (last.box.link !== run.box.link) return undefined;
  if (last.box === run.box) return space;
  return plainBox(last.box) === plainBox(run.box) && isStressed(last, run) ? space : undefined;
}

/** Shops put the sign, the whole number and the cents in an element each. */
function priceJoint(before: string, text: string, space: string): string | undefined {
  if (isCurrency(before)) return /^\d/.test(text) ? space : undefined;
  if (isCurrency(text)) return /^\d[\d.,' ⁰¹²³⁴-⁹]*$/.test(before) ? space : undefined;
  if (before.length > 16 || !/^(?:[.,]\d{0,2}|\d\d)(?: ?\p{Sc})?$/u.test(text)) return undefined;
  if (!/^\d+[\d.,]*$/.test(before) && shapeOf(before) !== 'price') return undefined;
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
  if (a === b) return a;
  const around = new Set<Box>();
  for (let box: Box | undefined = a; box; box = box.parent) around.add(box);
  let common = b;
  while (common.parent && !around.has(common)) common = common.parent;
  return common;
}
