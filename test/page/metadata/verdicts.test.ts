import { expect, test } from 'vitest';
import { isBlockPage, looksMissing } from '../../../shared/page/metadata/verdicts.ts';

const PROSE =
  'The council met on Tuesday and agreed to repair the old bridge before the winter floods arrive.\n';
const MENU = 'Home\nNews\nProducts\nContact\n';
const SENSORS =
  '<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script><script src="/recaptcha/api.js"></script>';
const page = (title, text, rest = {}) => ({ status: 200, headers: [], html: '', title, text, ...rest });

test.each([
  page('Just a moment...', 'Enable JavaScript and cookies to continue'),
  page('Just a moment...', 'Checking your browser before accessing site.test', { status: 403 }),
  page('site.test', 'Please verify you are a human'),
  page('', '', { html: '<script>window._cf_chl_opt={}</script>' }),
  page('確認', 'あなたが人間であることを確認します。'),
  page('', PROSE, { headers: [['cf-mitigated', 'challenge']] }),
])('a check is a block page: $title $text', (check) => {
  expect(isBlockPage(check)).toBe(true);
});

test.each([
  page('Bridge to be repaired', PROSE, { html: SENSORS }),
  page(
    'Just a moment',
    `Sites say "checking your browser" and ask you to verify you are human.\n${PROSE.repeat(20)}`,
  ),
  page('Why sites keep checking your browser', `It says "Checking your browser".\n${PROSE.repeat(4)}`, {
    html: SENSORS,
  }),
  page('Contact', 'Message\nPlease confirm you are not a robot', { html: `${SENSORS}<textarea></textarea>` }),
  page('Access denied', 'Members only', { status: 403 }),
  page('Access denied', 'Members only'),
  page(
    'Captcha | Components',
    'Captcha\nThis widget asks you to verify that you are human before a form is sent.',
  ),
  page('Too Many Requests', 'Slow down', { status: 429 }),
])('an ordinary page is no block page: $title', (ordinary) => {
  expect(isBlockPage(ordinary)).toBe(false);
});

test.each([
  page('404 Not Found', 'Not Found'),
  page('Page not found | Shop', `${MENU}Try the search box.`),
  page('Shop', `${MENU.repeat(20)}Oops! Page not found\nThe page you are looking for does not exist.`),
  page('Shop', "Sorry, we couldn't find that page."),
  page('ページが見つかりません｜商店', `${MENU}お探しのページは削除された可能性があります。`),
])('a notice looks missing: $title', (notice) => {
  expect(looksMissing(notice)).toBe('yes');
});

test.each([
  page('404 Not Found - HTTP reference', `404 Not Found\n${PROSE.repeat(4)}`),
  page(
    'How to fix a 404',
    `Page not found\nIt says the page you are looking for does not exist.\n${PROSE.repeat(3)}`,
  ),
  page('Designing error pages', 'Avoid a bare "we could not find the page" and offer a search box.'),
  page('Room 404', 'Second door on the left.'),
  page('Status codes', `${MENU}200\nOK\n404\nNot Found`),
])('a page that talks about missing pages is kept: $title', (article) => {
  expect(looksMissing(article)).not.toBe('yes');
});

test('an error as the title over a sentence of its own leaves the question to the site', () => {
  expect(looksMissing(page('File not found | Errors', `File not found\n${PROSE}`))).toBe('perhaps');
});
