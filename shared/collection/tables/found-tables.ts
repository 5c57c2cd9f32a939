/** The tables that `fields` holds, each with a column for every name. */
import { InputError } from '../../errors.ts';
import { distinctName } from '../../page/fields/learning/column-names.ts';
import { filesOf } from '../../schema/manifest.ts';
import type { Collection } from '../reader.ts';
import { shownFields } from './shown-fields.ts';

export interface FoundColumn {
  /** In the export. */
  name: string;
  /** The names in `fields` that fill it: the first that a record has. */
  fields: string[];
  source: string;
  /** The number of rows that have it. */
  filled: number;
  isList: boolean;
  /** Whether it only repeats another column, or says the same of every page. */
  isRedundant: boolean;
}

export interface FoundTable {
  /** From 1, in the order of the list. */
  number: number;
  name: string;
  siteId: string;
  site: string;
  /** The values of `table_name` that its rows have. */
  parts: string[];
  /** Whether a row is a page, and not one of its items. */
  isOfPages: boolean;
  pages: number;
  rows: number;
  columns: FoundColumn[];
}

interface ColumnRow {
  name: string;
  source: string;
  filled: number;
  isList: boolean;
  isConstant: boolean;
  isAddress: boolean;
  digest: string;
}

type TableRow = Omit<FoundTable, 'number' | 'columns' | 'parts'> & { columns: ColumnRow[] };

/** A column's place is the mean of its places in the records. */
const TABLES = (where: string): string => `
  WITH shown AS (${shownFields(where)}),
  cells AS (
    SELECT doc_id, record, table_name, name, source, min(position) AS position, count(*) AS size, min(value) AS value
    FROM shown GROUP BY ALL
  ),
  placed AS (
    SELECT *, percent_rank() OVER (PARTITION BY doc_id, record, source ORDER BY position) AS place
    FROM cells JOIN (SELECT doc_id, site_id, url FROM documents) USING (doc_id)
  ),
  named AS (
    SELECT site_id, table_name, name, mode(source ORDER BY source) AS source, count(DISTINCT (doc_id, record)) AS filled,
      max(size) > 1 AS isList, min(value) = max(value) AS isConstant, bool_and(value = url) AS isAddress,
      sum(hash(doc_id, record, value))::VARCHAR AS digest, round(avg(place), 6) AS place
    FROM placed GROUP BY site_id, table_name, name
  ),
  sized AS (
    SELECT site_id, table_name, max(record) = 0 AS isOfPages, count(DISTINCT doc_id) AS pages,
      count(DISTINCT (doc_id, record)) AS rows
    FROM placed GROUP BY ALL
  )
  SELECT table_name AS name, site_id AS siteId, site, isOfPages, sized.pages, rows,
    list({name: name, source: source, filled: filled, isList: isList, isConstant: isConstant, isAddress: isAddress, digest: digest}
      ORDER BY list_position(['template', 'table', 'json-ld', 'microdata', 'opengraph'], source), place, name) AS columns
  FROM named JOIN sized USING (site_id, table_name) JOIN sites USING (site_id)
  GROUP BY ALL`;

/** The largest first. With `templateId`, of the pages that this template of that site laid out. */
export async function findTables(
  collection: Collection,
  template?: { siteId: string; templateId: string },
): Promise<FoundTable[]> {
  requireFields(collection);
  const found = await (template
    ? collection.rows<TableRow>(
        TABLES('doc_id IN (SELECT doc_id FROM documents WHERE site_id = ? AND template_id = ?)'),
        [template.siteId, template.templateId],
      )
    : collection.rows<TableRow>(TABLES('true')));
  return found
    .map((table) => ({ ...table, parts: [table.name], columns: columnsOf(table) }))
    .sort((a, b) => weightOf(b) - weightOf(a) || (a.siteId + a.name < b.siteId + b.name ? -1 : 1))
    .map((table, at) => ({ ...table, number: at + 1 }));
}

export function hasFields({ manifest }: Collection): boolean {
  return filesOf(manifest, 'fields').length > 0;
}

function requireFields(collection: Collection): void {
  if (hasFields(collection)) return;
  throw new InputError(
    `This collection was published without fields. To get them, with no network: sitefold build ${collection.folder} --out NEW`,
  );
}

/** Nearly every page has a title, which makes no table by itself. */
export function isWorthListing({ columns, isOfPages }: Pick<FoundTable, 'columns' | 'isOfPages'>): boolean {
  return (
    columns.filter(({ isRedundant, source }) => !isRedundant && source !== 'opengraph').length >
    (isOfPages ? 1 : 0)
  );
}

/** A page's own values count for more than a listing's, which repeat some of them. */
function weightOf(table: Omit<FoundTable, 'number'>): number {
  const cells = table.columns.reduce((sum, { filled, isRedundant }) => (isRedundant ? sum : sum + filled), 0);
  return isWorthListing(table)
    ? ((table.isOfPages ? 2 : 1) * table.pages * cells) / table.rows + Math.sqrt(cells)
    : 0;
}

/** The column that says which page a row is from. */
export function addressColumn({ isOfPages }: Pick<FoundTable, 'isOfPages'>): string {
  return isOfPages ? 'url' : 'page_url';
}

function columnsOf(table: TableRow): FoundColumn[] {
  const taken = new Set([addressColumn(table)]);
  const digests = new Set<string>();
  return table.columns.map(({ name, source, filled, isList, isConstant, isAddress, digest }) => {
    const isStated = source !== 'template' && source !== 'table';
    const isSame =
      digests.has(digest) ||
      isAddress ||
      (isConstant && source === 'opengraph' && filled > 1 && !/price|avail/.test(name));
    digests.add(digest);
    return {
      name: distinctName(name, taken),
      fields: [name],
      source,
      filled,
      isList,
      isRedundant: isStated && isSame,
    };
  });
}

/** By its name or its number in the list. */
export function tableNamed(tables: FoundTable[], given: string): FoundTable {
  const named = tables.filter(({ name, number }) => name === given.toLowerCase() || String(number) === given);
  if (named.length === 1) return named[0] as FoundTable;
  if (named.length > 1) {
    const choices = named.slice(0, 10).map(({ number, site }) => `${number} (${site})`);
    throw new InputError(
      `Several sites have a table named ${given}. Give its number: ${choices.join(', ')}.`,
    );
  }
  const names = [...new Set(tables.filter(isWorthListing).map(({ name }) => name))].slice(0, 10);
  throw new InputError(
    `There is no table ${given}. ${names.length > 0 ? `The largest are: ${names.join(', ')}.` : 'None was found.'}`,
  );
}
