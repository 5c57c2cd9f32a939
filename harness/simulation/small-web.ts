/** Four domains that link and redirect to each other, and one that nobody links to. */
import type { ScriptResult } from '../../shared/browser/renderer.ts';
import type { Exchange, Header } from '../../shared/web/http/exchange.ts';
import type { FetchResult } from '../../shared/web/http/fetcher.ts';

export const SEEDS = ['a', 'b', 'c', 'd', 'lone'].map((name) => `http://${name}.test/`);
export const MAX_DEPTH = 3;
/** Leaves out a link to the page that a seed redirects to, which is wanted all the same. */
export const EXCLUDE = 'www';
export const DELAY_MS = 1000;
export const POISON = 'http://c.test/poison';
/** No other site leads here, so the order of its pages does not depend on timing. */
export const LONE_SITE = 'http://lone.test';
export const SLOW_HOST = { name: 'd.test', crawlDelayMs: 20_000 };
/** Answers 429 to its first request. */
export const BUSY_PAGE = 'http://b.test/1';

/** Answers a request. One that meets `silence` runs out of time. */
export type Web = (url: string, now: number) => FetchResult | 'silence';

type Answer = [status: number, headers: Header[], body: string];

const redirect = (location: string): Answer => [301, [['location', location]], ''];
const typed = (type: string, body: string): Answer => [200, [['content-type', type]], body];

function article(name: string, ...links: string[]): Answer {
  return typed(
    'text/html',
    `<!doctype html><html lang="en"><title>${name}</title><link rel="stylesheet" href="/site.css">` +
      `<article><h1>${name}</h1><p>All that there is to say about ${name}.</p><p>${anchors(links)}</p></article>`,
  );
}

/** A second template. */
function listing(name: string, ...links: string[]): Answer {
  return typed(
    'text/html',
    `<!doctype html><html lang="en"><title>${name}</title>` +
      `<table><tr><td><ul><li>A list of ${name}</li><li>${anchors(links)}</li></ul></td></tr></table>`,
  );
}

/** Enough text for a page to be kept when its scripts fail. */
const APPLICATION_INTRO = 'This planner shows the tides and the ferries of the week. '.repeat(4);

function application(name: string): Answer {
  return typed(
    'text/html',
    `<!doctype html><title>${name}</title><link rel="stylesheet" href="/app.css"><p>${APPLICATION_INTRO}</p><div id="root"></div><script src="/app.js"></script>`,
  );
}

/** Scripts fail on all but the last application, which comes just before the crawl would give up on them. */
export function scriptResultFor(url: string): ScriptResult {
  return url.endsWith('/app3')
    ? { kind: 'dom', html: article('scripts')[2] }
    : { kind: 'failed', reason: 'a crash' };
}

function anchors(links: string[]): string {
  return links.map((link) => `<a href="${link}">to ${link}</a>`).join(' ');
}

const ANSWERS: Record<string, Answer> = {
  // The chain passes the depth limit, unless the shortcut from d arrives, and that comes late.
  'http://a.test/': article('apples', '/1', '//b.test/', '//outside.test/', '/out', '//www.c.test/'),
  'http://a.test/1': article('acorns', '/2'),
  'http://a.test/2': article('almonds', '/3'),
  'http://a.test/3': listing('anchors', '/4', '//c.test/far'),
  'http://a.test/4': article('arrows', '/5'),
  'http://a.test/5': article('attics'),
  'http://a.test/out': redirect('http://outside.test/'),
  'http://b.test/robots.txt': typed('text/plain', 'User-agent: *\nDisallow: /private'),
  'http://b.test/': article('bridges', '/1', '/private', '/missing', '/moved', '/out'),
  'http://b.test/1': article('barges', '//a.test/1'),
  'http://b.test/moved': redirect('http://c.test/new'),
  'http://b.test/out': redirect('http://outside.test/'),
  'http://c.test/': redirect('http://www.c.test/'),
  'http://www.c.test/': listing('castles', POISON),
  'http://c.test/new': article('candles', '//b.test/moved'),
  'http://c.test/far': article('canals'),
  [POISON]: article('cacti', '/behind'),
  'http://c.test/behind': article('cellars'),
  'http://d.test/robots.txt': typed('text/plain', 'User-agent: *\nCrawl-delay: 20'),
  'http://d.test/': listing('dunes', '/1'),
  'http://d.test/1': listing('docks', '//a.test/3'),
  'http://lone.test/robots.txt': typed('text/plain', 'Sitemap: http://lone.test/map.txt'),
  'http://lone.test/map.txt': typed('text/plain', 'http://lone.test/listed\nhttp://lone.test/3'),
  'http://lone.test/': article('lakes', '/1', '/2', '/old'),
  'http://lone.test/1': listing('lamps', '/3'),
  'http://lone.test/2': listing('larches'),
  'http://lone.test/3': article('lemons'),
  'http://lone.test/old': redirect('/2'),
  'http://lone.test/listed': article('lilies', '/app1', '/app2', '/app3'),
  'http://lone.test/app1': application('one'),
  'http://lone.test/app2': application('two'),
  'http://lone.test/app3': application('three'),
};

export function smallWeb(): Web {
  let hasBeenBusy = false;
  return (url, now) => {
    const busy: Answer | false = !hasBeenBusy && url === BUSY_PAGE && [429, [['retry-after', '10']], ''];
    if (busy) hasBeenBusy = true;
    const other: Answer = url.endsWith('.css') ? typed('text/css', 'h1 { color: navy }') : [404, [], ''];
    return { kind: 'response', exchange: exchangeOf(url, now, busy || (ANSWERS[url] ?? other)) };
  };
}

export function exchangeOf(url: string, date: number, [status, headers, body]: Answer): Exchange {
  const lines = headers.map(([name, value]) => `${name}: ${value}\r\n`).join('');
  const head = Buffer.from(`HTTP/1.1 ${status} \r\n${lines}\r\n`);
  const request = Buffer.from(`GET ${new URL(url).pathname} HTTP/1.1\r\n\r\n`);
  return { url, date, request, status, head, headers, body: Buffer.from(body) };
}
