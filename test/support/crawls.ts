import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { openCollection } from '../../shared/collection/reader.ts';
import { crawlLocally } from '../../shared/hosts/local/local-crawl.ts';
import { systemClock } from '../../shared/storage/clock.ts';
import { tempFolder } from './folders.ts';

export const QUICK = { network: 'loopback', delay: 0, render: 'never' };

export async function query(folder, sql) {
  await using collection = await openCollection(folder);
  return await collection.rows(sql);
}

/** Crawls with no pacing and no browser, unless the settings say otherwise. */
export async function crawl(seeds, settings = {}, options = {}) {
  const out = options.out ?? tempFolder();
  const summary = await crawlLocally({
    seeds,
    out,
    workers: 1,
    ...options,
    settings: { ...QUICK, ...settings },
  });
  if (!summary.manifest) return { ...summary, out };
  const rows = await query(out, 'SELECT url, outcome, status, detail FROM fetches');
  const urls = (await query(out, 'SELECT url FROM documents ORDER BY doc_id')).map(({ url }) => url);
  return {
    ...summary,
    out,
    urls,
    /** The paths of one site's documents. */
    paths: (origin) =>
      urls.filter((url) => url.startsWith(`${origin}/`)).map((url) => url.slice(origin.length)),
    fetches: Object.fromEntries(rows.map(({ url, ...row }) => [url, row])),
  };
}

/** The text of each of a collection's six lists. */
export function readLists(folder) {
  const lists = join(folder, 'lists');
  const text = (list) =>
    readdirSync(join(lists, list))
      .sort()
      .map((shard) => gunzipSync(readFileSync(join(lists, list, shard))))
      .join('');
  return Object.fromEntries(readdirSync(lists).map((list) => [list, text(list)]));
}

/** Real time, sped up, for tests of waits. */
export function fastClock(factor) {
  const began = Date.now();
  const origin = performance.now();
  return {
    now: () => began + Math.floor((performance.now() - origin) * factor),
    sleep: (ms, signal) => systemClock.sleep(ms / factor, signal),
  };
}

/** A page with words of its own, so that it counts as neither a copy nor a part of a trap. */
export function page(name, links = [], head = '') {
  const word = String(name).replace(/\d/g, (digit) => 'abcdefghij'[digit]);
  const anchors = links.map((link) => `<a href="${link}">to ${link}</a>`).join(' ');
  return `<!doctype html><title>Page ${name}</title>${head}<p>This is the page about ${word}.</p><p>${anchors}</p>`;
}

export function respond(status, headers = {}, body = '') {
  return (_request, response) =>
    response.writeHead(status, { 'content-type': 'text/html', ...headers }).end(body);
}

export function redirect(location, headers = {}) {
  return respond(301, { location, ...headers });
}

/** A server's requests for pages, without those for the site's own rules and sitemap. */
export function pageRequests({ requests }) {
  return requests.filter((path) => !/^\/(robots\.txt|sitemap\.xml$|\.well-known\/)/.test(path));
}
