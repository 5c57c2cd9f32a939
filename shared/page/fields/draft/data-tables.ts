import { isTag } from 'domhandler';
import { type Element, walk } from '../../dom/dom.ts';
import { textOf } from '../../inline/text-of.ts';
import { tableRecords } from '../../text/table-records.ts';
import type { SourcePage } from './source-page.ts';
import { bare } from './value-shapes.ts';

export interface DataTable {
  /** The last is for the row's link. */
  headers: string[];
  rows: string[][];
}

const MOST_SPECIFICATION_ROWS = 200;
const LONGEST_HEADER = 80;
/** A cell that spans rows is repeated in each, so a small table could otherwise give any amount of text. */
const MOST_REPEATED_CHARACTERS = 1_000_000;

/** A table that names its columns and holds no other table. */
export function readDataTable(page: SourcePage, table: Element): DataTable | undefined {
  if (table.attribs.role === 'presentation' || !startsWithHeaders(table) || holdsTable(table))
    return undefined;
  const records = tableRecords(table);
  const named = records.headers.filter((header) => !/^column \d+$/.test(header));
  if (named.length < 2 || named.some((header) => header.length > LONGEST_HEADER)) return undefined;
  const texts = new Map<Element, string>();
  let repeated = 0;
  const textIn = (cell: Element | undefined): string => {
    if (!cell || page.areas.hidden.has(cell)) return '';
    const known = texts.get(cell);
    repeated += known?.length ?? 0;
    if (known !== undefined) return repeated > MOST_REPEATED_CHARACTERS ? '' : known;
    const text = textOf(cell);
    if (cell.attribs.rowspan || cell.attribs.colspan) texts.set(cell, text);
    return text;
  };
  const rows = records.rows
    // A second row of headers starts another part of the table.
    .filter((cells) => cells.some((cell) => cell?.name === 'td'))
    .map((cells) => {
      const href = leadingLink(cells[0]) ?? leadingLink(cells[1]) ?? leadingLink(cells[2]);
      return cells.map(textIn).concat((href && page.resolve(href)) ?? '');
    })
    .filter((row) => row.some(Boolean));
  const headers = records.headers.map(bare);
  const url = headers.some((header) => header.toLowerCase() === 'url') ? 'link_url' : 'url';
  return rows.length > 0 ? { headers: [...headers, url], rows } : undefined;
}

/** Two columns may be labels and short values, whatever stands above them. */
export function mayBeSpecification({ headers, rows }: DataTable): boolean {
  if (headers.length > 3 || rows.length > MOST_SPECIFICATION_ROWS) return false;
  return rows.filter((row) => (row[1] as string).length > 40).length <= rows.length / 2;
}

/** A quick look at the first rows, which spares most layout tables the rest. */
function startsWithHeaders(table: Element): boolean {
  const group = table.children.filter(isTag).find(({ name }) => name === 'thead' || name === 'tbody');
  const rows = group?.children.slice(0, 6).filter(isTag) ?? [];
  const isHeader = (cell: Element): boolean =>
    cell.name === 'th' ||
    cell.children.some((child) => isTag(child) && (child.name === 'b' || child.name === 'strong'));
  return rows.some(
    (row) =>
      row.children.filter((cell) => isTag(cell) && (group?.name === 'thead' || isHeader(cell))).length > 1,
  );
}

function holdsTable(table: Element): boolean {
  let found = false;
  walk(table, (node) => {
    found ||= node !== table && isTag(node) && node.name === 'table';
    return !found;
  });
  return found;
}

/** A link within a sentence is a cross-reference, and no address of the row. */
function leadingLink(cell: Element | undefined): string | undefined {
  for (let element = cell; element; ) {
    const { href } = element.attribs;
    if (element.name === 'a' && href) return /^(?:#|javascript:)/.test(href) ? undefined : href;
    const first = element.children.find(
      (child) => isTag(child) || ('data' in child && /\S/.test(child.data)),
    );
    element = first && isTag(first) ? first : undefined;
  }
  return undefined;
}
