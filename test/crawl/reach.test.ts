import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { crawl, page, pageRequests, redirect, respond } from '../support/crawls.ts';
import { serve, servePages } from '../support/servers.ts';

const LOGIN = '<title>Log in</title><form method=post><input name=u><input type=password name=p></form>';
const CONSENT = `<h1>Before you read on</h1><p>We and our partners use cookies to pay for this site.</p>
  <form method=post><button>Accept all</button></form>`;

const renamed = ({ port }) => `http://renamed.localhost:${port}`;
const outcomes = ({ fetches }, { origin }, paths) => paths.map((path) => fetches[origin + path]?.outcome);
const seedsOf = (...sites) => sites.map(({ origin }) => `${origin}/`);

/** `answer` gives a page's markup, a handler, or nothing for a 404. */
function serveSite(answer) {
  return serve((request, response) => {
    const found = answer(request.url, request) ?? respond(404);
    (typeof found === 'string' ? respond(200, {}, found) : found)(request, response);
  });
}

test('a seed that has moved is crawled at its new host without its credentials, unless that asks for a login', async () => {
  const sent = new Set();
  const home = (url, { headers }) =>
    sent.add(headers.authorization ?? headers.cookie) && page(url, ['/quay']);
  const [first, second] = [await serveSite(home), await serveSite(home)];
  const gate = await servePages({ '/login': `${LOGIN}<a href=/help>Help</a>`, '/help': page('help') });
  const old = [
    await servePages({ '/': redirect(`${renamed(first)}/`) }),
    await servePages({ '/': `<meta http-equiv=refresh content="0; url=${renamed(second)}/">` }),
    await servePages({ '/': redirect(`${renamed(gate)}/login`) }),
  ];
  const credentials = { [old[0].origin]: { basic: { username: 'a', password: 'b' }, cookies: { s: '1' } } };
  const result = await crawl(seedsOf(...old), { lanes: 4 }, { secrets: { credentials } });
  expect([first, second, gate].map((site) => result.paths(renamed(site)))).toEqual([
    ['/', '/quay'],
    ['/', '/quay'],
    [],
  ]);
  expect(outcomes(result, old[2], ['/'])).toEqual(['login_required']);
  expect(sent).toEqual(new Set([undefined]));
});

test("a seed's exception from the address guard does not follow its redirect", async () => {
  const inner = await servePages({ '/': page('inner') });
  const old = await servePages({ '/': redirect(`${inner.origin}/`) });
  const result = await crawl(seedsOf(old), { network: 'public' });
  expect([outcomes(result, inner, ['/']), inner.requests]).toEqual([['address_refused'], []]);
});

test('pages are found through link elements, an unlisted sitemap, and names that only look like files', async () => {
  const head =
    '<link rel=next href=/2><link rel=alternate hreflang=de href=/de><link rel=alternate href=/feed>';
  const plain = await servePages({ '/': page('home', [], head), '/2': page('two'), '/de': page('de') });
  const images = Array.from({ length: 40 }, (_, n) => `/images/${n % 8}/${n}.png`);
  const articles = ['/wiki/Node.js', '/wiki/File:Chart.png'];
  const wiki = await serveSite((url, { headers }) => {
    if (['/', '/orphan', ...articles].includes(url)) return page(url, [...images, ...articles, '/endless']);
    if (url === '/sitemap.xml') return `<urlset><url><loc>http://${headers.host}/orphan</loc></url></urlset>`;
    if (url === '/endless') return (_, response) => response.write(randomBytes(8000));
    return url.endsWith('.png') ? respond(200, { 'content-type': 'image/png' }, 'PNG') : undefined;
  });
  const result = await crawl(seedsOf(plain, wiki));
  expect(result.paths(plain.origin)).toEqual(['/', '/2', '/de']);
  expect(outcomes(result, plain, ['/sitemap.xml', '/feed'])).toEqual([undefined, undefined]);
  expect(result.paths(wiki.origin).sort()).toEqual(['/', '/orphan', ...articles].sort());
  expect(new Set(outcomes(result, wiki, [...images, '/endless']))).toEqual(new Set(['unsupported_type']));
  expect(pageRequests(wiki).filter((path) => images.includes(path)).length).toBeLessThan(12);
});

test('what stands in for other URLs is reported for each of them, and real pages that look like it are kept', async () => {
  const [stories, members, inPlace] = [
    ['/s1', '/s2', '/s3'],
    ['/m1', '/m2'],
    ['/p1', '/p2'],
  ];
  const methods = new Set();
  const walled = await serveSite((url, { method }) => {
    methods.add(method);
    if (url === '/') return page('home', [...stories, ...members, ...inPlace, '/login']);
    if (stories.includes(url)) return redirect(`/consent?from=${url}`);
    if (members.includes(url)) return redirect('/gate');
    if (['/gate', '/login', ...inPlace].includes(url)) return LOGIN;
    return url.startsWith('/consent') ? CONSENT : undefined;
  });
  const manual = await serveSite((url) => {
    if (url === '/') return page('home', ['/enoent', '/lost']);
    return url === '/enoent'
      ? '<title>File not found | Errors</title><p>The program gives this error when its settings name a missing ledger.</p>'
      : `<title>Not found</title><p>Nothing on these shelves has ever gone by the odd name of ${url}, alas.</p>`;
  });
  const result = await crawl(seedsOf(walled, manual));
  expect(result.paths(walled.origin)).toEqual(['/', '/login']);
  expect(outcomes(result, walled, stories)).toEqual(Array(3).fill('consent_required'));
  expect(outcomes(result, walled, [...members, ...inPlace])).toEqual(Array(4).fill('login_required'));
  expect(methods).toEqual(new Set(['GET']));
  expect(outcomes(result, manual, ['/enoent', '/lost'])).toEqual(['ok', 'soft_404']);
});
