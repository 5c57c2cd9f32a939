import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gatherJob } from '../../shared/hosts/local/local-job.ts';
import { crawl, respond } from '../support/crawls.ts';
import { tempFolder } from '../support/folders.ts';
import { serve } from '../support/servers.ts';

const SENTENCES = {
  ja: 'このページでは、川沿いの町の歴史と季節の祭りについて紹介しています。',
  en: 'This page tells the history of the towns along the river and of their festivals.',
  fr: "Cette page raconte l'histoire des villes qui bordent la rivière et de leurs fêtes.",
};

/** Each site is a chain: `/` links to `/1`, `/1` to `/2` and so on. The lists give each page's language. */
const chain = (language, length) => Array(length).fill(language);
const SITES = {
  'seed.jp': ['ja', 'fr', ...chain('ja', 20)],
  'found.co.jp': chain('en', 12),
  'late.com': [...chain('en', 5), 'ja', ...chain('en', 10)],
  'english.com': chain('en', 30),
  'small.com': chain('en', 2),
  'beyond.jp': ['ja'],
};
const LINKS = {
  'seed.jp/': ['/?sort=date', '/map.pdf', 'http://seed.jp:8080/', 'http://english.com/', 'http://small.com/'],
  // A link into the middle of a site leads to its top page.
  'seed.jp/15': ['http://found.co.jp/7'],
  'found.co.jp/8': ['http://late.com/'],
  'found.co.jp/9': ['http://beyond.jp/'],
  'english.com/': Array.from({ length: 20 }, (_, index) => `/${index + 1}`),
};

test('the national-web recipe collects exactly the documents that its seven steps name', async () => {
  const asked = [];
  const web = await serve((request, response) => {
    const { host } = request.headers;
    const step = Number(request.url.slice(1));
    const language = SITES[host]?.[step];
    if (request.url === '/map.pdf')
      return respond(200, { 'content-type': 'application/pdf' }, '%PDF-')(request, response);
    if (!language) return respond(404)(request, response);
    asked.push(host + request.url);
    const links = [`/${step + 1}`, ...(LINKS[host + request.url] ?? [])].map(
      (link) => `<a href="${link}">→</a>`,
    );
    const body = `<meta charset="utf-8"><title>${host} ${step}</title><p>${SENTENCES[language]}</p>${links.join('')}`;
    respond(200, {}, body)(request, response);
  });
  const connector = async () => {
    const socket = connect(web.port, '127.0.0.1');
    await once(socket, 'connect');
    return socket;
  };
  const seedFile = join(tempFolder(), 'start-sites.txt');
  writeFileSync(seedFile, 'http://seed.jp/\n');
  const job = gatherJob(['examples/national-web.yaml', seedFile]);
  const settings = { ...job.settings, network: 'any', lanes: 3 };
  const { urls, fetches } = await crawl(job.seeds, settings, {
    connector,
    resolver: async () => ['127.0.0.1'],
  });

  const upTo = (host, hops) => Array.from({ length: hops + 1 }, (_, step) => `http://${host}/${step || ''}`);
  const expected = [...upTo('seed.jp', 15), ...upTo('found.co.jp', 8), ...upTo('late.com', 8)];
  expect(urls.toSorted()).toEqual(expected.filter((url) => url !== 'http://seed.jp/1').toSorted());
  expect(asked.filter((url) => url.startsWith('english.com'))).toHaveLength(10);
  expect(new Set(asked).size).toBe(asked.length);
  expect(
    ['/1', '/?sort=date', '/map.pdf', ':8080/'].map((rest) => fetches[`http://seed.jp${rest}`].outcome),
  ).toEqual(['other_language', 'excluded', 'unsupported_type', 'excluded']);
});
