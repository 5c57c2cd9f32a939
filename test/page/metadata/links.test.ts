import { expect, test } from 'vitest';
import { parseHtml } from '../../../shared/page/dom/dom.ts';
import { extractLinks, MAX_ANCHOR_LENGTH } from '../../../shared/page/metadata/links.ts';

const linksOf = (html, charset = 'UTF-8', options = {}) =>
  extractLinks(parseHtml(html), 'http://site.test/docs/start/', charset, options);

test('links of all five types are found in document order', () => {
  const links = [
    ...linksOf(
      '<meta http-equiv=Refresh content="0;url=/m"><a href=../next/#top>A</a><area href=/b alt=B><iframe src=/i></iframe>',
    ),
    ...linksOf('<frameset><frame src=/f><frame src=""></frameset>'),
  ];
  expect(links.map(({ type, url, anchor }) => [type, url.slice(16), anchor])).toEqual([
    ['meta,refresh', '/m', ''],
    ['a,href', '/docs/next/', 'A'],
    ['area,href', '/b', 'B'],
    ['iframe,src', '/i', ''],
    ['frame,src', '/f', ''],
  ]);
});

test('links in the fallback of a frameset or of scripts count, and those in a template do not', () => {
  const urls = (html) => linksOf(html).map(({ url, anchor }) => `${url.slice(16)} ${anchor}`);
  expect(urls('<frameset></frameset><noframes><body><a href=/menu>Menu</a></body></noframes>')).toEqual([
    '/menu Menu',
  ]);
  expect(urls('<p><noscript><a href=/n>N</a></noscript><template><a href=/t>T</a></template>')).toEqual([
    '/n N',
  ]);
});

test.each([
  ['<img alt="Home"><img alt="page">', 'Home page'],
  ['<div>Two</div><div>blocks</div>', 'Two blocks'],
  ['w<b>o</b>rd<br>\n next <script>x</script>', 'word next'],
  ['<ruby>東京<rt>とうきょう</rt></ruby>駅', '東京駅'],
])('the anchor text of %j is %j', (inner, anchor) => {
  expect(linksOf(`before<a href=/>${inner}</a>after`)[0].anchor).toBe(anchor);
});

test.each([
  ["5; URL = '/a b' ", '/a%20b'],
  ['0,/a', '/a'],
  ['0.5 url="/a', '/a'],
  ['30', undefined],
  ['url=/a', undefined],
])('the refresh %j leads to %j', (content, path) => {
  const [link] = linksOf(`<meta http-equiv=refresh content="${content.replaceAll('"', '&quot;')}">`);
  expect(link?.url.slice(16)).toBe(path);
});

test("a path is sent as UTF-8, and a query in the page's encoding", () => {
  expect(linksOf('<a href="/é?q=é&r=あ">', 'windows-1252')[0].url).toBe(
    'http://site.test/%C3%A9?q=%E9&r=%26%2312354%3B',
  );
  expect(linksOf('<a href="/?q=あ">', 'Shift_JIS')[0].url).toBe('http://site.test/?q=%82%A0');
  expect(linksOf('<a href="/?q=あ">', 'UTF-16LE')[0].url).toBe('http://site.test/?q=%E3%81%82');
});

test('only web URLs are links, resolved against the base', () => {
  const html =
    '<base href=//other.test/x/><a href="mailto:a@b"></a><a href=" javascript:f()"></a><a href="http://["></a><a name=n></a>';
  expect(linksOf(`${html}<a rel="ugc NoFollow" href=" y ">`)).toEqual([
    { url: 'http://other.test/x/y', type: 'a,href', anchor: '', nofollow: true },
  ]);
});

test('an unclosed link does not take the whole page as its anchor', () => {
  expect(linksOf(`<a href=/>${'words'.repeat(5000)}`)[0].anchor).toHaveLength(MAX_ANCHOR_LENGTH);
});

test('each of 100,000 links in one paragraph gets its own nearby text', () => {
  const html = Array.from({ length: 100_000 }, (_, n) => `<a href="/${n}">link</a> n${n} `).join('');
  const links = linksOf(html, 'UTF-8', { nearby: true });
  expect(links).toHaveLength(100_000);
  expect(links[70_000].nearby).toContain('n69999 n70000');
  expect(links[70_000].nearby.length).toBeLessThan(210);
});

test("a route keeps its query, but not the parameter by which the page's headings link to themselves", () => {
  const html = `<h2 id=use><a href="#/a?id=use"></a></h2><a href="#/b?id=flags&v=2"></a><a href="#!c?item=3"></a><a href="#use"></a>`;
  const links = extractLinks(parseHtml(html), 'http://site.test/', 'UTF-8');
  expect(links.map(({ url }) => url.slice('http://site.test/'.length))).toEqual([
    '#/a',
    '#/b?v=2',
    '#!c?item=3',
    '',
  ]);
});
