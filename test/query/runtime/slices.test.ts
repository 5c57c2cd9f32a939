import { expect, test } from 'vitest';
import { A, column, from, S } from '../../../query.ts';
import { readRows } from '../../../shared/query/io/row-parts.ts';
import { runPlan, runSlice } from '../../../shared/query/runtime/runner.ts';
import { tempFolder } from '../../support/folders.ts';
import { attempt, hostIn, rowsOf, shopPages, site } from '../runs.ts';

const range = (length) => Array.from({ length }, (_, n) => n);

async function busyQuery() {
  const shops = [
    await site(shopPages({ pages: 3, items: 3 })),
    await site(shopPages({ pages: 4, items: 3 })),
  ];
  return from(shops.map(({ origin }) => origin))
    .wget('{_}/list')
    .wgetExplore(S('a.next'), { ordinalKey: 'path' })
    .wgetJoin(S('a.item'))
    .select({ title: S('h1').text })
    .distinctBy('title')
    .limit(11);
}

test('a query that is paused after every few pages gives the rows of an unbroken one', async () => {
  const query = await busyQuery();
  const host = hostIn(tempFolder());
  const put = host.cache.put.bind(host.cache);
  let slices = 0;
  for (let outcome; outcome?.kind !== 'done'; slices++) {
    const pause = new AbortController();
    let pages = 0;
    host.cache.put = (key, body) => put(key, body).then(() => ++pages > 3 && pause.abort());
    outcome = await runPlan(query.plan, { ...host, signal: pause.signal });
  }
  expect(slices).toBeGreaterThan(3);
  const rows = await Array.fromAsync(readRows(host.output));
  expect(rows).toEqual(await rowsOf(query));
  expect(rows.map(({ title }) => title)).toEqual(range(11).map((n) => `Item ${n}`));
  expect(await runPlan(query.plan, host)).toMatchObject({
    rows: 11,
    columns: [{}, { type: 'array<bigint>' }, { type: 'string' }],
  });
});

test('a store that fails ends the slice, and is not the query’s fault', async () => {
  const query = await busyQuery();
  const host = hostIn(tempFolder());
  const put = host.cache.put.bind(host.cache);
  let puts = 0;
  host.cache.put = (key, body) => (++puts === 9 ? Promise.reject(new Error('Slow down')) : put(key, body));
  await expect(runPlan(query.plan, host)).rejects.toMatchObject({ name: 'Error', message: 'Slow down' });
  await runPlan(query.plan, host);
  expect(await Array.fromAsync(readRows(host.output))).toEqual(await rowsOf(query));
});

test.each([
  ['join', (query) => query.wgetJoin(S('a.item')), 3],
  ['explore', (query) => query.wgetExplore(S('a')), 4],
])('a %s that failed goes on from the failed row once the site is mended', async (_, extend, count) => {
  const pages = shopPages({ pages: 1, items: 3 });
  let isBroken = true;
  const { origin, asked } = await site((seen) =>
    isBroken && seen.path === '/item/1' ? undefined : pages(seen),
  );
  const query = extend(from().wget(`${origin}/list`)).select({ uri: S.uri });
  const { error, folder } = await attempt(query);
  expect(error.name).toBe('QueryError');
  isBroken = false;
  expect(new Set((await rowsOf(query, { cacheDir: folder })).map(({ uri }) => uri)).size).toBe(count);
  expect(asked.filter((path) => path === '/item/0')).toHaveLength(1);
});

test('rows spill, and come back in order with their elements', async () => {
  const { origin } = await site({
    '/': range(6000)
      .map((n) => `<i>${n}</i>`)
      .join(''),
  });
  const { plan } = from()
    .wget(origin)
    .flatSelect(S('i'), { n: A.toNumber() })
    .distinctBy(column('n').mod(5000));
  const host = hostIn(tempFolder());
  const pause = new AbortController();
  for await (const { kind } of runSlice(plan, { ...host, signal: pause.signal }))
    if (kind === 'rows') pause.abort();
  expect((await Array.fromAsync(host.work.list('spill/'))).length).toBeGreaterThan(2);
  await runPlan(plan, host);
  expect((await Array.fromAsync(readRows(host.output))).map(({ n }) => n)).toEqual(range(5000));
});

test('a program can stop a run, and the next one gives all the rows', async () => {
  const stop = new AbortController();
  const { origin, asked } = await site(({ path }) =>
    path === '/2' && !stop.signal.aborted ? new Promise(() => stop.abort()) : path,
  );
  const query = from(range(4)).wget(`${origin}/{_}`).configure({ concurrency: 1 });
  const cacheDir = tempFolder();
  expect((await attempt(query, { cacheDir, signal: stop.signal })).error.name).toBe('AbortError');
  expect(await rowsOf(query, { cacheDir })).toEqual(range(4).map((_) => ({ _ })));
  expect(asked).toEqual(['/0', '/1', '/2', '/2', '/3']);
});
