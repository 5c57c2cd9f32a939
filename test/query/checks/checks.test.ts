import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { A, column, from, loop, paginate, runQuery, S, try_, wget } from '../../../query.ts';
import { tempFolder } from '../../support/folders.ts';
import { attempt, rowsOf, site } from '../runs.ts';

/** A list whose size and markup a test changes between runs. */
async function shop() {
  const state = { count: 10, name: 'price' };
  const item = (_, id) => `<li><b>${id}</b><i class="${state.name}">${id === 3 ? 'Ask us' : `$${id}.50`}</i>`;
  const { origin } = await site({ '/': () => Array.from({ length: state.count }, item).join('') });
  const list = from().wget(origin);
  const query = list.flatSelect(S('li'), { id: A('b').text, price: A('.price').text.toNumber() });
  return { state, origin, list, query };
}

test('the report counts the values of each column, and those that could not be converted', async () => {
  expect((await attempt((await shop()).query)).report).toMatchObject({
    rows: 10,
    filled: { id: 10, price: 9 },
    conversions: [{ place: 'price', name: 'toNumber', count: 1, example: 'Ask us' }],
  });
});

describe('against the last good run', () => {
  test.each([
    [{ name: 'cost' }, 'the column price is empty, and the last good run filled 9 of 10'],
    [{ count: 2 }, 'there are 2 rows, and the last good run had 10'],
  ])('the change %j fails until it is accepted', async (change, message) => {
    const { state, query } = await shop();
    const { folder: cacheDir } = await attempt(query);
    Object.assign(state, change);
    for (const _ of [1, 2]) await expect(rowsOf(query, { cacheDir })).rejects.toThrow(message);
    await rowsOf(query, { cacheDir, acceptChange: true });
    expect(await rowsOf(query, { cacheDir })).toHaveLength(state.count);
  });

  test.each(['csv', 'jsonl', 'parquet'])(
    'a good %s file stays, even when the cache is gone',
    async (format) => {
      const { state, query } = await shop();
      const folder = tempFolder();
      const [path, cacheDir] = [join(folder, `prices.${format}`), join(folder, 'cache')];
      const write = () => runQuery(query, { cacheDir, delay: 0 }).writeTo(path);
      await write();
      const good = readFileSync(path);
      rmSync(cacheDir, { recursive: true });
      state.name = 'cost';
      await expect(write()).rejects.toThrow('the column price is empty');
      expect(readFileSync(path)).toEqual(good);
      state.name = 'price';
      await write();
    },
  );

  test('a few rows fewer, or errors that are gone, are no change', async () => {
    const { state, query } = await shop();
    const { folder: cacheDir } = await attempt(query);
    state.count = 7;
    expect(await rowsOf(query, { cacheDir })).toHaveLength(7);

    let page;
    const { origin } = await site({ '/': () => page });
    const errors = from()
      .fetch(try_(wget(origin)))
      .select({ error: S.error });
    await rowsOf(errors, { cacheDir });
    page = 'back';
    expect(await rowsOf(errors, { cacheDir })).toEqual([{ error: null }]);
  });
});

test('a join that matches nothing anywhere fails with its selector, unless it says that it may', async () => {
  const { list } = await shop();
  const message = 'clause 2 (join): a.itme matched nothing on any page';
  await expect(rowsOf(list.wgetJoin(S('a.itme')).flatten(S('p')))).rejects.toThrow(`${message}. If`);
  expect(await attempt(list.wgetJoin(S('a.itme'), { joinType: 'leftOuter' }))).toMatchObject({
    rows: [{}],
    notices: [message],
  });
  expect(await rowsOf(list.wgetJoin(S('a.itme'), { joinType: 'inner' }).expect({ minRows: 0 }))).toEqual([]);
});

test('a join whose items give no URL fails with its selector', async () => {
  await expect(rowsOf((await shop()).list.join(S('li'), wget(A.href)))).rejects.toThrow(
    'clause 2 (join): li matched, but gave no URL for any row',
  );
});

test('a list that a server fault or robots.txt cuts short fails the query', async () => {
  const { origin } = await site({
    '/robots.txt': 'User-agent: *\nDisallow: /2',
    '/': '<a href="/2">Next</a>',
    '/down': { status: 500 },
  });
  const after = (action) => rowsOf(from().fetch([wget(origin), action]));
  await expect(after(paginate())).rejects.toThrow('paging stopped after 1 pages');
  await expect(after(loop(wget(`${origin}/down`)))).rejects.toThrow('a loop was cut short');
});

test('paging that never finds a next page is reported', async () => {
  const { list, origin } = await shop();
  const paged = from().fetch([wget(origin), paginate('a.nxt')]);
  expect([(await attempt(list.wgetExplore(S('a.nxt')))).notices, (await attempt(paged)).notices]).toEqual([
    ['clause 2 (explore): a.nxt led to no further page'],
    ['clause 1 (fetch): paginate(a.nxt) led to no further page'],
  ]);
});

test('expect holds rows to required columns, a least count and a unique key', async () => {
  const { query, origin } = await shop();
  const messageOf = async (expecting) => (await attempt(expecting)).error?.message;
  expect([
    await messageOf(query.expect({ required: 'id', minRows: 10, unique: ['id', 'price'] })),
    await messageOf(query.expect({ required: ['id', 'price'] })),
    await messageOf(query.expect({ minRows: 11 })),
    await messageOf(from([1, 2, 1]).expect({ unique: '_' })),
  ]).toEqual([
    undefined,
    `clause 3 (expect): row 4, from ${origin}/, has no price`,
    'clause 3 (expect): at least 11 rows were expected, and 10 came',
    'clause 1 (expect): row 3 repeats _ 1',
  ]);
});

test('a number that is compared with text, and a constant filter, are mistakes', async () => {
  const prices = from(['$12.00']);
  await expect(rowsOf(prices.filter(column('_').gt(11)))).rejects.toThrow(
    'clause 1 (filter): the text "$12.00" is compared with the number 11',
  );
  await expect(rowsOf(prices.filter(column('_') === 'x'))).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining('clause 1 (filter): the condition is the same for every row'),
  });
});
