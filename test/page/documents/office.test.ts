import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { officeToHtml } from '../../../shared/page/documents/office.ts';
import { MAX_XML_BYTES } from '../../../shared/page/documents/office-parts.ts';
import { PageLimitError, parseHtml } from '../../../shared/page/dom/dom.ts';
import { textOf } from '../../../shared/page/inline/text-of.ts';
import { fuzzing, soup } from '../../web/wire.ts';

const zip = (parts) =>
  zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, Buffer.from(xml)])));
const bodyOf = async (bytes, format = 'office') =>
  /<main>(.*)<\/main>/s.exec(await officeToHtml(bytes, format))[1].replaceAll('\n', '');
const relations = (...targets) =>
  targets.map((target, n) => `<Relationship Id="r${n}" Target="${target}"/>`).join('');

/** A page with Helvetica as /L, and as /J a Japanese font that is not embedded and so needs the CMaps. */
function pdf(content) {
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    '<</Type/Pages/Kids[3 0 R]/Count 1>>',
    '<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</L 5 0 R/J 6 0 R>>>>>>',
    `<</Length ${content.length}>>stream\n${content}\nendstream`,
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>',
    `<</Type/Font/Subtype/Type0/BaseFont/Ryumin/Encoding/90ms-RKSJ-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/Ryumin
      /CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)/Supplement 2>>/FontDescriptor<</FontName/Ryumin/Flags 6>>>>]>>`,
    '<</Title(A </title> report)>>',
  ];
  const body = objects.map((object, n) => `${n + 1} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<</Root 1 0 R/Info 7 0 R>>\n%%EOF`);
}

test("a PDF's lines become headings and paragraphs, with broken words joined", async () => {
  const bytes = pdf(`BT /L 20 Tf 50 700 Td (Tides) Tj /L 10 Tf 0 -30 Td (The sea ri-) Tj 0 -12 Td (ses and) Tj
    0 -12 Td (falls.) Tj 0 -24 Td (Neaps < springs.) Tj ET`);
  expect(await bodyOf(bytes, 'pdf')).toBe(
    '<h1>Tides</h1><p>The sea rises and falls.</p><p>Neaps &lt; springs.</p>',
  );
  expect(await officeToHtml(bytes, 'pdf')).toContain('<title>A &lt;/title&gt; report</title>');
});

test('lines of any size, place and direction keep all their text, in order and as text', async () => {
  const line = fc.record({
    text: fc.constantFrom('Tide', 'sea', 'ri-', '-', ' ', ' a ', '<b>&', '日本'),
    size: fc.constantFrom(10, 10, 20, 0.01, 0, -10),
    turn: fc.constantFrom('1 0 0 1', '1 0 0 1', '0 1 -1 0', '-1 0 0 -1', '1 0 1 1', '1 0 0 0'),
    drop: fc.constantFrom(0, 3, 12, 12, 30, -12),
  });
  const property = fc.asyncProperty(fc.array(line, { maxLength: 8 }), async (lines) => {
    let y = 500;
    const shown = lines.map(({ text, size, turn, drop }) => {
      y -= drop;
      return `${turn} 300 ${y} Tm ${text === '日本' ? `/J ${size} Tf <93fa967b>` : `/L ${size} Tf (${text})`} Tj`;
    });
    const body = await bodyOf(pdf(`BT /L 10 Tf 50 700 Td (Start) Tj ${shown.join(' ')} ET`), 'pdf');
    const letters = (text) => text.replace(/[\s-]/g, '');
    expect(body).toMatch(/^(<(p|h[12])>[^<\s]([^<]*[^<\s])?<\/\2>)+$/);
    expect(letters(textOf(parseHtml(body)))).toBe(letters(`Start${lines.map(({ text }) => text).join('')}`));
  });
  await fc.assert(property, { ...fuzzing, numRuns: fuzzing.numRuns / 2 });
});

test.each([
  ['upright', '1 0 0 1'],
  ['turned left', '0 1 -1 0'],
  ['turned right', '0 -1 1 0'],
  ['upside down', '-1 0 0 -1'],
])("a PDF's paragraphs come back from any lines that are set %s", async (_, turn) => {
  const line = fc.array(fc.constantFrom('tide', 'Sea', 'a', '12.'), { minLength: 1, maxLength: 4 });
  const paragraph = fc.array(
    line.map((words) => words.join(' ')),
    { minLength: 2, maxLength: 3 },
  );
  const page = fc.array(paragraph, { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(page, fc.integer({ min: 6, max: 14 }), async (paragraphs, size) => {
    const shown = paragraphs.map((lines) => lines.map((text) => `(${text}) Tj T*`).join(' '));
    const bytes = pdf(`BT /L ${size} Tf ${size * 1.2} TL ${turn} 300 400 Tm ${shown.join(' T* ')} ET`);
    expect(await bodyOf(bytes, 'pdf')).toBe(paragraphs.map((lines) => `<p>${lines.join(' ')}</p>`).join(''));
  });
  await fc.assert(property, { ...fuzzing, numRuns: fuzzing.numRuns / 10 });
});

test('a Japanese PDF is read, with no space where its lines break', async () => {
  expect(await bodyOf(pdf('BT /J 10 Tf 50 700 Td <93fa967b> Tj 0 -14 Td <8cea> Tj ET'), 'pdf')).toBe(
    '<p>日本語</p>',
  );
});

test('a Word document keeps headings, lists and merged cells, without readings or deleted text', async () => {
  const run = (text) => `<w:r><w:t>${text}</w:t></w:r>`;
  const bytes = zip({
    'word/styles.xml': '<w:style w:styleId="a2"><w:name w:val="heading 2"/></w:style>',
    'word/document.xml': `<w:body><w:p><w:pPr><w:pStyle w:val="a2"/></w:pPr>${run('Ti')}${run('des')}</w:p>
      <w:p><w:pPr><w:numPr/></w:pPr><w:ruby><w:rt>${run('しお')}</w:rt>${run('潮')}</w:ruby><w:del>${run('x')}</w:del></w:p>
      <w:tbl><w:tr><w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr>${run('&lt;b>')}</w:tc></w:tr></w:tbl></w:body>`,
  });
  expect(await bodyOf(bytes)).toBe(
    '<h2>Tides</h2><li>潮</li><table><tr><td colspan="2">&lt;b&gt;</td></tr></table>',
  );
});

test('a Word 97 document is read', async () => {
  const bytes = readFileSync(new URL('../../fixtures/word97.doc', import.meta.url));
  expect(await bodyOf(bytes)).toBe('<p>The tide rises.</p><p>潮が満ちる。</p>');
});

test("slides come in the presentation's order, not in that of their files", async () => {
  const bytes = zip({
    'ppt/presentation.xml': '<p:sldId r:id="r1"/><p:sldId r:id="r0"/>',
    'ppt/_rels/presentation.xml.rels': relations('slides/slide1.xml', '/ppt/slides/slide2.xml'),
    'ppt/slides/slide1.xml': '<a:p><a:t>Last</a:t></a:p>',
    'ppt/slides/slide2.xml': '<a:p><a:t>First</a:t></a:p>',
  });
  expect(await bodyOf(bytes)).toBe('<p>First</p><p>Last</p>');
});

test('a sheet keeps its columns, strings and dates', async () => {
  const bytes = zip({
    'xl/workbook.xml': '<sheet name="Ports" r:id="r0"/>',
    'xl/_rels/workbook.xml.rels': relations('one.xml'),
    'xl/sharedStrings.xml': '<si><t>東京</t><rPh><t>トウキョウ</t></rPh></si>',
    'xl/styles.xml': '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>',
    'xl/one.xml':
      '<row><c r="A1" t="s"><v>0</v></c><c r="C1" s="1"><v>43894</v></c><c><v>0.30000000000000004</v></c></row>',
  });
  expect(await bodyOf(bytes)).toBe(
    '<h2>Ports</h2><table><tr><td>東京</td><td></td><td>2020-03-04</td><td>0.3</td></tr></table>',
  );
});

test('an OpenDocument file repeats equal cells, but not the filler of a row', async () => {
  const cell = (times, inner) =>
    `<table:table-cell table:number-columns-repeated="${times}">${inner}</table:table-cell>`;
  const row = cell(2, '<text:p>a<text:s/>b</text:p>') + cell(16_000, '');
  const bytes = zip({
    'content.xml': `<text:h text:outline-level="3">H</text:h><table:table-row>${row}</table:table-row>`,
  });
  expect(await bodyOf(bytes)).toBe('<h3>H</h3><tr><td><p>a b</p></td><td><p>a b</p></td><td></td></tr>');
});

test('a document that is damaged, empty or too large is refused with the reason', async () => {
  await expect(officeToHtml(Buffer.from('%PDF-1.4 junk'), 'pdf')).rejects.toThrow(/Invalid PDF/);
  await expect(officeToHtml(pdf(''), 'pdf')).rejects.toThrow(/no text/);
  await expect(officeToHtml(Buffer.from('<html>'), 'office')).rejects.toThrow(/Not an Office/);
  await expect(officeToHtml(Buffer.from('d0cf11e0', 'hex'), 'office')).rejects.toThrow(/Not a readable Word/);
  const bomb = zipSync({ 'content.xml': new Uint8Array(MAX_XML_BYTES + 1) }, { level: 0 });
  await expect(officeToHtml(bomb, 'office')).rejects.toThrow(PageLimitError);
});

test('any XML in any part keeps the text before it, and adds no markup of its own', async () => {
  const names = 'w:p w:t w:tc w:tcPr a:p a:t text:p text:h table:table-cell row c v si t is'.split(' ');
  const attributes = [
    'w:gridSpan w:val',
    'text:h text:outline-level',
    'table:table-cell table:number-columns-repeated',
    'c r',
    'c s',
    'c t',
    'sheet r:id',
    'sheet name',
  ];
  const values = ['2', '-1', '1e99', 's', 'ZZZ9', '&quot;>&lt;img>', 'constructor'];
  const xml = soup([
    ...names.flatMap((name) => [`<${name}>`, `</${name}>`]),
    ...attributes.flatMap((start, at) => [values[at % 7], values[5]].map((value) => `<${start}="${value}">`)),
    ...values,
    '<![CDATA[<img>]]>',
    '<row><c s="1"><v>',
  ]);
  const property = fc.asyncProperty(xml, async (noise) => {
    const bytes = zip({
      'word/document.xml': `<w:p><w:t>Tides</w:t></w:p>${noise}`,
      'content.xml': noise,
      'xl/workbook.xml': `<sheet r:id="r0"/>${noise}`,
      'xl/_rels/workbook.xml.rels': relations('sheet.xml'),
      'xl/styles.xml': '<cellXfs><xf/><xf numFmtId="14"/></cellXfs>',
      'xl/sharedStrings.xml': noise,
      'xl/sheet.xml': noise,
    });
    const body = await bodyOf(bytes);
    expect(body).toMatch(/^<p>Tides<\/p>/);
    expect(body.replace(/<\/?(p|h[1-6]|br|ul|li|table|tr|td( colspan="[\w.+-]+")?)>/g, '')).not.toMatch(
      /<|NaN/,
    );
  });
  await fc.assert(property, fuzzing);
});
