import { expect, test } from 'vitest';
import { loginFormOf } from '../../../shared/page/access/login-form.ts';
import { wallOf } from '../../../shared/page/access/walls.ts';
import { parseHtml } from '../../../shared/page/dom/dom.ts';

const FORM =
  '<form method=post><label>Name <input name=u></label><input type=password name=p><button>Go</button></form>';
const BANNER =
  '<div><p>We and our partners use cookies to pay for this site.</p><button>Accept all</button></div>';
const PROSE =
  '<p>The council met on Tuesday and agreed to repair the old bridge before the winter floods.</p>';

test.each([
  ['login', `<title>Log In ‹ Blog</title>${FORM}`],
  ['login', `<h1>Permission Denied</h1><p>Sorry, you have too few rights.</p>${FORM}`],
  ['login', '<h1>Login required</h1><p>Please <a href=/in>log in</a> to view other pages.</p>'],
  ['login', `<h1>ログイン</h1>${FORM}`],
  ['login', `<h1>Harbour intranet</h1>${FORM}`],
  ['consent', `<h1>Before you read on</h1>${BANNER}`],
  ['consent', `<nav><a href=/>Home</a></nav>${BANNER}`],
])('a %s wall is recognised in %s', (kind, html) => {
  expect(wallOf(parseHtml(html))?.kind).toBe(kind);
});

test.each([
  `<h1>Bridge</h1>${PROSE}${BANNER}`,
  `<img src=sunset.jpg>${BANNER}`,
  `<h1>Cookie recipes</h1>${PROSE.repeat(2)}${BANNER}`,
  `<h1>Sunset</h1><aside><h1>Login</h1>${FORM}</aside>`,
  `<h1>Bridge</h1>${PROSE.repeat(2)}${FORM}`,
  `<noscript><h1>Bridge</h1>${PROSE.repeat(2)}</noscript>${FORM}`,
  `<div id=app></div>${FORM.replace('<form', '<form style="display: none"')}`,
  '<h1>Oak dinghy</h1><p>Log in to see prices.</p>',
  '<h1>Hello</h1><p>You must be logged in to post a comment.</p>',
  `<h1>Bridge</h1>${PROSE.repeat(4)}<p>Log in to continue reading.</p>`,
  '<h1>Permission denied</h1><p>The ledger belongs to another user. Change its owner.</p>',
])('a page with content of its own is no wall: %s', (html) => {
  expect(wallOf(parseHtml(html))).toBeUndefined();
});

test('the login form is told from forms that search, register or set a password', () => {
  const others = `<form><input name=q></form><form action=/signup><input name=mail><input type=password name=new></form>
    <form><input type=password name=a><input type=password name=b></form>`;
  const { username, password } = loginFormOf(parseHtml(others + FORM));
  expect([username.attribs.name, password.attribs.name]).toEqual(['u', 'p']);
});
