import { expect, test } from 'vitest';
import { crawl, fastClock, page, pageRequests, redirect, respond } from '../../support/crawls.ts';
import { serve, servePages } from '../../support/servers.ts';

const two = { '/': page('home', ['/a']), '/a': page('a') };

/** Notes the clock's time at each request. `answer` may take a request over by returning a handler. */
async function timedHost(clock, pages, answer = () => undefined) {
  const log = [];
  const host = await serve((request, response) => {
    log.push({ path: request.url, at: clock.now() });
    const body = pages[request.url];
    (answer(request.url, log) ?? respond(body ? 200 : 404, {}, body))(request, response);
  });
  return { ...host, log, gaps: () => log.slice(1).map(({ at }, index) => at - log[index].at) };
}

test('no page is fetched while robots.txt answers 503, and all are once it recovers', async () => {
  const clock = fastClock(30);
  const recovering = await timedHost(
    clock,
    {
      '/': page('home', ['/a', '/private']),
      '/a': page('a'),
      '/robots.txt': 'User-agent: *\nDisallow: /private',
    },
    (_path, log) =>
      log.length <= 3 ? respond(503, {}, '<pre>\nUser-agent: *\nDisallow: /a\n</pre>') : undefined,
  );
  const open = await servePages(two);
  const down = await servePages({ ...two, '/robots.txt': respond(500) });
  const { paths, fetches } = await crawl(
    [recovering, open, down].map(({ origin }) => `${origin}/`),
    {},
    { clock },
  );

  expect(recovering.requests.slice(0, 5)).toEqual([...Array(4).fill('/robots.txt'), '/']);
  expect(paths(recovering.origin)).toEqual(['/', '/a']);
  expect(fetches[`${recovering.origin}/private`].outcome).toBe('robots_disallowed');
  expect(paths(open.origin)).toEqual(['/', '/a']);
  expect(pageRequests(down)).toEqual([]);
  expect(fetches[`${down.origin}/`].outcome).toBe('robots_unreachable');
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
  const clock = fastClock(40);
  const asking = (seconds) =>
    timedHost(clock, { ...two, '/robots.txt': `User-agent: *\nCrawl-delay: ${seconds}` });
  const [quick, slow, glacial] = [await asking(0.2), await asking(15), await asking(400)];
  const { paths, fetches } = await crawl(
    [quick, slow, glacial].map(({ origin }) => `${origin}/`),
    { delay: 1000 },
    { clock },
  );

  expect(Math.min(...quick.gaps())).toBeGreaterThanOrEqual(1000);
  expect(Math.min(...slow.gaps())).toBeGreaterThanOrEqual(15_000);
  expect(pageRequests(slow)).toEqual(['/', '/a']);
  expect(paths(slow.origin)).toEqual(['/', '/a']);
  expect(fetches[`${glacial.origin}/`]).toMatchObject({
    outcome: 'crawl_delay',
    detail: expect.stringContaining('400 s'),
  });
});

test('a host that answers 429 is left alone for as long as it asks, and the others go on', async () => {
  const clock = fastClock(20);
  const limited = (times, headers) =>
    timedHost(clock, two, (path, log) =>
      path === '/' && log.filter((request) => request.path === '/').length <= times
        ? respond(429, headers())
        : undefined,
    );
  const seconds = await limited(1, () => ({ 'retry-after': '40' }));
  const dated = await limited(1, () => ({
    date: new Date(clock.now()).toUTCString(),
    'retry-after': new Date(clock.now() + 41_000).toUTCString(),
  }));
  const silent = await limited(3, () => ({}));
  const forever = await limited(1, () => ({ 'retry-after': '86400' }));
  const healthy = await timedHost(clock, { '/': page('home') });
  const hosts = [seconds, dated, silent, forever, healthy];
  const { paths, fetches } = await crawl(
    hosts.map(({ origin }) => `${origin}/`),
    {},
    { clock, workers: 2 },
  );

  for (const host of [seconds, dated, silent]) expect(paths(host.origin)).toEqual(['/', '/a']);
  expect(seconds.gaps()[1]).toBeGreaterThanOrEqual(40_000);
  expect(dated.gaps()[1]).toBeGreaterThanOrEqual(40_000);
  for (const [index, least] of [1000, 2000, 4000].entries())
    expect(silent.gaps()[index + 1]).toBeGreaterThanOrEqual(least);
  expect(pageRequests(forever)).toEqual(['/']);
  expect(fetches[`${forever.origin}/`].outcome).toBe('rate_limited');
  expect(healthy.log[1].at).toBeLessThan(seconds.log[2].at);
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

test('minutes without a network cost a few pages, and not the rest of the site', async () => {
  const clock = fastClock(100);
  const paths = Array.from({ length: 20 }, (_, number) => `/${number}`);
  const site = await servePages(Object.fromEntries(['/', ...paths].map((path) => [path, page(path, paths)])));
  const failedAt = [];
  const resolver = async () => {
    if (pageRequests(site).length < 2 || failedAt.length === 15) return ['127.0.0.1'];
    failedAt.push(clock.now());
    return [];
  };
  const seeds = [`http://site.example:${site.port}/`];
  const { fetches } = await crawl(seeds, { delay: 1000, network: 'any' }, { clock, resolver });

  expect(failedAt.at(-1) - failedAt[0]).toBeGreaterThan(80_000);
  expect(Object.values(fetches).filter(({ outcome }) => outcome === 'ok').length).toBeGreaterThanOrEqual(18);
});
