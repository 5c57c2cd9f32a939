import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readSitemap } from '../../../shared/web/sitemaps/sitemaps.ts';
import { normalizeUrl } from '../../../shared/web/urls.ts';
import { bytesOf, fuzzing, soup } from '../wire.ts';

const SITE = 'http://a.test';
const entries = (file) => Array.fromAsync(readSitemap(Buffer.from(file), `${SITE}/sitemap.xml.gz`));
const read = async (file) => (await entries(file)).map(({ kind, url }) => `${kind} ${url.replace(SITE, '')}`);
const urlset = (paths) =>
  `<?xml version="1.0"?>\n<urlset>${paths.map((path) => `<url><loc>${SITE}${path}</loc></url>`).join('\n')}</urlset>`;

test('the bytes decide whether to inflate, and how often', async () => {
  const plain = urlset(['/a', '/b?c=1&amp;d=2']);
  for (const file of [
    plain,
    gzipSync(plain),
    gzipSync(gzipSync(plain)),
    Buffer.from(`\ufeff${plain}`, 'utf16le'),
  ]) {
    expect(await read(file)).toEqual(['page /a', 'page /b?c=1&d=2']);
  }
});

test.each([
  [
    'an index',
    '<sitemapindex><sitemap><loc>\n /s1.xml </loc><lastmod>2020</lastmod></sitemap><sitemap>/s2.xml</sitemap></sitemapindex>',
    ['sitemap /s1.xml', 'sitemap /s2.xml'],
  ],
  ['prefixes', '<s:urlset><s:url><s:loc><![CDATA[/a?b&c]]></s:loc></s:url></s:urlset>', ['page /a?b&c']],
  [
    'images',
    '<urlset><url><loc>/a</loc><image:image><image:loc>/i.png</image:loc></image:image></url></urlset>',
    ['page /a'],
  ],
  ['a warning and a bare ampersand', `Notice: line 3\n${urlset(['/a?b=1&copy=2'])}`, ['page /a?b=1&copy=2']],
  [
    'a declared encoding',
    bytesOf('<?xml version="1.0" encoding="ISO-8859-1"?><url><loc>/\xe9</loc></url>'),
    ['page /%C3%A9'],
  ],
  ['text', `\ufeff${SITE}/a\r\n\r\n# note\r\n ${SITE}/b`, ['page /a', 'page /b']],
  [
    'RSS',
    `<rss><channel><link>/</link><item><guid>${SITE}/id</guid><link>/a</link></item><item><guid>${SITE}/b</guid></item><item><guid isPermaLink="false">${SITE}/id</guid></item></channel></rss>`,
    ['page /a', 'page /b'],
  ],
  ['RSS 1.0', '<rdf:RDF><item><link>/a</link></item></rdf:RDF>', ['page /a']],
  [
    'Atom',
    '<feed><link href="/"/><entry><link rel="edit" href="/edit"/><link href="/a"/></entry></feed>',
    ['page /a'],
  ],
  ['an HTML page', `<!doctype html><link href="/a.css"><p>\n${SITE}/a\n</p>`, []],
  ['half a URL at the end', urlset(['/a', '/bcd']).split('cd<')[0], ['page /a']],
  [
    'declared entities',
    '<!DOCTYPE x [<!ENTITY e "text">]><urlset><url><loc>/&e;</loc></url></urlset>',
    ['page /&e;'],
  ],
])('a sitemap with %s gives its pages', async (_, file, expected) => {
  expect(await read(file)).toEqual(expected);
});

test('a gzip file that is cut short gives its first entries, and no half of one', async () => {
  const urls = Array.from({ length: 3000 }, (_, n) => `${SITE}/${n}/page`);
  const found = await entries(gzipSync(urls.join('\n')).subarray(0, -500));
  expect(found.length).toBeGreaterThan(2000);
  expect(found.map(({ url }) => url)).toEqual(urls.slice(0, found.length));
});

test('reading ends at the limits on size and nesting', async () => {
  const padding = gzipSync(' '.repeat(1 << 20));
  const bomb = [gzipSync(`${SITE}/a\n`), ...Array(65).fill(padding), gzipSync(`\n${SITE}/late\n`)];
  expect(await read(Buffer.concat(bomb))).toEqual(['page /a']);
  expect(await read(urlset(['/a']) + '<a>'.repeat(1_000_000) + urlset(['/late']))).toEqual(['page /a']);
});

test('any file gives only normalized URLs', async () => {
  const tags = ['url', 'loc', 'item', 'link', 'sitemap', 'entry', 'guid'].flatMap((tag) => [
    `<${tag}>`,
    `</${tag}>`,
  ]);
  const tokens = [
    ...tags,
    '<url><loc>',
    `${SITE}/`,
    '\n',
    '<![CDATA[',
    ']]>',
    '&#x',
    '<?xml encoding="',
    '\x1f\x8b\x08',
    '"',
  ];
  const property = fc.asyncProperty(soup(tokens), async (file) => {
    const urls = (await entries(bytesOf(file))).map(({ url }) => url);
    expect(urls.map((url) => normalizeUrl(url))).toEqual(urls);
  });
  await fc.assert(property, fuzzing);
});
