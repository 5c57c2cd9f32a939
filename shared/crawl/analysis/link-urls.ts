import type { Link } from '../../page/metadata/links.ts';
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
