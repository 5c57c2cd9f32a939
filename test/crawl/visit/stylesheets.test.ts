import { expect, test } from 'vitest';
import { numbered, simulatedCrawl } from '../simulated-crawl.ts';

const link = (href, media = 'all') => `<link rel=stylesheet href="${href}" media="${media}">`;
const CSS = [200, [['content-type', 'text/css']], 'p{margin:0}'];

/** Crawls one page a site, and gives the requests for stylesheets. */
async function stylesheetRequests(seeds, links, robots = '') {
  const { requests, documents } = await simulatedCrawl((url) => {
    if (seeds.includes(url)) return `${links.join('')}<p>The page at ${url}`;
    return url.endsWith('/robots.txt') ? robots : url.includes('css') ? CSS : 404;
  }).run(seeds, { render: 'miss', js: 'never', lanes: 1 });
  expect(documents).toHaveLength(seeds.length);
  return requests.filter(({ url }) => url.includes('css'));
}

const gapsOf = (requests) => requests.slice(1).map(({ at }, index) => at - requests[index].at);

test('a page with 70 stylesheets gets 60 of them, one at a time at an eighth of the delay', async () => {
  const requests = await stylesheetRequests(
    ['http://many.test/'],
    numbered(70, (sheet) => link(`/${sheet}.css`)),
  );
  const gaps = gapsOf(requests).sort((a, b) => a - b);

  expect(requests).toHaveLength(60);
  expect(gaps[0]).toBeGreaterThanOrEqual(0.125);
  expect(requests.at(-1).at - requests[0].at).toBeLessThan(30);
});

test('stylesheets keep to robots.txt and to the whole of its Crawl-delay', async () => {
  const links = ['/a.css', '/private/b.css', '/c.css', '/d.css'].map((href) => link(href));
  const robots = 'User-agent: *\nCrawl-delay: 3\nDisallow: /private';
  const requests = await stylesheetRequests(['http://strict.test/'], links, robots);

  expect(requests.map(({ url }) => new URL(url).pathname)).toEqual(['/a.css', '/c.css', '/d.css']);
  expect(Math.min(...gapsOf(requests))).toBeGreaterThanOrEqual(3);
});

test('sites share a stylesheet, and none that cannot change the layout is asked for', async () => {
  const requests = await stylesheetRequests(
    numbered(3, (site) => `http://themed-${site}.test/`),
    [
      link('http://themes.test/wide.css', '(max-width: 1400px)'),
      link('/paper.css', 'print'),
      link('/phone.css', 'only screen and (max-width: 768px)'),
      link('https://fonts.googleapis.com/css2?family=Inter'),
    ],
  );
  expect(requests.map(({ url }) => url)).toEqual(['http://themes.test/wide.css']);
});
