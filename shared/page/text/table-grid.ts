import { isTag } from 'domhandler';
import type { Element } from '../dom/dom.ts';

const MAX_COLSPAN = 1000;
const MAX_WIDTH = 2500;
const MAX_SLOTS_PER_CELL = 20;

export interface TableGrid {
  rows: number;
  columns: number;
  columnOf: Map<Element, number>;
  hasHeader: boolean;
}

function childrenNamed(parent: Element, ...names: string[]): Element[] {
  return parent.children.filter((child): child is Element => isTag(child) && names.includes(child.name));
}

function spanOf(value: string | undefined): number {
  const span = Number.parseInt(value ?? '', 10);
  return span >= 0 ? span : 1;
}

/** Places the cells of a row group, as HTML's table model does. False when the table is too wide. */
function placeCells(rows: Element[], columnOf: Map<Element, number>): boolean {
  const freeFromRow: number[] = [];
  for (const [row, element] of rows.entries()) {
    let column = 0;
    for (const cell of childrenNamed(element, 'td', 'th')) {
      while ((freeFromRow[column] ?? 0) > row) column++;
      if (column > MAX_WIDTH) return false;
      columnOf.set(cell, column);
      const end = column + Math.min(spanOf(cell.attribs.colspan) || 1, MAX_COLSPAN);
      const rowspan = spanOf(cell.attribs.rowspan) || rows.length;
      if (rowspan > 1) for (let at = column; at < end; at++) freeFromRow[at] = row + rowspan;
      column = end;
    }
  }
  return true;
}

/**
 * The column of each cell. A column in which no cell starts is left out, so a huge colspan costs nothing.
 * A table whose grid would be nearly all padding has none.
 */
export function gridOf(table: Element): TableGrid | undefined {
  const columnOf = new Map<Element, number>();
  let rows = 0;
  for (const group of childrenNamed(table, 'thead', 'tbody', 'tfoot')) {
    const groupRows = childrenNamed(group, 'tr');
    rows += groupRows.length;
    if (!placeCells(groupRows, columnOf)) return undefined;
  }
  const starts = [...new Set(columnOf.values())].sort((a, b) => a - b);
  if (rows * starts.length > MAX_SLOTS_PER_CELL * columnOf.size) return undefined;
  const rank = new Map(starts.map((start, index) => [start, index]));
  let hasHeader = false;
  for (const [cell, start] of columnOf) {
    columnOf.set(cell, rank.get(start) as number);
    hasHeader ||= cell.name === 'th';
  }
  return { rows, columns: starts.length, columnOf, hasHeader };
}
