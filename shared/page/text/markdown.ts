import type { CookedBlock } from './cooked-page.ts';
import { escapeLineStart, fenceFor, inlineMarkdown } from './markdown-inline.ts';
import type { Note } from './page-blocks.ts';
import type { Setting, Shapes } from './structure.ts';

/** Lines that belong together: a paragraph, a heading, a code block or a table. */
interface Chunk {
  lines: string[];
  setting: Setting;
  note: Note | undefined;
}

const NOTE_INDENT = '    ';

function tableLines(blocks: CookedBlock[], columns: number, base: string): string[] {
  const rows = new Map<number | undefined, string[]>();
  for (const block of blocks) {
    const { setting } = block;
    const cells = rows.get(setting.row) ?? new Array<string>(columns).fill('');
    rows.set(setting.row, cells);
    const column = setting.column ?? 0;
    const markdown = inlineMarkdown(block, {
      base,
      inTable: true,
      inHeading: false,
      inNote: block.note !== undefined,
    });
    cells[column] += cells[column] === '' ? markdown : `<br>${markdown}`;
  }
  const lines = [...rows.values()].map((cells) => `| ${cells.join(' | ')} |`);
  return lines.toSpliced(1, 0, `|${' --- |'.repeat(columns)}`);
}

function codeLines({ visible: code, setting }: CookedBlock): string[] {
  const fence = fenceFor(code, 3);
  return [fence + setting.language, ...code.split(/\r\n?|\n/), fence];
}

function proseLines(blocks: CookedBlock[], heading: number | undefined, base: string): string[] {
  const options = {
    base,
    inTable: false,
    inHeading: heading !== undefined,
    inNote: blocks[0]?.note !== undefined,
  };
  const lines = blocks.map((block) => inlineMarkdown(block, options)).filter((line) => line !== '');
  if (lines.length === 0) return lines;
  if (heading) return [`${'#'.repeat(heading)} ${lines.join(' ').replace(/(?<=^| )#+$/, '\\$&')}`];
  return lines.map((line, index) => escapeLineStart(line) + (index < lines.length - 1 ? '  ' : ''));
}

function sameChunk(previous: CookedBlock, next: CookedBlock): boolean {
  if (previous.note !== next.note) return false;
  const inRows = previous.setting.row !== undefined && next.setting.row !== undefined;
  if (inRows) return previous.setting.table === next.setting.table;
  return next.continues && next.container === previous.container;
}

/** A note is written outside the list or table that the page keeps its notes in. */
function unnested(blocks: CookedBlock[]): CookedBlock[] {
  let opening: CookedBlock | undefined;
  return blocks.map((block) => {
    if (!block.note) return block;
    if (opening?.note !== block.note) opening = block;
    const outer = opening.setting;
    const nesting = block.setting.nesting.filter((container) => !outer.nesting.includes(container));
    const cell = block.setting.table === outer.table ? { table: undefined, row: undefined } : {};
    return { ...block, setting: { ...block.setting, nesting, ...cell } };
  });
}

function* chunksOf(blocks: CookedBlock[], shapes: Shapes, base: string): Generator<Chunk> {
  for (let start = 0, end = 1; start < blocks.length; start = end++) {
    while (end < blocks.length && sameChunk(blocks[end - 1] as CookedBlock, blocks[end] as CookedBlock))
      end++;
    const group = blocks.slice(start, end);
    const first = group[0] as CookedBlock;
    const { setting, note } = first;
    const table = setting.row === undefined ? undefined : shapes[setting.table as number];
    if (table?.[0] === 'table') yield { setting, note, lines: tableLines(group, table[1], base) };
    else if (setting.language !== undefined) yield { setting, note, lines: codeLines(first) };
    else yield { setting, note, lines: proseLines(group, setting.heading, base) };
  }
}

function markerOf(container: number, shapes: Shapes): string {
  const shape = shapes[container];
  if (shape?.[0] !== 'item') return '> ';
  return shape[1] === undefined ? '- ' : `${shape[1]}. `;
}

function indentOf(marker: string): string {
  return marker === '> ' ? marker : ' '.repeat(marker.length);
}

/** Items of one list need no blank line between them, except that only a 1 may start a nested numbered list. */
function isTight(previous: Setting, next: Setting, shared: number, marker: string | undefined): boolean {
  if (next.list === undefined || next.list !== previous.list || !marker || marker === '> ') return false;
  return shared < previous.nesting.length || marker === '- ' || marker === '1. ';
}

/** A chunk's lines inside its items and quotations, after a blank line where one is needed. */
function nestedLines(
  { setting, lines: content }: Chunk,
  previous: Setting | undefined,
  shapes: Shapes,
): string[] {
  const markers = setting.nesting.map((container) => markerOf(container, shapes));
  const indents = markers.map(indentOf);
  let shared = 0;
  while (shared < markers.length && setting.nesting[shared] === previous?.nesting[shared]) shared++;
  const sharedIndent = indents.slice(0, shared).join('');
  const indent = indents.join('');
  const lines = content.map((line, index) => {
    const prefix = index === 0 ? sharedIndent + markers.slice(shared).join('') : indent;
    return line === '' ? prefix.trimEnd() : prefix + line;
  });
  const isApart = previous && !isTight(previous, setting, shared, markers[shared]);
  return isApart ? [sharedIndent.trimEnd(), ...lines] : lines;
}

/** CommonMark, with GitHub's tables, footnotes, struck text and formulas. */
export function writeMarkdown(blocks: CookedBlock[], shapes: Shapes, base: string): string {
  const parts: string[] = [];
  let previous: Chunk | undefined;
  for (const chunk of chunksOf(unnested(blocks), shapes, base)) {
    if (chunk.lines.length === 0) continue;
    const { note } = chunk;
    const goesOn = previous !== undefined && previous.note === note;
    const lines = nestedLines(chunk, goesOn ? previous?.setting : undefined, shapes);
    const text = (note ? lines.map((line) => line && NOTE_INDENT + line) : lines).join('\n');
    if (previous && !goesOn) parts.push('');
    parts.push(note && !goesOn ? `[^${note.label}]: ${text.slice(NOTE_INDENT.length)}` : text);
    previous = chunk;
  }
  return parts.join('\n');
}
