import { expect, test } from 'vitest';
import { Postponed } from '../../../shared/web/politeness/pacer.ts';
import { page } from '../../support/crawls.ts';
import { numbered, REFUSED, simulatedCrawl } from '../simulated-crawl.ts';

const numberOf = (url) => Number(/\/(\d*)$/.exec(url)?.[1] ?? Number.NaN);
const chain = (url, length) => {
  const number = numberOf(url);
  return number < length ? page(number, number + 1 < length ? [`/${number + 1}`] : []) : undefined;
};
const timesAsked = ({ requests }, url) => requests.filter((request) => request.url === url).length;
const endOf = ({ requests }) => requests.at(-1).at;

test.each([
  ['answers 502', 502, 20, 1000],
  ['answers 500', 500, 90, 1000],
  ['refuses connections', REFUSED, 40, 0],
  ['has no address', { ...REFUSED, reason: 'unknown_host' }, 300, 0],
  ['is silent', 'silence', 540, 0],
])('a host that %s for a while is waited for, whatever the delay', async (_, failure, seconds, delay) => {
  let downAt: number | undefined;
  const { documents, requests } = await simulatedCrawl((url, now) => {
    if (numberOf(url) === 6) downAt ??= now;
    return now < downAt + seconds ? failure : chain(url, 30);
  }).run(['http://chain.test/'], { delay });

  expect(documents).toHaveLength(30);
  expect(requests.length).toBeLessThan(32 + 8 + seconds / 14);
});

test('a host that stays down is given up after ten minutes while others go on, and the same command gets the rest', async () => {
  let isDown = true;
  const crawl = simulatedCrawl((url) => {
    if (url.includes('healthy')) return chain(url, 20);
    if (url === 'http://fading.test/') return isDown && asked++ > 0 ? 502 : page('home', numbered(5));
    return isDown && asked > 0 && !url.includes('tdmrep') ? 502 : chain(url, 9);
  });
  let asked = 0;
  const seeds = ['http://fading.test/', 'http://healthy.test/'];
  const first = await crawl.run(seeds);

  expect(first.documents).toHaveLength(21);
  expect(numbered(5).map((path) => first.outcomes[`http://fading.test${path}`])).toEqual(
    Array(5).fill('http_error'),
  );
  expect(first.requests.findLast(({ url }) => url.includes('healthy')).at).toBeLessThan(60);
  expect(endOf(first)).toBeGreaterThan(600);
  expect(endOf(first)).toBeLessThan(660);

  isDown = false;
  const second = await crawl.run(seeds);
  expect(second.requests.map(({ url }) => url).filter((url) => !url.includes('tdmrep'))).toEqual(
    numbered(8, (n) => `http://fading.test/${n}`),
  );
  expect(second.documents).toHaveLength(29);
  expect(second.status.counts).toMatchObject({ 'outcome.ok': 29, 'outcome.http_error': 0, failed: 0 });
  expect(await crawl.run(seeds)).toMatchObject({ reopened: false, requests: [] });
});

test('a host that was given up over its sitemap alone is asked again in the next run', async () => {
  let isDown = false;
  let hasFailed = false;
  const crawl = simulatedCrawl((url) => {
    if (url === 'http://quiet.test/sitemap.xml' && !hasFailed) isDown = hasFailed = true;
    if (url.includes('quiet') && isDown) return 502;
    if (url === 'http://late.test/') return page('late', ['http://quiet.test/1']);
    return /\/1?$/.test(url) ? page(url) : undefined;
  });
  const first = await crawl.run(['http://quiet.test/'], { sitemaps: 'guess' });
  expect(endOf(first)).toBeGreaterThan(600);

  isDown = false;
  const second = await crawl.run(['http://quiet.test/', 'http://late.test/'], { sitemaps: 'guess' });
  expect(second.outcomes['http://quiet.test/1']).toBe('ok');
});

test('URLs that hang are put behind the healthy ones, and get one whole try there', async () => {
  const slow = numbered(12, (number) => `/slow-${number}`);
  const run = await simulatedCrawl((url) => {
    if (url.includes('slow-')) return 'silence';
    return url === 'http://hanging.test/' ? page('home', [...slow, ...numbered(20)]) : page(url);
  }).run(['http://hanging.test/']);

  expect(run.documents).toHaveLength(21);
  expect(run.requests.find(({ url }) => url.endsWith('/20')).at).toBeLessThan(12 * 30 * 0.6);
  for (const url of slow.map((path) => `http://hanging.test${path}`))
    expect([run.outcomes[url], timesAsked(run, url)]).toEqual(['timeout', 2]);
});

test('a broken URL costs only itself, and one that mends before the site is done is kept', async () => {
  const run = await simulatedCrawl((url, now) => {
    if (url.endsWith('/broken')) return 500;
    if (url.endsWith('/mending')) return now < 15 ? REFUSED : page('mending', ['/behind']);
    return url === 'http://flawed.test/' ? page('home', ['/broken', '/mending', ...numbered(10)]) : page(url);
  }).run(['http://flawed.test/']);

  expect(run.documents).toHaveLength(13);
  expect([run.outcomes['http://flawed.test/broken'], timesAsked(run, 'http://flawed.test/broken')]).toEqual([
    'http_error',
    3,
  ]);
  expect(endOf(run)).toBeLessThan(60);
});

test('a short outage behind a cache that still serves the earlier pages loses nothing', async () => {
  const { documents } = await simulatedCrawl((url, now) =>
    numberOf(url) > 2 && now < 30 ? 502 : chain(url, 6),
  ).run(['http://cached.test/'], { delay: 0 });

  expect(documents).toHaveLength(6);
});

test.each([1, 3])(
  'in %i lanes, hosts that are first met while the network is down get a last try',
  async (lanes) => {
    const sites = numbered(20, (number) => `http://linked${number}.test/`);
    let downAt: number | undefined;
    const run = await simulatedCrawl((url, now) => {
      if (url.startsWith('http://hub.test'))
        return url.endsWith('/') ? page('hub', [...sites, 'http://dead.test/']) : 404;
      downAt ??= now;
      if (now < downAt + 20 || url.includes('dead')) return { ...REFUSED, reason: 'unknown_host' };
      if (url === `${sites[0]}robots.txt`) return [200, [], `Sitemap: ${sites[0]}map.txt`];
      if (url.endsWith('map.txt')) return [200, [], `${sites[0]}listed/`];
      return url.endsWith('/') ? page(url) : 404;
    }).run(['http://hub.test/'], { scope: 'any', delay: 0, lanes });

    expect(run.documents).toHaveLength(22);
    expect(run.outcomes['http://dead.test/']).toBe('network_error');
    expect(endOf(run)).toBeLessThan(downAt + 70);
  },
);

test('a lone seed that gives no answer fails within seconds', async () => {
  const run = await simulatedCrawl(() => REFUSED).run(['http://mistyped.test/']);

  expect(run.outcomes).toEqual({ 'http://mistyped.test/': 'network_error' });
  expect(endOf(run)).toBeLessThan(15);
});

test('a wait that is too long to sit out is kept, and the same command takes the URLs once it is over', async () => {
  let hasAsked = false;
  const crawl = simulatedCrawl((url) => {
    if (numberOf(url) !== 2 || hasAsked)
      return url === 'http://busy.test/' ? page('home', numbered(5)) : chain(url, 6);
    hasAsked = true;
    return [429, [['retry-after', '7200']], ''];
  });
  const seeds = ['http://busy.test/'];
  const first = await crawl.run(seeds);
  expect([first.documents.length, first.outcomes['http://busy.test/5']]).toEqual([2, 'rate_limited']);

  expect((await crawl.run(seeds)).requests).toEqual([]);
  await crawl.wait(7200);
  expect((await crawl.run(seeds)).documents).toHaveLength(6);
});

test('a block page with status 503 is not taken for an outage', async () => {
  const check = `<title>Just a moment...</title><h1>Checking your browser before accessing the site</h1>
    <p>Enable JavaScript and cookies to continue</p><script src="/cdn-cgi/challenge-platform/h/b/orchestrate"></script>`;
  const run = await simulatedCrawl((url) => {
    if (numberOf(url) > 0) return [503, [['content-type', 'text/html']], check];
    return url.endsWith('/') ? page('home', numbered(10)) : 404;
  }).run(['http://guarded.test/']);

  expect(run.outcomes['http://guarded.test/10']).toBe('blocked');
  expect(endOf(run)).toBeLessThan(30);
});

test("a page's scripts that met an outage run again when it is over", async () => {
  const shell = '<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>';
  let downAt: number | undefined;
  let latest = 0;
  const crawl = simulatedCrawl((url, now) => {
    latest = now;
    return now < downAt + 40 ? 502 : url.endsWith('/') ? shell : 404;
  });
  crawl.world.runScripts = () => {
    downAt ??= latest;
    return {
      kind: 'dom',
      ...(latest < downAt + 40 ? { html: shell, siteFailed: true } : { html: page('scripts') }),
    };
  };
  const { documents, texts } = await crawl.run(['http://scripted.test/'], { js: 'always' });

  expect(documents).toHaveLength(1);
  expect(texts).toContain('about scripts');
});

test('a throttled render postpones its page, costs no budget, and loses nothing that the turn has fetched', async () => {
  const crawl = simulatedCrawl((url) => chain(url, 3));
  const { render, time } = crawl.world;
  const until = time.now() + 50_000;
  crawl.world.render = (html) => {
    if (time.now() < until) throw new Postponed(time.now() + 15_000);
    return render(html);
  };
  const { status, requests } = await crawl.run(['http://throttled.test/'], {
    render: 'always',
    maxRenders: 3,
  });

  expect(status.counts).toMatchObject({ renders: 3, 'layout.rendered': 3 });
  expect(new Set(requests.map(({ url }) => url)).size).toBe(requests.length);
});
