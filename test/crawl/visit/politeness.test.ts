import { expect, test } from 'vitest';
import { crawl, page, pageRequests, redirect, respond } from '../../support/crawls.ts';
import { serve, servePages } from '../../support/servers.ts';
import { simulatedCrawl } from '../simulated-crawl.ts';

const two = { '/': page('home', ['/a']), '/a': page('a') };

const pathOf = (url) => new URL(url).pathname;
const requestsTo = ({ requests }, host) =>
  requests.filter(({ url }) => url.startsWith(`http://${host}.test/`));
const pathsOn = ({ documents }, host) => documents.filter((url) => url.includes(`//${host}.`)).map(pathOf);
const gapsOn = (run, host) =>
  requestsTo(run, host).flatMap(({ at }, index, all) => (index > 0 ? at - all[index - 1].at : []));
const seedsOf = (...hosts) => hosts.map((host) => `http://${host}.test/`);

test('no page is fetched while robots.txt answers 503, and all are once it recovers', async () => {
  let tries = 0;
  const run = await simulatedCrawl((url) => {
    if (url === 'http://down.test/robots.txt') return 500;
    if (url === 'http://recovering.test/') return page('home', ['/a', '/private']);
    if (url !== 'http://recovering.test/robots.txt') return two[pathOf(url)];
    return ++tries <= 3
      ? [503, [], '<pre>\nUser-agent: *\nDisallow: /a\n</pre>']
      : 'User-agent: *\nDisallow: /private';
  }).run(seedsOf('recovering', 'open', 'down'));
  const asked = (host) => requestsTo(run, host).map(({ url }) => pathOf(url));

  expect(asked('recovering').slice(0, 5)).toEqual([...Array(4).fill('/robots.txt'), '/']);
  expect(pathsOn(run, 'recovering')).toEqual(['/', '/a']);
  expect(run.outcomes['http://recovering.test/private']).toBe('robots_disallowed');
  expect(pathsOn(run, 'open')).toEqual(['/', '/a']);
  expect(new Set(asked('down'))).toEqual(new Set(['/robots.txt']));
  expect(run.outcomes['http://down.test/']).toBe('robots_unreachable');
});

test("a redirected robots.txt holds for the host that was asked, and a page's directives hold for the page", async () => {
  const b = await servePages({
    ...two,
    '/robots.txt': 'User-agent: *\nDisallow: /',
    '/a/robots.txt': 'User-agent: *\nAllow: /',
  });
  const hops = Object.fromEntries([1, 2, 3].map((hop) => [`/hop${hop}`, redirect(`/hop${hop + 1}`)]));
  const a = await servePages({
    ...hops,
    '/robots.txt': redirect('/hop1'),
    '/hop4': redirect(`${b.origin}/a/robots.txt`),
    '/': page('home', ['/noindex', '/nofollow', '/header']),
    '/noindex': page('noindex', ['/behind'], '<meta name="ROBOTS" content="NOINDEX">'),
    '/nofollow': page('nofollow', ['/never'], '<meta name="robots" content="nofollow">'),
    '/header': respond(200, { 'x-robots-tag': 'none' }, page('header', ['/never'])),
    '/behind': page('behind'),
  });
  const { paths, fetches } = await crawl([`${a.origin}/`, `${b.origin}/`]);

  expect(paths(a.origin)).toEqual(['/', '/behind', '/nofollow']);
  expect(fetches[`${a.origin}/header`].outcome).toBe('noindex');
  expect(a.requests).not.toContain('/never');
  expect(b.requests.toSorted()).toEqual(['/a/robots.txt', '/robots.txt']);
});

test('a Crawl-delay slows a host down, never speeds it up, and past the limit skips it with that reason', async () => {
  const delays = { quick: 0.2, slow: 15, glacial: 400 };
  const run = await simulatedCrawl((url) =>
    url.endsWith('/robots.txt')
      ? `User-agent: *\nCrawl-delay: ${delays[/\w+(?=\.test)/.exec(url)[0]]}`
      : two[pathOf(url)],
  ).run(seedsOf('quick', 'slow', 'glacial'));

  expect(Math.min(...gapsOn(run, 'quick'))).toBeGreaterThanOrEqual(1);
  expect(Math.min(...gapsOn(run, 'slow'))).toBeGreaterThanOrEqual(15);
  expect(requestsTo(run, 'slow').filter(({ url }) => pathOf(url) in two)).toHaveLength(2);
  expect(pathsOn(run, 'slow')).toEqual(['/', '/a']);
  expect(run.texts).toMatch(/glacial.test\/ crawl_delay .*400 s/);
});

test('a host that answers 429 is left alone for as long as it asks, and the others go on', async () => {
  const date = (seconds) => new Date(seconds * 1000).toUTCString();
  const refusals = {
    'http://seconds.test/': [{ 'retry-after': '40' }],
    'http://dated.test/': [{ date: date(0), 'retry-after': date(41) }],
    'http://silent.test/': [{}, {}, {}],
    'http://forever.test/': [{ 'retry-after': '86400' }],
  };
  const run = await simulatedCrawl((url) => {
    const headers = refusals[url]?.shift();
    return headers ? [429, Object.entries(headers), ''] : two[pathOf(url)];
  }).run(seedsOf('seconds', 'dated', 'silent', 'forever', 'willing'), { delay: 0 });

  for (const host of ['seconds', 'dated', 'silent']) expect(pathsOn(run, host)).toEqual(['/', '/a']);
  expect(gapsOn(run, 'seconds')[1]).toBeGreaterThanOrEqual(40);
  expect(gapsOn(run, 'dated')[1]).toBeGreaterThanOrEqual(40);
  for (const [index, least] of [1, 2, 4].entries())
    expect(gapsOn(run, 'silent')[index + 1]).toBeGreaterThanOrEqual(least);
  expect(requestsTo(run, 'forever')).toHaveLength(2);
  expect(run.outcomes['http://forever.test/']).toBe('rate_limited');
  expect(requestsTo(run, 'willing')[1].at).toBeLessThan(requestsTo(run, 'seconds')[2].at);
});

test.each([200, 403])(
  'a host that starts to send a browser check with status %i is paused',
  async (status) => {
    const check = `<title>Just a moment...</title><h1>Checking your browser before accessing the site</h1>
    <p>Enable JavaScript and cookies to continue</p><script src="/cdn-cgi/challenge-platform/h/b/orchestrate"></script>`;
    const links = Array.from({ length: 40 }, (_, index) => `/${index}`);
    const blocking = await serve((request, response) => {
      const isPage = /^\/\d*$/.test(request.url);
      const answer =
        pageRequests(blocking).length > 5
          ? respond(status, {}, check)
          : respond(200, {}, page(request.url, links));
      (isPage ? answer : respond(404))(request, response);
    });
    const script = '<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>';
    const article = (name) =>
      page(name, ['/a'], script) + '<p>Tides follow the moon more than the sun.</p>'.repeat(30);
    const control = await servePages({ '/': article('home'), '/a': article('a') });
    const { paths, fetches } = await crawl([`${blocking.origin}/`, `${control.origin}/`]);

    expect(paths(blocking.origin)).toHaveLength(5);
    expect(pageRequests(blocking).length).toBeLessThan(12);
    expect(fetches[`${blocking.origin}/39`].outcome).toBe('blocked');
    expect(paths(control.origin)).toEqual(['/', '/a']);
  },
);

test('opt-outs from text mining are recorded, and can keep a page out of the collection', async () => {
  const site = await servePages({
    '/': page('home', ['/noai', '/paid/a', '/paid/free']),
    '/noai': page('noai', [], '<meta name="robots" content="noai">'),
    '/paid/a': page('paid'),
    '/paid/free': page('free', [], '<meta name="tdm-reservation" content="0">'),
    '/.well-known/tdmrep.json': JSON.stringify([{ location: '/paid/', 'tdm-reservation': 1 }]),
  });
  const { paths, fetches } = await crawl([`${site.origin}/`], { skipOptOuts: true });

  expect(paths(site.origin)).toEqual(['/', '/paid/free']);
  expect(fetches[`${site.origin}/noai`]).toMatchObject({ outcome: 'opted_out', detail: 'noai' });
  expect(fetches[`${site.origin}/paid/a`]).toMatchObject({ outcome: 'opted_out', detail: 'tdm' });
});
