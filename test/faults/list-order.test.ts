import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { normalizeUrl } from '../../shared/web/urls.ts';
import { tempFolder } from '../support/folders.ts';
import { listLines, publish } from '../support/publishing.ts';

const textOf = (characters, maxLength) =>
  fc.string({ unit: fc.constantFrom(...characters), minLength: 1, maxLength });
/** Sites that are prefixes of each other, and characters on both sides of the slash. */
const sites = fc.constantFrom(
  'http://a.test',
  'http://a.test:81',
  'http://a.test-b.test',
  'http://a.test.b',
  'https://a.test',
);
const urls = fc.tuple(sites, textOf('aZ!-/0_~?é', 3)).map(([site, path]) => normalizeUrl(`${site}/${path}`));
/** The last two change places between UTF-16 and UTF-8. */
const anchors = textOf('aZ!é～𠮷', 2);
const webs = fc.record({
  pages: fc.uniqueArray(urls, { minLength: 8, maxLength: 14 }),
  links: fc.array(fc.tuple(fc.nat(7), fc.nat(7), anchors), { minLength: 40, maxLength: 120 }),
  perPack: fc.integer({ min: 3, max: 9 }),
});

const byBytes = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));

/** The lists as their definition has them. */
function modelLists({ pages, links }) {
  const bySite = Map.groupBy(pages.toSorted(byBytes), (url) => new URL(url).origin);
  const id = (index) => String(index + 1).padStart(7, '0');
  const names = [...bySite.keys()].sort(byBytes);
  const ids = new Map(
    names.flatMap((name, site) => bySite.get(name).map((url, at) => [url, `${id(site)}_${id(at)}`])),
  );
  const rows = links.map(([from, to, anchor]) => ({ from: pages[from], to: pages[to], anchor }));
  const ordered = (first, line) => {
    const keyed = rows.map((row) => `${ids.get(row[first])}\n${line(row).join('\t')}`);
    return [...new Set(keyed)].sort(byBytes).map((row) => row.split('\n')[1]);
  };
  const link = ({ from, to }) => [ids.get(from), from, ids.get(to), to, 'a,href'];
  const anchor = (row) => [ids.get(row.from), ids.get(row.to), row.anchor];
  return {
    sitelist: names.map((name, site) => `${id(site)}\t${name}`),
    doclist: [...ids].map(([url, documentId]) => `${documentId}\t${url}`),
    'linklist-out': ordered('from', link),
    'linklist-in': ordered('to', link),
    'anchorlist-out': ordered('from', anchor),
    'anchorlist-in': ordered('to', anchor),
  };
}

test('any web gives the six lists in UTF-8 byte order, with each line once', async () => {
  const holds = async (web) => {
    const { pages, links, perPack } = web;
    const found = pages.map((url, index) => {
      const own = links.filter(([from]) => from === index);
      return { url, html: own.map(([, to, anchor]) => `<a href="${pages[to]}">${anchor}</a>`).join(' ') };
    });
    const folder = tempFolder();
    await publish(folder, found, { perPack, limits: { weight: 12_000, fanIn: 4, wave: 1000 } });
    for (const [name, lines] of Object.entries(modelLists(web)))
      expect(listLines(folder, name), name).toEqual(lines);
  };
  await fc.assert(fc.asyncProperty(webs, holds), { seed: 1, numRuns: 3, endOnFailure: true });
});
