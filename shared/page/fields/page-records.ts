/** Reads a page's records with what was learned of its site. */

import { type Draft, readDraft } from './draft/draft.ts';
import { wordsOf } from './draft/element-names.ts';
import type { SourcePage } from './draft/source-page.ts';
import { nearestCentre } from './learning/clusters.ts';
import { readColumns } from './learning/columns.ts';
import { itemUnit, listingsOf, pageUnit } from './learning/listings.ts';
import { kindOf } from './learning/page-kinds.ts';
import { itemFeatures, learnTables, type PageTable, type SiteTables } from './site-tables.ts';
import type { Field } from './stated/flattening.ts';
import { digestOf, nameOfHeaders } from './table-names.ts';

export interface FieldRow {
  record: number;
  source: string;
  name: string;
  value: string;
  table_name: string;
  position: number;
}

interface Part {
  table: string;
  source: string;
  fields: Field[];
}

const UNKNOWN_KIND: PageTable = { name: 'other_page', sections: {}, isDetail: false };

export function fieldRows(draft: Draft, site: SiteTables): FieldRow[] {
  const kind = site.pages[kindOf(draft, site.kinds)] ?? UNKNOWN_KIND;
  const table = kind.name;
  const { fields = [], extra = [] } = kind.columns
    ? readColumns(pageUnit(draft, kind.sections, site.kinds), kind.columns)
    : {};
  const stated = draft.stated.own.filter((record) => !(digestOf(record.fields) in site.furniture));
  const own: Part[] = [
    { table, source: 'template', fields },
    ...stated.map((record) => ({ table, ...record })),
  ];
  const others: Part[] = [
    ...(kind.isDetail ? [] : itemsOf(draft, kind, site)),
    ...tableRowsOf(draft, site),
    ...draft.stated.listed.map((record) => ({
      table: `stated_${wordsOf(record.type).replaceAll(' ', '_')}`,
      ...record,
    })),
    { table: `${table}_more`, source: 'template', fields: extra },
  ].filter((part) => part.fields.length > 0);
  const rows: FieldRow[] = [];
  for (const part of own) addRows(rows, part, 0);
  for (const [at, part] of others.entries()) addRows(rows, part, at + 1);
  return rows;
}

/** What one page tells by itself, as in a collection of its own. */
export function fieldsOfPage(page: SourcePage): FieldRow[] {
  const draft = readDraft(page);
  return fieldRows(draft, learnTables([{ url: page.url, draft }]));
}

function addRows(rows: FieldRow[], { table, source, fields }: Part, record: number): void {
  for (const [name, value] of fields)
    rows.push({ record, source, name, value, table_name: table, position: rows.length });
}

function itemsOf(draft: Draft, { sections }: PageTable, site: SiteTables): Part[] {
  return listingsOf(draft, site.kinds, sections).flatMap(({ items }) => {
    const units = items.map((item) => itemUnit(draft, item));
    const table = site.items[nearestCentre(itemFeatures(units), site.itemCentres)];
    if (!table?.name) return [];
    return units.map((unit, at) => {
      const { fields, extra } = readColumns(unit, table.columns);
      const url = items[at]?.url;
      return {
        table: table.name,
        source: 'template',
        fields: [...fields, ...extra, ...(url ? [['url', url] as Field] : [])],
      };
    });
  });
}

function tableRowsOf({ tables }: Draft, { furniture }: SiteTables): Part[] {
  return tables.flatMap(({ headers, rows }) => {
    if (digestOf(rows) in furniture) return [];
    const table = nameOfHeaders(headers.slice(0, -1));
    return rows.map((row) => ({
      table,
      source: 'table',
      fields: row.flatMap((value, at): Field[] => (value ? [[headers[at] as string, value]] : [])),
    }));
  });
}
