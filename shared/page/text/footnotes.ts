/** Ties the marks in a page's text to the notes that they point to, wherever those stand. */
import { applyEdits, type Edit, STYLE, type StyledSpan } from '../inline/text-line.ts';
import {
  type Block,
  type Container,
  type Note,
  type PageBlocks,
  type Target,
  visibleText,
} from './page-blocks.ts';

/** What may be a footnote's mark: a short link within the page, or a raised number. */
interface Mark {
  block: number;
  start: number;
  end: number;
  /** Without its brackets. */
  label: string;
  id: string | undefined;
}

const MAX_MARK_LENGTH = 16;
const MAX_NOTE_BLOCKS = 40;
/** A note's target may stand after an opening bracket. */
const MAX_TARGET_OFFSET = 2;
const LABEL =
  /^[[(【]?\s*((?:[\p{L}*※]{1,10}\.? ?)?\d{1,4}|\p{L}{1,3}|[*†‡§]{1,4})(?:[:.]\d+)?\s*[\])】]?,?$/u;
/** What is a mark even where it is not raised. */
const PLAIN_MARK = /^[[【].*\d.*[\]】]$|^\(?[*※注註†‡]/;
const ARROW = /^[↩↑^⤴↵⏎↰⮐⬆]\P{L}*$/u;
const NOTE_LIST = /foot-?notes|end-?notes/i;
/** A raised number after these is a power. */
const BASE = /(?:[\d)]|(?<!\p{L})[a-zA-Zµ]{1,3})$/u;
const NO_NOTE = /^(?:h[1-6]|pre|caption|figcaption|th)$/;

function isLabel(text: string): boolean {
  return text.length <= MAX_MARK_LENGTH && /\P{L}/u.test(text) && LABEL.test(text.normalize('NFKC'));
}

function labelIn(text: string): string | undefined {
  return LABEL.exec(text.normalize('NFKC'))?.[1];
}

function fragmentOf(href: string | undefined): string | undefined {
  const start = href?.indexOf('#') ?? -1;
  return start < 0 ? undefined : href?.slice(start + 1);
}

/** The runs of one link, or one raised run with no link, as one. */
function* linksOf(runs: readonly StyledSpan[]): Generator<StyledSpan> {
  for (let index = 0; index < runs.length; index++) {
    let [start, end, style, href] = runs[index] as StyledSpan;
    if (href === undefined ? !(style & STYLE.raised) : !href.includes('#')) continue;
    for (
      let next = runs[index + 1];
      href && next?.[3] === href && next[0] <= end + 1;
      next = runs[++index + 1]
    ) {
      end = next[1];
      style |= next[2];
    }
    yield [start, end, style, href];
  }
}

function markOf(text: string, block: number, [from, to, style, href]: StyledSpan): Mark | undefined {
  if (to - from > MAX_MARK_LENGTH || style & (STYLE.code | STYLE.formula)) return undefined;
  const isBracketed = text[from - 1] === '[' && text[to] === ']';
  const start = isBracketed || text[from - 1] === '^' ? from - 1 : from;
  const end = isBracketed ? to + 1 : to;
  const written = text.slice(start, end).normalize('NFKC').replace(/^\^/, '');
  const label = LABEL.exec(written)?.[1];
  if (!label || !(style & STYLE.raised || PLAIN_MARK.test(written))) return undefined;
  return { block, start, end, label, id: fragmentOf(href) };
}

function marksOf(blocks: Block[]): Mark[] {
  const marks: Mark[] = [];
  for (const [block, { text, runs }] of blocks.entries()) {
    if (!runs.some((run) => run[2] & STYLE.raised || run[3]?.includes('#'))) continue;
    for (const link of linksOf(runs)) {
      const mark = markOf(text, block, link);
      if (mark) marks.push(mark);
    }
  }
  return marks;
}

function targetFinder({ targets }: PageBlocks): (id: string) => Target | undefined {
  const byId = new Map(targets.toReversed().map((target) => [target.id, target]));
  return (id) => {
    try {
      return byId.get(id) ?? byId.get(decodeURIComponent(id));
    } catch {
      return undefined;
    }
  };
}

/** Where the note that starts at a target ends, unless the next note starts sooner. */
function endOfNote(
  target: Target,
  label: string,
  next: number | undefined,
  { blocks, containers }: PageBlocks,
): number {
  const opening = blocks[target.block] as Block;
  let holder = containers[target.container ?? opening.container] as Container;
  // The number may have a cell, a term or a heading to itself. "Ibid. 23" is a whole note.
  const isNumber = isLabel(opening.text) && (!/\p{L}/u.test(opening.text) || labelIn(opening.text) === label);
  const bodyStart = target.block + Number(isNumber);
  while (holder.end <= bodyStart && holder.parent > 0) holder = containers[holder.parent] as Container;
  if (holder.first === target.block || holder.tag === 'dl' || (next !== undefined && next < holder.end))
    return holder.end;
  let end = Math.min(bodyStart + 1, blocks.length);
  while (blocks[end]?.continues) end++;
  return end;
}

function linkedNotes(
  marks: Mark[],
  page: PageBlocks,
  find: (id: string) => Target | undefined,
): Map<Note, Mark[]> {
  const cited = new Map<number, { target: Target; marks: Mark[] }>();
  for (const mark of marks) {
    const target = mark.id === undefined ? undefined : find(mark.id);
    const block = target && page.blocks[target.block];
    // A link back from a note to its mark looks the same, but points up the page.
    if (!block || target.block <= mark.block || target.offset > MAX_TARGET_OFFSET) continue;
    const { tag } = page.containers[block.container] as Container;
    if (NO_NOTE.test(tag) && !(block.text.startsWith('(') && isLabel(block.text))) continue;
    const note = cited.get(target.block) ?? { target, marks: [] };
    note.marks.push(mark);
    cited.set(target.block, note);
  }
  const starts = [...cited.keys()].sort((a, b) => a - b);
  const notes = new Map<Note, Mark[]>();
  for (const [index, first] of starts.entries()) {
    const { target, marks: own } = cited.get(first) as { target: Target; marks: Mark[] };
    const next = starts[index + 1];
    const { label } = own[0] as Mark;
    const end = Math.min(endOfNote(target, label, next, page), next ?? page.blocks.length);
    if (end > first && end - first <= MAX_NOTE_BLOCKS) notes.set({ label, first, end }, own);
  }
  return notes;
}

/** Raised numbers with no links, and a numbered list that is named as the notes. */
function numberedNotes(marks: Mark[], { blocks, containers }: PageBlocks): Map<Note, Mark[]> {
  const notes = new Map<Note, Mark[]>();
  const isNamed = (container: Container | undefined): boolean => {
    const { id, class: names, role } = container?.attributes ?? {};
    return NOTE_LIST.test(`${id} ${names} ${role}`);
  };
  const list = containers.findIndex(
    (each) => each.tag === 'ol' && (isNamed(each) || isNamed(containers[each.parent])),
  );
  if (list < 0) return notes;
  const items = containers.filter(({ parent, first, end }) => parent === list && end > first);
  for (const mark of marks) {
    const item = items[notes.size];
    if (!item || mark.id !== undefined || mark.label !== String(notes.size + 1) || mark.block >= item.first)
      continue;
    const before = (blocks[mark.block] as Block).text.slice(Math.max(0, mark.start - 4), mark.start);
    if (!BASE.test(before)) notes.set({ label: mark.label, first: item.first, end: item.end }, [mark]);
  }
  return notes;
}

/** The number that a note opens with, or the arrow that some put there. */
function openingOf({ text, runs }: Block, label: string): Edit | undefined {
  const [link] = linksOf(runs);
  const styledEnd = link && link[0] <= 1 ? link[1] : runs[0]?.[0] === 0 ? runs[0][1] : 0;
  const punctuated = /^[[(【]? ?[^\s\])】.:]{1,12} ?[\])】.:](?!\d)/u.exec(text)?.[0].length ?? 0;
  const signed = /^[*※†‡]+\d*(?=\s)/.exec(text)?.[0].length ?? 0;
  for (const end of [punctuated, styledEnd, signed, text.length]) {
    const written = end <= MAX_MARK_LENGTH ? text.slice(0, end).normalize('NFKC').replace(/[.:]$/, '') : '';
    if (LABEL.exec(written)?.[1] === label) return { start: 0, end, style: STYLE.noteLabel };
  }
  return /^[↑^]/.test(text) ? { start: 0, end: 1, style: STYLE.hidden } : undefined;
}

/** Edits that take a note's own number and its links back to the text out of it. */
function tidyingOf(
  block: Block,
  index: number,
  note: Note,
  find: (id: string) => Target | undefined,
): Edit[] {
  const opening = index === note.first ? openingOf(block, note.label) : undefined;
  const edits = opening ? [opening] : [];
  let leadEnd = opening?.end ?? 0;
  for (const [start, end, , href] of linksOf(block.runs)) {
    const id = fragmentOf(href);
    if (id === undefined || start < leadEnd) continue;
    const pointsBack = (find(id)?.block ?? note.first) < note.first;
    const leads = index === note.first && /^[\s,(]*$/.test(block.text.slice(leadEnd, start));
    if (pointsBack && leads) {
      const closed = block.text[end] === ')' ? end + 1 : end;
      edits.push({ start: leadEnd + Number(block.text[leadEnd] === ' '), end: closed, style: STYLE.hidden });
      leadEnd = closed;
    } else if (ARROW.test(block.text.slice(start, end))) edits.push({ start, end, style: STYLE.hidden });
  }
  return edits;
}

/** A note that only opens over its mark is read all the same. */
function reveal(blocks: Block[]): void {
  if (blocks.some(({ text, runs }) => visibleText(text, runs) !== '')) return;
  for (const run of blocks.flatMap(({ runs }) => runs)) run[2] &= ~STYLE.hidden;
}

function freeLabel(written: string, taken: Set<string>): string {
  const stem =
    written
      .replace(/^[*※](?=\d)/, '')
      .replace(/[^\p{L}\p{N}]+/gu, '-')
      .replace(/^-|-$/g, '') || 'note';
  const label = taken.has(stem) ? `${stem}-${taken.size + 1}` : stem;
  taken.add(label);
  return label;
}

/** Fills `page.notes`, and styles the marks and the notes' numbers. */
export function tieFootnotes(page: PageBlocks): void {
  const marks = marksOf(page.blocks);
  if (marks.length === 0) return;
  const find = targetFinder(page);
  const linked = linkedNotes(marks, page, find);
  const edits = new Map<Block, Edit[]>();
  const add = (block: Block, more: Edit[]): void => {
    const known = edits.get(block) ?? [];
    for (const edit of more) known.push(edit);
    edits.set(block, known);
  };
  const labels = new Set<string>();
  for (const [note, own] of linked.size > 0 ? linked : numberedNotes(marks, page)) {
    const blocks = page.blocks.slice(note.first, note.end);
    reveal(blocks);
    for (const [at, block] of blocks.entries()) add(block, tidyingOf(block, note.first + at, note, find));
    const label = freeLabel(note.label, labels);
    for (const { block, start, end } of own) {
      add(page.blocks[block] as Block, [{ start, end, style: STYLE.noteMark, href: `#${label}` }]);
    }
    page.notes.push({ ...note, label });
  }
  for (const [block, own] of edits)
    applyEdits(
      block,
      own.sort((a, b) => a.start - b.start),
    );
}
