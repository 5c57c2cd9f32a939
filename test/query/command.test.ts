import { existsSync, globSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadPlan } from '../../cli/query-file.ts';
import { shop } from '../../examples/queries/shop-server.js';
import { sitefold } from '../support/cli.ts';
import { tempFolder } from '../support/folders.ts';
import { serve } from '../support/servers.ts';
import { rowsOf, shopPages, site } from './runs.ts';

const examples = new URL('../../examples/queries/', import.meta.url).pathname;

function folderWith(files) {
  const cwd = tempFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  return { cwd, query: (...args) => sitefold(['query', ...args], { cwd }) };
}

const shopFile = (origin) => `import { A, S, from, wget } from 'sitefold/query';

export default from([{ shop: '${origin}' }])
  .fetch(wget('{shop}/list'))
  .wgetExplore(S('a.next').href, { depthKey: 'page' })
  .join(S('a.item'), wget(A.href), { ordinalKey: 'rank' })
  .select({ title: S('h1').text, price: S('.price').text });
`;

test.each([
  [
    'catalogue',
    'page,rank,title,price 0,0,Oak_stool,40 0,1,Oak_table,65 1,0,Pine_shelf,90 1,1,Oak_bench,115 2,0,Wool_rug,140',
  ],
  ['search', 'term,hit oak,Oak_stool oak,Oak_table oak,Oak_bench rug,Wool_rug sofa,'],
  ['json-api', 'name,price Oak_bench,115 Wool_rug,140'],
  ['load-more', 'rank,name 0,Oak_stool 1,Oak_table 2,Pine_shelf 3,Oak_bench 4,Wool_rug'],
  ['price-check', 'id,status,gross 1,200,78 9,404,'],
])('the example %s gives its rows', async (name, expected) => {
  const { origin } = await serve(shop);
  vi.stubEnv('SHOP', origin);
  onTestFinished(() => vi.unstubAllEnvs());
  const rows = await rowsOf(await loadPlan(join(examples, `${name}.ts`)), { baseDir: examples });
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)];
  expect(lines.map((cells) => cells.join().replaceAll(' ', '_')).join(' ')).toBe(expected);
});

test('a query file runs from any folder, and so does the plan that --explain prints', async () => {
  const { origin, requests } = await site(shopPages({ pages: 2, items: 1 }));
  const { cwd, query } = folderWith({ 'shop.ts': shopFile(origin), 'package.json': '{"type":"commonjs"}' });
  const explained = await query('shop.ts', '--explain');
  expect(requests).toEqual([]);
  writeFileSync(join(cwd, 'plan.json'), explained.stdout);

  const { stdout, stderr } = await query('shop.ts', '--delay', '0', '--format', 'jsonl');
  expect(stdout.split('\n', 2).map((line) => JSON.parse(line))).toEqual(
    [0, 1].map((page) => ({ shop: origin, page, rank: 0, title: `Item ${page}`, price: `$${page}.50` })),
  );
  expect(stderr).toBe(
    '2 rows; 4 pages from the web and 0 from the cache; 0 failures, 0 refusals, 0 browsers started.\n' +
      'Filled: shop 100%, page 100%, rank 100%, title 100%, price 100%.\n',
  );
  expect(await query('plan.json', '--offline', '--out', 'new/rows.jsonl')).toMatchObject({
    code: 0,
    stdout: '',
  });
  expect(readFileSync(join(cwd, 'new/rows.jsonl'), 'utf8')).toBe(stdout);
});

test('a query file imports its neighbours by any of TypeScript’s spellings', async () => {
  const { stdout } = await folderWith({
    'a.ts': 'export const a: number = 1;',
    'b.ts': 'export const b: number = 2;',
    'c.ts': 'export const c: number = 3;',
    'q.ts': `import { from } from 'sitefold/query';
      import { a } from './a'; import { b } from './b.js'; import { c } from './c.ts';
      export default from([{ a, b, c }]);`,
  }).query('q.ts', '--format', 'jsonl');
  expect(stdout).toBe('{"a":1,"b":2,"c":3}\n');
});

test('a killed query resumes, and gives every row once', async () => {
  let gate = Promise.withResolvers();
  const { origin, asked } = await site(
    shopPages({ pages: 4, items: 3, before: (path) => path === '/item/7' && gate?.promise }),
  );
  const { cwd, query } = folderWith({ 'shop.ts': shopFile(origin) });
  const args = ['shop.ts', '--delay', '0', '--out', 'rows.csv'];
  const killed = query(...args);
  const hasCommittedRows = () =>
    globSync(join(cwd, '.sitefold/runs/*/work/checkpoint')).some(
      (path) => JSON.parse(gunzipSync(readFileSync(path))).output.parts > 0,
    );
  await vi.waitUntil(hasCommittedRows, { timeout: 60_000, interval: 200 });
  killed.child.kill('SIGKILL');
  await killed;
  expect(existsSync(join(cwd, 'rows.csv'))).toBe(false);

  gate = undefined;
  expect((await query(...args)).stderr).toMatch(/resuming after \d rows/);
  expect(readFileSync(join(cwd, 'rows.csv'), 'utf8').match(/Item \d+/g)).toEqual(
    Array.from({ length: 12 }, (_, id) => `Item ${id}`),
  );
  expect(asked.filter((path) => path === '/item/0')).toHaveLength(1);
  expect(readdirSync(cwd).sort()).toEqual(['.sitefold', 'rows.csv', 'shop.ts']);
});

test.each(['SIGINT', 'SIGHUP'])('%s, passed on twice, stops a query at a checkpoint', async (signal) => {
  let isFirstRun = true;
  const interruptTwice = async () => {
    isFirstRun = false;
    for (const _ of [1, 2]) await setTimeout(2, interrupted.child.kill(signal));
    await interrupted;
  };
  const { origin, asked } = await site(
    shopPages({ pages: 1, items: 3, before: (path) => path === '/item/2' && isFirstRun && interruptTwice() }),
  );
  const { query } = folderWith({ 'shop.ts': shopFile(origin) });
  const args = ['shop.ts', '--delay', '0', '--format', 'csv'];
  const interrupted = query(...args);
  expect(await interrupted).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('same command resumes'),
  });

  expect((await query(...args)).stdout.match(/Item \d/g)).toEqual(['Item 0', 'Item 1', 'Item 2']);
  expect(asked.filter((path) => path === '/list')).toHaveLength(1);
});

test.each([
  ['no query', 'export const x = 1;', 'bad.ts holds no query'],
  ['bad syntax', '\nexport default (;', 'bad.ts:2:16'],
  [
    'a misspelt clause',
    "import { from } from 'sitefold/query';\n\nexport default from().selct({});",
    'bad.ts:3: from(...).selct is not a function',
  ],
])('a file with %s is wrong input', async (_, text, message) => {
  const { code, stderr } = await folderWith({ 'bad.ts': text }).query('bad.ts');
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test('a query whose every request is refused fails, says why, and keeps the earlier file', async () => {
  const { origin, requests } = await site(() => 'private');
  const file = "import { fromCsv } from 'sitefold/query'; export default fromCsv('urls.csv').wget('{url}');";
  const { cwd, query } = folderWith({ 'q.ts': file, 'urls.csv': `url\n${origin}\n`, 'out.csv': 'earlier' });
  const { code, stderr } = await query('q.ts', '--out', 'out.csv');
  expect(readFileSync(join(cwd, 'out.csv'), 'utf8')).toBe('earlier');
  expect([code, stderr, requests]).toEqual([
    1,
    expect.stringContaining('127.0.0.1 is not a public address; see --network'),
    [],
  ]);
});

test('extract --select shows what a query’s selector matches', async () => {
  const { cwd } = folderWith({ 'shop.html': '<p class="price">$<b>5</b></p><p class="price">$6</p>' });
  const { stdout, stderr } = await sitefold(
    ['extract', 'shop.html', '--select', '.price:first', '--format', 'json'],
    { cwd },
  );
  expect([JSON.parse(stdout), stderr]).toEqual([
    { n: 0, text: '$5', code: '<p class="price">$<b>5</b></p>' },
    '1 match.\n',
  ]);
});
