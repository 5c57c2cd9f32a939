import { expect, test } from 'vitest';
import { markdownOf } from '../../support/pages.ts';

const LINES = ['def f():', '', '    return 2'];
const CODE = LINES.join('\n');
const each = (write, between = '') => LINES.map((line, index) => write(line, index + 1)).join(between);
const numbers = each((_, n) => n, '\n');

test.each([
  [
    'Chroma',
    `<pre><code data-lang=python>${each((line, n) => `<span class=line><span class=ln>${n}</span><span class=cl>${line}\n</span></span>`)}</code></pre>`,
  ],
  [
    'Chroma with inline styles',
    `<pre><code class=language-python>${each((line, n) => `<span style="display:flex"><span style="user-select:none">${n}</span><span>${line}\n</span></span>`)}</code></pre>`,
  ],
  [
    'Pygments',
    `<div class=highlight-python><table><tr><td class=linenos><pre>${numbers}</pre><td class=code><div><pre>${CODE}</pre></div></table></div>`,
  ],
  [
    'Rouge',
    `<div class="language-python highlighter-rouge"><pre><code><table><tr><td class=rouge-gutter><pre>${numbers}\n</pre><td><pre>${CODE}\n</pre></table></code></pre></div>`,
  ],
  [
    'Hexo',
    `<figure class="highlight python"><table><tr><td class=gutter><pre>${each((_, n) => `<span class=line>${n}</span><br>`)}</pre><td class=code><pre>${each((line) => `<span class=line>${line}</span><br>`)}</pre></table></figure>`,
  ],
  ['an unnamed gutter', `<table><tr><td><pre>${numbers}</pre><td><pre lang=python>${CODE}</pre></table>`],
  ['unnamed numbers', `<pre class=python>${each((line, n) => `<i>${n}</i>${line}`, '\n')}</pre>`],
  [
    'Shiki',
    `<div class=language-python><button class=copy>Copy</button><span class=lang>python</span><pre><code>${each((line) => `<span class=line>${line}</span>`, '\n')}</code></pre><div class=line-numbers-wrapper>${each((_, n) => `<span>${n}</span><br>`)}</div></div>`,
  ],
  [
    'Docusaurus',
    `<pre class="prism-code language-python"><code>${each((line) => `<span class=token-line><span>${line || '\n'}</span><br></span>`)}</code></pre>`,
  ],
  [
    'Expressive Code',
    `<pre data-language=python><code>${each((line, n) => `<div class=ec-line><div class=gutter><div class=ln>${n}</div></div><div class=code>${line || '\n'}</div></div>`)}</code></pre>`,
  ],
  ['block spans', `<pre class="code python">${each((line) => `<span class=row>${line}</span>`)}</pre>`],
  [
    'GeSHi',
    `<pre class="code python"><ol>${each((line) => `<li><div>${line.replaceAll(' ', '&nbsp;') || '&nbsp;'}</div></li>`)}</ol></pre>`,
  ],
  [
    'highlight.js with a table',
    `<pre><code class="hljs python"><table>${each((line, n) => `<tr><td class=hljs-ln-numbers>${n}<td>${line}`)}</table></code></pre>`,
  ],
  [
    'SyntaxHighlighter',
    `<div class="syntaxhighlighter python"><table><tr><td class=gutter>${each((_, n) => `<div class=line>${n}</div>`)}<td class=code><div>${each((line) => `<div class=line><code>${line}</code></div>`, '\n')}</div></table></div>`,
  ],
  ['its source form', `<pre class="brush: python; gutter: true">${CODE}</pre>`],
  [
    'Doxygen',
    `<div class="fragment python">${each((line, n) => `<div class=line><span class=lineno> ${n}</span>${line}</div>`, '\n')}</div>`,
  ],
  [
    'a bar with a label and a button',
    `<main><div><div><span>Python</span><button>Kopieren</button></div><pre>${CODE}</pre></div></main>`,
  ],
  [
    'a toolbar inside',
    `<pre><div class=toolbar>Raw</div><code class=lang-python>${CODE}</code><button>Run</button></pre>`,
  ],
  ['no pre at all', `<div><code class=language-python>${each((line) => line, '<br>\n')}</code></div>`],
])('code from %s comes out as written, with its language', (_, html) => {
  expect(markdownOf(html)).toBe(`\`\`\`python\n${CODE}\n\`\`\``);
});

test.each([
  ['numbers that a program printed', '<pre>a</pre><pre>1\n2\n3</pre>', '```\na\n```\n\n```\n1\n2\n3\n```'],
  ['numbers that open lines of data', '<pre><i>1</i> a\n<i>2</i> b</pre>', '```\n1 a\n2 b\n```'],
  [
    'a comment that is called a line',
    '<pre><i>a</i> <i class="comment line"># b</i></pre>',
    '```\na # b\n```',
  ],
  ["a file's name", '<main><div><div>app.py</div><pre>a</pre></div></main>', 'app.py\n\n```\na\n```'],
  ["a poem's numbers", '<p><span class=linenum>5</span> Sing, goddess', '5 Sing, goddess'],
  ['the language of the prose', '<div class=lang-de><pre>a</pre></div>', '```\na\n```'],
])('%s are not taken for decoration', (_, html, markdown) => {
  expect(markdownOf(html)).toBe(markdown);
});
