import { html } from 'hono/html';
import type { Collection, SqlParameter } from '../../../shared/collection/reader.ts';
import { InputError } from '../../../shared/errors.ts';
import type { FullRow } from '../../../shared/schema/tables.ts';
import type { Screen } from '../parts/frame.ts';
import {
  address,
  choice,
  documentLink,
  hiddenFields,
  type Markup,
  note,
  number,
  plural,
  type Query,
  size,
  table,
} from '../parts/markup.ts';
import { readPage } from '../parts/paging.ts';

type Row = Pick<
  FullRow<'documents'>,
  'doc_id' | 'url' | 'title' | 'language' | 'layout' | 'bytes' | 'in_degree'
>;

const FILTERS = { site: 'site_id', language: 'language', layout: 'layout', template: 'template_id' };
const MOST_WORDS = 12;
const MOST_CHOICES = 200;

export async function documentsScreen(collection: Collection, query: Query): Promise<Screen> {
  const [form, { rows, total, pager }] = await Promise.all([
    searchForm(collection, query),
    readPage<Row>(collection, { path: '/documents', query, perPage: 50 }, statementOf(query)),
  ]);
  const template =
    query.template &&
    html` with the template <code>${query.template}</code>.
      <a href="${address('/documents', { ...query, template: '', page: '' })}">Show those of every template</a>`;
  const list = table<Row>('Documents', rows, [
    { heading: 'Document', kind: 'wide', cell: documentLink },
    { heading: 'Language', cell: ({ language }) => language },
    { heading: 'Layout', cell: ({ layout }) => layout },
    { heading: 'Size', kind: 'number', cell: ({ bytes }) => size(bytes) },
    { heading: 'In-links', kind: 'number', cell: ({ in_degree }) => number(in_degree) },
  ]);
  const count = total > 0 ? plural(total, 'document') : 'No document matches';
  return {
    title: 'Documents',
    body: html`<h1>Documents</h1>${form}${note([count, template])}${total > 0 && list}${pager}`,
  };
}

/** Words are matched as substrings, so that they are found in Japanese text and in URLs too. */
function statementOf(query: Query): { select: string; order: string; parameters: SqlParameter[] } {
  const parameters: SqlParameter[] = [];
  const bind = (value: string): string => `$${parameters.push(value)}`;
  const conditions = Object.entries(FILTERS).flatMap(([name, column]) =>
    query[name] ? `${column} = ${bind(query[name])}` : [],
  );
  const words = wordsOf(query.q ?? '').map(bind);
  const has = (column: string, word: string): string => `regexp_matches(${column}, ${word}, 'il')`;
  const isNamed = (word: string): string => `(${has('title', word)} OR ${has('url', word)})`;
  const inText = words.length > 0 && query.in !== 'names';
  const found = words.map((word) => (inText ? `(${isNamed(word)} OR ${has('text', word)})` : isNamed(word)));
  const select = `
    SELECT doc_id, url, title, language, layout, bytes, in_degree,
      ${words.map((word) => `${has('title', word)}::INT`).join(' + ') || 0} AS in_title
    FROM documents ${inText ? 'JOIN cooked USING (doc_id)' : ''}
    WHERE ${[...conditions, ...found].join(' AND ') || 'true'}`;
  return { select, parameters, order: words.length > 0 ? 'in_title DESC, in_degree DESC, doc_id' : 'doc_id' };
}

function wordsOf(text: string): string[] {
  const words = [...text.matchAll(/["“]([^"”]+)["”]|[^\s"“”]+/g)].map(([word, phrase]) => phrase ?? word);
  if (words.length > MOST_WORDS)
    throw new InputError(`Search for at most ${MOST_WORDS} words or quoted phrases.`);
  return words;
}

async function searchForm(collection: Collection, query: Query): Promise<Markup> {
  type Option = { value: string; text: string };
  const [sites, languages] = await Promise.all([
    collection.rows<Option>(
      `SELECT site_id AS value, site AS text FROM (FROM sites ORDER BY site_id = ? DESC, pages DESC LIMIT ${MOST_CHOICES}) ORDER BY site_id`,
      [query.site ?? ''],
    ),
    collection.rows<Option>(
      'SELECT DISTINCT language AS value, language AS text FROM documents ORDER BY value',
    ),
  ]);
  const layouts = Object.keys(collection.manifest.counts.layouts).map((value) => ({ value, text: value }));
  const filter = (label: string, name: string, options: Option[]): Markup =>
    choice(
      label,
      name,
      [['', 'Any'], ...options.map(({ value, text }): [string, string] => [value, text])],
      query,
    );
  return html`<form class="controls" role="search" action="/documents">
    <label class="grow">Words or "a phrase"<input type="search" name="q" value="${query.q}"></label>
    ${choice(
      'Look in',
      'in',
      [
        ['', 'Everything'],
        ['names', 'Title and URL'],
      ],
      query,
    )}
    ${filter('Site', 'site', sites)}${filter('Language', 'language', languages)}${filter('Layout', 'layout', layouts)}
    ${hiddenFields({ template: query.template })}
    <button class="primary">Search</button>
  </form>`;
}
