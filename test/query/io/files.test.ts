import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { describe, expect, test } from 'vitest';
import { column, from, fromCollection, fromCsv, fromJsonl, fromSql, runQuery, S } from '../../../query.ts';
import { crawl, page } from '../../support/crawls.ts';
import { tempFolder } from '../../support/folders.ts';
import { attempt, rowsOf, site } from '../runs.ts';

function read(query, content) {
  const baseDir = tempFolder();
  writeFileSync(join(baseDir, 'in'), content);
  return rowsOf(query, { baseDir });
}

describe('CSV', () => {
  const clean = 'name,zip,note\n"Doe, Jo",01234,\nÅsa,99,"a\nb"\n';
  const rows = [
    { name: 'Doe, Jo', zip: '01234', note: null },
    { name: 'Åsa', zip: '99', note: 'a\nb' },
  ];

  test.each([
    ['clean', clean],
    ['a mark and CRLF', `\ufeff${clean.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le')],
    ['semicolons', 'name;zip;note\nDoe, Jo;01234;\nÅsa;99;"a\nb"'],
    ['tabs', 'name\tzip\tnote\nDoe, Jo\t01234\t\nÅsa\t99\t"a\nb"'],
    ['a title and empty rows', `Customers,,\n\n${clean},,\n\n`],
    ['spaces', 'name, zip, note\n"Doe, Jo" , 01234\nÅsa, 99 ,"a\nb"'],
  ])('%s gives the same rows', async (_, content) => {
    expect(await read(fromCsv('in'), content)).toEqual(rows);
  });

  test('a header answers to the query’s spelling of it', async () => {
    const query = fromCsv('in').select({ copy: column('shopUrl') });
    expect(await read(query, 'Shop URL,Note\na,b')).toEqual([{ shopUrl: 'a', Note: 'b', copy: 'a' }]);
  });

  test('the header is found under lines of any kind, by the columns that the query reads', async () => {
    const query = fromCsv('in').distinctBy('term');
    expect(await read(query, 'Export, May\nBy: desk\n\nTerm\nash, white\n')).toEqual([
      { term: 'ash, white' },
    ]);
    expect(await read(query, 'Made,May\nterm,n\nash,1\n')).toEqual([{ term: 'ash', n: '1' }]);
  });

  test('a stated encoding is read, as is a long cell, and everyRow takes a row of totals for data', async () => {
    const long = 'line\n'.repeat(100_000).trim();
    const content = Buffer.from(`name;n\nCafé;n/a\n"${long}";2\nTotal;3`, 'latin1');
    const rows = await read(fromCsv('in', { encoding: 'windows-1252', everyRow: true }), content);
    expect(rows.map(({ name }) => name)).toEqual(['Café', long, 'Total']);
  });

  test('a list with one column is not split', async () => {
    expect(await read(fromCsv('in'), 'url\nhttp://a.test/?x=1,2\nhttp://b.test/a,b\n')).toEqual([
      { url: 'http://a.test/?x=1,2' },
      { url: 'http://b.test/a,b' },
    ]);
    expect(await read(fromCsv('in', { columns: ['term'] }), 'ash\nelm')).toEqual([
      { term: 'ash' },
      { term: 'elm' },
    ]);
  });

  test.each([
    ['http://a.test/\nhttp://b.test/', 'seems to have no header'],
    ['a,a\n1,2', 'names a twice'],
    ['a,b\n1,2\n1,2,3', 'line 3 has 3 cells under 2 columns'],
    ['a,b\n1,"2', 'line 2 has a quote that is not closed'],
    [Buffer.from('a\né\n', 'latin1'), 'is not UTF-8 text: line 2 has "\ufffd". Excel'],
    ['item,price\n,EUR\nash,1\nelm,2', 'line 2, "EUR", looks like a row of units'],
    ['item,price\nash,1\nelm,2\nTotal,3', 'line 4, "Total, 3", looks like a row of totals'],
    ['item,price\nash,1\nelm,2\n,3', 'line 4, "3", looks like a row of totals'],
    ['', 'has no header'],
  ])('%j is refused with its cause', async (content, message) => {
    await expect(read(fromCsv('in'), content)).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringContaining(message),
    });
  });
});

test('JSONL keeps its types, and a missing key is null', async () => {
  expect(await read(fromJsonl('in'), '{"a":1}\r\n\r\n{"b":{"c":[true]}}')).toEqual([
    { a: 1, b: null },
    { a: null, b: { c: [true] } },
  ]);
  await expect(read(fromJsonl('in'), '{}\n{"a":')).rejects.toThrow('in: line 2 is not one whole JSON value');
  expect(await read(fromJsonl('in').wget('{url}'), '')).toEqual([]);
});

test('JSONL may stand in a Markdown fence, and a JSON array over several lines is named as such', async () => {
  expect(await read(fromJsonl('in'), '```jsonl\n{"a":1}\n```\n')).toEqual([{ a: 1 }]);
  await expect(read(fromJsonl('in'), '[\n  {"a":1}\n]')).rejects.toThrow('in: line 1 is an array');
});

test('a collection’s pages and SQL over it are sources, and their values count as crawled', async () => {
  const { origin, asked } = await site({ '/': page('home', ['/a']), '/a': page('a') });
  const { out } = await crawl([`${origin}/`]);
  asked.length = 0;
  const pages = fromCollection(out, { where: "title LIKE '%home'" }).select({
    link: S('a').href,
    at: S.fetchedAt,
  });
  expect(await rowsOf(pages)).toEqual([
    {
      doc_id: expect.any(String),
      url: `${origin}/`,
      link: `${origin}/a`,
      at: expect.stringMatching(/^20.*Z$/),
    },
  ]);
  const markup = fromSql(out, 'SELECT html FROM normalized ORDER BY 1').select({
    title: column('html').findAll('title').text,
  });
  expect([(await rowsOf(markup)).map(({ title }) => title), asked]).toEqual([['Page a', 'Page home'], []]);
  const query = fromSql(out, 'SELECT url, length(title) AS n FROM documents ORDER BY url').wget('{url}');
  expect(await rowsOf(query.select({ title: S('title').text }))).toEqual([
    { url: `${origin}/`, n: 9, title: 'Page home' },
    { url: `${origin}/a`, n: 6, title: 'Page a' },
  ]);
  const { metrics } = await attempt(fromSql(out, "SELECT 'file:manifest.json' AS url").wget('{url}'), {
    baseDir: out,
  });
  expect(metrics).toMatchObject({ refusals: 1, pagesFromWeb: 0 });
});

test('rows are written as CSV, JSONL or Parquet with their types', async () => {
  const folder = tempFolder();
  const given = [
    { 'a "b"': '=1+1', n: 1, x: 1, tags: [], extra: { k: 1 } },
    { 'a "b"': null, n: 2, x: 2.5, tags: ['t'], extra: 'text' },
  ];
  const query = from(given).select({ big: column('n').gt(1) });
  for (const name of ['rows.csv', 'rows.jsonl', 'rows.parquet'])
    await runQuery(query, { cacheDir: folder }).writeTo(join(folder, name));
  expect(readFileSync(join(folder, 'rows.csv'), 'utf8')).toContain("'=1+1");
  expect(await rowsOf(fromJsonl(join(folder, 'rows.jsonl')))).toEqual(await rowsOf(query));

  const connection = await (await DuckDBInstance.create()).connect();
  const result = await connection.runAndReadAll(`FROM '${folder}/rows.parquet'`);
  expect(result.columnTypes().map(String)).toEqual([
    'VARCHAR',
    'BIGINT',
    'DOUBLE',
    'VARCHAR[]',
    'VARCHAR',
    'BOOLEAN',
  ]);
  expect(result.getRowObjectsJS()).toEqual([
    { ...given[0], n: 1n, extra: '{"k":1}', big: false },
    { ...given[1], n: 2n, big: true },
  ]);
});
