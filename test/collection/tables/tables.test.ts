import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { runTables } from '../../../cli/tables-run.ts';
import { startViewer } from '../../../cli/viewer/server.ts';
import { furnitureShop } from '../../../examples/shop/server.js';
import { FIXTURES } from '../../../harness/fixture-site.ts';
import { A, from, fromCollection, runQuery, S } from '../../../query.ts';
import { openDatabase } from '../../../shared/collection/database.ts';
import { crawl } from '../../support/crawls.ts';
import { serve, servePages } from '../../support/servers.ts';

const folder = mkdtempSync(join(tmpdir(), 'sitefold-test-'));
const out = join(folder, 'shop');
let origin;

beforeAll(async () => {
  await using server = createServer(furnitureShop);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  origin = `http://127.0.0.1:${server.address().port}`;
  await crawl([`${origin}/`], {}, { out });
});
afterAll(() => rmSync(folder, { recursive: true }));

function printed(stream = 'log') {
  const spy = vi.spyOn(console, stream).mockImplementation(() => {});
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.join('\n');
}

async function exported(name, given, flags = {}) {
  printed('error');
  await runTables(out, given, { ...flags, out: join(folder, name) });
  return readFileSync(join(folder, name), 'utf8').trim().split('\n');
}

test('the list names the products first, with their columns and a sample row', async () => {
  const text = printed();
  await runTables(out, [], {});
  expect(text()).toContain(`1. product: 30 rows from 30 pages of ${origin}`);
  expect(text()).toContain('2. items: 30 rows from 3 pages');
  expect(text()).toMatch(/Item no\. +GR-10\d\d\n/);
});

test('a table is exported with a column for each field, in the order of the page', async () => {
  const lines = await exported('product.csv', ['product']);
  expect(lines[0]).toBe('url,title,old_price,price,Item no.,availability,Maker,Wood,Finish,Weight');
  expect(lines).toContain(
    `${origin}/products/oak-shelf,Oak shelf,,$253.00,GR-1003,In stock,Kiso Works,Oak,,18 kg`,
  );
  expect(lines).toHaveLength(31);
});

test('Parquet and JSON Lines hold the same rows', async () => {
  const lines = await exported('items.jsonl', ['items']);
  await exported('items.parquet', ['2']);
  const database = await openDatabase(folder);
  const rows = await (await database.connect()).runAndReadAll(`FROM '${join(folder, 'items.parquet')}'`);
  database.closeSync();
  expect(rows.getRowObjectsJS()).toEqual(lines.map((line) => JSON.parse(line)));
  expect(JSON.parse(lines[0])).toEqual({
    page_url: `${origin}/`,
    title: 'Oak stool',
    price: '$179.00',
    url: `${origin}/products/oak-stool`,
  });
});

test.each([
  ['as it stands', ['cost=$179.00', 'name=Oak stool']],
  ['with the words around it', ['cost=Our price: $179.00', 'name=Oak stool | Grain']],
  [
    'with a decimal comma or a long label',
    ['cost=179,00', 'name=The name under which this piece of furniture is sold here: Oak stool'],
  ],
  ['as it is typed', ['cost=179', 'name= oak  STOOL']],
])('one example, %s, picks and names the columns of all pages like it', async (_, examples) => {
  const lines = await exported('like.csv', examples, { like: `${origin}/products/oak-stool#top` });
  expect([lines[0], lines.length]).toEqual(['url,cost,name', 31]);
  expect(lines).toContain(`${origin}/products/oak-table,$216.00,Oak table`);
});

test('the values that did not fit into a record are in its row, and an example may name one', async () => {
  const names = ['ash', 'elm', 'oak'];
  const rows = (at) =>
    Array.from({ length: 70 }, (_, row) => `<dt>Measure ${row}<dd>${100 * at + row} mm`).join('');
  const site = await servePages(
    Object.fromEntries(
      names.map((name, at) => [`/${name}`, `<title>${name}</title><h1>${name}</h1><dl>${rows(at)}</dl>`]),
    ),
  );
  const long = await crawl(names.map((name) => `${site.origin}/${name}`));
  printed('error');
  await runTables(long.out, ['wood=elm', 'last=169 mm'], {
    like: `${site.origin}/elm`,
    out: join(folder, 'long.csv'),
  });
  expect(readFileSync(join(folder, 'long.csv'), 'utf8')).toContain(`${site.origin}/oak,oak,269 mm`);
  await runTables(long.out, ['page'], { out: join(folder, 'long.jsonl') });
  const [first] = readFileSync(join(folder, 'long.jsonl'), 'utf8').split('\n');
  expect(Object.keys(JSON.parse(first))).toHaveLength(72);
});

test('a bare number finds the rating that opens with it, and the CSV file is safe to open in a spreadsheet', async () => {
  const names = ['=1+1', 'Größe 7', 'Oak'];
  const page = (name, at) =>
    `<meta charset=utf-8><title>${name}</title><h1>${name}</h1><dl><dt>Rating<dd>4.${at} out of 5 stars</dl>`;
  const site = await servePages(Object.fromEntries(names.map((name, at) => [`/${at}`, page(name, at)])));
  const rated = await crawl(names.map((_, at) => `${site.origin}/${at}`));
  const flags = { like: `${site.origin}/1`, out: join(folder, 'rated.csv') };
  printed('error');
  await runTables(rated.out, ['name=Größe 7', 'rating=4.1'], flags);
  const text = readFileSync(flags.out, 'utf8');
  expect(text).toMatch(/^\ufeffurl,name,rating\n/);
  expect(text).toContain(`${site.origin}/0,'=1+1,4.0 out of 5 stars`);
  for (const example of ['rating=5', 'price=7'])
    await expect(runTables(rated.out, [example], flags)).rejects.toThrow('No field');
});

test("an example from a listing's item gives all items", async () => {
  const lines = await exported('cards.csv', ['name=Oak shelf'], { like: `${origin}/` });
  expect([lines[0], lines.length]).toEqual(['page_url,name', 31]);
});

test.each([
  [
    ['cost=79.00'],
    { like: '/products/oak-stool' },
    /No field .* has the value "79.00".*"price": "\$179.00"/s,
  ],
  [['cost='], { like: '/products/oak-stool' }, 'single quotes'],
  [['cost=1'], { like: '/none' }, 'is no document of this collection'],
  [['cost=1'], {}, '--like URL'],
  [['chairs'], {}, 'There is no table chairs. The largest are: product, items.'],
  [['product'], { out: 'product.xlsx' }, 'Name --out .csv'],
  [['product'], { out: join(out, 'tables/product.csv') }, "among a collection's own files"],
])('a mistake is named: %j %j', async (given, { like, ...flags }, message) => {
  await expect(runTables(out, given, { ...flags, like: like && origin + like })).rejects.toThrow(message);
});

test('a collection from before `fields` says how to get them', async () => {
  await expect(runTables(join(FIXTURES, 'format-1/collection'), [], {})).rejects.toThrow(/sitefold build/);
});

const rowsOf = (query) =>
  Array.fromAsync(runQuery(query, { network: 'loopback', delay: 0, cacheDir: join(folder, 'cache') }));

test('a query over the collection reads the fields that the whole site gave', async () => {
  const pages = (where) => fromCollection(out, { where });
  expect(
    await rowsOf(pages("url LIKE '%oak-table'").select({ stock: S.field('availability'), all: S.fields })),
  ).toMatchObject([
    { stock: 'In stock', all: { title: 'Oak table', old_price: '$256.00', price: '$216.00' } },
  ]);
  const items = await rowsOf(
    pages("url NOT LIKE '%products%'").flatSelect(S.items, { name: A('title').text }),
  );
  expect(new Set(items.map(({ name }) => name)).size).toBe(30);
});

test('a query over a live page reads what that page tells by itself', async () => {
  const live = await serve(furnitureShop);
  const query = from([{}])
    .wget(`${live.origin}/products/oak-stool`)
    .select({ price: S.field('price').toNumber(), maker: S.field('maker'), stock: S.field('availability') });
  expect(await rowsOf(query)).toMatchObject([{ price: 179, maker: 'Nordholm', stock: null }]);
});

test('the viewer lists the tables, shows one, and gives it as CSV', async () => {
  await using viewer = await startViewer(out, { port: 0 });
  const text = async (path) => (await fetch(new URL(path, viewer.url))).text();
  expect(await text('/tables')).toContain('href="/tables?site=0000001&amp;name=product"');
  expect(await text('/tables?site=0000001&name=product')).toMatch(/<th[^>]*>Maker<.*Fell &amp; Dale/s);
  expect((await text('/tables?site=0000001&name=product&format=csv')).trimEnd().split('\n')).toHaveLength(31);
  expect(await text('/tables?site=0000001&template=none')).toContain('No table was found');
});
