import { parseHTML } from 'linkedom';
import { expect, test } from 'vitest';
import { blockPlaces, blockRows } from '../../../shared/page/text/block-rows.ts';
import { writeAll } from '../../support/pages.ts';

const PAGE = `<html><head><title>t</title></head><body><section id="mills"><span id="old"></span><h1>Mills</h1><script></script>
  <p>One<br>two</p><p hidden>Unseen</p><a href="/"><o:p><div>Card</div></o:p></a><ul><li>Item<ul><li>Inner</li></ul></li></ul>
  <blockquote><p>Said</p></blockquote><pre>a\n b</pre><div class="math">\\[x^2\\]</div>
  <table><caption>Sums</caption><tbody><tr><th>a</th><th>b</th></tr><tr><td></td><td>2</td></tr></tbody></table>
  </section><div id="comments"><h2 id="replies">Replies</h2><p>Well written, and I learned a lot.</p></div></body></html>`;

function rowsOf(html) {
  const { cooked, isMain, pageBlocks } = writeAll(html);
  return blockRows(cooked, isMain, blockPlaces(pageBlocks));
}

test('each visible block is a row with its kind, in reading order', () => {
  expect(
    rowsOf(PAGE).map(({ kind, level, text, anchor }) => [kind, level, text, anchor].filter(Boolean)),
  ).toEqual([
    ['heading', 1, 'Mills', 'mills'],
    ['paragraph', 'One\ntwo'],
    ['paragraph', 'Card'],
    ['list_item', 1, 'Item'],
    ['list_item', 2, 'Inner'],
    ['quote', 1, 'Said'],
    ['code', 'a\n b'],
    ['formula', '$$x^2$$'],
    ['caption', 'Sums'],
    ['table_row', 'a\tb'],
    ['table_row', '\t2'],
    ['heading', 2, 'Replies', 'replies'],
    ['paragraph', 'Well written, and I learned a lot.'],
  ]);
});

test("another parser finds each block's element, and no other, by its selector", () => {
  const { document } = parseHTML(PAGE);
  const tags = rowsOf(PAGE).map(({ selector }) =>
    [...document.querySelectorAll(selector)].map(({ localName }) => localName),
  );
  expect(tags.join(' ')).toBe('h1 p div li li p pre div caption tr tr h2 p');
});

test('a page from an old pack has rows with no place', () => {
  const { cooked, isMain } = writeAll('<h1>Mills</h1>');
  expect(blockRows(cooked, isMain, null)).toEqual([
    { block_index: 0, kind: 'heading', level: 1, is_main: true, text: 'Mills' },
  ]);
});
