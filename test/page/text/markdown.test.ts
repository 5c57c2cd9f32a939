import * as fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { describe, expect, it } from 'vitest';
import { escapeHtml, parseHtml } from '../../../shared/page/dom/dom.ts';
import { textOf } from '../../../shared/page/inline/text-of.ts';
import { article, extract, markdownOf } from '../../support/pages.ts';

const reader = new MarkdownIt({ html: true });

describe('in an article', () => {
  it('a table keeps every value in its own column', () => {
    const { markdown, mainText } = extract(
      article(`<table><tr><th>Mill<th>Built<th>Stones
        <tr><td>Upper<td><td>2
        <tr><td colspan=2>Lost in the flood<td>1
        <tr><td>Lower<br>(ruin)<td>1790<td><ul><li>grit<li>burr</ul></table>`),
    );
    expect(markdown).toContain(`

| Mill | Built | Stones |
| --- | --- | --- |
| Upper |  | 2 |
| Lost in the flood |  | 1 |
| Lower<br>(ruin) | 1790 | grit<br>burr |

`);
    expect(mainText).toContain('Upper\t\t2\nLost in the flood\t\t1\nLower (ruin)\t1790\tgrit burr');
  });

  it('code keeps its indentation, and inline code its sentence', () => {
    const code = 'def grind(corn):\n    if corn:\n\n\treturn  "flour"';
    const { markdown, mainText } = extract(
      article(
        `<pre><code class="language-python">${code}\n</code></pre><p>Call <code>grind()</code>\nonce a day.</p>`,
      ),
    );
    expect(markdown).toContain(`\`\`\`python\n${code}\n\`\`\`\n\nCall \`grind()\` once a day.\n`);
    expect(mainText).toContain(`${code}\nCall grind() once a day.\n`);
  });

  it('lists keep their items, order and nesting', () => {
    const { markdown, mainText } = extract(
      article(`<ul><li><span>Wheat</span><li><span>Rye</span></ul>
        <ul><li><a href=oats>Oats</a><li><a href=/spelt>Spelt</a></ul>
        <ol start=9><li>Clean<ul><li>Sieve<li>Wash</ul><li>Grind</ol>`),
    );
    expect(markdown).toContain(`- Wheat
- Rye

- [Oats](http://pages.test/notes/oats)
- [Spelt](http://pages.test/spelt)

9. Clean
   - Sieve
   - Wash
10. Grind`);
    expect(mainText).toContain('Wheat\nRye\nOats\nSpelt\nClean\nSieve\nWash\nGrind');
  });
});

it.each([
  [
    'a rowspan',
    '<table><tr><th>a<th>b<tr><td rowspan=2>1<td>2<tr><td>3</table>',
    '| a | b |\n| --- | --- |\n| 1 | 2 |\n|  | 3 |',
  ],
  ['a caption', '<table><caption>Sums</caption><tr><th>a<th>b</table>', 'Sums\n\n| a | b |\n| --- | --- |'],
  [
    'a table that lays out code',
    '<table><tr><td>1<td><pre> x</pre><tr><td>2<td>y</table>',
    '1\n\n```\n x\n```\n\n2\n\ny',
  ],
  ['code with a fence in it', '<pre>```\nx</pre>', '````\n```\nx\n````'],
  ['code with a block for each line', '<pre><div>a</div><div>  b</div></pre>', '```\na\n  b\n```'],
  ['code in an item', '<ul><li>Run:<pre>a\n b</pre></ul>', '- Run:\n\n  ```\n  a\n   b\n  ```'],
  ['a quotation', '<blockquote><p>a<p>b<blockquote>c</blockquote></blockquote>', '> a\n>\n> b\n>\n> > c'],
  ['emphasis', '<p><b>bold </b>and <em>slanted</em>, snake_case', '**bold** and *slanted*, snake_case'],
  [
    'a link with styles',
    '<a href="a (1).html">the <code>x</code> page</a>',
    '[the `x` page](http://pages.test/notes/a%20%281%29.html)',
  ],
  ['a link to a script', '<a href="javascript:alert(1)">run</a>', 'run'],
  ['lines of a verse', '<p>one<br>two<br><br>three', 'one  \ntwo\n\nthree'],
])('writes %s', (_, html, markdown) => {
  expect(markdownOf(html)).toBe(markdown);
});

it('never turns crawled text into syntax', async () => {
  const pieces = [
    ...'\\`*_[]()<>|~&#!-+=:.;"1a$ 語',
    '<img src=x>',
    '&amp;',
    '```',
    '---',
    '1. ',
    '](http://x)',
    '[a]: b',
  ];
  const text = fc
    .array(fc.constantFrom(...pieces), { maxLength: 5 })
    .map((parts) => escapeHtml(parts.join('')));
  const wrappers = [
    '@',
    '@',
    '<b>@</b>',
    '<i>@</i>',
    '<code>@</code>',
    '<a href="/x|y">@</a>',
    '<b><code>@</code></b>',
    '@<br>',
    '<s>@</s>',
  ];
  const inline = fc
    .array(fc.tuple(fc.constantFrom(...wrappers), text), { maxLength: 4 })
    .map((parts) => parts.map(([wrapper, content]) => wrapper.split('@').join(content)).join(''));
  const frames = {
    '<p>@': ['p'],
    '<h2>@</h2>': ['h2'],
    '<ul><li>@</ul>': ['ul', 'li'],
    '<blockquote>@</blockquote>': ['blockquote', 'p'],
    '<table><tr><th>a<th>b<tr><td>@<td>z</table>': ['table', 'thead', 'tbody', 'tr', 'th', 'td'],
  };
  const squeezed = (html) => textOf(parseHtml(html)).replaceAll(' ', '');
  await fc.assert(
    fc.property(fc.constantFrom(...Object.keys(frames)), inline, (frame, content) => {
      const html = frame.split('@').join(content);
      const shown = reader.render(markdownOf(html));
      const allowed = [
        ...frames[frame],
        'p',
        'br',
        'strong',
        'em',
        ...['code', 'a', 's'].filter((tag) => content.includes(`<${tag}`)),
      ];
      expect(squeezed(shown)).toBe(squeezed(html));
      for (const [, tag] of shown.matchAll(/<(\w+)/g)) expect(allowed).toContain(tag);
    }),
    { numRuns: 600, seed: 1 },
  );
});
