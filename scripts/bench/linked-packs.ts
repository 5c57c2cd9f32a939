import { parseHtml } from '../../shared/page/dom/dom.ts';
import { areaRow } from '../../shared/page/extractors/areas-table.ts';
import { domAreas } from '../../shared/page/layout/dom-areas.ts';
import { cookPage } from '../../shared/page/main-text/cook.ts';
import type { Link } from '../../shared/page/metadata/links.ts';
import { readMetadata } from '../../shared/page/metadata/metadata.ts';
import { encodeContent, type Pack, PackWriter } from '../../shared/schema/pack.ts';
import type { ObjectStore } from '../../shared/storage/interfaces.ts';

/** Every page links to the first, which so has a tenth of all links. */
const LINKS_PER_PAGE = 10;
const LINKS_TO_OTHER_SITES = 2;
const PAGES_PER_SITE = 250;
const PAGES_PER_PACK = 5000;
/** A prime, so that stepping by it visits every page once, and each pack has pages from everywhere. */
const STRIDE = 7919;

/** The packs of a crawl with that many distinct links in all. */
export async function writeLinkedPacks(
  store: ObjectStore,
  links: number,
  { isOneSite, words }: { isOneSite: boolean; words: number },
): Promise<Pack[]> {
  const pages = links / LINKS_PER_PAGE;
  if (pages % PAGES_PER_SITE !== 0 || pages % STRIDE === 0)
    throw new Error('Give a round number of links, such as 200000.');
  const urlOf = (page: number): string =>
    `http://www.site${isOneSite ? 0 : Math.floor(page / PAGES_PER_SITE)}.example.jp/articles/page-${page}.html`;
  const packs: Pack[] = [];
  for (let first = 0; first < pages; first += PAGES_PER_PACK) {
    const writer = new PackWriter();
    for (let sequence = first; sequence < Math.min(pages, first + PAGES_PER_PACK); sequence++) {
      const page = (sequence * STRIDE) % pages;
      addPage(writer, urlOf(page), sequence, targetsOf(page, pages).map(urlOf), words);
    }
    packs.push(await writer.write(store, `packs/${first}-`));
  }
  return packs;
}

function targetsOf(page: number, pages: number): number[] {
  const targets = new Set([0]);
  const siteStart = page - (page % PAGES_PER_SITE);
  for (let state = page + 1; targets.size < LINKS_PER_PAGE; ) {
    state = (state * 48_271) % 2_147_483_647;
    targets.add(targets.size <= LINKS_TO_OTHER_SITES ? state % pages : siteStart + (state % PAGES_PER_SITE));
  }
  return [...targets];
}

function addPage(writer: PackWriter, url: string, sequence: number, targets: string[], words: number): void {
  const tokens = Array.from({ length: words }, (_, at) =>
    (Math.imul(sequence + 1, STRIDE * (at + 1)) >>> 0).toString(36),
  );
  const html = `<p>${tokens.join(' ')}</p>`;
  const dom = parseHtml(html);
  const areas = domAreas(dom);
  const links = targets.map(
    (target): Link => ({ url: target, type: 'a,href', anchor: `Read ${target.slice(-16)}`, nofollow: false }),
  );
  const analysis = {
    metadata: readMetadata(dom, url),
    cooked: cookPage(dom, areas, url),
    extracted: { areas: areas.areas.map(areaRow) },
  };
  const response = {
    fetchedAt: 0,
    status: 200,
    contentType: 'text/html',
    bytes: html.length,
    contentDigest: `test:${sequence}`,
  };
  const warc = { key: 'raw/none.warc.gz', offset: 0, length: 0 };
  writer.addDocument(
    { url, sequence, depth: 0, ...response, warc, layout: 'dom', scripted: false, optOuts: [] },
    encodeContent({ html, charset: 'UTF-8', language: 'en', ...analysis, tokens, links }),
  );
  writer.addFetch({ url, outcome: 'ok', status: 200, at: 0 });
}
