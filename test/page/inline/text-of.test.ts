import { expect, test } from 'vitest';
import { parseHtml } from '../../../shared/page/dom/dom.ts';
import { textOf } from '../../../shared/page/inline/text-of.ts';
import { extractLinks } from '../../../shared/page/metadata/links.ts';
import { readMetadata } from '../../../shared/page/metadata/metadata.ts';
import { cook, writeAll } from '../../support/pages.ts';

const URL = 'http://site.test/';

test.each([
  ['10<sup>3</sup> H<sub>2</sub>O', '10³ H₂O'],
  ['形態素\n 解析 hy&shy;phen', '形態素解析 hyphen'],
  ['<span>Price:</span><span>$5</span>', 'Price: $5'],
  ['root <math><msqrt><mn>9</mn></msqrt></math>', 'root $\\sqrt{9}$'],
  ['Yes <img class=emoji alt=👍 src=y.png><svg><desc>no</desc></svg>', 'Yes 👍'],
])('%s reads %s in the text, a title, an anchor and an element', (html, text) => {
  const dom = parseHtml(`<h1><a href=/>${html}</a></h1>`);
  const readings = [
    cook(html).text,
    readMetadata(dom, URL).title,
    extractLinks(dom, URL, 'UTF-8')[0].anchor,
    textOf(dom),
  ];
  expect(readings).toEqual([text, text, text, text]);
});

test.each([
  '<span class=mw-editsection>[<a href=/e>編集</a>]</span>',
  ' <small>[<a href="?page=a&action=edit&section=2">Bearbeiten</a>]</small>',
  '<a href="#limits"><span>#</span></a>',
])('%s is no part of its heading', (link) => {
  expect(writeAll(`<h2>Limits${link}</h2>`).markdown).toBe('## Limits');
  expect(textOf(parseHtml(`<h2>Limits${link}</h2>`))).toBe('Limits');
});

test.each([
  ['now <del>80 <b>€</b></del> 70 €', 'now ~~80 €~~ 70 €', 'now ~~80 **€**~~ 70 €'],
  ['now <span style="text-decoration: line-through">80</span> 70', 'now ~~80~~ 70', 'now ~~80~~ 70'],
  ['価格<s>¥800</s>です', '価格~~¥800~~です', '価格 ~~¥800~~です'],
])('struck text in %s is marked', (html, mainText, markdown) => {
  expect(writeAll(html)).toMatchObject({ mainText, markdown });
});

test('struck text can be left out', () => {
  expect(textOf(parseHtml('<s>80</s>70'), { struck: false })).toBe('70');
});

test("a script's own text is not searched for formulas", () => {
  const [script] = parseHtml('<script>/\\(a^b\\)/</script>').children[0].children[0].children;
  expect(textOf(script)).toBe('/\\(a^b\\)/');
});
