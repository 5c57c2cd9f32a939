import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isAllowed, parseRobots } from '../../../shared/web/robots/robots.ts';
import { bytesOf, fuzzing, soup } from '../wire.ts';

const SITE = 'http://a.test';
const parse = (file) => parseRobots(typeof file === 'string' ? bytesOf(file) : file, `${SITE}/robots.txt`);
const allowed = (file, paths) => paths.filter((path) => isAllowed(parse(file), SITE + path));

test('groups that name us are merged, a prefix of our name is not us, and the longest rule wins', () => {
  const file = `User-agent: SITEFOLD\nDisallow: /shop\n\nUser-agent: site\nDisallow: /\n
    User-agent: *\nDisallow: /\n\nuser-agent: Sitefold/2.0\nAllow: /shop/open\nDisallow: /tmp`;
  expect(allowed(file, ['/', '/shop/open', '/shop/x', '/tmp'])).toEqual(['/', '/shop/open']);
});

test.each([
  ['an empty last group of ours', 'User-agent: *\nDisallow: /\nUser-agent: sitefold', true],
  ['an empty rule', 'User-agent: *\nDisallow:\nUser-agent: other\nDisallow: /', true],
  ['rules before any group', 'Disallow: /\nUser-agent: *', true],
  ['a tie', 'User-agent: *\nDisallow: /a\nAllow: /a', true],
  ['a longer name', 'User-agent: sitefold-news\nDisallow: /', true],
  ['an HTML page', '<html><body>Not found</body></html>', true],
  [
    'a sitemap between agents',
    'User-agent: sitefold\nSitemap: /s.xml\nUser-agent: other\nDisallow: /',
    false,
  ],
  ['a mark, CR endings and comments', '\xef\xbb\xbfUser-agent: * # all\rDisallow: /a # no', false],
  ['misspellings and no colon', 'User agent : *\nDissallow /a', false],
  ['UTF-16', Buffer.from('\ufeffUser-agent: *\r\nDisallow: /a', 'utf16le'), false],
])('with %s, /a is allowed: %#', (_, file, expected) => {
  expect(isAllowed(parse(file), `${SITE}/a`)).toBe(expected);
});

test.each([
  ['/*.pdf$', '/a/b.pdf', '/a/b.pdf?x'],
  ['/*?', '/a?b', '/a'],
  ['/%7ea', '/~a', '/~b'],
  ['/caf\xc3\xa9', '/caf%c3%a9', '/caf%E9'],
  ['/\x93\xfa', '/%93%FA', '/%93'],
  ['/a%2Fb', '/a%2fb', '/a/b'],
  ['/a%2A', '/a*', '/ab'],
  ['/a$b', '/a$b', '/a'],
  ['/*?a[]=', '/?a%5B%5D=1', '/?a=1'],
  ["/?q='", '/?q=%27', '/?q='],
  ['/', '/robots', '/robots.txt'],
])('Disallow: %j forbids %s and not %s', (pattern, forbidden, free) => {
  expect(allowed(`User-agent: *\nDisallow: ${pattern}`, [forbidden, free])).toEqual([free]);
});

test.each([
  ['User-agent: *\nCrawl-delay: 0.2', 200],
  ['User-agent: *\nCrawl-delay: 9\nUser-agent: sitefold\nCrawl-delay: 400', 400_000],
  ['User-agent: *\nCrawl-delay: 1\nUser-agent: other\nCrawl-delay: 30', 1000],
  ['User-agent: *\nUser-agent: other\nDisallow: /a\nCrawl-delay: 1,5', 1500],
  ['User-agent: *\nCrawl-delay: soon\nCrawl-delay: -1', undefined],
])('%j asks for a delay of %s ms', (file, delay) => expect(parse(file).crawlDelayMs).toBe(delay));

test('sitemaps are resolved and listed once, whichever group they stand in', () => {
  const { sitemaps } = parse(
    `Sitemap: /s.xml\nUser-agent: other\nsitemap: ${SITE}/s.xml\nSitemap: https://b.test/s`,
  );
  expect(sitemaps).toEqual([`${SITE}/s.xml`, 'https://b.test/s']);
});

test('500 KiB are read, and a rule that the limit cuts is dropped', () => {
  const start = `User-agent: *\n${'#'.repeat(500 << 10)}\nDisallow: /late\n`.padEnd((512 << 10) - 12, '#');
  expect(allowed(`${start}\nDisallow: /cut`, ['/late', '/other'])).toEqual(['/other']);
});

test('a pattern that would make a regular expression backtrack for ever is answered', () => {
  const path = `/${'a'.repeat(7000)}`;
  expect(allowed(`User-agent: *\nDisallow: /${'*a'.repeat(3000)}*b`, [path, `${path}b`])).toEqual([path]);
});

test('matching agrees with the longest matching regular expression, in any order of rules', async () => {
  const word = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  const rule = fc.tuple(
    fc.boolean(),
    fc.tuple(word('ab/*'), fc.constantFrom('', '$')).map(([a, b]) => `/${a}${b}`),
  );
  const property = fc.property(fc.array(rule, { maxLength: 6 }), word('ab/'), (rules, path) => {
    const longest = (side) =>
      Math.max(
        0,
        ...rules
          .filter(
            ([allow, pattern]) =>
              allow === side && RegExp(`^${pattern.replaceAll('*', '.*')}`).test(`/${path}`),
          )
          .map(([, pattern]) => pattern.length),
      );
    const lines = rules.map(([allow, pattern]) => `${allow ? 'Allow' : 'Disallow'}: ${pattern}`);
    expect(isAllowed(parse(['User-agent: *', ...lines].join('\n')), `${SITE}/${path}`)).toBe(
      longest(true) >= longest(false),
    );
  });
  await fc.assert(property, fuzzing);
});

test('any file gives rules that survive JSON and leave robots.txt allowed', async () => {
  const tokens = [
    '\nUser-agent: *',
    '\nDisallow: /',
    '\nAllow:',
    '\nCrawl-delay:',
    '\nSitemap:',
    '1e999',
    ...'*$%/# 9\r',
  ];
  const property = fc.property(soup(tokens), (file) => {
    const robots = parse(file);
    expect(JSON.parse(JSON.stringify(robots))).toStrictEqual(robots);
    expect(isAllowed(robots, `${SITE}/robots.txt`)).toBe(true);
  });
  await fc.assert(property, fuzzing);
});
