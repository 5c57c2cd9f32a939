import { expect, test } from 'vitest';
import { parseHtml } from '../../shared/page/dom/dom.ts';
import { skeletonHash } from '../../shared/templates/path-set.ts';
import { needsScripts } from '../../shared/templates/script-need.ts';
import { pageStyles, stylesheetImports } from '../../shared/templates/stylesheets.ts';
import { links, SITE, sentences } from '../support/layouts.ts';

const bundle = '<script src="/app.js"></script>';

test.each([
  [true, 'an empty mount point', `<div id="root"></div>${bundle}`],
  [true, 'a custom element', `<app-root></app-root><script type="module" src="/main.js"></script>`],
  [
    true,
    'a frame round an empty main',
    `<nav>${links('Section', 90)}</nav><main></main><footer>Imprint</footer>${bundle}`,
  ],
  [true, 'a spinner', `<h1>Shop</h1><a href="/">Home</a><div>Loading…</div>${bundle}`],
  [
    true,
    'a plea',
    `<noscript><a href="/help">You need to enable JavaScript to run this app.</a></noscript>${bundle}`,
  ],
  [true, 'a redirect', '<p>One moment</p><script>location.href = "/en/"</script>'],
  [true, 'a placeholder in an article', `<p>${sentences('Story', 9)}</p><div>Wird geladen…</div>${bundle}`],
  [
    false,
    'a heading about loading',
    `<h2>Loading</h2><p>${sentences('Story', 9)}</p><code>Loading…</code>${bundle}`,
  ],
  [true, 'an inline writer', '<p id="x"></p><script>x.innerHTML = "Hello"</script>'],
  [
    true,
    'a heading over an empty list',
    '<h1>All of the products in our catalogue</h1><a href="/">Home</a><ul id="list"></ul><script>fetch("/d").then(r => r.text()).then(t => list.innerHTML = t)</script>',
  ],
  [false, 'an article with a widget', `<p>${sentences('Story', 9)}</p><div id="app"></div>${bundle}`],
  [
    false,
    'a short page with a counter',
    `<h1>Contact</h1><p>Write to us at the harbour office, pier four.</p>${bundle}`,
  ],
  [
    false,
    'a short page with a standing notice',
    `<noscript>JavaScript is disabled</noscript><h1>Uses of a class</h1><p>Nothing uses this class.</p>${bundle}`,
  ],
  [false, 'a picture', `<img src="a.jpg">${bundle}`],
  [false, 'a frameset', `${bundle}<frameset><frame src="a"></frameset>`],
  [
    false,
    'an empty page with only data',
    '<div id="root"></div><script type="application/ld+json">{}</script>',
  ],
])('scripts are needed (%s) for %s', (expected, _, html) => {
  expect(needsScripts(parseHtml(html))).toBe(expected);
});

test('the skeleton ignores text, inline markup, repeats and numbers, but not containers', () => {
  const hash = (html) => skeletonHash(parseHtml(html));
  const plain = hash('<div id="post-1"><p>One</p></div><div class="c"></div>');
  expect(hash('<div id="post-22"><p><b>Two</b></p></div><div class="c"></div><div class="c"></div>')).toBe(
    plain,
  );
  expect(hash('<div id="post-1"><p>One</p></div><nav></nav>')).not.toBe(plain);
});

test("a page's stylesheets are those that a screen loads", () => {
  const dom =
    parseHtml(`<base href="/css/"><link rel="STYLESHEET" href="a.css"><link rel="stylesheet" href="a.css#x">
    <link rel="stylesheet" media="print" href="p.css"><link rel="alternate stylesheet" href="alt.css">
    <link rel="stylesheet" href=""><link rel="stylesheet" href="file:///b.css"><style>@import "b.css";</style>
    <link rel="stylesheet" media="print, screen" href="c.css"><template><link rel="stylesheet" href="t.css"></template>`);
  expect(pageStyles(dom, `${SITE}/page`).urls).toEqual(
    ['a', 'b', 'c'].map((name) => `${SITE}/css/${name}.css`),
  );
});

test('imports are found in every spelling, but not in comments or for print', () => {
  const css = `@import url(a.css); @IMPORT url( "b.css" ) screen; @import'c.css'; /* @import "x.css"; */ @import url(p.css) print;`;
  expect(stylesheetImports(css, `${SITE}/s/main.css`)).toEqual(
    ['a', 'b', 'c'].map((name) => `${SITE}/s/${name}.css`),
  );
});
