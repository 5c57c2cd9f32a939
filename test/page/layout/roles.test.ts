import { expect, test } from 'vitest';
import { parseHtml } from '../../../shared/page/dom/dom.ts';
import { domAreas } from '../../../shared/page/layout/dom-areas.ts';
import { inspect, links, sentences } from '../../support/layouts.ts';

function read(body, title = 'Tides | The Pilot') {
  const dom = parseHtml(`<title>${title}</title>${body}`);
  return inspect(dom, domAreas(dom));
}

const story = `<h1>Tides</h1><p>${sentences('Ebb', 8)}</p><p>${sentences('Flood', 8)}</p>`;
const EXPECTED = {
  Masthead: 'header',
  Section: 'navigation',
  Query: 'form',
  Tides: 'title',
  Ebb: 'main',
  Buy: 'advertisement',
  Reply: 'comments',
  Elsewhere: 'sidebar',
  Imprint: 'footer',
};
const rolesOf = (page) => Object.fromEntries(Object.keys(EXPECTED).map((text) => [text, page.role(text)]));

test('tags give all nine roles', () => {
  const page = read(`<header>Masthead<nav>${links('Section')}</nav><form>Query<input></form></header>
    <main>${story}<ins class="adsbygoogle">Buy</ins><section id="comments">${sentences('Reply')}</section></main>
    <aside>Elsewhere</aside><footer>Imprint</footer>`);
  expect(rolesOf(page)).toEqual(EXPECTED);
});

test('names give them too, however they are spelt', () => {
  const page = read(`<div id="siteHeader">Masthead</div><div class="gnav">${links('Section')}</div>
    <div class="searchbox">Query</div><div>${story}<div class="ad_slot">Buy</div>
    <div class="comment-list">${sentences('Reply')}</div></div>
    <div class="Sidebar__inner">Elsewhere</div><div id="FOOTER">Imprint</div>`);
  expect(rolesOf(page)).toEqual(EXPECTED);
});

test('with no names, the place before and after the content decides', () => {
  const page = read(`<div>Masthead</div><div>${links('Section')}</div><div>${story}</div><div>Imprint</div>`);
  expect(['Masthead', 'Section', 'Ebb', 'Imprint'].map(page.role)).toEqual([
    'header',
    'navigation',
    'main',
    'footer',
  ]);
});

test.each([
  '<form>$</form>',
  '<div class="has-sidebar">$</div>',
  '<div class="sidebar-wrap">$</div>',
  '<header>$',
  '<article class="tag-advertising category-social">$</article>',
])('the content stays main inside %s', (wrapper) => {
  expect(read(wrapper.replace('$', story)).role('Ebb')).toBe('main');
});

test("a box's own header and footer, a note and a section about comments are part of the content", () => {
  const page =
    read(`<div id="content">${story}<div class="card-header">Fact</div><aside>${sentences('Note', 1)}</aside>
    <section id="comments"><h2>Comments in code</h2><p>Hash</p></section>
    <div class="card-footer">Source</div><p>${sentences('Slack', 12)}</p></div>`);
  expect(['Fact', 'Note', 'Hash', 'Source'].map(page.role)).toEqual(['main', 'main', 'main', 'main']);
});

test('comments that are longer than the post are still comments', () => {
  const page = read(`<div>${story}</div><div id="comments">${sentences('Reply', 90)}</div>`);
  expect(['Ebb', 'Reply'].map(page.role)).toEqual(['main', 'comments']);
});

test('an article in a wrapper that is named for its comments is content', () => {
  const body = `<p>${sentences('Body', 4)}</p>`.repeat(12);
  const page = read(`<div>${story}<div class="post-body comment-enabled">${body}</div></div>`);
  expect(page.role('Body')).toBe('main');
});

test('a box of links beside the content is a sidebar when the footer follows them both', () => {
  const box = `<h2>More from the pilot's notebook</h2>${links('Entry')}`;
  const page = read(`<div><div>${story}</div><div>${box}</div></div><footer>Imprint</footer>`);
  expect(page.role('Entry')).toBe('sidebar');
});

test("the title is the heading that the <title> repeats, not the site's name", () => {
  const page = read(
    `<div><h1><a href="/">水先案内</a></h1></div><div><h2>潮の満ち引きについて</h2><p>${sentences('Ebb')}</p></div>`,
    '潮の満ち引きについて - 水先案内',
  );
  expect([page.role('水先案内'), page.role('潮の')]).toEqual(['header', 'title']);
});

test('a page that is one list of links has that as its content', () => {
  expect(read(`<nav>${links('Section')}</nav><h1>Tides</h1>${links('Entry', 60)}`).role('Entry 7')).toBe(
    'main',
  );
});

test('attributes hide text with no stylesheet', () => {
  const page = read(`${story}<p hidden>(a)</p><p style="color:red; DISPLAY : none">(b)</p><dialog>(c)</dialog>
    <p hidden="until-found">(d)</p>`);
  expect(['(a)', '(b)', '(c)', '(d)'].map(page.isHidden)).toEqual([true, true, true, false]);
});
