import { expect, test } from 'vitest';
import { parseHtml } from '../../../shared/page/dom/dom.ts';
import { textOf } from '../../../shared/page/inline/text-of.ts';
import { findNextPage } from '../../../shared/page/results/result-pager.ts';
import { findRecords, titleOf } from '../../../shared/page/results/result-records.ts';

const MENU = `<ul>${['Home', 'About the library', 'Opening hours', 'Events and talks', 'Contact us', 'Jobs'].map((name) => `<li><a href="/${name}">${name}</a>`).join('')}</ul>`;
const page = (body) =>
  `<div>${MENU}</div><form><input name="q" value="tide"></form>${body}<footer>${MENU}</footer>`;
const titles = (body) =>
  findRecords(parseHtml(page(body)), 'http://site.test/find').map((record) => textOf(titleOf(record)));
const NAMES = ['Tide one', 'Tide two', 'Tide three'];
const each = (make, names = NAMES) => names.map(make).join('');

test.each([
  ['a list', `<ol>${each((name) => `<li><a href="/r">${name}</a> 1901`)}</ol>`],
  [
    'a table with a header and no links',
    `<table><tr><th>Title<th>Year${each((name) => `<tr><td>${name}<td>1901`)}</table>`,
  ],
  [
    'striped cards',
    `<div>${each((name, at) => `<div class="${at % 2 ? 'odd' : 'even'} card"><a href="/r"><img></a><a href="/t">Maps</a><h3><a href="/r">${name}</a></h3></div>`)}</div>`,
  ],
  ['terms and definitions', `<dl>${each((name) => `<dt><a href="/r">${name}</a><dd>About it`)}</dl>`],
  [
    'paragraphs after a count',
    `<main><p>3 results for tide</p>${each((name) => `<p><a href="/r">${name}</a></p>`)}</main>`,
  ],
  ['bare links', `<div id="results">${each((name) => `<a href="/r">${name}</a><br>`)}</div>`],
  [
    'items with lists of their own',
    `<ul>${each((name) => `<li><a href="/r">${name}</a><ul><li><a href="/a">tide</a><li><a href="/b">sea</a></ul>`)}</ul>`,
  ],
])('the records of %s are found beside a longer menu', (_, body) => {
  expect(titles(body)).toEqual(NAMES);
});

test('records need not repeat the term when the page calls them results', () => {
  expect(
    titles(`<ul class="results">${each((name) => `<li><a href="/r">${name}</a>`, ['Ebb', 'Flood'])}</ul>`),
  ).toEqual(['Ebb', 'Flood']);
});

test('plain links to one kind of page are records, though they do not repeat the term', () => {
  const names = ['Ebb', 'Flood'];
  expect(titles(`<ul>${each((name) => `<li><a href="/book/${name}">${name}</a>`, names)}</ul>`)).toEqual(
    names,
  );
});

test.each([
  '<ul><li><a href="/r">Tide one</a></ul>',
  '<div class="results"><div class="result"><a href="/r">Tide one</a></div></div>',
  '<table><tr><th>Title<th>Year<tr><td>Tide one<td>1901</table>',
])('a lone result is a record', (body) => {
  expect(titles(body)).toEqual(['Tide one']);
});

test.each([
  '<table><tr><th>Title<th>Year<tr><td>Ebb<td>1901</table>',
  '<table><thead><tr><th>Title<th>Year<tbody><tr><td><a href="/r">Ebb</a><td>1901</table>',
  '<ol start="21"><li><a href="/r">Ebb</a></ol>',
])('a lone result under headings or with a number need not repeat the term: %s', (body) => {
  expect(titles(body)).toEqual(['Ebb']);
});

test.each(['9780140449136', '鳥'])('a lone result is known by the term %s', (term) => {
  const dom = parseHtml(`${MENU}<ul><li><a href="/r">Book ${term}</a></ul>`);
  expect(findRecords(dom, `http://site.test/find?q=${term}`).map(textOf)).toEqual([`Book ${term}`]);
});

test.each([
  '<table><tr><td>Library<td>Open daily</table>',
  '<table><tr><th>Title<th>Year<tr><td colspan="2">Sorry!</table>',
  '<p>No results for <b>tide</b>.</p>',
  '<p>該当する資料はありませんでした。</p>',
  '<p>Found <b>0</b> records</p>',
  '<ul class="results"></ul>',
  '<p>Sorry!</p>',
])('a page with no results has no records: %s', (body) => {
  expect(titles(body)).toEqual([]);
});

test.each([
  ['<a href="/no">Next generation</a><a href="/yes">Next »</a>', '/yes'],
  ['<a href="/no">前へ</a><a href="/yes">次の20件</a>', '/yes'],
  ['<a href="/no">1</a> <b>2</b> <a href="/yes">3</a> <a href="/no">4</a> <a href="/no">»</a>', '/yes'],
  ['<li class="active"><a href="/no">1</a><li><a href="/yes">2</a>', '/yes'],
  ['<a href="/yes" aria-label="Next page"><svg></svg></a>', '/yes'],
  ['<form><button name="page" value="/yes">Next</button></form>', '/yes'],
  ['<form><select name="do"><option>Tools</select><button value="/no">&gt;</button></form>', undefined],
  ['<form><input type="hidden" name="page"><button value="/yes">&gt;</button></form>', '/yes'],
  ['<a href="/no">1</a> <b>2</b> <li class="next disabled"><a href="/no">Next</a>', undefined],
])('the next page of %s is %s', (html, target) => {
  const next = findNextPage(parseHtml(html));
  expect(next?.attribs.href ?? next?.attribs.value).toBe(target);
});
