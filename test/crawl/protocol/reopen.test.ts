import { expect, test } from 'vitest';
import { page } from '../../support/crawls.ts';
import { numbered, simulatedCrawl } from '../simulated-crawl.ts';

const PAGES = {
  '/': page('home', ['/news/1', '/shop/1', '/about']),
  '/news/1': page('news', ['/news/2']),
  '/news/2': page('more news'),
  '/shop/1': page('shop', ['/shop/2']),
  '/shop/2': page('more shop'),
  '/about': page('about'),
};
const site = (url) => PAGES[new URL(url).pathname];
const pathsOf = (urls) => urls.map((url) => new URL(url.url ?? url).pathname);
const urlsWith = ({ outcomes }, wanted) => Object.keys(outcomes).filter((url) => outcomes[url] === wanted);

test('URLs that are waiting at a budget are queued, and changed patterns decide on them and on those left out', async () => {
  const crawl = simulatedCrawl(site);
  const seeds = ['http://patterns.test/'];
  const first = await crawl.run(seeds, { exclude: ['news'], maxPages: 1 });
  expect(pathsOf(urlsWith(first, 'queued'))).toEqual(['/about', '/shop/1']);

  const second = await crawl.run(seeds, { exclude: ['shop'] });
  expect(pathsOf(second.requests).sort()).toEqual(['/about', '/news/1', '/news/2']);
  expect(pathsOf(urlsWith(second, 'excluded'))).toEqual(['/shop/1']);

  const third = await crawl.run(seeds);
  expect(pathsOf(third.requests)).toEqual(['/shop/1', '/shop/2']);
  expect(urlsWith(third, 'ok')).toHaveLength(6);
});

test('added seeds are crawled once each, and a later command has to repeat them', async () => {
  const crawl = simulatedCrawl(site);
  const seeds = ['http://one.test/', 'http://two.test/', 'http://three.test/'];
  await crawl.run(seeds.slice(0, 1), { lanes: 2 });
  await crawl.run(seeds.slice(0, 2));
  const { documents, requests } = await crawl.run(seeds.toReversed());

  expect(documents).toHaveLength(18);
  expect(requests.filter(({ url }) => !url.includes('three'))).toEqual([]);
  expect((await crawl.run(seeds)).reopened).toBe(false);
});

test('a new delay holds for a crawl that is under way, also in the middle of a long wait', async () => {
  const { documents, requests } = await simulatedCrawl(site).run(
    ['http://paced.test/'],
    { delay: 3_000_000 },
    async ({ user, time, start }) => {
      await time.sleep(30_000);
      await user.reopen({ ...start, settings: { ...start.settings, delay: 2000 } });
    },
  );

  expect(documents).toHaveLength(6);
  expect(requests.at(-1).at).toBeLessThan(90);
  for (const [index, { at }] of requests.slice(1).entries())
    expect(at - requests[index].at).toBeGreaterThanOrEqual(2);
});

test('the time between two runs does not count against --max-minutes', async () => {
  const crawl = simulatedCrawl((url) => (/\/\d*$/.test(url) ? page(url, numbered(9)) : 404));
  const seeds = ['http://timed.test/'];
  const first = await crawl.run(seeds, { delay: 15_000, maxMinutes: 1 });
  expect(first.status.limitsReached).toEqual(['maxMinutes']);
  expect(first.documents.length + urlsWith(first, 'queued').length).toBe(10);

  await crawl.wait(36_000);
  expect((await crawl.run(seeds, { delay: 15_000, maxMinutes: 5 })).documents).toHaveLength(10);
});

test('a stop gives an outcome also to the URLs that are on their way to another lane', async () => {
  const others = numbered(8, (number) => `http://other${number}.test/`);
  const { outcomes, documents } = await simulatedCrawl(
    (url) => {
      if (!url.startsWith('http://stopped.test')) return 'silence';
      return url.endsWith('/') ? page('home', [...others, '/slow']) : url.endsWith('/slow') ? 'silence' : 404;
    },
    { turnMs: 600_000 },
  ).run(['http://stopped.test/'], { scope: 'any', lanes: 4 }, async ({ user, time }) => {
    await time.sleep(20_000);
    await user.stop();
  });

  expect(documents).toHaveLength(1);
  expect(others.map((url) => outcomes[url])).toEqual(Array(8).fill('queued'));
});

test("a page's nofollow is named as the reason for its links, until another page or a seed leads to them", async () => {
  const nofollow = '<meta name="robots" content="nofollow">';
  const pages = {
    '/': page('home', ['/a', '/b', 'http://elsewhere.test/'], nofollow),
    '/a': page('a', ['/b', '/history']),
    '/b': page('b'),
    '/history': page('history', ['/old'], '<meta name="robots" content="none">'),
  };
  const crawl = simulatedCrawl((url) => pages[new URL(url).pathname]);
  const first = await crawl.run(['http://barred.test/']);
  expect(first.documents).toHaveLength(1);
  expect(pathsOf(urlsWith(first, 'nofollow'))).toEqual(['/a', '/b']);

  const second = await crawl.run(['http://barred.test/', 'http://barred.test/a']);
  expect(Object.values(second.outcomes)).toEqual(['ok', 'ok', 'ok', 'noindex']);
  expect(second.texts).toContain('/history noindex 200 nofollow too; links not followed: 1');
});
