import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { A, allPages, column, defineFunction, from, S, template, wget } from '../../../query.ts';
import { BUILTINS } from '../../../shared/query/functions/functions.ts';
import { rowsOf, site } from '../runs.ts';

/** Each case is an expression and its value. */
async function expectValues(start, cases) {
  const named = (place) => Object.fromEntries(cases.map((each, index) => [`case ${index}`, each[place]]));
  expect((await rowsOf(start.select(named(0))))[0]).toMatchObject(named(1));
}

async function on(page, path = '/dir/page') {
  const { origin } = await site({ [path]: page });
  return { origin, start: from().wget(origin + path) };
}

test('HTML is read with jQuery selectors, and what is missing is null', async () => {
  const html = `<title>T</title><div id="box">own <b>bold</b> text<ul><li><a href="../a?x=1" DATA-ID="7">One</a>
    <li><a>Two</a><ul><li>Deep</ul></ul><img src="i.png"><script>code()</script></div><h2>Price</h2><p>5</p>
    <span style="display: none"><i>old</i></span><i>new</i>`;
  const { origin, start } = await on(html);
  await expectValues(start, [
    [S.uri, `${origin}/dir/page`],
    [allPages.uris, [`${origin}/dir/page`]],
    [S.status, 200],
    [S.error, null],
    [S.contentType, 'text/html; charset=utf-8'],
    [S.fetchedAt, expect.stringMatching(/^\d{4}-.*Z$/)],
    [S.code, html],
    [S('b').code, '<b>bold</b>'],
    [S('#box').text, 'own bold text One Two Deep'],
    [S('#box').ownText, 'own text'],
    [S('li').ownTexts, ['', '', 'Deep']],
    [S.findAll('a').texts, ['One', 'Two']],
    [S.findFirst('li'), 'One'],
    [S('#box > ul').children('li').length, 2],
    [S('#box').children().length, 4],
    [S('#box').child('li'), null],
    [S('#box').child('b').text, 'bold'],
    [S('li:eq(1) a').text, 'Two'],
    [
      [S('i:visible').texts, S('i:hidden').texts],
      [['new'], ['old']],
    ],
    [S('li:last').text, 'Deep'],
    [S('li:has(ul) > a').text, 'Two'],
    [S('h2:contains(Price) + p').text, '5'],
    [S('h2').findAll('+ p').text, '5'],
    [S('#box').findAll('> b').text, 'bold'],
    [S('#box').findAll('div').length, 0],
    [S('a').attr('data-ID'), '7'],
    [S('a').attr('constructor'), null],
    [S('a').attr('title', false), ''],
    [S('a').attrs('href'), ['../a?x=1', null]],
    [S('a').href, `${origin}/a?x=1`],
    [S('a').hrefs, [`${origin}/a?x=1`, null]],
    [S('img').src, `${origin}/dir/i.png`],
    [S('img').srcs, [`${origin}/dir/i.png`]],
    [S('table').text.trim().toNumber(), null],
    [S('table').texts, []],
    [template`${S('b').text}/${1}`, 'bold/1'],
    [template`x${S('table').text}`, null],
  ]);
});

test('boilerpipe gives the main text', async () => {
  const story =
    'The harbour light was relit on Monday after a winter of repairs, and ships used it that night. '
      .repeat(4)
      .trim();
  const { start } = await on(
    `<nav><a href="/">Home</a> <a href="/n">News</a></nav><article><p>${story}</p></article><footer>Imprint</footer>`,
  );
  await expectValues(start, [[S.boilerpipe, story]]);
});

test('XML keeps its letter case, its encoding and its CDATA', async () => {
  const xml = `<?xml version="1.0" encoding="ISO-8859-1"?><rss><item><title><![CDATA[Café & <co>]]></title>
    <link>http://example.org/1</link><pubDate>Tue, 03 Mar 2026 10:00:00 GMT</pubDate><dc:creator>Desk</dc:creator></item></rss>`;
  const { start } = await on({ type: 'application/rss+xml', body: Buffer.from(xml, 'latin1') });
  await expectValues(start.flatten(S('item')), [
    [A('title').text, 'Café & <co>'],
    [A('title').ownText, 'Café & <co>'],
    [A('link').text, 'http://example.org/1'],
    [A('pubDate').text.toDate(), '2026-03-03T10:00:00Z'],
    [A('dc\\:creator').text, 'Desk'],
  ]);
});

test('JSON is read by field names', async () => {
  const body =
    '{"@kind":"list","next":"?p=2","items":[{"id":12345678901234567890,"n":1,"by":{"n":2}},{"n":3,"dc:title":true}]}';
  const { origin, start } = await on({ type: 'application/json', body });
  await expectValues(start, [
    [S('n'), [1, 3]],
    [S.children('n'), []],
    [S.children('items').children('n').texts, ['1', '3']],
    [S('id').value, '12345678901234567890'],
    [S('dc:title').value, true],
    [S('by').code, '{"n":2}'],
    [S('items').text, '12345678901234567890 1 2'],
    [S('items').ownText, null],
    [S.attr('kind'), 'list'],
    [S('next').href, `${origin}/dir/page?p=2`],
    [S('next').src, `${origin}/dir/page?p=2`],
    [S.boilerpipe, null],
  ]);
  expect(await rowsOf(start.flatSelect(S('items'), { n: A.child('n').value }))).toEqual([{ n: 1 }, { n: 3 }]);
});

describe('the format comes from the name and the bytes when the media type says nothing', () => {
  const stream = 'BT /F1 12 Tf 72 720 Td (Annual report) Tj ET';
  const pdf = `%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj
4 0 obj<</Length ${stream.length}>>stream\n${stream}\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%EOF`;
  const docx = zipSync({
    'word/document.xml': Buffer.from(
      '<w:document xmlns:w="w"><w:body><w:p><w:r><w:t>Annual report</w:t></w:r></w:p></w:body></w:document>',
    ),
  });

  test.each([
    ['/file', pdf, S('body').text],
    ['/file.docx', docx, S('p').text],
    ['/file', '{"title": "Annual report"}', S('title').text],
    ['/file.xml', '<a><Title>Annual report</Title></a>', S('Title').text],
    ['/file', '<html><h1>Annual report</h1>', S('h1').text],
  ])('%s %#', async (path, body, expression) => {
    const { start } = await on({ type: 'application/octet-stream', body }, path);
    await expectValues(start, [[expression, 'Annual report']]);
  });
});

const [text, list, none] = ['text', 'list', 'none'].map((name) => column(name));
const value = (given) => template`${given}`;
const FUNCTION_CASES = [
  [text.trim(), 'a.b A.B'],
  [text.trim().toUpperCase().toLowerCase(), 'a.b a.b'],
  [text.trim().split('.'), ['a', 'b A', 'B']],
  [text.trim().split(/\s/).toUpperCase(), ['A.B', 'A.B']],
  [text.replaceAll('.', '-'), ' a-b A-B '],
  [text.replaceAll(/(a)\.(b)/i, '$2$1'), ' ba BA '],
  [text.extract(/A\.(\w)/), 'B'],
  [text.extract(/z/), null],
  [text.extractAll(/a./i), ['a.', 'A.']],
  [text.matches(/^\s/).and(text.includes('b A')), true],
  [text.startsWith('a').or(text.endsWith('B')).not(), true],
  [value('😀é').slice(0, 1), '😀'],
  [value(7).padStart(3, '0'), '007'],
  [value('a&b c').urlEncode(), 'a%26b%20c'],
  [value('http://x.test/?id=a+b').urlParameter('id'), 'a b'],
  [value('{"a":{"b":2}}').parseJson().findAll('b').value, 2],
  [value('<b>x</b>').parseHtml().findAll('b').text, 'x'],
  [value('{oops').parseJson(), null],
  [value('Now $1,299.50!').toNumber(), 1299.5],
  [value('1.299,50 €').toNumber(','), 1299.5],
  [value('12,50 €').toNumber('.'), null],
  [value('12,50 €').toCurrency(), 'EUR'],
  [value('１ 234 567').toNumber(), 1234567],
  [value('−$3.5').toNumber(), -3.5],
  [value('SKU-12').toNumber(), 12],
  [value('No.5').toNumber(), 5],
  [value('none').toNumber(), null],
  [value(7).plus(1).minus(2).times(5).dividedBy(4).mod(4), 3.5],
  [value(1).dividedBy(0), null],
  [value(-1.005).abs().round(2), 1.01],
  [
    [value(1.5).floor(), value(1.5).ceil()],
    [1, 2],
  ],
  [value('March 3rd, 2026').toDate(), '2026-03-03'],
  [value('03/04/2026').toDate(), null],
  [value('on 3/04/2026').toDate('DD/MM/YYYY'), '2026-04-03'],
  [value('31/02/2026').toDate('DD/MM/YYYY'), null],
  [
    [value('2026-03-04').year, value('2026-03-04').month, value('2026-03-04').day],
    [2026, 3, 4],
  ],
  [value('2024-02-28').addDays(2).formatDate('DD.MM.YYYY'), '01.03.2024'],
  [value('2026-01-01').daysSince('2025-01-01'), 365],
  [
    [list.first, list.last, list.at(1), list.at(9), list.length],
    [10, 2, 2, null, 4],
  ],
  [list.compact().sort().distinct().concat([1]).reverse(), [1, 10, 2]],
  [list.slice(0, 3).join('+'), '10+2'],
  [list.toText().first, '10'],
  [
    [list.sum(), list.min(), list.max(), list.slice(0, 2).mean(), list.includes(10)],
    [14, 2, 10, 6, true],
  ],
  [
    [value(10).gt(9), value(10).gt('9'), value(9).ge(9), value(9).le(8), value('').lt(1)],
    [true, true, true, false, null],
  ],
  [
    [value(9).eq(9), none.eq(null), none.ne(0), none.gt(0)],
    [true, true, true, null],
  ],
  [
    [none.exists, none.orElse('-'), none.trim(), none.length],
    [false, '-', null, null],
  ],
  [list.length.gt(3).choose('long', 'short'), 'long'],
  ['{{text}} is {none}', null],
  ['{{text}} is literal', '{text} is literal'],
];

test('the string, number, date, list and regular-expression functions give their values', async () => {
  await expectValues(from([{ text: ' a.b A.B ', list: [10, 2, null, 2], none: null }]), FUNCTION_CASES);
});

test('no function of values lacks a case', () => {
  const plan = JSON.stringify(from().select({ all: FUNCTION_CASES.map(([expression]) => expression) }));
  const names = Object.keys(BUILTINS).filter((name) => !BUILTINS[name].traverses);
  expect(names.filter((name) => !plan.includes(`"name":"${name}"`))).toEqual([]);
});

test("a template's values stay values after the question mark of a URL", async () => {
  const { origin, asked } = await site(() => 'ok');
  await rowsOf(from([{ origin, term: 'a&b=c #d' }]).fetch(wget('{origin}/find?q={term}')));
  expect(asked).toEqual(['/find?q=a%26b%3Dc%20%23d']);
});

test('a function of the user’s own is in the plan by name', async () => {
  const initials = defineFunction('initials', (name, glue) => name?.match(/\b\w/g).join(glue));
  const query = from(['red wool hat', null])
    .select({ short: initials(column('_'), '.') })
    .remove('_');
  const rows = [{ short: 'r.w.h' }, { short: null }];
  expect(await rowsOf(query)).toEqual(rows);
  const plan = JSON.parse(JSON.stringify(query));
  await expect(rowsOf(plan)).rejects.toThrow(
    'clause 1 (select): no function is defined with the name initials',
  );
  expect(await rowsOf(plan, { extensions: { initials } })).toEqual(rows);
});

test('a JSON field is the nearest of its name, and paths reach the others', async () => {
  const body = JSON.stringify({
    items: [{ brand: { id: 901 }, id: 2, html: '<a href="x">link</a>' }, { id: 3 }],
    meta: { page: { next: 'deep' }, next: 'own' },
    'a.b': 1,
  });
  const headers = {
    'x-total': '2',
    link: '<?p=1,2>; rel="prev first", <?p=3>; rel=next',
    'set-cookie': 'a=b',
  };
  const { origin, start } = await on({ type: 'application/json', body, headers });
  await expectValues(start, [
    [S.header('X-Total'), '2'],
    [S.header('set-cookie'), null],
    [S.link('next'), `${origin}/dir/page?p=3`],
  ]);
  await expectValues(start.flatten(S('items')), [
    [A('id').value, 2],
    [A('brand.id').value, 901],
    [A('html').findAll('a').href, `${origin}/dir/x`],
    ...['meta.next', 'meta next', '$.meta.next'].map((path) => [S(path).texts, ['own']]),
    [S('meta.page.next').text, 'deep'],
    [S('items.id'), [2, 3]],
    [
      [S('items[1].id'), S('items.0.id'), S('items[-1].id')],
      [[3], [2], [3]],
    ],
    [S('$.items[?@.id > 2].id'), [3]],
    [S('$..id').length, 3],
    [S('a.b').value, 1],
  ]);
});

test('numbers and dates are read in the language of their page, also by way of a column', async () => {
  const { start } = await on(`<html lang="de"><p data-n="1.299">1.299 €</p><b lang="en">1.299</b>
    <i>03/04/2026</i><s>€ 19<sup>99</sup></s><u>$<em>19</em><em>99</em></u><script>{"n":"1.299"}</script>`);
  const rows = start.select({ raw: S('p').text.trim() });
  await expectValues(rows, [
    [S('p').text.toNumber(), 1299],
    [column('raw').toNumber(), 1299],
    [S('b').text.toNumber(), 1.299],
    [S('b').text.toNumber('de'), 1299],
    [S('s').text.toNumber(), 19.99],
    [S('u').text.toNumber(), null],
    [S('p').attr('data-n').toNumber(), null],
    [S('script').ownText.parseJson().findAll('n').toNumber(), [1.299]],
    [S('i').text.toDate(), '2026-04-03'],
    [S('i').text.toDate(undefined, 'en-US'), '2026-03-04'],
  ]);
  await expectValues(from(['1.299']).configure({ locale: 'de' }), [[column('_').toNumber(), 1299]]);
});

test('a table gives records under its headers, with spans filled in', async () => {
  const { origin, start } = await on(`<html lang="de"><table>
    <tr><th rowspan=2>Port<th colspan=2>Tide (m)<tr><th>High<th>Low
    <tr><td colspan=3>North coast
    <tr><td rowspan=2><a href="/oban">Oban</a><td>4,125<td>1<tr><td colspan=2>3
    <tfoot><tr><td>Mean<td>3,5<td>2</table>`);
  const columns = {
    link: A('port').findAll('a').href,
    high: A('Tide (m) High').text.toNumber(),
    all: A.value,
  };
  const link = `${origin}/oban`;
  expect(await rowsOf(start.flatSelect(S('table').records, columns))).toEqual([
    { link, high: 4.125, all: { Port: 'Oban', 'Tide (m) High': '4,125', 'Tide (m) Low': '1' } },
    { link, high: 3, all: { Port: 'Oban', 'Tide (m) High': '3', 'Tide (m) Low': '3' } },
  ]);
});

test('selectors work on a column of HTML, whose links are relative to the column url', async () => {
  const html = '<title>T</title><table><tr><td><a href="a">1</a><td>2</table>';
  const query = from([{ url: 'http://shop.test/list/', html }])
    .select({ title: column('html').findAll('title').text })
    .flatSelect(column('html').findAll('tr'), { link: A('td a').href });
  expect(await rowsOf(query)).toMatchObject([{ title: 'T', link: 'http://shop.test/list/a' }]);
});

test('the braces of GraphQL stay as written, and its arguments take columns', async () => {
  const same = [
    '{products{id}}',
    'query All { a { id } b {id} }',
    'query Me {id}',
    '{"query":"{products{id}}"}',
  ];
  await expectValues(from([{ id: 7 }]), [
    ...same.map((text) => [text, text]),
    ['{product(id: {id}, q: "{id}"){id}}', '{product(id: 7, q: "7"){id}}'],
    ['{"query":"{a{id}}","variables":{"n":{id}}}', '{"query":"{a{id}}","variables":{"n":7}}'],
    ['query {id}', 'query 7'],
    ['item{id}', 'item7'],
  ]);
});
