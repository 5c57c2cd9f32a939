import { describe, expect, it } from 'vitest';
import { MAX_NESTING, plainTextToHtml } from '../../../shared/page/dom/dom.ts';
import { article, cook, extract, prose } from '../../support/pages.ts';

describe('words', () => {
  it.each([
    ['bare text before a heading', 'Bare text<h2>Heading</h2>', 'Bare text\nHeading'],
    [
      'spans styled as blocks',
      '<span style="display:block">one</span><span style="display: block">two</span>',
      'one\ntwo',
    ],
    ['a bold middle letter', '<p>un<b>b</b>roken</p>', 'unbroken'],
    ['a ruby reading', '<p><ruby>漢字<rp>(</rp><rt>かんじ</rt><rp>)</rp></ruby>を読む</p>', '漢字を読む'],
    ['Japanese that wraps in the source', '<p>形態素\n  解析 and\nmore</p>', '形態素解析 and more'],
    ['links that touch', '<a href=/a>home</a><a href=/b>about</a>', 'home about'],
    ['a line break', 'one<br>two', 'one\ntwo'],
    ['soft hyphens and no-break spaces', '<p>hy&shy;phen&nbsp; ation', 'hyphen ation'],
    ['options', '<select><option>red<option>green</select>', 'red green'],
    ['cells', '<table><tr><th>a<th>b<th>c<tr><td>1<td><td>3</table>', 'a\tb\tc\n1\t\t3'],
    [
      'scripts, styles and templates',
      '<p>a<script>b</script><style>c</style><template>d</template></p>',
      'a',
    ],
    [
      'a formula with its source',
      '<p>so <math><mi>x</mi><annotation>\\chi</annotation></math> grows',
      'so $x$ grows',
    ],
  ])('are read as a reader would with %s', (_, html, text) => {
    expect(cook(html).text).toBe(text);
  });

  it('stay whole in the main text and the Markdown', () => {
    const { mainText, markdown } = extract(article('Bare text<h2>Heading</h2><p>It is un<b>b</b>roken.</p>'));
    expect(mainText).toContain('Bare text\nHeading\nIt is unbroken.');
    expect(markdown).toContain('Bare text\n\n## Heading\n\nIt is unbroken.');
  });
});

describe('superscripts and subscripts', () => {
  it.each([
    ['10<sup>3</sup> and 10<sup>&minus;12</sup> m<sup>2</sup>', '10³ and 10⁻¹² m²'],
    ['H<sub>2</sub>O, <sup>14</sup>C, SO<sub>4</sub><sup>2-</sup>, Na<sup>+</sup>', 'H₂O, ¹⁴C, SO₄²⁻, Na⁺'],
    ['2<sup><i>n</i></sup> and 2<sup>n - 1</sup> and 10<sup>2.5</sup>', '2^n and 2^(n - 1) and 10^(2.5)'],
    [
      'V<sub>max</sub>, x<sub>i+1</sub>, x<sub>i</sub><sup>2</sup>, e<sup>(a+b)</sup>',
      'V_max, x_(i+1), x_i², e^(a+b)',
    ],
    ['10<sup>10<sup>100</sup></sup> and 2<sup>2<sup>n</sup></sup>', '10^(10¹⁰⁰) and 2^(2^n)'],
    ['z<sup>n+1 </sup>grows', 'z^(n+1) grows'],
    ['in 1990<sup>1</sup> and since.<sup>2,3</sup>', 'in 1990¹ and since.²,³'],
    [
      'word<sup>[1]</sup> word<sup>*</sup> word<sup>citation needed</sup>',
      'word[1] word* wordcitation needed',
    ],
    ['1<sup>st</sup>, XIX<sup>e</sup>, M<sup>me</sup>, Java<sup>TM</sup>', '1st, XIXe, Mme, JavaTM'],
    ['2<sup>r</sup> word<sup>a</sup> 1<sup>a</sup> 2<sup>ème</sup>', '2^r word^a 1a 2ème'],
    ['$19<sup>.99</sup> <sub>beta</sub> x<sup></sup>', '$19.99 beta x'],
    ['<pre>2<sup>31</sup>  2<sup>n</sup></pre>', '2³¹  2^n'],
  ])('keep their meaning in %s', (html, text) => {
    expect(cook(html).text).toBe(text);
  });

  it("keep a footnote's link in the Markdown, and leave no mark when hidden", () => {
    const { mainText, markdown } = extract(
      article(`<p>${prose(3)} 10<sup>3</sup> mills<sup><a href="#n">1</a></sup> x<sup hidden>n+1</sup>.`),
    );
    expect(mainText).toContain('10³ mills¹ x.');
    expect(markdown).toContain('10³ mills[¹](http://pages.test/notes/page.html#n) x.');
  });
});

describe('hidden text', () => {
  it('is in the text, and out of the main text and the Markdown', () => {
    const page = extract(
      article(
        `<p style="display:none">${prose(7)}</p><p>Seen <span hidden>unseen</span> again. ${prose(8)}</p>`,
      ),
    );
    expect(page.text).toContain(prose(7));
    expect(page.text).toContain('Seen unseen again.');
    for (const main of [page.mainText, page.markdown]) {
      expect(main).not.toContain(prose(7));
      expect(main).toContain('Seen again.');
    }
  });

  it('includes the permalink sign of a heading', () => {
    expect(extract(article('<h2>Usage<a href="#usage">¶</a></h2>')).markdown).toContain('## Usage\n');
  });
});

describe('a page with next to nothing', () => {
  it.each([
    ['', ''],
    ['Hello', 'Hello'],
    ['<h1>Closed</h1><p>Back on Monday.</p>', 'Closed\nBack on Monday.'],
    ['<a href=/next>Enter</a>', 'Enter'],
    [
      '<title>Index</title><h1>Index</h1><ul><li><a href=a>Apples</a><li><a href=b>Beans</a></ul>',
      'Index\nApples\nBeans',
    ],
    ['<p>こんにちは</p>', 'こんにちは'],
    ['<footer>Only a footer</footer>', 'Only a footer'],
  ])('keeps what it has: %j', (html, mainText) => {
    expect(extract(html).mainText).toBe(mainText);
  });

  it('keeps plain text exactly', () => {
    const text = 'Notes <b>\n\n    indented\n* starred';
    expect(extract(plainTextToHtml(text))).toMatchObject({
      text,
      mainText: text,
      markdown: `\`\`\`\n${text}\n\`\`\``,
    });
  });
});

describe('hostile markup', () => {
  it.each(['<div>', '<blockquote>x', '<ul><li>x', '<b>x ', '<table><tr><td>x'])(
    'may nest %s to the limit',
    (open) => {
      const depth = Math.floor(MAX_NESTING / 4) - 10;
      const { text, markdown } = extract(`${open.repeat(depth)}${prose(1)}`);
      expect(text).toContain(prose(1));
      expect(markdown).toContain(prose(1));
      expect(markdown.length).toBeLessThan(100 * depth);
    },
  );

  it('cannot multiply a long URL', () => {
    const paragraphs = Array.from({ length: 300 }, (_, seed) => `<p>${prose(seed)}`).join('');
    const cooked = cook(`<article><a href="/${'x'.repeat(500_000)}">${paragraphs}</a></article>`);
    expect(JSON.stringify(cooked).length).toBeLessThan(11_000_000);
  });

  it('may have more lines than the model judges', () => {
    const { mainText } = extract(`<nav><a href=/>Home</a></nav><main>${'line<br>'.repeat(50_001)}</main>`);
    expect(mainText).toBe(Array(50_001).fill('line').join('\n'));
  });

  it('cannot blow a table up with spans', () => {
    const row = '<tr><td colspan=99999999 rowspan=0>wide<td colspan=1000>next';
    const { text, markdown } = extract(article(`<table><tr><th>a<th>b${row.repeat(300)}</table>`));
    expect(text.match(/wide/g)).toHaveLength(300);
    expect(markdown.length).toBeLessThan(20_000);
  });

  it('cannot blow a table up with one long row', () => {
    const { text, markdown } = extract(
      `<table><tr>${'<th>h'.repeat(2000)}${'<tr><td>v'.repeat(2000)}</table>`,
    );
    expect(text.length + markdown.length).toBeLessThan(40_000);
  });
});

it('gives one page the same text every time', () => {
  const html = article('<ul><li>one<li>two</ul>');
  const results = Array.from({ length: 12 }, () => extract(html));
  expect(results).toEqual(Array(12).fill(results[0]));
  expect(results[0].mainText).toContain(prose(2));
});
