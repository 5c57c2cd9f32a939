import { expect, test } from 'vitest';
import { markdownOf, writeAll } from '../../support/pages.ts';

const TEX = String.raw`\frac{a}{b}`;
const FRACTION = '<mfrac><mi>a</mi><mi>b</mi></mfrac>';
const ANNOTATED = `<math><semantics>${FRACTION}<annotation encoding="application/x-tex">${TEX}</annotation></semantics></math>`;
const TYPESETTER = '<script src="/mathjax/tex-chtml.js"></script>';

test.each([
  [
    'KaTeX',
    `<span class=katex><span class=katex-mathml>${ANNOTATED}</span><span class=katex-html style="display:block">ba</span></span>`,
  ],
  [
    'MathJax 3',
    `<mjx-container><svg aria-hidden=true></svg><mjx-assistive-mml><math>${FRACTION}</math></mjx-assistive-mml></mjx-container>`,
  ],
  ['MathJax 4', `<mjx-container><mjx-math data-latex="${TEX}">ab</mjx-math></mjx-container>`],
  [
    'MathJax 2',
    `<span class=MathJax_Preview>ab</span><span class=MathJax>ab<math>${FRACTION}</math></span><script type="math/tex">${TEX}</script>`,
  ],
  [
    'a drawing by MathJax',
    '<mjx-container><svg><g data-mml-node=math><g data-mml-node=mfrac><g data-mml-node=mi><use data-c=1D44E /></g><g data-mml-node=mi><use data-c=1D44F /></g><rect/></g></g></svg></mjx-container>',
  ],
  [
    'MediaWiki',
    `<span class=mwe-math-element><span style="display:none"><math alttext="{\\displaystyle ${TEX}}">${FRACTION}</math></span><img src=a.svg alt=x></span>`,
  ],
  ['bare MathML', `<math>${FRACTION}</math>`],
  ['prefixed MathML', `<m:math>${FRACTION.replace(/<\/?/g, '$&m:')}</m:math>`],
  ['WordPress', `<img class=latex src="/latex.php?latex=x" alt="${TEX}">`],
  ['LaTeX2HTML', `<img src=img1.png alt="$${TEX}$">`],
  ['Sphinx', `<span class="math notranslate">\\(${TEX}\\)</span>`],
  ['Pandoc for KaTeX', `<span class="math inline">${TEX}</span>`],
  ['parentheses', `\\( ${TEX} \\)`],
  ['dollars', `$${TEX}$`],
])('a formula from %s is written once, inside its sentence', (_, html) => {
  const { mainText, markdown } = writeAll(`<p>So <b>x</b> is ${html} and <b>y</b> is not.`);
  expect(mainText).toBe(`So x is $${TEX}$ and y is not.`);
  expect(markdown).toBe(`So **x** is $${TEX}$ and **y** is not.`);
});

test.each([
  [`<span class=katex-display><span class=katex>${ANNOTATED}</span></span>`],
  [`<math display=block>${FRACTION}</math>`],
  [`<div class=math>\\[${TEX} % a remark\n\\]</div>`],
  [`<pre><code class=language-math>${TEX}</code></pre>`],
  [`${TYPESETTER}<p>$$<br>${TEX}<br>$$`],
])('%s is a displayed formula', (html) => {
  expect(markdownOf(html)).toBe(`$$${TEX}$$`);
});

test.each([
  ['From $5 to $10, or US$20/$30.', 'From $5 to $10, or US$20/$30.'],
  ['Group with \\( and \\).', 'Group with \\\\( and \\\\).'],
  ['Set $HOME/$USER first', 'Set \\$HOME/\\$USER first'],
  ['<code>\\(a^2\\)</code>', '`\\(a^2\\)`'],
  [
    '<div class=latex><p>Gloves <img src=/latex.jpg alt=Gloves>',
    'Gloves ![Gloves](http://pages.test/latex.jpg)',
  ],
  ['<a class=math>Math</a>', 'Math'],
  ['<pre class=latex>\\(a^2\\)</pre>', '```latex\n\\(a^2\\)\n```'],
])('%s is no formula', (html, markdown) => {
  expect(markdownOf(html)).toBe(markdown);
});

test('displayed formulas that follow one another are blocks of their own', () => {
  const formula = `<math display=block>${FRACTION}</math>`;
  expect(markdownOf(`${formula} ${formula} so`)).toBe(`$$${TEX}$$\n\n$$${TEX}$$ so`);
});

test('a plain letter is a formula only on a page that loads a typesetter', () => {
  expect(markdownOf(`<p>Let \\(x\\) cost $5 or $6.${TYPESETTER}`)).toBe('Let $x$ cost \\$5 or \\$6.');
});

test('a formula ends no cell and opens no tag', () => {
  const cell = String.raw`\(|x_1|<img \alpha\)`.replace('<', '&lt;');
  expect(markdownOf(`<table><tr><th>a<th>b<tr><td>${cell}<td>2</table>`)).toContain(
    String.raw`| $\vert x_1\vert < img \alpha$ | 2 |`,
  );
});
