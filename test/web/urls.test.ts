import { unescapeBuffer } from 'node:querystring';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { domainOf, normalizeUrl, siteOf } from '../../shared/web/urls.ts';
import { fuzzing, soup } from './wire.ts';

test.each([
  [' HTTP://Example.TEST:80 ', 'http://example.test/'],
  ['https://user:secret@example.test.:443/a/./b/../c#top', 'https://example.test/a/c'],
  ['http://münchen.test/straße?q=ü', 'http://xn--mnchen-3ya.test/stra%C3%9Fe?q=%C3%BC'],
  ['http://a.test/%7euser/%e9%2f?', 'http://a.test/~user/%E9%2F'],
  ['http://a.test\\dir\\a b\n.html', 'http://a.test/dir/a%20b.html'],
  ['http://a.test/50%?a[]=x|y', 'http://a.test/50%25?a%5B%5D=x%7Cy'],
  ['http://0x7f.1/', 'http://127.0.0.1/'],
  ['http://[0:0::1]:8080', 'http://[::1]:8080/'],
])('%j is spelled %s', (href, url) => {
  expect(normalizeUrl(href)).toBe(url);
});

test.each([
  '/a//b',
  '/Docs/',
  '/docs',
  '/?b=1&a=2',
  '/?a=&a',
  '/a%2Fb',
  '/?q=a%26b+c',
  '/index.html',
  '/?q=%u3042',
])('%s may be a resource of its own, and stays', (path) =>
  expect(normalizeUrl(path, 'http://a.test/')).toBe(`http://a.test${path}`),
);

test.each([
  'mailto:a@b.test',
  'javascript:go()',
  'ftp://a.test/',
  'http://',
  'http://{{host}}/',
  'http://a..test/',
  '/a',
])('%s is no URL to crawl', (href) => expect(normalizeUrl(href)).toBeUndefined());

test('a host longer than any name is no URL to crawl', () => {
  expect(normalizeUrl(`//${'語'.repeat(1024)}/`, 'http://a.test/')).toBeUndefined();
});

test('a trailing slash counts when links are resolved', () => {
  expect(normalizeUrl('../next/', normalizeUrl('http://a.test/docs/start/'))).toBe(
    'http://a.test/docs/next/',
  );
});

test.each([
  ['www.u-tokyo.ac.jp', 'u-tokyo.ac.jp'],
  ['docs.team.github.io', 'team.github.io'],
  ['127.0.0.2', '127.0.0.2'],
  ['[::1]', '[::1]'],
  ['localhost', 'localhost'],
  ['www.a.localhost', 'a.localhost'],
])('the domain of %s is %s', (host, domain) => expect(domainOf(host)).toBe(domain));

const hrefs = fc.oneof(
  fc.webUrl({ withQueryParameters: true, withFragments: true }),
  soup([
    ..."/\\.%?#@:&= |[]^`'éあ12aE",
    '//',
    '..',
    '%2e',
    '%2F',
    '%41',
    '%25',
    '%u',
    '%34',
    'https://',
    'a.test',
  ]),
);
const BASE = 'http://base.test/a/b';

test('a normalized URL is ASCII, has no user and no fragment but a route, and normalizes to itself', async () => {
  const property = fc.property(hrefs, (href) => {
    const url = normalizeUrl(href, BASE);
    fc.pre(url !== undefined);
    expect(url).toMatch(/^https?:\/\/[^/@]+\/[!$-~]*(#[/!][!-~]+)?$/);
    expect([normalizeUrl(url), new URL(url).href]).toEqual([url, url]);
    expect(siteOf(url)).toBe(new URL(url).origin);
  });
  await fc.assert(property, fuzzing);
});

test('a server decodes the same segments and parameters as from a browser', async () => {
  const seen = ({ pathname, search }) =>
    [pathname.split('/'), search.slice(1).split(/([&=+;])/)].map((parts) =>
      parts.map((part) =>
        Buffer.from(unescapeBuffer(part.replace(/%(?![\da-f]{2})/gi, '%25'))).toString('hex'),
      ),
    );
  const property = fc.property(hrefs, (href) => {
    const url = normalizeUrl(href, BASE);
    fc.pre(url !== undefined);
    expect(seen(new URL(url))).toEqual(seen(new URL(href, BASE)));
  });
  await fc.assert(property, fuzzing);
});

test('a route stays in a URL, without an anchor of its own, and an empty route does not', () => {
  const kept = ['#/a?b=1#c', '#!a', '#!/a', '#/', '#!', '#!/', '#a'].map((hash) =>
    normalizeUrl(hash, BASE).slice(BASE.length),
  );
  expect(kept).toEqual(['#/a?b=1', '#!a', '#!/a', '', '', '', '']);
});
