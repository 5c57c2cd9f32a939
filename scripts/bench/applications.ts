/** How many of an application's known articles each crawler finds, and with how many requests. */
import { once } from 'node:events';
import { globSync, mkdtempSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { openCollection } from '../../shared/collection/reader.ts';
import { parseHtml } from '../../shared/page/dom/dom.ts';
import { textOf } from '../../shared/page/inline/text-of.ts';
import { measure, SITEFOLD } from './measure.ts';
import { installPeer } from './peers.ts';

/** An application on loopback, and a sentence from each of its articles. */
interface Application {
  start: string;
  articles: { sentence: string }[];
}

/** Crawls through the proxy, and gives the texts that it collected. */
type Crawler = (start: string, proxy: string, folder: string) => Promise<string[]>;

/** A crawler that has not ended by then is refused every further request. */
const MOST_REQUESTS = 1000;
const FOR_SCRIPTS = /javascript|json|markdown/;

const CRAWLERS: Record<string, Crawler> = {
  async sitefold(start, proxy, folder): Promise<string[]> {
    const [job, out] = [join(folder, 'job.json'), join(folder, 'out')];
    writeFileSync(job, JSON.stringify({ seeds: [start], proxy, network: 'loopback', delay: 0 }));
    await measure([...SITEFOLD, 'crawl', job, '--out', out], { codes: [0, 1] });
    await using collection = await openCollection(out);
    const rows = await collection.rows<{ text: string }>('SELECT main_text AS text FROM cooked');
    return rows.map(({ text }) => text);
  },
  async crawlee(start, proxy, folder): Promise<string[]> {
    const file = join(folder, 'pages.jsonl');
    await measure([process.execPath, installPeer(), start, file, proxy], { cwd: folder });
    const lines = readFileSync(file, 'utf8').split('\n').filter(Boolean);
    return lines.map((line) => JSON.parse(line).text ?? '');
  },
  // It keeps files, so a sentence counts wherever it stands in a page.
  async wget(start, proxy, folder): Promise<string[]> {
    const flags = ['-q', '-r', '-l', 'inf', '-E', '-t', '3', '-e', `http_proxy=${proxy}`, '-e', 'no_proxy='];
    await measure(['wget', ...flags, start], { cwd: folder, codes: [0, 3, 4, 8] });
    const pages = globSync(join(folder, '**/*.html')).filter((file) => statSync(file).isFile());
    return pages.map((file) => textOf(parseHtml(readFileSync(file, 'utf8'))));
  },
};

/** `file` is JSON with an `Application` for each name. */
export async function benchApplications(scratch: string, file: string, crawlers: string[]): Promise<void> {
  const applications: Record<string, Application> = JSON.parse(readFileSync(file, 'utf8'));
  for (const [name, { start, articles }] of Object.entries(applications)) {
    if (!/^127(\.\d+){3}$/.test(new URL(start).hostname)) throw new Error(`${start} is not on loopback.`);
    for (const crawler of crawlers) {
      const crawl = CRAWLERS[crawler];
      if (!crawl) throw new Error(`The crawlers are ${Object.keys(CRAWLERS).join(', ')}, not ${crawler}.`);
      using proxy = await countingProxy(new URL(start).origin);
      const texts = await crawl(start, proxy.url, mkdtempSync(join(scratch, `${crawler}-`)));
      const all = texts.join('\n').replace(/\s+/g, ' ');
      const found = articles.filter(({ sentence }) => all.includes(sentence)).length;
      const { requests, forScripts } = proxy.counts;
      console.log(
        `${name}, ${crawler}: ${found} of ${articles.length} articles, ${requests} requests, of which ${forScripts} for scripts and their data`,
      );
    }
  }
}

/** Passes requests on to the one origin. It refuses tunnels, so that it sees each request. */
async function countingProxy(
  origin: string,
): Promise<Disposable & { url: string; counts: { requests: number; forScripts: number } }> {
  const counts = { requests: 0, forScripts: 0 };
  const server = createServer((incoming, outgoing) => {
    const { url = '', method, headers } = incoming;
    if (!url.startsWith(`${origin}/`) || counts.requests >= MOST_REQUESTS) {
      outgoing.writeHead(410).end();
      return;
    }
    counts.requests++;
    const forwarded = request(url, { method, headers }, (response) => {
      if (FOR_SCRIPTS.test(response.headers['content-type'] ?? '')) counts.forScripts++;
      response.pipe(outgoing.writeHead(response.statusCode ?? 502, response.headers));
    });
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  });
  server.on('connect', (_request, socket) => socket.end('HTTP/1.1 405 Method Not Allowed\r\n\r\n'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, counts, [Symbol.dispose]: () => server.close().closeAllConnections() };
}
