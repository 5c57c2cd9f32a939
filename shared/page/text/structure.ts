import type { Element } from '../dom/dom.ts';
import type { Container, PageBlocks } from './page-blocks.ts';
import { gridOf } from './table-grid.ts';

/** What a container is to a reader. Tables that only lay a page out are plain. */
export type Shape =
  | [kind: 'heading', level: number]
  | [kind: 'code', language: string]
  | [kind: 'quote']
  | [kind: 'list']
  | [kind: 'item', ordinal?: number]
  | [kind: 'table', columns: number]
  | [kind: 'row']
  | [kind: 'cell', column: number];

/** By container. */
export type Shapes = Record<number, Shape>;

const LISTS = new Set(['ul', 'ol', 'menu', 'dir']);
const MAX_ORDINAL = 999_999_999;
const LAYOUT_CELL = { blocks: 12, characters: 1000, paragraphed: 300 };
/** A table with no header cell lays a page out when one cell in this many is a column. */
const LAYOUT_CELLS = 12;

function ordinalOf(value: string | undefined, otherwise: number): number {
  const ordinal = Number.parseInt(value ?? '', 10);
  return Math.max(0, Math.min(Number.isNaN(ordinal) ? otherwise : ordinal, MAX_ORDINAL));
}

/** Whether a cell holds a page's column rather than a value. */
function isColumn({ first, end }: Container, { blocks, containers }: PageBlocks): boolean {
  if (end - first > LAYOUT_CELL.blocks) return true;
  const inside = blocks.slice(first, end);
  const length = inside.reduce((sum, { text }) => sum + text.length, 0);
  const hasParagraphs = inside.filter(({ container }) => containers[container]?.tag === 'p').length > 1;
  return length > (hasParagraphs ? LAYOUT_CELL.paragraphed : LAYOUT_CELL.characters);
}

/** The containers in a table, unless one of them is a thing that no cell of a Markdown table can hold. */
function flatContent(table: number, { containers }: PageBlocks): number[] | undefined {
  const inside: number[] = [];
  for (let index = table + 1; (containers[index]?.parent ?? -1) >= table; index++) {
    const { tag } = containers[index] as Container;
    if (tag === 'table' || tag === 'h1' || tag === 'h2' || tag === 'pre') return undefined;
    inside.push(index);
  }
  return inside;
}

function shapeTable(
  table: number,
  pageBlocks: PageBlocks,
  elements: (Element | undefined)[],
  shapes: Shapes,
): void {
  const element = elements[table] as Element;
  const inside = element.attribs.role === 'presentation' ? undefined : flatContent(table, pageBlocks);
  const grid = inside && gridOf(element);
  if (!grid || grid.columns < 2 || (grid.rows < 2 && !grid.hasHeader)) return;
  const cells = inside.filter((index) => grid.columnOf.has(elements[index] as Element));
  const columns = cells.filter((cell) => isColumn(pageBlocks.containers[cell] as Container, pageBlocks));
  if (!grid.hasHeader && columns.length * LAYOUT_CELLS > cells.length) return;
  shapes[table] = ['table', grid.columns];
  for (const cell of cells) {
    shapes[cell] = ['cell', grid.columnOf.get(elements[cell] as Element) as number];
    shapes[(pageBlocks.containers[cell] as Container).parent] = ['row'];
  }
}

/** `nextOrdinal` has an entry for each numbered list, which this moves on. */
function itemOf(
  list: number | undefined,
  value: string | undefined,
  nextOrdinal: Map<number | undefined, number>,
): Shape {
  const next = nextOrdinal.get(list);
  if (next === undefined) return ['item'];
  const ordinal = ordinalOf(value, next);
  nextOrdinal.set(list, ordinal + 1);
  return ['item', ordinal];
}

/** Finds the headings, code, quotations, lists and data tables among a page's containers. */
export function readShapes(pageBlocks: PageBlocks, elements: (Element | undefined)[]): Shapes {
  const shapes: Shapes = {};
  const listOf: (number | undefined)[] = [];
  const nextOrdinal = new Map<number | undefined, number>();
  for (const [index, { tag, parent, attributes, language }] of pageBlocks.containers.entries()) {
    const list = listOf[parent];
    listOf.push(LISTS.has(tag) ? index : list);
    if (tag === 'ol') nextOrdinal.set(index, ordinalOf(attributes.start, 1));
    if (LISTS.has(tag)) shapes[index] = ['list'];
    else if (tag === 'li') shapes[index] = itemOf(list, attributes.value, nextOrdinal);
    else if (tag === 'blockquote') shapes[index] = ['quote'];
    else if (tag === 'table') shapeTable(index, pageBlocks, elements, shapes);
    else if (language !== undefined) shapes[index] = ['code', language];
    else if (/^h[1-6]$/.test(tag)) shapes[index] = ['heading', Number(tag[1])];
  }
  return shapes;
}

/** Where a container stands among the shapes around it. Containers with no shape share their parent's. */
export interface Setting {
  /** The items and quotations around it, outermost first. */
  nesting: number[];
  /** The outermost list. */
  list?: number;
  heading?: number;
  language?: string;
  table?: number;
  row?: number;
  column?: number;
}

/** Deeper items and quotations are written at this depth, so that indentation cannot outgrow the text. */
const MAX_DEPTH = 12;

/** It has every field, so that all settings made from it have one shape for V8. */
const OUTERMOST: Setting = {
  nesting: [],
  list: undefined,
  heading: undefined,
  language: undefined,
  table: undefined,
  row: undefined,
  column: undefined,
};

function settingWithin(outer: Setting, container: number, shape: Shape): Setting {
  switch (shape[0]) {
    case 'heading':
      return { ...outer, heading: shape[1] };
    case 'code':
      return { ...outer, language: shape[1] };
    case 'list':
      return { ...outer, list: outer.list ?? container };
    case 'table':
      return { ...outer, table: container };
    case 'row':
      return { ...outer, row: container };
    case 'cell':
      return { ...outer, column: shape[1] };
    default:
      if (outer.row !== undefined) return outer;
      return { ...outer, nesting: [...outer.nesting.slice(0, MAX_DEPTH - 1), container] };
  }
}

export function settingsOf(parents: readonly number[], shapes: Shapes): Setting[] {
  const settings: Setting[] = [];
  for (const [container, parent] of parents.entries()) {
    const outer = settings[parent] ?? OUTERMOST;
    const shape = shapes[container];
    settings.push(shape ? settingWithin(outer, container, shape) : outer);
  }
  return settings;
}

/** What stands before a block in plain text: a line break, or tabs up to its column in a table's row. */
export function separator(previous: Setting | undefined, { row, column = 0 }: Setting): string {
  if (row !== undefined && row === previous?.row) return '\t'.repeat(column - (previous.column ?? 0)) || ' ';
  return (previous ? '\n' : '') + '\t'.repeat(column);
}
