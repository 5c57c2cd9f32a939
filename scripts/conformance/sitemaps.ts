import { globSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { DOMParser } from 'linkedom';
import { readSitemap } from '../../shared/web/sitemaps/sitemaps.ts';
import { normalizeUrl } from '../../shared/web/urls.ts';
import type { Case } from './cases.ts';

const BASE = 'http://example.com/sitemap.xml';

/** The set states no results, so each file is read a second way: whole, with a DOM and selectors. */
export async function* sitemapsAndFeeds(folder: string): AsyncGenerator<Case> {
  for (const path of globSync(join(folder, '{sitemaps,rss}/**/*.*')).sort()) {
    const bytes = readFileSync(path);
    const entries = await Array.fromAsync(readSitemap(bytes, BASE), ({ url }) => url);
    const listed = listedUrls(String(path.endsWith('.gz') ? gunzipSync(bytes) : bytes).trim());
    const expected = listed.map((url) => normalizeUrl(url.trim(), BASE)).join(' ') || 'some URLs';
    yield { name: basename(path), expected, actual: entries.join(' ') };
  }
}

function listedUrls(text: string): string[] {
  if (!text.startsWith('<')) return text.split(/\s+/);
  const prefix = /<(\w+:)urlset/.exec(text)?.[1];
  const unprefixed = prefix ? text.replaceAll(`<${prefix}`, '<').replaceAll(`</${prefix}`, '</') : text;
  const document = new DOMParser().parseFromString(unprefixed, 'text/xml') as unknown as Document;
  const selector = 'url > loc, sitemap, item > link, entry > link:not([rel]), entry > link[rel=alternate]';
  return [...document.querySelectorAll(selector)].map(
    (element) => element.getAttribute('href') ?? (element.querySelector('loc') ?? element).textContent,
  );
}
