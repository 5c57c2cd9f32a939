import { expect, test } from 'vitest';
import { readPdf } from '../../../shared/page/documents/pdf.ts';

/** Each page is a list of [x, y, text, size], in the order of drawing. */
async function read(...pages) {
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Kids[${pages.map((_, page) => `${4 + 2 * page} 0 R`).join(' ')}]/Count ${pages.length}>>`,
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>',
    ...pages.flatMap((lines, page) => {
      const content = lines
        .map(([x, y, text, size = 10]) => `BT /L ${size} Tf ${x} ${y} Td (${text}) Tj ET`)
        .join('\n');
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents ${5 + 2 * page} 0 R/Resources<</Font<</L 3 0 R>>>>>>`,
        `<</Length ${content.length}>>stream\n${content}\nendstream`,
      ];
    }),
  ];
  const body = objects.map((object, n) => `${n + 1} 0 obj\n${object}\nendobj\n`).join('');
  const pdf = await readPdf(Buffer.from(`%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\n%%EOF`));
  return pdf.body.trim().split('\n');
}

const column = (name, x, top = 700) =>
  ['one', 'two', 'six', 'ten'].map((row, at) => [x, top - 12 * at, `the ${name} column in line ${row}`]);
const textOf = (...columns) => columns.flatMap((lines) => lines.map((line) => line[2])).join(' ');
const byRows = (...columns) => columns.flat().sort((a, b) => b[1] - a[1]);

const [left, middle, right] = [column('left', 50), column('middle', 230), column('right', 410)];

test.each([
  ['row by row', byRows(left, middle, right)],
  ['column by column', [...left, ...middle, ...right]],
  ['from the right', [...right, ...middle, ...left]],
  ['row by row, out of step', byRows(left, column('middle', 230, 695), right)],
])('columns that are drawn %s are read one after the other', async (_, lines) => {
  expect(await read(lines)).toEqual([`<p>${textOf(left, middle, right)}</p>`]);
});

test('a heading across the columns ends those above it', async () => {
  const [lowLeft, lowRight] = [column('low', 50, 580), column('last', 230, 580)];
  const heading = [50, 620, 'A heading that runs across both columns', 14];
  expect(await read([...byRows(left, middle), heading, ...byRows(lowLeft, lowRight)])).toEqual([
    `<p>${textOf(left, middle)}</p>`,
    `<h2>${heading[2]}</h2>`,
    `<p>${textOf(lowLeft, lowRight)}</p>`,
  ]);
});

test('a table is still read row by row', async () => {
  const rows = ['North', 'South', 'East', 'West'].map((side, at) => [
    [50, 700 - 12 * at, `${side} basin of the harbour`],
    [300, 700 - 12 * at, `Dredged to a depth of ${at + 4} metres`],
  ]);
  expect(await read(rows.flat())).toEqual([`<p>${textOf(...rows)}</p>`]);
});

test('running heads and page numbers leave the text, and a paragraph goes on over the page', async () => {
  const chapters = ['Tides', 'Boats', 'Walls'];
  const pages = chapters.map((chapter, page) => [
    [50, 760, 'Annual Report'],
    ...column(chapter, 50),
    [50, 30, chapter],
    [500, 30, `${page + 7}`],
  ]);
  expect(await read(...pages)).toEqual([
    `<p>${textOf(...chapters.map((chapter) => column(chapter, 50)))}</p>`,
    ...['Annual Report', ...chapters].map((head) => `<footer>${head}</footer>`),
  ]);
});

test("a table's header on every page and a slide's repeated title are no running heads", async () => {
  const table = [[50, 712, 'Basin'], ...left];
  expect((await read(table, table, table)).join('').match(/Basin/g)).toHaveLength(3);
  const slide = [[50, 760, 'Results', 20], ...left];
  expect((await read(slide, slide, slide)).filter((line) => line === '<h1>Results</h1>')).toHaveLength(3);
});
