import type { Document } from '../../page/dom/dom.ts';
import { type Link, relatedPages } from '../../page/metadata/links.ts';
import { type Exchange, headerValues } from '../../web/http/exchange.ts';
import { linkTarget } from '../../web/http/link-header.ts';
import { sessionsAmong, withoutTracking } from '../../web/tracking.ts';
import { normalizeUrl, siteOf } from '../../web/urls.ts';

/** Gives each of a page's links the URL that the crawl knows its target by. */
export function cleanLinks<T extends Pick<Link, 'url'>>(links: T[], pageUrl: string): T[] {
  const normalized = new Map<string, string | undefined>();
  for (const { url } of links) if (!normalized.has(url)) normalized.set(url, normalizeUrl(url));
  const sessions = sessionsAmong(
    new Set(normalized.values().filter((url) => url !== undefined)),
    siteOf(pageUrl),
  );
  return links.flatMap((link) => {
    const url = normalized.get(link.url);
    return url === undefined ? [] : { ...link, url: withoutTracking(url, sessions) };
  });
}

/** Pages that are followed though no link shows them: the next one and translations. */
export function relatedLinks(exchange: Exchange, dom: Document, charset: string): Pick<Link, 'url'>[] {
  const next = linkTarget(headerValues(exchange, 'link').join(), 'next', exchange.url) ?? [];
  const urls = relatedPages(dom, exchange.url, charset).concat(next);
  return cleanLinks(
    urls.map((url) => ({ url })),
    exchange.url,
  );
}
