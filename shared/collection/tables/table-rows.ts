import { sqlText } from '../database.ts';
import type { Collection } from '../reader.ts';
import { addressColumn, type FoundColumn, type FoundTable } from './found-tables.ts';
import { shownFields } from './shown-fields.ts';

export type Cell = string | string[] | null;

export interface WideTable {
  /** The first is the page's URL. */
  columns: Pick<FoundColumn, 'name' | 'isList'>[];
  rows: AsyncIterable<Cell[]>;
}

export interface RowOptions {
  /** Also the columns that only repeat others. */
  all?: boolean;
  limit?: number;
  offset?: number;
  /** Only the pages that this template laid out. */
  templateId?: string;
}

interface FieldRecord {
  url: string;
  fields: { name: string; source: string; value: string }[];
}

/** In the order of the documents, and within one in the page's. */
export function readTable(
  collection: Collection,
  table: FoundTable,
  { all, limit, offset = 0, templateId }: RowOptions = {},
): WideTable {
  const columns = table.columns.filter(({ isRedundant }) => all || !isRedundant);
  const query = `
    SELECT url, list({name: name, source: source, value: value} ORDER BY position) AS fields
    FROM (${shownFields(`table_name IN (${table.parts.map(sqlText).join(', ')})`)})
    JOIN documents USING (doc_id)
    WHERE site_id = $1 AND ($2 IS NULL OR template_id = $2)
    GROUP BY doc_id, url, ${table.isOfPages ? 'true' : 'record'}
    ORDER BY doc_id, min(record) ${limit === undefined ? '' : `LIMIT ${limit} OFFSET ${offset}`}`;
  async function* rows(): AsyncGenerator<Cell[]> {
    for await (const { url, fields } of collection.sql<FieldRecord>(query, [
      table.siteId,
      templateId ?? null,
    ])) {
      const byName = Map.groupBy(fields, ({ name }) => name);
      yield [url, ...columns.map((column) => cellOf(column, byName))];
    }
  }
  return { columns: [{ name: addressColumn(table), isList: false }, ...columns], rows: rows() };
}

/** JSON-LD and microdata may both state a name, and the first of them holds. */
function cellOf({ fields, isList }: FoundColumn, byName: Map<string, FieldRecord['fields']>): Cell {
  const found = fields.map((name) => byName.get(name)).find(Boolean);
  if (!found) return null;
  const values = found.filter(({ source }) => source === found[0]?.source).map(({ value }) => value);
  return isList ? values : (values[0] ?? null);
}

/** For a format that has no lists. */
export function flatCell(cell: Cell): string | null {
  return Array.isArray(cell) ? cell.join('; ') : cell;
}
