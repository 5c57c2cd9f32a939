import { html } from 'hono/html';
import { HTTPException } from 'hono/http-exception';
import type { Collection } from '../../../shared/collection/reader.ts';
import {
  type FoundTable,
  findTables,
  hasFields,
  isWorthListing,
} from '../../../shared/collection/tables/found-tables.ts';
import { TABLE_FORMATS } from '../../../shared/collection/tables/table-files.ts';
import { type Cell, flatCell, readTable } from '../../../shared/collection/tables/table-rows.ts';
import { csvResponse } from '../parts/download.ts';
import type { Screen } from '../parts/frame.ts';
import {
  address,
  crawled,
  type Markup,
  note,
  number,
  plural,
  type Query,
  table,
  urlPath,
  urlText,
} from '../parts/markup.ts';
import { pageNumber, pagerOf } from '../parts/paging.ts';

const PER_PAGE = 50;
const NAMED_COLUMNS = 12;

/** The list of tables, or one of them. With `template`, only what that template's pages hold, and its largest table. */
export async function tablesScreen(collection: Collection, query: Query): Promise<Screen | Response> {
  if (!hasFields(collection))
    return screenOf(
      'Tables',
      note('This collection was published without fields. sitefold build gives it them.'),
    );
  const { site = '', template: templateId, name } = query;
  const tables = await findTables(collection, templateId ? { siteId: site, templateId } : undefined);
  const listed = tables.filter(isWorthListing);
  const chosen = name
    ? tables.find((each) => each.siteId === site && each.name === name)
    : templateId
      ? listed[0]
      : undefined;
  if (name && !chosen) throw new HTTPException(404, { message: 'The collection has no such table.' });
  if (!chosen) return screenOf('Tables', listOf(listed, query));
  if (query.format === 'csv')
    return csvResponse(TABLE_FORMATS.csv(readTable(collection, chosen, { templateId })), 'table.csv');
  const others = templateId ? listed.filter((each) => each !== chosen) : [];
  const rows = await rowsOf(collection, chosen, {
    site,
    template: templateId,
    name: chosen.name,
    page: query.page,
  });
  return screenOf(
    chosen.name,
    html`${rows}${others.length > 0 && html`<h2>Its other tables</h2>${listOf(others, { ...query, page: undefined })}`}`,
  );
}

function screenOf(title: string, body: Markup): Screen {
  return { title, body: html`<h1>${crawled(title)}</h1>${body}` };
}

function listOf(tables: FoundTable[], query: Query): Markup {
  if (tables.length === 0)
    return note('No table was found: these pages state nothing, and fill in no more than a title.');
  const start = (pageNumber(query) - 1) * PER_PAGE;
  const link = ({ siteId, name }: FoundTable): Markup =>
    html`<a href="${address('/tables', { site: siteId, template: query.template, name })}">${crawled(name)}</a>`;
  const names = ({ columns }: FoundTable): string =>
    columns
      .filter(({ isRedundant }) => !isRedundant)
      .slice(0, NAMED_COLUMNS)
      .map(({ name }) => name)
      .join(', ');
  return html`${table('Tables', tables.slice(start, start + PER_PAGE), [
    { heading: 'Table', cell: (each) => [link(each), urlText(each.site)] },
    { heading: 'Rows', cell: ({ rows }) => number(rows), kind: 'number' },
    { heading: 'Pages', cell: ({ pages }) => number(pages), kind: 'number' },
    { heading: 'First columns', cell: (each) => crawled(names(each)), kind: 'wide' },
  ])}${pagerOf({ path: '/tables', query, perPage: PER_PAGE }, tables.length)}`;
}

async function rowsOf(collection: Collection, found: FoundTable, query: Query): Promise<Markup> {
  const offset = (pageNumber(query) - 1) * PER_PAGE;
  const { columns, rows } = readTable(collection, found, {
    templateId: query.template,
    limit: PER_PAGE,
    offset,
  });
  const cell = (row: Cell[], at: number): Markup => {
    const text = flatCell(row[at] ?? null) ?? '';
    return at === 0 ? html`<a href="${urlPath(text)}">${urlText(text)}</a>` : crawled(text, 160);
  };
  const download = address('/tables', { ...query, page: undefined, format: 'csv' });
  return html`${note(html`${plural(found.rows, 'row')} from ${plural(found.pages, 'page')} of ${crawled(found.site)}${query.template && html`, with the template <code>${query.template}</code>`}. <a href="${download}">Download as CSV</a>`)}
    ${table(
      'Rows',
      await Array.fromAsync(rows),
      columns.map(({ name }, at) => ({ heading: name, cell: (row) => cell(row, at) })),
    )}
    ${pagerOf({ path: '/tables', query, perPage: PER_PAGE }, found.rows)}`;
}
