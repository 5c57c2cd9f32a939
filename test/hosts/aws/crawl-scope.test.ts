import { DuckDBInstance } from '@duckdb/node-api';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { scopeToCrawl } from '../../../shared/hosts/aws/crawl-scope.ts';
import { fuzzing } from '../../web/wire.ts';

const shadow = `"doclist" ("doc_id", "url") AS (SELECT "doc_id", "url" FROM "db"."doclist" WHERE crawl = 'c-1')`;

test.each([
  ['select * from DocList order by 1', `WITH ${shadow} select * from DocList order by 1`],
  [
    '-- with\n/* a */ With a AS (TABLE doclist) TABLE a',
    `-- with\n/* a */ With ${shadow}, a AS (TABLE doclist) TABLE a`,
  ],
  [
    'WITH RECURSIVE a(n) AS (TABLE doclist) TABLE a',
    `WITH RECURSIVE ${shadow}, a(n) AS (TABLE doclist) TABLE a`,
  ],
  ['(TABLE doclist) UNION (TABLE doclist)', `WITH ${shadow} (TABLE doclist) UNION (TABLE doclist)`],
  ['EXPLAIN SELECT 1 FROM doclist', `EXPLAIN WITH ${shadow} SELECT 1 FROM doclist`],
  ['EXPLAIN (TYPE IO) TABLE doclist', `EXPLAIN (TYPE IO) WITH ${shadow} TABLE doclist`],
  [
    'WITH doclist AS (TABLE doclist), b AS (TABLE doclist) TABLE b',
    `WITH doclist AS (WITH ${shadow} TABLE doclist), b AS (TABLE doclist) TABLE b`,
  ],
  [
    'WITH RECURSIVE "DocList"(n) AS (VALUES 1 UNION TABLE doclist) TABLE doclist',
    'WITH RECURSIVE "DocList"(n) AS (VALUES 1 UNION TABLE doclist) TABLE doclist',
  ],
  ['/* a */ DESCRIBE doclist', '/* a */ DESCRIBE doclist'],
  ['SELECT 1', 'SELECT 1'],
  [
    "SELECT 'db.doclist' FROM results.q_1 db -- db.doclist",
    "SELECT 'db.doclist' FROM results.q_1 db -- db.doclist",
  ],
])('%j sees one crawl', (sql, scoped) => {
  expect(scopeToCrawl(sql, 'db', 'c-1')).toBe(scoped);
});

test('whatever its named queries are called, a query gives the rows that it gives in a folder', async () => {
  const instance = await DuckDBInstance.create(':memory:', { threads: '1' });
  onTestFinished(() => instance.closeSync());
  const [folder, stack] = [await instance.connect(), await instance.connect()];
  await stack.run(`CREATE SCHEMA db; CREATE SCHEMA folder; USE db;
    CREATE TABLE doclist AS FROM (VALUES (1, 'a', 'c-1'), (2, 'b', 'c-2')) t(doc_id, url, crawl);
    CREATE TABLE folder.doclist AS SELECT 1 AS doc_id, 'a' AS url`);
  await folder.run('USE folder');
  const gap = fc.constantFrom(' ', '\n', " /* ) ' */ ", ' -- ), doclist AS (\n');
  const name = fc.constantFrom('doclist', '"DocList"', 'other', '"a)""b"');
  const select = gap.map((blank) => `SELECT doc_id, url || ')''' AS url FROM${blank}doclist`);
  const withNamed = (body) =>
    fc
      .tuple(
        fc.uniqueArray(fc.tuple(name, fc.constantFrom('', '(doc_id, url)'), gap, body), {
          minLength: 1,
          selector: ([name]) => name.toLowerCase().replaceAll('"', ''),
        }),
        select,
      )
      .map(([named, last]) => {
        const list = named.map(([name, columns, blank, body]) => `${name}${columns}${blank}AS (${body})`);
        return `WITH ${list} ${last} UNION ALL SELECT * FROM ${named[0][0]} ORDER BY 1, 2`;
      });
  const rowsOf = async (connection, sql) => (await connection.runAndReadAll(sql)).getRows();

  const property = fc.asyncProperty(withNamed(fc.oneof(select, withNamed(select))), async (sql) => {
    expect(await rowsOf(stack, scopeToCrawl(sql, 'db', 'c-1'))).toEqual(await rowsOf(folder, sql));
  });
  await fc.assert(property, { ...fuzzing, numRuns: fuzzing.numRuns / 5 });
});

test('a statement that cannot be kept to one crawl is refused', () => {
  expect(() => scopeToCrawl("UNLOAD (SELECT 1) TO 's3://elsewhere/'", 'db', 'c-1')).toThrow(/one crawl/);
});

test.each([
  'SELECT * FROM db.doclist',
  'SELECT * FROM doclist JOIN AwsDataCatalog."DB" /* . */ . "Documents" USING (doc_id)',
  'EXPLAIN WITH a AS (TABLE db.doclist) TABLE a',
])('%j is refused, since the qualified name means every crawl', (sql) => {
  expect(() => scopeToCrawl(sql, 'db', 'c-1')).toThrow(/^db\.doc\w+ holds every crawl/);
});

test("a crawl's name cannot add SQL", () => {
  expect(() => scopeToCrawl('TABLE doclist', 'db', "a' OR true --")).toThrow(/is not the ID/);
});
