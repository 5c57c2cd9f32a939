import { expect, onTestFinished, test, vi } from 'vitest';
import { from, pruneCache, S, try_, wget } from '../../../query.ts';
import { readRows } from '../../../shared/query/io/row-parts.ts';
import { runPlan } from '../../../shared/query/runtime/runner.ts';
import { systemClock } from '../../../shared/storage/clock.ts';
import { tempFolder } from '../../support/folders.ts';
import { attempt, hostIn, rowsOf, site } from '../runs.ts';

function counter() {
  let count = 0;
  return site(({ path }) => (path === '/robots.txt' ? undefined : String(++count)));
}

/** Runs a query at noon on a day of January 2030, and gives the number on its page. */
function calendarOf(origin) {
  const { cache } = hostIn(tempFolder());
  return async (day, settings = {}) => {
    const shift = Date.parse(`2030-01-${day}T12:00Z`) - Date.now();
    const host = { ...hostIn(tempFolder()), cache, clock: { ...systemClock, now: () => Date.now() + shift } };
    const query = from()
      .fetch(try_(wget(origin)))
      .select({ n: S.toNumber() });
    await runPlan(query.configure({ acceptChange: true, ...settings }).plan, host);
    return (await Array.fromAsync(readRows(host.output)))[0].n;
  };
}

test('every run asks the site, unless it is told to use recent pages, any pages or those of a date', async () => {
  const on = calendarOf((await counter()).origin);
  const week = { cacheDays: 7 };
  expect([await on('10'), await on('11'), await on('17', week), await on('19', week)]).toEqual([1, 2, 2, 3]);
  expect([await on('20', { cacheDays: 0 }), await on('21', week), await on('31', { offline: true })]).toEqual(
    [4, 4, 4],
  );
  const asOf = (time) => on('31', { asOf: time });
  expect([await asOf('2030-01-11'), await asOf('2030-01-11T11:00:00Z'), await asOf('2030-01-09')]).toEqual([
    2,
    1,
    null,
  ]);
});

test('the cache does not go back to the copy of a page that has since gone', async () => {
  let page = '1';
  const on = calendarOf((await site({ '/': () => page })).origin);
  await on('10');
  page = undefined;
  expect([await on('11'), await on('12', { offline: true }), await on('12', { cacheDays: 7 })]).toEqual([
    null,
    null,
    null,
  ]);
});

test.each([
  ['if-none-match', { etag: '"a"' }, [200, 304, 304]],
  ['if-modified-since', { 'last-modified': 'Tue, 03 Mar 2020 10:00:00 GMT' }, [200, 304, 304]],
  ['if-modified-since', { 'last-modified': 'Tue, 03 Mar 2099 10:00:00 GMT' }, [200, 200, 200]],
  ['if-none-match', { etag: '"a"', 'cache-control': 'no-store' }, [200, 200, 200]],
])('a later run asks %s of a page with %j, and the site answers %j', async (condition, headers, expected) => {
  const statuses = [];
  const { origin } = await site({
    '/': (seen) => {
      statuses.push(seen.headers[condition] === Object.values(headers)[0] ? 304 : 200);
      return { status: statuses.at(-1), headers, body: 'same' };
    },
  });
  const query = from().wget(origin).select({ text: S.text, status: S.status });
  const cacheDir = tempFolder();
  for (const _ of expected)
    expect(await rowsOf(query, { cacheDir })).toEqual([{ text: 'same', status: 200 }]);
  expect(statuses).toEqual(expected);
});

test.each([
  [0.5, {}, ['old', 'new'], 'resuming after 1 rows'],
  [24, {}, ['new', 'new'], 'starting again'],
  [24, { resume: true }, ['old', 'new'], 'resuming after 1 rows'],
])('%d hours after a failure, a run with %j gives %j', async (hours, options, expected, notice) => {
  let night = 'old';
  const { origin } = await site(({ path }) =>
    path === '/1' || (path === '/2' && night === 'new') ? night : undefined,
  );
  const query = from([1, 2]).wget(`${origin}/{_}`).select({ text: S.text });
  const { folder: cacheDir } = await attempt(query);
  night = 'new';
  const shift = hours * 3_600_000;
  const clock = vi.spyOn(systemClock, 'now').mockImplementation(() => Date.now() + shift);
  onTestFinished(() => clock.mockRestore());
  const { rows, notices } = await attempt(query, { cacheDir, ...options });
  expect([rows.map(({ text }) => text), notices]).toEqual([expected, [expect.stringContaining(notice)]]);
});

test('pruning deletes the pages and the unfinished runs that are older than it is told', async () => {
  const { origin } = await site({ '/1': 'page' });
  const { folder } = await attempt(from([1, 2]).wget(`${origin}/{_}`));
  expect(await pruneCache(1, folder)).toMatchObject({ results: 0, runs: 0 });
  expect(await pruneCache(0, folder)).toMatchObject({ results: 1, runs: 1 });
  await expect(rowsOf(from().wget(`${origin}/1`), { cacheDir: folder, offline: true })).rejects.toThrow(
    'is not in the cache',
  );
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
  [{ cacheDays: 1, concurrency: 1 }, {}, 2],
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
  await attempt(second, { cacheDir: first.folder, cacheDays: 1, metrics: first.metrics });
  expect(first.metrics).toMatchObject({ rows: 3, pagesFromWeb: 2, pagesFromCache: 1 });
});
