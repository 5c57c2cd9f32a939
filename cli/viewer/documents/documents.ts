import { html } from 'hono/html';
import type { Collection, SqlParameter } from '../../../shared/collection/reader.ts';
import { isUrl, reportUrl } from '../../../shared/collection/url-fates.ts';
import { InputError } from '../../../shared/errors.ts';
import type { FullRow } from '../../../shared/schema/tables.ts';
import type { Screen } from '../parts/frame.ts';
import {
  address,
  alert,
  type Content,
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
import { urlView } from './url-view.ts';
import { textPattern, urlPattern } from './word-patterns.ts';

type Row = Pick<
  FullRow<'documents'>,
  'doc_key' | 'url' | 'title' | 'language' | 'layout' | 'bytes' | 'in_degree'
>;

const FILTERS = { site: 'site_id', language: 'language', layout: 'layout', template: 'template_id' };
const MOST_WORDS = 12;
const MOST_CHARACTERS = 1000;
const MOST_CHOICES = 200;

export async function documentsScreen(collection: Collection, query: Query): Promise<Screen> {
  const top = html`<h1>Documents</h1>${await searchForm(collection, query)}`;
  const { q = '' } = query;
  try {
    const found = (await isUrl(collection, q))
      ? await urlAnswer(collection, query)
      : await documentList(collection, query);
    return { title: 'Documents', body: [top, found] };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { title: 'Documents', body: [top, alert(error.message)], status: 400 };
  }
}

/** A URL may also be the start of others, or be cited in a text. */
async function urlAnswer(collection: Collection, query: Query): Promise<Content> {
  const { q = '' } = query;
  const report = await reportUrl(collection, q);
  const search = address('/documents', { ...query, q: `"${q.trim().replaceAll('"', '')}"`, page: '' });
  return [
    urlView(report),
    html`<p><a href="${search}">Find the documents whose URL or text contains it</a></p>`,
  ];
}

async function documentList(collection: Collection, query: Query): Promise<Content> {
  const listing = { path: '/documents', query, perPage: 50 };
  const { rows, total, pager } = await readPage<Row>(collection, listing, statementOf(query));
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
  return [note([count, template]), total > 0 && list, pager];
}

/** Words are matched as substrings, so that they are found in Japanese text and in URLs too. */
function statementOf(query: Query): { select: string; order: string; parameters: SqlParameter[] } {
  const parameters: SqlParameter[] = [];
  const bind = (value: string): string => `$${parameters.push(value)}`;
  const conditions = Object.entries(FILTERS).flatMap(([name, column]) =>
    query[name] ? `${column} = ${bind(query[name])}` : [],
  );
  const words = wordsOf(query.q ?? '').map((word) => ({
    text: bind(textPattern(word)),
    url: bind(urlPattern(word)),
  }));
  const has = (column: string, pattern: string): string => `regexp_matches(${column}, ${pattern}, 'i')`;
  const inText = words.length > 0 && query.in !== 'names';
  const found = words.map(
    ({ text, url }) => `(${has('title', text)} OR ${has('url', url)} OR ${inText && has('text', text)})`,
  );
  const select = `
    SELECT doc_id, doc_key, url, title, language, layout, bytes, in_degree,
      ${words.map(({ text }) => `${has('title', text)}::INT`).join(' + ') || 0} AS in_title
    FROM documents ${inText ? 'JOIN cooked USING (doc_id)' : ''}
    WHERE ${[...conditions, ...found].join(' AND ') || 'true'}`;
  return { select, parameters, order: words.length > 0 ? 'in_title DESC, in_degree DESC, doc_id' : 'doc_id' };
}

function wordsOf(text: string): string[] {
  if (text.length > MOST_CHARACTERS)
    throw new InputError(`Search for at most ${MOST_CHARACTERS} characters.`);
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
  return html`<form class="controls" role="search" action="/documents" autocomplete="off">
    <label class="grow">Words, "a phrase" or a URL<input type="search" name="q" value="${query.q}"></label>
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
