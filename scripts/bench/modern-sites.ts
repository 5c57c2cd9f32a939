/** Sites of many modern pages, each made from one of wcxb's, which has only a page or two of most sites. */
import { readFileSync, statSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import { gzipSync } from 'node:zlib';
import { type SavedPage, STYLESHEET, wcxbPages, withLocalStylesheets } from './modern-web.ts';

const CHILDREN = 8;
/** Scripts and styles are matched so that they are passed over. */
const TEXT = /<(script|style)\b[\s\S]*?<\/\1>|>([^<>]{40,})(?=<)/gi;
const RELATIVE_LINK = /(<a\b[^<>]*?\shref=["']?)(?!https?:|#|["'])\/*/gi;

/** The middle page of each of `count` equal parts of the set, in order of size. */
export function typicalPages(data: string, count: number): SavedPage[] {
  const bySize = wcxbPages(data)
    .map((page) => ({ ...page, size: statSync(page.file).size }))
    .sort((a, b) => a.size - b.size);
  return Array.from(
    { length: count },
    (_, part) => bySize[Math.floor(((part + 0.5) / count) * bySize.length)] as SavedPage,
  );
}

/**
 * Pages `/0` and up, in a tree. All have the saved page's markup, with the words of each longer text in an order of
 * their own. The saved links lead to another site. Every answer comes after `latencyMs`.
 */
export function modernSite({ file }: SavedPage, pages: number, latencyMs: number): RequestListener {
  const saved = withLocalStylesheets(readFileSync(file, 'utf8'))
    .replace(/<base\b[^<>]*>|<link\b[^<>]*\brel=["']?(canonical|alternate|next)[^<>]*>/gi, '')
    .replace(RELATIVE_LINK, '$1https://saved.example/');
  // Made ahead, so that the server takes no CPU time from the functions.
  const bodies = Array.from({ length: pages }, (_, number) => gzipSync(pageOf(saved, number, pages)));
  return ({ url = '' }, response) => {
    const body = bodies[Number(/^\/(\d+)$/.exec(url)?.[1])];
    setTimeout(() => {
      if (body) {
        response.writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'content-encoding': 'gzip' });
        response.end(body);
      } else if (url.startsWith('/styles/')) response.setHeader('content-type', 'text/css').end(STYLESHEET);
      else response.writeHead(404).end();
    }, latencyMs);
  };
}

function pageOf(saved: string, number: number, pages: number): string {
  let state = number + 1;
  const random = (): number => {
    state = (state * 48_271) % 0x7fffffff;
    return state;
  };
  const shuffled = (text: string): string =>
    text
      .split(' ')
      .map((word) => ({ word, place: random() }))
      .sort((a, b) => a.place - b.place)
      .map(({ word }) => word)
      .join(' ');
  const links = Array.from({ length: CHILDREN }, (_, child) => number * CHILDREN + child + 1)
    .filter((child) => child < pages)
    .map((child) => `<a href="/${child}">Page ${child}</a>`);
  const html = saved.replace(TEXT, (all, _raw, text) => (text ? `>${shuffled(text)}` : all));
  return `${html}<p>${links.join(' ')}</p>`;
}
