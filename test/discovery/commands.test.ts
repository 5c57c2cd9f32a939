import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sitefold } from '../support/cli.ts';
import { crawl, redirect } from '../support/crawls.ts';
import { tempFolder } from '../support/folders.ts';
import { serve, servePages } from '../support/servers.ts';
import { COOKING, html, LOGIN, STARS, searchForm, word } from './webs.ts';

const NETWORK = ['--network', 'loopback', '--delay', '0'];
const rowsOf = ({ stdout }) => stdout.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
const COMETS = Array.from({ length: 5 }, (_, number) => `Comet ${word(number)}`);

function catalogue() {
  return serve((request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://host');
    if (pathname === '/') return redirect('/home')(request, response);
    const [term, start] = [searchParams.get('q'), Number(searchParams.get('start'))];
    const matches = COMETS.filter((name) => name.toLowerCase().includes(term));
    const items = matches
      .slice(start, start + 2)
      .map((name) => `<li><a href="/object/${name.slice(6)}">${name}</a>`);
    const next = start + 2 < matches.length ? `<a href="?q=${term}&start=${start + 2}">Next</a>` : '';
    const page = {
      '/home': html(STARS, [
        ['/objects', 'Catalogue'],
        ['/account', 'Log in'],
      ]),
      '/account': html('Members', [], LOGIN),
      '/objects': html('Our objects', ['/again'], LOGIN + searchForm()),
      '/again': html('The same box', [], searchForm()),
      '/results': html('Results', ['/home', '/objects', '/account'], `<ol>${items.join('')}</ol>${next}`),
    }[pathname];
    response.writeHead(page ? 200 : 404, { 'content-type': 'text/html' }).end(page);
  });
}

test('discover finds a search form and no login, and its query gives all the results', async () => {
  const sky = await catalogue();
  const cook = await servePages({ '/': html(COOKING, ['/inside'], searchForm()) });
  const hub = await servePages({ '/': html('Some links', [`${sky.origin}/`, `${cook.origin}/`]) });
  const [out, query] = ['out', 'query.ts'].map((name) => join(tempFolder(), name));
  const found = await sitefold([
    'discover',
    hub.origin,
    '--topic',
    'astronomy, telescopes',
    '--out',
    out,
    '--render',
    'never',
    ...NETWORK,
  ]);
  expect(found.stdout).toContain('1 search form on the topic at 1 site, and 1 off it');
  expect(cook.requests).not.toContain('/inside');
  expect(
    rowsOf(await sitefold(['search', out, 'objects', '--format', 'jsonl', '--bookmark', '1'])),
  ).toMatchObject([
    { url: `${sky.origin}/objects`, action: `${sky.origin}/results`, fields: ['q'], pages: 2 },
  ]);
  for (const flags of [
    ['--remove-profile', '--click', '1'],
    ['--unbookmark', `${sky.origin}/objects`, '--click', '9'],
  ])
    expect((await sitefold(['search', out, ...flags])).code).toBe(2);
  expect((await sitefold(['search', out, '--list', 'bookmarks'])).stdout).toContain(`${sky.origin}/objects`);

  await sitefold(['discover', out, '--query-for', '1', '--terms', "comet, it's {none}", '--out', query]);
  expect((await sitefold(['discover', out, '--query-for', `${sky.origin}/again`])).stdout).toContain(
    `wget("${sky.origin}/again"`,
  );
  expect(sky.requests.filter((path) => /^\/(results|login)/.test(path))).toEqual([]);
  const rows = rowsOf(
    await sitefold(['query', query, '--format', 'jsonl', '--cache-dir', tempFolder(), ...NETWORK]),
  );
  expect(rows).toMatchObject(
    COMETS.map((title) => ({ term: 'comet', title, url: `${sky.origin}/object/${title.slice(6)}` })),
  );
});

test('reverse search reaches sites through an earlier collection and a search service, and a larger budget goes on', async () => {
  const [seed, viaList, viaService, viaCook] = await Promise.all(
    [1, 2, 3, 4].map(() => servePages({ '/': html(STARS, [], searchForm()) })),
  );
  const hub = (text, target) =>
    servePages({ '/links': html(text, [`${seed.origin}/`, `${target.origin}/`]) });
  const [listed, indexed, cook] = await Promise.all([
    hub(STARS, viaList),
    hub(STARS, viaService),
    hub(COOKING, viaCook),
  ]);
  const results = [indexed, cook].map(({ origin }) => ({ url: `${origin}/links` }));
  const service = await serve(({ headers }, response) => {
    const passesLimiter = headers.accept.includes('text/html') && headers['accept-language'];
    response.writeHead(passesLimiter ? 200 : 429).end(JSON.stringify({ results }));
  });
  const earlier = await crawl([`${listed.origin}/links`, `${seed.origin}/`]);

  const discovery = { topic: 'astronomy telescope', backlinks: [earlier.out], searxng: service.origin };
  const first = await crawl([`${seed.origin}/`], { discovery, maxPages: 1, lanes: 3 });
  expect(first.manifest.limitsReached).toEqual(['maxPages']);
  const { urls } = await crawl(
    [`${seed.origin}/`],
    { discovery, maxPages: 100, lanes: 3 },
    { out: first.out },
  );
  expect(urls).toEqual(
    expect.arrayContaining([`${viaList.origin}/`, `${viaService.origin}/`, `${cook.origin}/links`]),
  );
  expect(viaCook.requests).toEqual([]);
  const asked = new URL(service.requests[0], service.origin).searchParams;
  expect([asked.get('format'), asked.get('q')]).toEqual([
    'json',
    expect.stringContaining(`"127.0.0.1:${seed.port}"`),
  ]);
});

test.each([
  [[], /Say what to look for/],
  [['--topic', 'missing.txt'], /Cannot read missing.txt/],
])('wrong usage is refused before any request', async (flags, message) => {
  const site = await servePages({});
  const { code, stderr } = await sitefold(['discover', site.origin, '--out', tempFolder(), ...flags]);
  expect([code, site.requests]).toEqual([2, []]);
  expect(stderr).toMatch(message);
});
