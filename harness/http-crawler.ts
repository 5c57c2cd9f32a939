import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { parseHtml } from '../shared/page/dom/dom.ts';
import { extractLinks } from '../shared/page/metadata/links.ts';
import { siteOf } from '../shared/web/urls.ts';

/**
 * Fetches `budget` pages of a loopback web from one first-in, first-out queue. It asks each site for its robots.txt
 * once, as any crawler must, but reads no rules: the benchmark's sites have none.
 */
export async function breadthFirstOverHttp(seeds: string[], budget: number): Promise<void> {
  const queue = new Set(seeds);
  const sites = new Set<string>();
  for (const url of queue.values().take(budget)) {
    if (!sites.has(siteOf(url))) await fetchText(`${siteOf(url)}/robots.txt`);
    sites.add(siteOf(url));
    const html = await fetchText(url);
    if (queue.size >= budget) continue;
    for (const link of extractLinks(parseHtml(html), url, 'UTF-8')) queue.add(link.url);
  }
}

/** Not every resolver knows `*.localhost`. */
async function fetchText(url: string): Promise<string> {
  const { host, port, pathname, search } = new URL(url);
  const request = get({ host: '127.0.0.1', port, path: pathname + search, headers: { host } });
  const [response] = await once(request, 'response');
  return text(response as IncomingMessage);
}
