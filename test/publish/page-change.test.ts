import { expect, test } from 'vitest';
import { finishPage } from '../../shared/page/main-text/main-text.ts';
import { CERTAIN } from '../../shared/page/text/cooked-page.ts';
import { hasSameContent, pageLines } from '../../shared/publish/pages/page-change.ts';
import { article, cook, prose } from '../support/pages.ts';

function textsOf(cooked) {
  const { mainText, markdown } = finishPage(cooked);
  return { text: cooked.text, main_text: mainText, markdown };
}

const isSame = (earlier, now) => hasSameContent(pageLines(textsOf(earlier)), now, textsOf(now));
const page = (content, side = 'Walks') =>
  cook(`${article(content)}<aside><a href=/side>${side}</a><p>Tools</p></aside>`);
const CONTENT = `<p>${prose(3)} See <a href=/rye>the rye</a>.</p><p>${prose(4)} It costs 80 €.</p>`;

test('an edited sidebar changes nothing, even where it tips a label into the main text or out of it', () => {
  const tipped = page(CONTENT, 'Rides');
  tipped.blocks.odds[tipped.blocks.odds.length - 1] = 10 * CERTAIN;
  expect(textsOf(tipped).main_text).toMatch(/Tools$/);
  expect([isSame(page(CONTENT), tipped), isSame(tipped, page(CONTENT))]).toEqual([true, true]);
});

test.each([
  ['a word', CONTENT.replace('80', '70')],
  ["a link's target", CONTENT.replace('/rye', '/oats')],
  ['a link that is taken away', CONTENT.replace(/<\/?a[^>]*>/g, '')],
  ['a price that is struck out', CONTENT.replace('80 €', '<del>80 €</del>')],
  ['one more image', CONTENT.replace('</p>', '</p><img src=/rye.jpg alt=Rye>')],
  ['one more video', CONTENT.replace('</p>', '</p><video src=/rye.mp4></video>')],
  ['one more paragraph', `${CONTENT}<p>${prose(5)}</p>`],
  ['a paragraph said twice', `${CONTENT}<p>${prose(1)}</p>`],
  [
    'the order of the paragraphs',
    CONTENT.split(/(?=<p>)/)
      .reverse()
      .join(''),
  ],
])('%s is a change, either way', (_, content) => {
  expect([isSame(page(CONTENT), page(content)), isSame(page(content), page(CONTENT))]).toEqual([
    false,
    false,
  ]);
});

test('a paragraph that is now hidden is a change', () => {
  expect(isSame(page(CONTENT), page(CONTENT.replace('<p>', '<p hidden>')))).toBe(false);
});

test('a page is the same as in a collection that left out its headline and images', () => {
  const now = page(`<h2>Kinds</h2><img src=/mill.jpg alt=Mill>`);
  const lines = [prose(1), 'Kinds', prose(2)];
  const earlier = {
    text: ['The old mill', ...lines].join('\n'),
    main_text: lines.join('\n'),
    markdown: lines.join('\n\n'),
  };
  expect(hasSameContent(pageLines(earlier, false), now, textsOf(now))).toBe(true);
});
