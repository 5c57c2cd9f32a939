import { hash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import { join } from 'node:path';
import { type Hosts, serveHosts } from './generated-web.ts';

export interface SavedPage {
  file: string;
  host: string;
}

export interface ModernWeb extends Hosts {
  urls: string[];
  /** How many requests it has answered. */
  requests(): number;
}

const STYLESHEET_LINK = /<link\b[^<>]*\brel=["']?stylesheet[^<>]*>/gi;
const HREF = /\shref=("[^"]*"|'[^']*'|[^\s>]+)/i;
const RULES_PER_STYLESHEET = 300;

/** The saved pages have lost their stylesheets. This one, of 20 KB, costs the parsing of one and styles a few landmarks. */
export const STYLESHEET: string = [
  'body{margin:0 auto;max-width:1200px}nav ul,header ul{display:flex;flex-wrap:wrap}aside{float:right;width:25%}',
  ...Array.from(
    { length: RULES_PER_STYLESHEET },
    (_, rule) => `.part-${rule} > .item-${rule}:hover{margin:${rule % 9}px;padding:4px;color:#345}`,
  ),
].join('\n');

/** `count` of wcxb's pages, spread evenly over the set. Past its size the set repeats, as other sites. */
export function wcxbPages(data: string, count?: number): SavedPage[] {
  const names = readdirSync(join(data, 'wcxb/ground-truth')).sort();
  const step = Math.max(1, names.length / (count ?? names.length));
  return Array.from({ length: count ?? names.length }, (_, index) => {
    const name = names[Math.floor(index * step) % names.length] as string;
    const { url } = JSON.parse(readFileSync(join(data, 'wcxb/ground-truth', name), 'utf8'));
    return {
      file: join(data, 'wcxb/html', name.replace('.json', '.html')),
      host: `${Math.floor(index / names.length)} ${URL.parse(url)?.host ?? name}`,
    };
  });
}

/** Each host of the saved pages becomes a site on loopback, which also serves every stylesheet that they name. */
export async function serveModernWeb(pages: SavedPage[]): Promise<ModernWeb> {
  const sites = [...Map.groupBy(pages, ({ host }) => host).values()];
  let requests = 0;
  const listener =
    (site: number): RequestListener =>
    ({ url = '' }, response) => {
      requests++;
      const page = sites[site]?.[Number(/^\/page-(\d+)$/.exec(url)?.[1])];
      if (page) {
        response.setHeader('content-type', 'text/html; charset=utf-8');
        response.end(withLocalStylesheets(readFileSync(page.file, 'latin1')), 'latin1');
      } else if (url.startsWith('/styles/')) response.setHeader('content-type', 'text/css').end(STYLESHEET);
      else response.writeHead(404).end();
    };
  const hosts = await serveHosts(sites.length, listener);
  const urls = sites.flatMap((saved, site) => saved.map((_, page) => `${hosts.origins[site]}/page-${page}`));
  return { ...hosts, urls, requests: () => requests };
}

export function withLocalStylesheets(html: string): string {
  return html.replace(STYLESHEET_LINK, (link) =>
    link.replace(HREF, (href) => ` href="/styles/${hash('sha1', href).slice(0, 12)}.css"`),
  );
}
