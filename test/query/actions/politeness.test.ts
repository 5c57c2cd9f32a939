import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test, vi } from 'vitest';
import { A, column, defineFunction, from, S, template, wget } from '../../../query.ts';
import { runPlan } from '../../../shared/query/runtime/runner.ts';
import { tempFolder } from '../../support/folders.ts';
import { attempt, hostIn, rowsOf, site } from '../runs.ts';

/** The pauses between a site's requests for three pages. */
async function gaps(robots, answer, options) {
  const times = [];
  const { origin } = await site(({ path }) =>
    path === '/robots.txt' ? robots : answer(times.push(performance.now())),
  );
  await rowsOf(from([1, 2, 3]).wget(`${origin}/{_}`), options);
  return times.slice(1).map((time, index) => time - times[index]);
}

describe('politeness', () => {
  test('the longer of the delay and Crawl-delay holds', async () => {
    const robots = (seconds) => `User-agent: *\nCrawl-delay: ${seconds}`;
    const both = await Promise.all([
      gaps(robots(0.2), () => 'ok', { delay: 0 }),
      gaps(robots(0.01), () => 'ok', { delay: 200 }),
    ]);
    expect(Math.min(...both.flat())).toBeGreaterThan(198);
  });

  test('no request goes to a host until its Retry-After has passed', async () => {
    const [first] = await gaps(
      undefined,
      (count) => (count === 1 ? { status: 429, headers: { 'retry-after': '1' } } : 'ok'),
      { retries: 0 },
    );
    expect(first).toBeGreaterThan(998);
  });

  test('a host that asks for hours is not asked again', async () => {
    const { origin, asked } = await site(({ path }) =>
      path === '/robots.txt' ? '' : { status: 429, headers: { 'retry-after': '7200' } },
    );
    const { error } = await attempt(from([1, 2]).wget(`${origin}/{_}`));
    expect([error.message, asked.length]).toEqual([
      expect.stringContaining('asks for a wait of 120 minutes'),
      1,
    ]);
  });

  test('what robots.txt forbids gives no page, also behind a redirect', async () => {
    const { origin, asked } = await site({
      '/robots.txt': 'User-agent: *\nDisallow: /closed',
      '/open': 'open',
      '/moved': { status: 301, headers: { location: '/closed/2' } },
    });
    const { rows, metrics } = await attempt(
      from(['open', 'closed', 'moved']).wget(`${origin}/{_}`).select({ text: S.text }),
    );
    expect([rows.map(({ text }) => text), metrics.refusals, asked.sort()]).toEqual([
      ['open', null, null],
      2,
      ['/moved', '/open'],
    ]);
  });

  test('no page is fetched while robots.txt answers 503', async () => {
    const { origin, asked } = await site(({ path }) => (path === '/robots.txt' ? { status: 503 } : 'ok'));
    const { error } = await attempt(from().wget(origin), { retries: 0 });
    expect([error.message, asked]).toEqual([expect.stringContaining('robots.txt answers 503'), []]);
  });
});

describe('the guard', () => {
  test('a host and port that the query states is open, and one that only a page names is not', async () => {
    const other = await site(() => 'private');
    const { port } = await site({
      '/': `<a href="${other.origin}/">a</a> <a href="/moved">b</a> <a href="/own">c</a>`,
      '/moved': { status: 302, headers: { location: other.origin } },
      '/own': 'own',
    });
    const query = from([{ port }]).wget('http://127.0.0.1:{port}/').wgetJoin(S('a')).select({ text: S.text });
    expect((await rowsOf(query, { network: 'public' })).map(({ text }) => text)).toEqual([null, null, 'own']);
    expect(other.requests).toEqual([]);
  });

  const same = defineFunction('same', (value) => value);

  test.each([
    ['a link', (q) => q.wgetJoin(S('a'))],
    ['explore', (q) => q.wgetExplore(S('a'))],
    ['a column', (q) => q.select({ url: S('a').href }).wget('{url}')],
    ['a replaced column', (q) => q.select({ own: S('a').href }, { existing: 'replace' }).wget('{own}')],
    [
      'a list',
      (q) =>
        q
          .select({ urls: S('a').hrefs })
          .flatten('urls')
          .wget(column('urls')),
    ],
    ['a function', (q) => q.join(S('a'), wget(same(A.attr('href'))))],
    ['a part of a template', (q) => q.wget(template`file://${S('p').text}`)],
    ['a redirect', (q) => q.wget('{own}/moved')],
  ])('a page cannot lead to a file through %s', async (_, follow) => {
    const path = join(tempFolder(), 'private.txt');
    writeFileSync(path, 'classified');
    const { origin } = await site({
      '/': `<a href="${pathToFileURL(path)}">link</a><p>${path}</p>`,
      '/moved': { status: 302, headers: { location: String(pathToFileURL(path)) } },
    });
    const { rows, error } = await attempt(
      follow(from([{ own: origin }]).wget('{own}')).select({ text: S.text }),
    );
    expect([rows.length, error]).toEqual([1, undefined]);
    expect(rows[0].text ?? '').not.toContain('classified');
  });

  test('a page cannot lead to a bucket', async () => {
    const { origin } = await site({ '/': '<a href="s3://bucket/key">link</a>' });
    const notices = [];
    const readLocation = vi.fn();
    await runPlan(from().wget(origin).wgetJoin(S('a')).plan, {
      ...hostIn(tempFolder()),
      readLocation,
      notify: (text) => notices.push(text),
    });
    expect(notices).toEqual(['no page: a URL that comes from a page may not start with s3:']);
    expect(readLocation).not.toHaveBeenCalled();
  });

  test('requests go through the proxy', async () => {
    const target = await site(() => 'direct');
    const proxy = await site(() => 'proxied');
    expect(
      await rowsOf(from().wget(target.origin).select({ text: S.text }), { proxy: proxy.origin }),
    ).toEqual([{ text: 'proxied' }]);
  });
});
