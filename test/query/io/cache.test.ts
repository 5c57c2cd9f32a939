import { expect, test } from 'vitest';
import { from, S, try_, wget } from '../../../query.ts';
import { readRows } from '../../../shared/query/io/row-parts.ts';
import { runPlan } from '../../../shared/query/runtime/runner.ts';
import { systemClock } from '../../../shared/storage/clock.ts';
import { tempFolder } from '../../support/folders.ts';
import { attempt, hostIn, rowsOf, site } from '../runs.ts';

function counter() {
  let count = 0;
  return site(({ path }) => (path === '/robots.txt' ? undefined : String(++count)));
}

test('pages last seven days, and can be read offline or as of a date', async () => {
  const { origin } = await counter();
  const { cache } = hostIn(tempFolder());
  const on = async (day, settings = {}) => {
    const shift = Date.parse(`2030-01-${day}T12:00Z`) - Date.now();
    const host = { ...hostIn(tempFolder()), cache, clock: { ...systemClock, now: () => Date.now() + shift } };
    await runPlan(from().wget(origin).select({ n: S.toNumber() }).configure(settings).plan, host);
    return (await Array.fromAsync(readRows(host.output)))[0].n;
  };
  expect([await on('10'), await on('16'), await on('18'), await on('20', { cacheDays: 1 })]).toEqual([
    1, 1, 2, 3,
  ]);
  expect([await on('21', { cacheDays: 0 }), await on('31', { offline: true })]).toEqual([4, 3]);
  expect([await on('31', { asOf: '2030-01-18' }), await on('31', { asOf: '2030-01-18T11:00:00Z' })]).toEqual([
    2, 1,
  ]);
  await expect(on('31', { asOf: '2030-01-09' })).rejects.toThrow('is not in the cache');
});

test('offline makes no request, and try turns a miss into an error page', async () => {
  const { origin, requests } = await counter();
  const rows = await rowsOf(
    from()
      .fetch(try_(wget(origin)))
      .select({ error: S.error }),
    { offline: true },
  );
  expect([rows, requests]).toEqual([
    [{ error: `${origin}/ is not in the cache, and the query is offline` }],
    [],
  ]);
});

test('offline gives the rows of a run in which a link was refused, and a later run asks again', async () => {
  let rules = 'User-agent: *\nDisallow: /closed';
  const { origin } = await site({
    '/robots.txt': () => rules,
    '/': '<a href="closed">a</a>',
    '/closed': 'in',
  });
  const query = from().wget(origin).wgetJoin(S('a')).select({ text: S.text });
  const cacheDir = tempFolder();
  expect(await rowsOf(query, { cacheDir })).toEqual([{ text: null }]);
  expect(await rowsOf(query, { cacheDir, offline: true })).toEqual([{ text: null }]);
  rules = 'User-agent: *';
  expect(await rowsOf(query, { cacheDir })).toEqual([{ text: 'in' }]);
});

test.each([
  [{}, {}, 2],
  [{ cacheDays: 0, concurrency: 1 }, {}, 2],
  [{ optimizer: 'narrow', concurrency: 1 }, {}, 4],
  [{}, { optimizer: 'narrow' }, 4],
])('with %j and %j, four rows of two chains make %i requests', async (settings, options, requests) => {
  const { origin, asked } = await counter();
  expect(await rowsOf(from(['a', 'b', 'a', 'a']).wget(`${origin}/{_}`, options), settings)).toHaveLength(4);
  expect(asked).toHaveLength(requests);
});

test('metrics are a query’s own, or shared', async () => {
  const { origin } = await counter();
  const first = await attempt(from(['a']).wget(`${origin}/{_}`));
  const second = from(['a', 'b']).wget(`${origin}/{_}`);
  expect(first.metrics).toEqual({
    rows: 1,
    pagesFromWeb: 1,
    pagesFromCache: 0,
    failures: 0,
    refusals: 0,
    browsersStarted: 0,
  });
  await attempt(second, { cacheDir: first.folder, metrics: first.metrics });
  expect(first.metrics).toMatchObject({ rows: 3, pagesFromWeb: 2, pagesFromCache: 1 });
});
