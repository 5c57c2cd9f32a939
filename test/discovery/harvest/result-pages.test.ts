import { expect, test } from 'vitest';
import { searchFacts } from '../../../shared/crawl/analysis/search-facts.ts';
import { newHarvest, nextResultPage, readResultPage } from '../../../shared/discovery/harvest/harvest.ts';
import { searchesOn, searchLead } from '../../../shared/discovery/harvest/searches.ts';
import { parseHtml } from '../../../shared/page/dom/dom.ts';
import { searchForm, word } from '../webs.ts';

function visit(url, markup, charset = 'UTF-8') {
  const page = searchFacts({ dom: parseHtml(markup), url, charset }, { observeResults: true });
  return { url, depth: 0, outcome: 'ok', page };
}

const results = (names) =>
  `<ol>${names.map((name) => `<li class="result"><a href="/${name}">On ${name}</a>`).join('')}</ol>`;

/** The URLs that a harvest asks for until it ends by itself. */
function harvestOf(answer, topic = ['comet'], outcome = 'ok') {
  const harvest = newHarvest(searchesOn(visit('http://a.test/', searchForm()))[0], []);
  const urls = [];
  for (let lead = nextResultPage(harvest, topic, 500); lead; lead = nextResultPage(harvest, topic, 500)) {
    urls.push(lead.url.slice('http://a.test'.length));
    readResultPage(harvest, { ...visit(lead.url, answer(urls.length)), outcome }, lead.note);
  }
  return urls;
}

test("a term is sent in the page's encoding, with the form's presets and without its session", () => {
  const hidden =
    '<input type="hidden" name="db" value="books"><input type="hidden" name="PHPSESSID" value="1">';
  const form = searchForm().replace('<button', `${hidden}<button`);
  const [search] = searchesOn(visit('http://a.test/', form, 'Shift_JIS'));
  expect(searchLead(search, '本 &').url).toBe('http://a.test/results?q=%96%7B+%26&db=books');
});

test.each([
  ['get', 'http://a.test/results?q=comet&go=Next'],
  ['post', undefined],
])('the Next button of a form with the method %s leads to %s', (method, next) => {
  const pager = `<form method="${method}"><input name="q" value="comet"><input type="submit" name="go" value="Next"></form>`;
  const { page } = visit('http://a.test/results?q=comet', results(['comet1', 'comet2', 'comet3']) + pager);
  expect(page.results).toMatchObject({ records: { length: 3 }, next });
});

test('an endless pager with the same results costs three pages a term, and the form is left after forty', () => {
  const names = Array.from({ length: 30 }, (_, number) => `star${word(number)}`);
  const urls = harvestOf((count) => `${results(names)}<a href="?page=${count}">Next</a>`);
  expect(urls.slice(0, 5)).toEqual([
    '/results?q=comet',
    '/results?page=1',
    '/results?page=2',
    '/results?page=3',
    '/results?q=starb',
  ]);
  expect(urls).toHaveLength(41);
});

test.each([
  ['robots_disallowed', ['/results?q=comet']],
  ['opted_out', ['/results?q=comet', '/results?q=tide']],
])('result pages that are %s lead to no others', (outcome, urls) => {
  const page = outcome === 'opted_out' ? `${results(['one', 'two', 'three'])}<a href="?page=2">Next</a>` : '';
  expect(harvestOf(() => page, ['comet', 'tide'], outcome)).toEqual(urls);
});
