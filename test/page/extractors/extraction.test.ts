import { expect, test } from 'vitest';
import { parseHtml } from '../../../shared/page/dom/dom.ts';
import { extractPage } from '../../../shared/page/extractors/extraction.ts';
import { defineExtractor, extractorsOf } from '../../../shared/page/extractors/extractor.ts';
import { Page } from '../../../shared/page/extractors/page.ts';
import { domAreas } from '../../../shared/page/layout/dom-areas.ts';
import { shapesOf } from '../../../shared/schema/user-extractors.ts';

function pageOf(html = '') {
  const dom = parseHtml(html);
  return new Page('http://shop.test/a/', dom, domAreas(dom));
}

const giving = (columns, rows, table = 'own') => defineExtractor({ table, columns, extract: () => rows });

test('a page gives its elements, their links and roles, and its visible blocks', () => {
  const page = pageOf(`<base href="/b/"><nav><a href="/">Home</a> <a href="/c">Chairs</a></nav>
    <main><h1>Oak stool</h1><p hidden>Draft</p><p class=price data-Cents=4000>$40 <a href="buy">Buy</a></p></main>`);
  const price = page.findFirst('p:contains($)');
  expect([price.text, price.attr('data-Cents'), price.findFirst('> a').href]).toEqual([
    '$40 Buy',
    '4000',
    'http://shop.test/b/buy',
  ]);
  expect(price.findAll('p')).toEqual([]);
  expect(page.findAll('a').map(({ role }) => role)).toEqual(['navigation', 'navigation', 'main']);
  expect(page.blocks.map(({ text, element }) => `${element.node.name} ${text}`)).toEqual([
    'nav Home Chairs',
    'h1 Oak stool',
    'p $40 Buy',
  ]);
});

test('times are stored as milliseconds, in UTC where no offset is given, and NaN as null', async () => {
  const rows = [
    { at: '2026-03-01T10:00' },
    { at: '2026-03-01T12:00+02:00' },
    { at: new Date(5), n: Number.NaN },
  ];
  const { own } = await extractPage(pageOf(), [
    giving({ at: 'timestamp', n: 'double' }, Promise.resolve(rows)),
  ]);
  expect(own).toEqual([
    { at: Date.UTC(2026, 2, 1, 10) },
    { at: Date.UTC(2026, 2, 1, 10) },
    { at: 5, n: null },
  ]);
});

test.each([
  [{ n: 'double' }, [{ n: '$5' }], "n has the type double, and was given '$5'"],
  [{ n: 'int' }, [{ n: 2 ** 31 }], 'n has the type int, and was given 2147483648'],
  [{ n: 'timestamp' }, [{ n: '3/4/2026' }], "n has the type timestamp, and was given '3/4/2026'"],
  [{ n: 'array<string>' }, [{ n: [1] }], 'n has the type array<string>, and was given [ 1 ]'],
  [{ n: 'int' }, [{ m: 1 }], 'm is not among the columns'],
  [{ n: 'int' }, { n: 1 }, 'extract must return a list of rows, not { n: 1 }'],
  [{ n: 'int' }, [7], 'a row must be an object, not 7'],
])('wrong rows cost that table alone: %j given %j', async (columns, rows, message) => {
  const extracted = await extractPage(pageOf('<form></form>'), [
    giving(columns, rows),
    giving({ n: 'int' }, [{ n: 1 }], 'other'),
  ]);
  expect(extracted).toMatchObject({
    extractor_failures: [{ extractor: 'own', message }],
    other: [{ n: 1 }],
    forms: [{ form_index: 0 }],
  });
  expect(extracted).not.toHaveProperty('own');
});

test('a module may export its extractors singly or in a list, beside other things', () => {
  const [a, b] = [giving({}, [], 'a'), giving({}, [], 'b')];
  expect(extractorsOf({ default: [a, b], a, limit: 5, none: null })).toEqual([a, b]);
});

test.each([
  [[giving({ n: 'int' }, [], 'documents')], 'Sitefold has a table named documents'],
  [[giving({ n: 'int' }, []), giving({ m: 'int' }, [])], 'Two extractors fill the table own'],
  [[giving({ n: 'int' }, [], '../raw')], 'table: expected lower-case letters'],
  [[giving({ unitPrice: 'int' }, [])], 'columns.unitPrice: expected lower-case letters'],
  [[giving({ doc_id: 'string' }, [])], 'Sitefold adds this column itself'],
  [[giving({ n: 'number' }, [])], 'columns.n: expected one of string, int'],
  [[giving({}, [])], 'at least one column'],
  [[defineExtractor({ table: 'own', columns: { n: 'int' } })], 'has no function named extract'],
])('an extractor that cannot work is refused before any page is read (%#)', (extractors, message) => {
  expect(() => shapesOf(extractors)).toThrow(message);
});
