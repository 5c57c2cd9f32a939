import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { crawl, page, pageRequests, query, redirect, respond } from '../../support/crawls.ts';
import { serve, servePages } from '../../support/servers.ts';

test("a redirect reaches the seed's www twin, but does not widen the crawl to another host", async () => {
  const other = await servePages({ '/': page('other', ['/1', '/2']) });
  const pages = { '/': page('home', ['/a', '/b']), '/a': page('a', ['/out']), '/b': page('b') };
  const site = await serve((request, response) => {
    if (!request.headers.host.startsWith('www.'))
      return redirect(`http://www.${request.headers.host}${request.url}`)(request, response);
    if (request.url === '/out') return redirect(`${other.origin}/`)(request, response);
    respond(pages[request.url] ? 200 : 404, {}, pages[request.url])(request, response);
  });
  const www = `http://www.shop.localhost:${site.port}`;
  const { urls, fetches } = await crawl([`http://shop.localhost:${site.port}/`]);

  expect(urls).toEqual([`${www}/`, `${www}/a`, `${www}/b`]);
  expect(fetches[`${www}/out`]).toMatchObject({ outcome: 'out_of_scope', status: 301 });
  expect(other.requests).toEqual([]);
});

test('each URL is requested once and as written, and links to a folded or redirected URL count for the document', async () => {
  const home = page('home', [
    'next/..//x/../../start/',
    '/index.html',
    '/old',
    '/loop',
    '/gate',
    '/logo.png',
    `/${'x'.repeat(9000)}`,
  ]);
  const site = await servePages({
    '/': home,
    '/index.html': home,
    '/start/': page('start', ['../next/', '../next/#part', '/index.html']),
    '/next/': page('next', ['/old']),
    '/old': redirect('/start/'),
    '/logo.png': respond(200, { 'content-type': 'image/png' }, 'PNG'),
    '/loop': redirect('/loop'),
    '/gate': (request, response) =>
      (request.headers.cookie
        ? respond(200, {}, page('gate'))
        : redirect('/gate', { 'set-cookie': 'seen=1' }))(request, response),
  });
  const { paths, fetches, out } = await crawl([`${site.origin}/`]);

  expect(paths(site.origin)).toEqual(['/', '/gate', '/next/', '/start/']);
  expect(pageRequests(site).toSorted()).toEqual([
    '/',
    '/gate',
    '/gate',
    '/index.html',
    '/logo.png',
    '/loop',
    '/next/',
    '/old',
    '/start/',
  ]);
  expect(Object.values(fetches).map(({ outcome }) => outcome)).toEqual(
    expect.arrayContaining(['url_too_long', 'unsupported_type']),
  );
  const links = await query(
    out,
    `SELECT s.title || ' > ' || t.title AS link FROM links JOIN documents s ON s.doc_id = source_id JOIN documents t ON t.doc_id = target_id`,
  );
  expect(links).toEqual(
    expect.arrayContaining([{ link: 'Page start > Page home' }, { link: 'Page next > Page start' }]),
  );
});

test('prefix scope, include and exclude each leave their URLs out', async () => {
  const names = ['/docs/a', '/docs/a.bak', '/docs/z', '/blog/a'];
  const site = await servePages({
    ...Object.fromEntries(names.map((name) => [name, page(name)])),
    '/docs': redirect('/docs/'),
    '/docs/': page('docs', names),
  });
  const { paths, fetches } = await crawl([`${site.origin}/docs`], {
    scope: 'prefix',
    include: ['/a'],
    exclude: ['\\.bak$'],
  });

  expect(paths(site.origin)).toEqual(['/docs/', '/docs/a']);
  expect([fetches[`${site.origin}/docs/z`].outcome, fetches[`${site.origin}/docs/a.bak`].outcome]).toEqual([
    'excluded',
    'excluded',
  ]);
});

test('sitemaps are read whether their bytes are gzipped once, twice or not at all', async () => {
  const pages = { '/': page('home'), '/1': page(1), '/2': page(2), '/3': page(3) };
  const site = await servePages(pages);
  const sitemap = (path) => `<urlset><url><loc>${site.origin}${path}</loc></url></urlset>`;
  const listed = ['a', 'b', 'c'].map((name) => `<sitemap><loc>${site.origin}/${name}.xml.gz</loc></sitemap>`);
  Object.assign(pages, {
    '/robots.txt': `Sitemap: ${site.origin}/index.xml`,
    '/index.xml': `<sitemapindex>${listed.join('')}</sitemapindex>`,
    '/a.xml.gz': respond(200, { 'content-type': 'application/octet-stream' }, gzipSync(sitemap('/1'))),
    '/b.xml.gz': respond(200, { 'content-encoding': 'gzip' }, gzipSync(gzipSync(sitemap('/2')))),
    '/c.xml.gz': respond(200, { 'content-type': 'application/gzip' }, sitemap('/3')),
  });

  expect((await crawl([`${site.origin}/`])).paths(site.origin)).toEqual(['/', '/1', '/2', '/3']);
});

test('a growing path and a calendar end, are named, and cost no real page, while a long real series goes on', async () => {
  const real = {
    '/': ['/a', '/b', '/c', '/d', '/calendar/2026', 'www.other.test/policy/'],
    '/a': [],
    '/b': [],
    '/c': [],
    '/d': [],
  };
  const site = await serve((request, response) => {
    const { url } = request;
    const year = Number(/^\/calendar\/(\d+)$/.exec(url)?.[1]);
    const calendar = `<title>Events in ${year}</title><p>No events.</p><a href="/calendar/${year + 1}">Next year</a>`;
    const other = `<title>Policy</title><p>You asked for ${url}.</p><a href="www.other.test/policy/">Policy</a>`;
    respond(
      url === '/robots.txt' ? 404 : 200,
      {},
      real[url] ? page(url, real[url]) : year ? calendar : other,
    )(request, response);
  });
  const series = await serve((request, response) => {
    const number = Number(request.url.slice(1));
    respond(
      number < 120 ? 200 : 404,
      {},
      `<title>Part ${number}</title><a href="/${number + 1}">Next</a>`,
    )(request, response);
  });
  const { paths, manifest } = await crawl([`${site.origin}/`, `${series.origin}/1`]);

  expect(paths(site.origin)).toEqual(expect.arrayContaining(Object.keys(real)));
  expect(site.requests.length).toBeLessThan(60);
  expect(Object.keys(manifest.counts.traps).toSorted()).toEqual([
    `${site.origin}/**/(www.other.test/policy/)+`,
    `${site.origin}/calendar/*`,
  ]);
  expect(paths(series.origin)).toHaveLength(119);
});

test("copies of a site's answer to any missing URL are left out and not followed, and true duplicates are kept", async () => {
  const home = page('home', ['img/', '/img/img/img/', '/gone']);
  const echoing = await serve((request, response) => {
    respond(
      request.url === '/robots.txt' ? 404 : 200,
      {},
      request.url === '/img/img/img/' ? page('gallery') : home,
    )(request, response);
  });
  const apologising = await serve((request, response) => {
    respond(200, {}, request.url === '/' ? page('home', ['/x', '/y']) : page('our shop'))(request, response);
  });
  const honest = await servePages({
    '/': page('home', ['/a', '/copy']),
    '/a': page('a'),
    '/copy': page('a'),
  });
  const { paths, fetches } = await crawl([echoing, apologising, honest].map(({ origin }) => `${origin}/`));

  expect(paths(echoing.origin)).toEqual(['/', '/img/img/img/']);
  expect(fetches[`${echoing.origin}/img/`].outcome).toBe('soft_404');
  expect(echoing.requests).not.toContain('/img/img/');
  expect(paths(apologising.origin)).toEqual(['/']);
  expect(paths(honest.origin)).toEqual(['/', '/a', '/copy']);
});

test('a page past a limit costs that page, with its reason, and the crawl goes on', async () => {
  const cap = 200_000;
  const padded = (name, bytes) => page(name).padEnd(bytes, ' ');
  const pages = {
    '/cut': (_request, response) => {
      response.writeHead(200, { 'content-type': 'text/html', 'content-length': 10_000 });
      response.write(padded('cut', 4000), () => response.destroy());
    },
    '/endless': (_request, response) => {
      const timer = setInterval(() => response.write('x'), 100);
      response.writeHead(200, { 'content-type': 'text/html' }).on('close', () => clearInterval(timer));
    },
    '/over': padded('over', cap + 1),
    '/exact': padded('exact', cap),
    '/bomb': respond(200, { 'content-encoding': 'gzip' }, gzipSync(Buffer.alloc(50 << 20, ' '))),
    '/nested': '<div>'.repeat(30_000),
    '/movie': respond(200, { 'content-type': 'video/mp4' }, 'x'),
    '/last': page('last'),
  };
  const site = await servePages({ ...pages, '/': page('home', Object.keys(pages)) });
  const { fetches, out } = await crawl([`${site.origin}/`], { maxBodyBytes: cap, fetchTimeout: 1500 });

  expect(Object.keys(pages).map((path) => fetches[site.origin + path].outcome)).toEqual([
    'truncated',
    'timeout',
    'too_large',
    'ok',
    'too_large',
    'too_complex',
    'unsupported_type',
    'ok',
  ]);
  expect(
    await query(out, `SELECT title, truncated FROM documents WHERE title != 'Page home' ORDER BY title`),
  ).toEqual([
    { title: 'Page cut', truncated: 'disconnect' },
    { title: 'Page exact', truncated: null },
    { title: 'Page last', truncated: null },
    { title: 'Page over', truncated: 'length' },
  ]);
});
