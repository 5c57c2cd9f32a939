import { isTag } from 'domhandler';
import type { Element } from '../dom/dom.ts';
import { textOf } from '../inline/text-of.ts';

const MAX_COLUMNS = 1000;
/** A few cells with huge spans would otherwise fill any amount of memory. */
const MAX_SLOTS = 2_000_000;

/** A cell that spans several slots stands in each of them. */
type Slots = (Element | undefined)[];

export interface TableRecords {
  /** Distinct. Stacked headers are joined by a space, and a column without one is `column 1`, `column 2` and so on. */
  headers: string[];
  rows: Slots[];
}

/** A table's data rows under its headers. Footers, repeated headers and titles across the table are no data. */
export function tableRecords(table: Element): TableRecords {
  const groups = childrenNamed(table, 'thead', 'tbody');
  // The HTML parser puts every row into a group, and an XML parser does not.
  const all = (groups.length > 0 ? groups : [table]).flatMap((group) => slotsOf(childrenNamed(group, 'tr')));
  const width = all.reduce((widest, row) => Math.max(widest, row.length), 0);
  const isTitle = (row: Slots): boolean => width > 1 && row.length === width && new Set(row).size === 1;
  const rows = all.filter((row) => row.length > 0 && !isTitle(row));
  const head = headOf(rows);
  const headLines = new Set(head.map(lineOf));
  const data = rows.slice(head.length).filter((row) => !isHeader(row) || !headLines.has(lineOf(row)));
  // A span that is wider than the table leaves columns in which no cell starts.
  const columns = Array.from({ length: width }, (_, at) => at).filter((at) =>
    rows.some((row) => row[at] && row[at] !== row[at - 1]),
  );
  const names = columns.map((at) => [...new Set(head.map((row) => textIn(row[at])))].join(' ').trim());
  return { headers: distinctNames(names), rows: data.map((row) => columns.map((at) => row[at])) };
}

function childrenNamed(parent: Element, ...names: string[]): Element[] {
  return parent.children.filter((child): child is Element => isTag(child) && names.includes(child.name));
}

function slotsOf(rows: Element[]): Slots[] {
  const grid: Slots[] = rows.map(() => []);
  let filled = 0;
  for (const [index, row] of rows.entries()) {
    let column = 0;
    for (const cell of childrenNamed(row, 'td', 'th')) {
      while (grid[index]?.[column]) column++;
      const end = Math.min(column + (spanOf(cell.attribs.colspan) || 1), MAX_COLUMNS);
      for (const slots of grid.slice(index, index + (spanOf(cell.attribs.rowspan) || rows.length))) {
        for (let at = column; at < end; at++) slots[at] ??= cell;
        filled += end - column;
      }
      if (filled > MAX_SLOTS) return grid.slice(0, index);
      column = end;
    }
  }
  return grid;
}

function spanOf(value: string | undefined): number {
  const span = Number.parseInt(value ?? '', 10);
  return span >= 0 ? span : 1;
}

/** The leading rows of `th` cells or in `thead`, or else a first row that is all in bold. */
function headOf(rows: Slots[]): Slots[] {
  const inHead = rows.filter((row) =>
    row.every((cell) => (cell?.parent?.parent as Element | undefined)?.name === 'thead'),
  );
  if (inHead.length > 0) return rows.slice(0, inHead.length);
  const count = rows.findIndex((row) => !isHeader(row));
  if (count !== 0) return rows.slice(0, count < 0 ? 1 : count);
  const isBold = (row: Slots = []): boolean =>
    row.every((cell) => !cell || childrenNamed(cell, 'b', 'strong').map(textIn).join(' ') === textIn(cell));
  return isBold(rows[0]) && !isBold(rows[1]) ? rows.slice(0, 1) : [];
}

/** The corner above a column of row headers is often an empty `td`. */
function isHeader(row: Slots): boolean {
  const headers = row.filter((cell) => cell?.name === 'th').length;
  return headers > 0 && row.every((cell, at) => !cell || cell.name === 'th' || (at === 0 && !textIn(cell)));
}

function textIn(cell: Element | undefined): string {
  return cell ? textOf(cell) : '';
}

function lineOf(row: Slots): string {
  return row.map(textIn).join('\t');
}

function distinctNames(names: string[]): string[] {
  const taken = new Set<string>();
  return names.map((given, at) => {
    const stem = given || `column ${at + 1}`;
    let name = stem;
    for (let ordinal = 2; taken.has(name); ordinal++) name = `${stem} ${ordinal}`;
    taken.add(name);
    return name;
  });
}
