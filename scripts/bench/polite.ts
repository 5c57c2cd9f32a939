import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generatedSite, serveHosts } from './generated-web.ts';
import { describe, measure, SITEFOLD } from './measure.ts';

const DELAY_MS = 1000;
const LATENCY_MS = 100;

interface Measurement {
  /** When each healthy host was asked for a page, and for anything. */
  pages: number[][];
  requests: number[][];
}

/** Many hosts at one request a second, with one host that never answers and one that takes 20 s a page. */
export async function benchPolite(scratch: string, hosts = 500, pages = 40): Promise<void> {
  const unpaced = await crawlHosts(scratch, 'unpaced', { hosts, pages, delay: 0, troubled: 0 });
  const healthy = await crawlHosts(scratch, 'healthy', { hosts, pages, delay: DELAY_MS, troubled: 0 });
  const troubled = await crawlHosts(scratch, 'troubled', { hosts, pages, delay: DELAY_MS, troubled: 2 });
  const politeLimit = (hosts * 1000) / (DELAY_MS + LATENCY_MS);
  const limit = Math.min(politeLimit, rate(unpaced));
  console.log(
    `polite limit ${politeLimit.toFixed(0)} pages/s (${hosts} without the latency); CPU-bound rate ${rate(unpaced).toFixed(0)} pages/s`,
  );
  for (const [name, run] of Object.entries({ healthy, troubled })) {
    const gaps = run.requests
      .flatMap((times) => times.slice(1).map((time, index) => time - (times[index] as number)))
      .sort((a, b) => a - b);
    const [least, median, most] = [gaps[0], gaps[gaps.length >> 1], gaps.at(-1)].map((gap) =>
      gap?.toFixed(0),
    );
    console.log(
      `${name}: ${rate(run).toFixed(0)} pages/s, ${((100 * rate(run)) / limit).toFixed(1)}% of the lower; ` +
        `gaps between requests to a host: least ${least} ms, median ${median} ms, most ${most} ms`,
    );
  }
}

async function crawlHosts(
  scratch: string,
  name: string,
  { hosts, pages, delay, troubled }: Record<'hosts' | 'pages' | 'delay' | 'troubled', number>,
): Promise<Measurement> {
  const run: Measurement = { pages: [], requests: [] };
  using web = await serveHosts(hosts + troubled, (host) => {
    const site = generatedSite(host, host < hosts ? pages : 2, 6);
    const [asked, askedForPage]: [number[], number[]] = [[], []];
    const seen = new Set<string | undefined>();
    if (host < hosts) {
      run.requests.push(asked);
      run.pages.push(askedForPage);
    }
    return (request, response) => {
      const isPage = /^\/\d+$/.test(request.url ?? '');
      asked.push(performance.now());
      if (isPage && !seen.has(request.url)) askedForPage.push(performance.now());
      seen.add(request.url);
      if (host !== hosts) setTimeout(site, host > hosts && isPage ? 20_000 : LATENCY_MS, request, response);
    };
  });
  const seeds = join(scratch, `${name}.txt`);
  writeFileSync(seeds, web.origins.map((origin) => `${origin}/0\n`).join(''));
  const flags = [
    '--out',
    join(scratch, name),
    '--network',
    'loopback',
    '--render',
    'never',
    '--delay',
    String(delay),
  ];
  console.log(`${name}: ${describe(await measure([...SITEFOLD, 'crawl', seeds, ...flags]))}`);
  return run;
}

/** Pages a second between the healthy hosts' first page request and their last. A host's first page needs no wait. */
function rate({ pages }: Measurement): number {
  const times = pages.flat().sort((a, b) => a - b);
  return ((times.length - pages.length) * 1000) / ((times.at(-1) as number) - (times[0] as number));
}
