import { expect, test, vi } from 'vitest';
import { printHarvest } from '../../../cli/harvest-report.ts';
import { openCollection } from '../../../shared/collection/reader.ts';
import { findTables, tableNamed } from '../../../shared/collection/tables/found-tables.ts';
import { readTable } from '../../../shared/collection/tables/table-rows.ts';
import { topicTerms } from '../../../shared/discovery/harvest/search-terms.ts';
import { CollectionSearch } from '../../../shared/discovery/search/search.ts';
import { crawl } from '../../support/crawls.ts';
import { serve } from '../../support/servers.ts';
import { COOKING, html, STARS, searchForm } from '../webs.ts';

/** Only a word of the comets' results leads to the meteors. */
const OBJECTS = [
  ...['Halley', 'Encke', 'Borrelly', 'Tempel', 'Hartley'].map((name) => `${name} comet with débris`),
  ...['Perseid', 'Leonid', 'Geminid'].map((name) => `${name} meteor from débris`),
];
const POST_FORM = searchForm('/posted').replace('<form', '<form method="post"');

function catalogue(home) {
  return serve((request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://host');
    const send = (body, type = 'text/html') => response.writeHead(200, { 'content-type': type }).end(body);
    if (pathname === '/robots.txt') return send('User-agent: *\nDisallow: /private', 'text/plain');
    if (pathname === '/') return send(home);
    if (pathname !== '/results') return response.writeHead(404).end();
    const [term, start] = [searchParams.get('q'), Number(searchParams.get('start'))];
    const matches = OBJECTS.filter((name) => name.toLowerCase().includes(term));
    const items = matches.slice(start, start + 3).map((name) => {
      const link = `/object/${name.split(' ')[0]}?highlight=${term}`;
      return `<li class="result"><a href="${link}">${name}</a>`;
    });
    const next = `<a rel="nofollow" href="?q=${term}&start=${start + 3}">Next</a>`;
    const list = `<ol>${items.join('')}</ol>${start + 3 < matches.length ? next : ''}`;
    const form = searchForm().replace('<button', '<input type="checkbox" name="within"><button');
    send(html(`Results for ${term}`, [], `<meta name="robots" content="noindex, nofollow">${form}${list}`));
  });
}

test('a finished discovery is harvested when asked, within its budget, and goes on under a larger one', async () => {
  const cook = await catalogue(html(COOKING, [], searchForm()));
  const forms = searchForm() + searchForm('/private') + POST_FORM + searchForm('http://elsewhere.test/find');
  const sky = await catalogue(html(STARS, [`${cook.origin}/`], forms));
  const run = (discovery, out) =>
    crawl([`${sky.origin}/`], { discovery: { topic: 'comet', ...discovery }, lanes: 2 }, out && { out });
  const searches = () => sky.requests.filter((path) => path.includes('?'));

  const { out } = await run({});
  expect(searches()).toEqual([]);
  await run({ harvest: true, harvestPages: 2 }, out);
  expect(searches()).toEqual(['/results?q=comet', '/results?q=comet&start=3']);
  const { fetches } = await run({ harvest: true, harvestPages: 6 }, out);
  expect(searches().slice(2)).toEqual([
    '/results?q=d%C3%A9bris',
    '/results?q=d%C3%A9bris&start=3',
    '/results?q=d%C3%A9bris&start=6',
    '/results?q=meteor',
  ]);

  expect(fetches[`${sky.origin}/results?q=comet`]).toMatchObject({
    outcome: 'ok',
    detail: 'harvested for: comet',
  });
  expect(
    Object.entries(fetches).filter(([url]) => /private|posted|elsewhere|object/.test(url)),
  ).toMatchObject([[`${sky.origin}/private?q=comet`, { outcome: 'robots_disallowed' }]]);
  expect(cook.requests.filter((path) => path.includes('?'))).toEqual([]);
  await using collection = await openCollection(out);
  const tables = await findTables(collection);
  expect(tables.map(({ name, pages }) => [name, pages]).filter(([, pages]) => pages > 2)).toEqual([
    ['items', expect.any(Number)],
  ]);
  const { rows } = readTable(collection, tableNamed(tables, 'items'));
  expect((await Array.fromAsync(rows)).map(([, title]) => title)).toEqual(OBJECTS);

  await using search = new CollectionSearch(out);
  const findings = await search.findings();
  expect(findings.filter(({ url }) => url.includes('?'))).toEqual([]);
  const log = vi.spyOn(console, 'log').mockImplementation(() => undefined);
  const hint = vi.spyOn(console, 'error').mockImplementation(() => undefined);
  await printHarvest(out, findings);
  const printed = log.mock.calls.join('\n');
  log.mockRestore();
  hint.mockRestore();
  expect(printed).toContain('result pages 6, terms 3');
  expect(printed).toContain('since it is a POST form');
  expect(printed).toContain('since robots.txt forbids it');
  await expect(run({ harvest: true, topic: 'tides' }, out)).rejects.toThrow('A different crawl');
});

test.each([
  ['Rare books, C++; 古書', ['rare books', 'c++', '古書']],
  ['the cafés of Paris', ['cafés', 'paris']],
])('the topic "%s" is sent as its phrases or words, as they are written', (topic, terms) => {
  expect(topicTerms(topic)).toEqual(terms);
});
