import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodePage } from '../../shared/page/dom/decode.ts';
import { escapeHtml, parseHtml } from '../../shared/page/dom/dom.ts';
import { formatOf } from '../../shared/page/dom/formats.ts';
import { extractForms } from '../../shared/page/forms/forms.ts';
import { textOf } from '../../shared/page/inline/text-of.ts';
import { isoDate } from '../../shared/page/metadata/dates.ts';
import { readLinkedData } from '../../shared/page/metadata/linked-data.ts';
import { extractLinks } from '../../shared/page/metadata/links.ts';
import { readMetadata } from '../../shared/page/metadata/metadata.ts';
import { unpackBlocks } from '../../shared/page/text/cooked-page.ts';
import { writeMarkdown } from '../../shared/page/text/markdown.ts';
import { inlineRulesOf } from '../../shared/templates/inline-rules.ts';
import { stylesheetImports } from '../../shared/templates/stylesheets.ts';
import { normalizeUrl } from '../../shared/web/urls.ts';
import { cook } from '../support/pages.ts';
import { bytesOf, fuzzing, soup } from '../web/wire.ts';

const PAGE = 'http://site.test/a/';
const words = (text) => text.split('|');

test('a day is read from each of its spellings, and a day that no month has is not', async () => {
  const months = words(
    'January|February|March|April|May|June|July|August|September|October|November|December',
  );
  const parts = fc.tuple(
    ...[
      [1971, 2999],
      [1, 12],
      [1, 32],
    ].map(([min, max]) => fc.integer({ min, max })),
  );
  const property = fc.property(parts, ([year, month, day]) => {
    const [mm, dd, name] = [String(month).padStart(2, '0'), String(day).padStart(2, '0'), months[month - 1]];
    const exists = day <= new Date(Date.UTC(year, month, 0)).getUTCDate();
    const spellings = words(
      `${year}-${mm}-${dd}|${year}/${month}/${day}|${year}年${month}月${day}日|${year}${mm}${dd}|${day}.${month}.${year}|Mon, ${dd} ${name.slice(0, 3)} ${year}|${name} ${day}th, ${year}`,
    );
    for (const spelling of spellings)
      expect(isoDate(spelling)).toBe(exists ? `${year}-${mm}-${dd}` : undefined);
  });
  await fc.assert(property, fuzzing);
});

test('any text gives no date, or one that is valid and reads as itself', async () => {
  const time = fc.stringMatching(
    /^[T ][0-2][049]:[056]0(:[056]0)?(\.5)? ?(Z|GMT|[+-][0-2][049](:?[036]0)?)$/,
  );
  const rest = fc.oneof(time, soup(words('2020|12|31|0|-|.|:|T|Z|+| |may|９')));
  const property = fc.property(
    fc.constantFrom('', '2020-02-29', '9999.12.31', '1 May 2020'),
    rest,
    (day, text) => {
      const date = isoDate(day + text);
      if (date === undefined) return;
      expect(date).toMatch(/^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(Z|[+-]\d\d:\d\d))?$/);
      expect([Number.isNaN(Date.parse(date)), isoDate(date)]).toEqual([false, date]);
    },
  );
  await fc.assert(property, fuzzing);
});

test('any bytes decode to well-formed text, and declared UTF-8 to what it says', async () => {
  const bytes = soup(
    words('<meta charset=|"|>|euc-jp|utf-16|iso-2022-kr|\x1b$B|\xa4\xa2|\x82\xa0|\xfe\xff|\0|a'),
  );
  const property = fc.property(bytes, fc.string({ unit: 'grapheme' }), (noise, text) => {
    expect(decodePage(bytesOf(noise), 'text/html', PAGE).text.isWellFormed()).toBe(true);
    const declared = `<meta charset=utf-8>${text}`;
    expect(decodePage(Buffer.from(declared), 'text/html', PAGE).text).toBe(declared);
  });
  await fc.assert(property, fuzzing);
});

test('any attributes give only web URLs, in links, refreshes, metadata and forms', async () => {
  const value = soup(words("0|;|,| |url=|'|/|//|?|#|é|[|%|a.test|http:|javascript:|mailto:")).map((text) =>
    escapeHtml(text.slice(0, 30)).replaceAll('"', '&quot;'),
  );
  const charset = fc.constantFrom('UTF-8', 'Shift_JIS', 'ISO-2022-JP', 'replacement');
  const property = fc.property(value, value, charset, (base, text, charset) => {
    const dom =
      parseHtml(`<base href="${base}"><link rel=canonical href="${text}"><a href="${text}">${text}</a>
      <meta http-equiv=refresh content="1;${text}"><iframe src="${text}"></iframe>
      <form action="${text}" method="${text}"><input name="${text}" type="${text}"><input name=q></form>`);
    const urls = extractLinks(dom, PAGE, charset).map(({ url }) => url);
    for (const url of [...urls, readMetadata(dom, PAGE).canonicalUrl ?? PAGE])
      expect(new URL(url).protocol).toMatch(/^https?:$/);
    expect(extractForms(dom, PAGE)).toHaveLength(1);
  });
  await fc.assert(property, fuzzing);
});

test('any JSON-LD gives text or nothing, and hides no article that follows it', async () => {
  const key = fc.constantFrom(
    ...words('@type|@graph|@id|mainEntity|author|name|headline|datePublished|toString'),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('Article', 'WebPage', '&amp;<b>', '', 1, null),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(key, tie('value')),
    ),
  }));
  const script = fc.oneof(
    value.map((json) => JSON.stringify(json)),
    soup(words('{|}|[|]|"a"|:|<![CDATA[')),
  );
  const property = fc.property(script, (text) => {
    const data = readLinkedData([text, '{"@type":"Article","description":"Tides"}']);
    expect(data.description).toBe('Tides');
    const { types, product, ...fields } = data;
    for (const field of Object.values({ ...fields, ...product, ...types }))
      expect(field ?? '').toBeTypeOf('string');
  });
  await fc.assert(property, fuzzing);
});

test('any tables, lists and formulas give blocks that keep every letter, and rows of equal width', async () => {
  const markup = soup(
    words(
      '<table>|</table>|<tr>|<td>a|<th>b|<td colspan=3>c|<td rowspan=0>|<td colspan=-1 rowspan=2>d|<caption>|<ol start=x>|<li>|<br>|<pre>|<sup>|</sup>|<sub>|</sub>|n|2|+| ',
    ),
  );
  const letters = (text) => text.normalize('NFKC').replace(/[^a-z\d]/g, '');
  const property = fc.property(fc.constantFrom('', '<table><tr><th>x<th>y<tr>'), markup, (start, rest) => {
    const cooked = cook(start + rest);
    expect(letters(cooked.text)).toBe(letters(textOf(parseHtml(start + rest))));
    const blocks = unpackBlocks(cooked);
    expect(letters(blocks.map(({ text }) => text).join(''))).toBe(letters(cooked.text));
    for (const table of writeMarkdown(blocks, cooked.containers.shapes, PAGE).match(/(^\| .* \|$\n?)+/gm) ??
      [])
      expect(
        new Set(
          table
            .trim()
            .split('\n')
            .map((row) => row.split(/(?<!\\)\|/).length),
        ).size,
      ).toBe(1);
  });
  await fc.assert(property, fuzzing);
});

test('whatever its media type and name, a PDF is known by its bytes, and binary data is no page', async () => {
  const type = soup(words('text/html|text/plain|application/|octet-stream|+xml|/|*|;|,| |constructor'));
  const name = fc.constantFrom('', 'a.html', 'a.txt', 'a.constructor', 'a.doc?b.html');
  const noise = soup(words('<html>|<?xml |<!--|>|\xff\xfe|\xef\xbb\xbf|\0| '));
  const property = fc.property(type, name, noise, (type, name, noise) => {
    const formatWith = (start) => formatOf(type, PAGE + name, bytesOf(start + noise));
    expect(formatWith('%PDF-')).toBe('pdf');
    expect(formatWith('\x89PNG\x01\x02'.repeat(20))).not.toMatch(/html|text/);
    expect(formatWith('')).toMatch(/^(html|text|xml|json|pdf|office|other)$/);
  });
  await fc.assert(property, fuzzing);
});

test('any CSS gives normalized imports, and changes no rule that stands before it', async () => {
  const css = soup(
    words(`@import |url(|)|"|'|b.css|data:|;|{|}|/*|*/|@media print|.a|&|:not(|,|display:none|\\| `),
  );
  const property = fc.property(css, (rest) => {
    const text = `@import "first.css"; .menu{display:none}${rest}`;
    const imports = stylesheetImports(text, PAGE);
    expect(imports[0]).toBe(`${PAGE}first.css`);
    expect(imports.map((url) => normalizeUrl(url))).toEqual(imports);
    expect(inlineRulesOf(text)[0]).toMatchObject({ selector: '.menu', hides: true });
  });
  await fc.assert(property, fuzzing);
});
