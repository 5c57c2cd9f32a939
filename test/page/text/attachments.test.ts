import { describe, expect, test } from 'vitest';
import { article, extract, FRAMES, markdownOf, prose } from '../../support/pages.ts';

describe('footnotes', () => {
  const MARK = '<sup id=r><a href=#n>1</a></sup>';

  test.each([
    ['a list', MARK, '<ol><li id=n><p>A note. <a href=#r>↩︎</a></ol>'],
    [
      'MediaWiki',
      '<sup id=r><a href=#n>[1]</a></sup>',
      '<ol><li id=n>↑ <sup><a href=#r>1.0</a></sup> <sup><a href=#r>1.1</a></sup> A note.</ol>',
    ],
    [
      'DokuWiki',
      '<sup><a href=#n id=r>1)</a></sup>',
      '<div><sup><a href=#r id=n>1)</a></sup><div>A note.</div></div>',
    ],
    ['Docutils', '<a href=#n id=r role=doc-noteref>1</a>', '<dl><dt id=n><a href=#r>1</a><dd>A note.</dl>'],
    ['a table', '<a href=#n id=r>[1]</a>', '<table id=n><tr><td><a href=#r>[1]</a><td>A note.</table>'],
    ['Asciidoctor', '<sup>[<a id=r href=#n>1</a>]</sup>', '<div id=n><a href=#r>1</a>. A note.</div>'],
    ['Word', '<a href=page.html#n name=r>[1]</a>', '<p><a href=#r name=n>[1]</a> A note.'],
    ['Texinfo', '<a id=r href=#n><sup>1</sup></a>', '<h5><a id=n href=#r>(1)</a></h5><p>A note.'],
    ['a hidden box', MARK, '<div id=n style="display:none">A note.</div>'],
    ['numbers without links', '<sup>1</sup>', '<div class=footnotes><ol><li>A note.</ol></div>'],
    ['the margin', '<span class=sidenote>A note.</span>', ''],
  ])('are read from %s', (_, mark, notes) => {
    expect(markdownOf(`<p>It rose${mark} and fell.</p>${notes}`)).toBe(
      'It rose[^1] and fell.\n\n[^1]: A note.',
    );
  });

  test('keep their paragraphs, their code and a number that opens their text', () => {
    expect(markdownOf(`<p>It rose.${MARK}<ol><li id=n><p>1 May<pre>a\n b</pre></ol><p>After`)).toBe(
      'It rose.[^1]\n\n[^1]: 1 May\n\n    ```\n    a\n     b\n    ```\n\nAfter',
    );
  });

  test('are main content outside the article, if the article cites them', () => {
    const notes = '<footer><ol><li id=n>The cited note.<li id=m>Another note.</ol></footer>';
    const { mainText, markdown } = extract(article(`<p>${prose(3)}${MARK}`) + notes);
    expect(mainText).toMatch(/The cited note\.$/);
    expect(markdown).toMatch(/\n\[\^1\]: The cited note\.$/);
  });

  test('are not powers, nor links to sections', () => {
    const markdown = markdownOf(
      '<p>5 m<sup>1</sup> <a href=#s>[2]</a><h2 id=s>Two</h2><ol class=footnotes><li>Note</ol>',
    );
    expect(markdown).not.toContain('[^');
  });
});

describe('images and embeds', () => {
  const IMAGE = '![A mill](http://pages.test/mill.jpg)';

  test.each([
    '<img src=/mill.jpg alt="A mill">',
    '<img src="data:image/gif;base64,R0lG" data-src=/mill.jpg alt="A mill" width=1 height=1>',
    '<img src=/blank.gif data-lazy-srcset="/small.jpg 300w, /mill.jpg 900w" alt="A mill">',
    '<picture><source srcset="/mill.jpg 2x,/small.jpg 1x"><img alt="A mill"></picture>',
    '<img src=/blurred.jpg alt="A mill"><noscript><img src=/mill.jpg></noscript>',
    '<img src=/count.gif width=1 height=1><img src=/a.png width=16><img src=/mill.jpg alt="A mill"><img hidden src=/b.png>',
  ])('%s gives one image, with its real address', (html) => {
    expect(markdownOf(`<p>Before<figure>${html}</figure><p>After`)).toBe(`Before\n\n${IMAGE}\n\nAfter`);
  });

  test.each([
    ['<p>See <img src=/mill.jpg alt="A mill"> here.', `See ${IMAGE} here.`],
    ['<p>See <a href=/big><img src=/mill.jpg alt="A mill"></a>', `See [${IMAGE}](http://pages.test/big)`],
    [
      '<table><tr><th>a<th>b<tr><td>1<td><img src=/mill.jpg alt="A mill"></table>',
      `| a | b |\n| --- | --- |\n| 1 | ${IMAGE} |`,
    ],
    [
      '<p>Watch</p><iframe data-src=/v/1 title="The [wheel]"></iframe>',
      'Watch\n\n[The \\[wheel\\]](http://pages.test/v/1)',
    ],
    ['<p>Watch</p><video><source src=/v.mp4>No video</video>', 'Watch\n\n[Video](http://pages.test/v.mp4)'],
    ['<p>Read</p><a href=#top><img src=/up.gif alt=Top></a><p>on', 'Read\n\non'],
    ['<p>Watch</p><iframe src="javascript:run()"></iframe>', 'Watch'],
  ])('%s keeps its place', (html, markdown) => {
    expect(markdownOf(html)).toBe(markdown);
  });

  test("the article's images are in the Markdown alone, and the site's are in nothing", () => {
    const content = `<h1>The mill</h1><img src=/mill.jpg alt="A mill"><p>${prose(1)}<p>${prose(2)}`;
    const page = FRAMES.landmarks(content)
      .replace('<nav>', '<img src=/logo.png alt=Logo><nav>')
      .replace('<footer>', '$&<img src=/seal.png>');
    const { mainText, markdown } = extract(page);
    expect(markdown.match(/!\[.*/g)).toEqual([IMAGE]);
    expect(mainText).not.toContain('A mill');
  });
});
