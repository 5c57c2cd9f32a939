import { describe, expect, it } from 'vitest';
import { gatherEvidence } from '../../../shared/page/main-text/site-evidence.ts';
import { article, cook, extract, extractSite, FRAMES, prose } from '../../support/pages.ts';

const pagesOf = (count, make) => Array.from({ length: count }, (_, page) => make(page));
const story = (page) =>
  `<h1>Walk ${page}</h1><p>${prose(10 * page)}<p>${prose(10 * page + 1)}<p>${prose(10 * page + 2)}`;
const storyText = (page) =>
  [`Walk ${page}`, prose(10 * page), prose(10 * page + 1), prose(10 * page + 2)].join('\n');

describe.each(Object.entries(FRAMES))('on a page of %s', (_, frame) => {
  it('the main text is the content alone', () => {
    expect(extract(frame(story(1))).mainText).toBe(storyText(1));
  });

  it('short lines, links, tables and code in the content are kept', () => {
    const content = `<h1>Flour</h1><p>${prose(1)}</p><h2>Kinds</h2><ul><li><a href=/oats>Oats</a><li><a href=/rye>Rye</a></ul>
      <p>Prices:</p><table><tr><th>Sack<th>Price<tr><td>Small<td>4</table><pre>mill --fine</pre><p>${prose(2)}</p>
      <ul><li>Open daily<li>No dogs</ul>`;
    expect(extract(frame(content)).mainText).toBe(
      `Flour\n${prose(1)}\nKinds\nOats\nRye\nPrices:\nSack\tPrice\nSmall\t4\nmill --fine\n${prose(2)}\nOpen daily\nNo dogs`,
    );
  });

  it('one short sentence is enough', () => {
    const { mainText } = extract(frame('<h1>Closed</h1><p>The mill is shut until May.</p>'));
    expect(mainText).toMatch(/Closed\nThe mill is shut until May\.$/);
  });

  it.each([2, 5, 30])('a site of %i keeps the content of each', (count) => {
    const texts = extractSite(pagesOf(count, (page) => frame(story(page)))).map(({ mainText }) => mainText);
    expect(texts).toEqual(pagesOf(count, storyText));
  });

  it('identical and nearly identical pages keep their text', () => {
    for (const { mainText } of extractSite(pagesOf(10, () => frame(story(1)))))
      expect(mainText).toBe(storyText(1));
    const editions = extractSite(
      pagesOf(10, (page) => frame(`${story(1)}<p>This is edition ${page} of the walk.`)),
    );
    expect(editions.map(({ mainText }) => mainText)).toEqual(
      pagesOf(10, (page) => `${storyText(1)}\nThis is edition ${page} of the walk.`),
    );
  });
});

it('leaves out the comments and the related links beside an article', () => {
  const comments = pagesOf(
    3,
    (n) => `<div class=comment><b>Reader ${n}</b><p>Thank you, I liked part ${n} of this a lot.</div>`,
  );
  const related = pagesOf(4, (n) => `<li><a href=/${n}>Another walk, number ${n}</a>`);
  const html = `<article>${story(1)}</article><section id=comments><h2>3 comments</h2>${comments.join('')}</section>
    <aside><h2>Related</h2><ul>${related.join('')}</ul></aside>`;
  expect(extract(html).mainText).toBe(storyText(1));
});

it('heads the Markdown with the headline', () => {
  expect(extract(article('')).markdown).toBe(`# The old mill\n\n${prose(1)}\n\n${prose(2)}`);
});

describe('a paragraph that recurs', () => {
  const notice = prose(999);
  const withNotice = (page) => FRAMES.landmarks(`${story(page)}<p>${notice}`);

  it('on every page is left out, though one page alone would keep it', () => {
    expect(extract(withNotice(1)).mainText).toContain(notice);
    expect(extractSite(pagesOf(5, withNotice)).map(({ mainText }) => mainText)).toEqual(
      pagesOf(5, storyText),
    );
  });

  it('on every page of one template is left out there', () => {
    const pages = pagesOf(20, (page) => (page < 6 ? withNotice(page) : FRAMES['named divs'](story(page))));
    expect(extractSite(pages, (page) => (page < 6 ? 'walks' : 'news'))[0].mainText).toBe(storyText(0));
  });

  it('on two pages of many is kept', () => {
    const pages = pagesOf(12, (page) => (page < 2 ? withNotice(page) : FRAMES.landmarks(story(page))));
    expect(extractSite(pages)[0].mainText).toContain(notice);
  });

  it('is kept on the page that has nothing else', () => {
    const pages = [...pagesOf(8, withNotice), FRAMES.landmarks(`<h1>About</h1><p>${notice}`)];
    expect(extractSite(pages).at(-1).mainText).toBe(`About\n${notice}`);
  });
});

it('keeps the labels that every record of a site repeats', () => {
  const record = (page) => `${story(page)}<h2>Length</h2><p>${prose(500 + page)}`;
  for (const { mainText } of extractSite(pagesOf(12, (page) => FRAMES.landmarks(record(page))))) {
    expect(mainText).toContain('\nLength\n');
  }
});

it('keeps evidence small however much a site repeats', () => {
  const lines = pagesOf(
    7000,
    (line) => `<p id=${line.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit])}>${line}`,
  );
  const sample = pagesOf(2, (page) => ({
    cooked: cook(`<nav>${lines.join('')}</nav><main>${story(page).repeat(100)}</main>`),
  }));
  const evidence = gatherEvidence(sample);
  expect(evidence.pages).toBe(2);
  expect(JSON.stringify(evidence).length).toBeLessThan(250_000);
});
