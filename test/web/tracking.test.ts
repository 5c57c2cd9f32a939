import { expect, test } from 'vitest';
import { sessionsAmong, withoutTracking } from '../../shared/web/tracking.ts';

const ID = '0123456789abcdef0123456789abcdef';

test.each([
  ['/a?utm_source=x&page=2&fbclid=y', '/a?page=2'],
  ['/a?UTM_Medium=x#/route?utm_source=kept', '/a#/route?utm_source=kept'],
  [`/a;jsessionid=${ID}.node1?b=1&PHPSESSID=${ID}`, '/a?b=1'],
  ['/(S(lit3py55t21z5v55vlm25s55))/order.aspx', '/order.aspx'],
  ['/a;v=2?sid=17&utm=1&source=map', '/a;v=2?sid=17&utm=1&source=map'],
  ['/wiki/Mercury_(planet)?', '/wiki/Mercury_(planet)?'],
])('%s is known as %s', (target, clean) => {
  expect(withoutTracking(`http://site.test${target}`)).toBe(`http://site.test${clean}`);
});

test("an ID that most of a page's links carry is a session's, and one that tells them apart is not", () => {
  const among = (...targets) => [
    ...sessionsAmong(
      targets.map((target) => `http://site.test${target}`),
      'http://site.test',
    ),
  ];

  expect(among(`/a?sid=${ID}`, `/b?t=1&sid=${ID}`, '/help')).toEqual([`sid=${ID}`]);
  expect(among(`/story?sid=${ID}`, `/story?sid=${ID}ff`)).toEqual([]);
  expect(among(`/story?sid=${ID}`, `/comments?sid=${ID}`, '/', '/news', '/help')).toEqual([]);
});
