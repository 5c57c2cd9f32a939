import type { CookedBlock } from './cooked-page.ts';
import { escapeLineStart, fenceFor, inlineMarkdown } from './markdown-inline.ts';
import type { Setting, Shapes } from './structure.ts';

/** Lines that belong together: a paragraph, a heading, a code block or a table. */
interface Chunk {
  lines: string[];
  setting: Setting;
}

function tableLines(blocks: CookedBlock[], columns: number, base: string): string[] {
  const rows = new Map<number | undefined, string[]>();
  for (const { text, runs, setting } of blocks) {
    const cells = rows.get(setting.row) ?? new Array<string>(columns).fill('');
    rows.set(setting.row, cells);
    const column = setting.column ?? 0;
    const markdown = inlineMarkdown(text, runs, { base, inTable: true, inHeading: false });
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
  const options = { base, inTable: false, inHeading: heading !== undefined };
  const lines = blocks.map(({ text, runs }) => inlineMarkdown(text, runs, options));
  if (heading) return [`${'#'.repeat(heading)} ${lines.join(' ').replace(/(?<=^| )#+$/, '\\$&')}`];
  return lines.map((line, index) => escapeLineStart(line) + (index < lines.length - 1 ? '  ' : ''));
}

function sameChunk(previous: CookedBlock, next: CookedBlock): boolean {
  const inRows = previous.setting.row !== undefined && next.setting.row !== undefined;
  if (inRows) return previous.setting.table === next.setting.table;
  return next.continues && next.container === previous.container;
}

function* chunksOf(blocks: CookedBlock[], shapes: Shapes, base: string): Generator<Chunk> {
  for (let start = 0, end = 1; start < blocks.length; start = end++) {
    while (end < blocks.length && sameChunk(blocks[end - 1] as CookedBlock, blocks[end] as CookedBlock))
      end++;
    const group = blocks.slice(start, end);
    const first = group[0] as CookedBlock;
    const { setting } = first;
    const table = setting.row === undefined ? undefined : shapes[setting.table as number];
    if (table?.[0] === 'table') yield { setting, lines: tableLines(group, table[1], base) };
    else if (setting.language !== undefined) yield { setting, lines: codeLines(first) };
    else yield { setting, lines: proseLines(group, setting.heading, base) };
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

/** CommonMark, with GitHub's tables. */
export function writeMarkdown(blocks: CookedBlock[], shapes: Shapes, base: string): string {
  const lines: string[] = [];
  let previous: Setting | undefined;
  for (const { setting, lines: content } of chunksOf(blocks, shapes, base)) {
    const markers = setting.nesting.map((container) => markerOf(container, shapes));
    const indents = markers.map(indentOf);
    let shared = 0;
    while (shared < markers.length && setting.nesting[shared] === previous?.nesting[shared]) shared++;
    const sharedIndent = indents.slice(0, shared).join('');
    if (previous && !isTight(previous, setting, shared, markers[shared])) lines.push(sharedIndent.trimEnd());
    const indent = indents.join('');
    for (const [index, line] of content.entries()) {
      const prefix = index === 0 ? sharedIndent + markers.slice(shared).join('') : indent;
      lines.push(line === '' ? prefix.trimEnd() : prefix + line);
    }
    previous = setting;
  }
  return lines.join('\n');
}
