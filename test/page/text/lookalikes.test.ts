import { describe, expect, test } from 'vitest';
import { markdownOf, writeAll } from '../../support/pages.ts';

const TYPESETTER = '<link rel=stylesheet href=/katex.min.css>';
const fenced = (code, language = '') => `\`\`\`${language}\n${code}\n\`\`\``;

describe('what only looks like a formula', () => {
  test.each([
    'Price: $$ · Thai, or $$$ · French',
    'From $$ - $$$',
    'Цена $5 или 10$ всего.',
    '가격은 $5에서 10$ 사이',
    String.raw`It is so \[citation needed\] \(see above\)`,
  ])('stays as written beside a typesetter: %s', (text) => {
    const { mainText, markdown } = writeAll(`${TYPESETTER}<p>${text}`);
    expect(mainText).toBe(text);
    expect(markdown).not.toMatch(/(?<!\\)\$/);
  });

  test.each([
    ['<div class="math block">Algebra for beginners</div>', 'Algebra for beginners'],
    ['<div data-latex=false><p>Gloves</div>', 'Gloves'],
    ['<div class=math-container data-math=true><p>Welcome</div>', 'Welcome'],
    ['<p>Size <img src=/latex.jpg alt=XL>', 'Size ![XL](http://pages.test/latex.jpg)'],
  ])('is content: %s', (html, markdown) => {
    expect(markdownOf(html)).toBe(markdown);
  });
});

test.each([
  [String.raw`5$\mu$m of CO$_2$`, String.raw`5$\mu$m of CO$_2$`],
  ['设<img src="/equation?tex=a%2Bb" alt="[公式]">。', '设$a+b$。'],
  ['So <img src="/gif.latex?a+%5Cpi">', String.raw`So $a+\pi$`],
])('a formula may touch its word, or stand only in an address: %s', (html, markdown) => {
  expect(markdownOf(`<p>${html}`)).toBe(markdown);
});

test('a column of codes is no gutter', () => {
  const rows = '<tr><td class=code>404<td class=code>Not found<tr><td class=code>500<td class=code>Error';
  expect(markdownOf(`<table><tr><th>Status<th>Name${rows}</table>`)).toContain('| 404 | Not found |');
});

test.each([
  [
    'only numbers',
    '<pre><code class="language-text line-numbers">3.14\n2.71</code></pre>',
    '3.14\n2.71',
    'text',
  ],
  ['a keyword called copy', '<pre><span class="token keyword copy">COPY</span> a b</pre>', 'COPY a b'],
  ['a name with a tooltip', '<pre>a = <a class=has-tooltip>f</a>(1)</pre>', 'a = f(1)'],
  ['numbers after it', '<pre><code>a\nb\n</code><ul class=pre-numbering><li>1<li>2</ul></pre>', 'a\nb'],
  [
    'a bar inside its frame',
    '<pre><div><div><span>python</span><button>Copy</button></div><div><code class=language-python>a = 1</code></div></div></pre>',
    'a = 1',
    'python',
  ],
])('code with %s is read as written', (_, html, code, language) => {
  expect(markdownOf(html)).toBe(fenced(code, language));
});

test.each([
  ['<div class=body-copy>', 'Run this as root:', '</div>'],
  ['<div>', 'Deep copy', '</div>'],
  ['<button aria-expanded=true>', 'Installation', '</button>'],
])('text before code is no button: %s%s', (open, text, close) => {
  expect(markdownOf(`<div>${open}${text}${close}<pre>make</pre></div>`)).toBe(`${text}\n\n${fenced('make')}`);
});

test.each([
  ['<label>C</label><label>Python</label>', 'C Python'],
  ['<span class=screen-reader-text>War: 20 €</span><ins>15 €</ins>', 'War: 20 € 15 €'],
])('labels that touch stay apart: %s', (html, text) => {
  expect(markdownOf(`<p>${html}`)).toBe(text);
});

test.each([
  ['<img data-src="/a_{width}x.jpg" data-widths="[180, 720]" alt=Sofa>', 'a_720x.jpg'],
  ['<img src=/sofa-grey.png alt=Sofa>', 'sofa-grey.png'],
])("a shop's image has an address that can be fetched: %s", (html, file) => {
  expect(markdownOf(`<p>See ${html}`)).toBe(`See ![Sofa](http://pages.test/${file})`);
});

test('a note as short as a number ends where it ends', () => {
  expect(markdownOf('<p>It rose<sup><a href=#n>1</a></sup><ol><li id=n>Ibid. 23</ol><p>After')).toBe(
    'It rose[^1]\n\n[^1]: Ibid. 23\n\nAfter',
  );
});
