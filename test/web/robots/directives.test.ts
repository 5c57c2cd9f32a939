import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isTdmReserved, parseTdmRep, robotsDirectives } from '../../../shared/web/robots/directives.ts';
import { bytesOf, fuzzing, soup } from '../wire.ts';

function asked(headers, metas = {}, siteReserved = false) {
  const tags = Object.entries(metas).map(([name, content]) => ({ name, content }));
  const { noindex, nofollow, optOuts } = robotsDirectives({ headers }, tags, siteReserved);
  return [noindex && 'noindex', nofollow && 'nofollow', ...optOuts].filter(Boolean).join(' ');
}

test.each([
  [['NoIndex,nofollow'], 'noindex nofollow'],
  [['none'], 'noindex nofollow'],
  [['max-image-preview: none, noai'], 'noai'],
  [['unavailable_after: Friday, 25 Jun 2010 15:00:00 PST, noindex'], 'noindex'],
  [['otherbot: noindex, nofollow'], ''],
  [['otherbot: noindex', 'nofollow'], 'nofollow'],
  [['otherbot: nofollow, Sitefold: noindex, noimageai'], 'noindex noimageai'],
])('X-Robots-Tag %j asks for "%s"', (values, expected) => {
  expect(asked(values.map((value) => ['x-robots-tag', value]))).toBe(expected);
});

test('meta tags for all robots and for us add up, and those for others do not count', () => {
  expect(asked([], { ROBOTS: 'index noai', sitefold: 'nofollow', otherbot: 'noindex' })).toBe(
    'nofollow noai',
  );
});

test("a meta tag's reservation overrides the header's, and that the site's", () => {
  expect(asked([], {}, true)).toBe('tdm');
  expect(asked([['tdm-reservation', '0']], {}, true)).toBe('');
  expect(asked([['tdm-reservation', '0']], { 'tdm-reservation': '1' })).toBe('tdm');
  expect(asked([['tdm-reservation', '1']], { 'tdm-reservation': 'maybe' })).toBe('tdm');
});

test('the first matching rule of tdmrep.json holds, and malformed ones are skipped', () => {
  const file = [
    null,
    { location: '/open/', 'tdm-reservation': 'no' },
    { location: '/open/*.html$', 'tdm-reservation': 0 },
    { location: '/é', 'tdm-reservation': 0 },
    { location: '/', 'tdm-reservation': 1 },
  ];
  const rules = parseTdmRep(Buffer.from(JSON.stringify(file)));
  const paths = ['/open/a.html', '/open/a.pdf', '/%C3%A9', '/'];
  expect(paths.filter((path) => isTdmReserved(rules, `http://a.test${path}`))).toEqual(['/open/a.pdf', '/']);
});

test('text that does not say so neither reserves nor forbids anything', async () => {
  const texts = fc.oneof(fc.json(), soup(['index', 'no', 'follow ', 'bot:', '"location"', ...',;:[]{} ']));
  const property = fc.property(texts, (text) => {
    fc.pre(!/no(index|follow|ne|ai)/i.test(text));
    expect(parseTdmRep(bytesOf(text))).toEqual([]);
    expect(asked([['x-robots-tag', text]], { robots: text })).toBe('');
  });
  await fc.assert(property, fuzzing);
});
