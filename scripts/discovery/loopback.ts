/**
 * Serves a benchmark web on loopback, and runs the real `discover` and `crawl`, and a breadth-first crawler, against it.
 *
 *   node scripts/discovery/loopback.ts DATA [SEED] [TOPIC...]
 */
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { breadthFirstOverHttp } from '../../harness/http-crawler.ts';
import { CollectionSearch, isOnTopic } from '../../shared/discovery/search/search.ts';
import { crawlLocally } from '../../shared/hosts/local/local-crawl.ts';
import type { SettingsInput } from '../../shared/schema/settings.ts';
import { siteOf } from '../../shared/web/urls.ts';
import { readMaterial, TOPICS } from './material.ts';
import { harvestCurve } from './strategies.ts';
import { Web } from './web.ts';

const BUDGET = 1000;

const [data, seed = '1', ...topics] = process.argv.slice(2);
if (!data) throw new Error('Give the folder that holds wcxb and formasaurus');
let requests: string[] = [];
const server = createServer((request, response) => {
  const url = `http://${request.headers.host}${request.url}`;
  const html = web.html(url);
  requests.push(url);
  response.writeHead(html ? 200 : 404, { 'content-type': 'text/html' }).end(html);
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const web = new Web(readMaterial(data), Number(seed), { port: (server.address() as AddressInfo).port });

/**
 * Forms within the budget of pages, and within as many requests of any kind; all requests, and those to sites of which
 * no page was fetched.
 */
function harvest(topic: number): number[] {
  const found = (urls: string[]): number => harvestCurve(web, topic, urls, BUDGET).at(-1) ?? 0;
  const pages = requests.filter((url) => url.endsWith('/'));
  const entered = new Set(pages.map(siteOf));
  const wasted = requests.filter((url) => !entered.has(siteOf(url)));
  return [found(pages), found(requests), requests.length, wasted.length];
}

/** The harvest of a real crawl; then its findings, and the right ones. */
async function measure(topic: number, settings: SettingsInput): Promise<(number | string)[]> {
  const out = mkdtempSync(join(tmpdir(), 'sitefold-discovery-'));
  requests = [];
  try {
    await crawlLocally({
      seeds: web.seeds(topic),
      out,
      settings: {
        network: 'loopback',
        delay: 0,
        render: 'never',
        js: 'never',
        maxPages: BUDGET,
        ...settings,
      },
    });
    const figures = harvest(topic);
    if (!settings.discovery) return [...figures, '', ''];
    await using search = new CollectionSearch(out);
    const findings = (await search.findings()).filter(isOnTopic);
    const right = findings.filter(
      ({ url, form }) => form?.action.includes('/results-') && web.relevantForms(url, topic).length > 0,
    );
    return [...figures, findings.length, right.length];
  } finally {
    rmSync(out, { recursive: true, force: true });
  }
}

console.log(
  `| Topic | Crawl | Forms in ${BUDGET} pages | In ${BUDGET} requests | Requests | To sites never entered | Findings | Right |\n|${' --- |'.repeat(8)}`,
);
for (const topic of topics.length > 0 ? topics.map(Number) : TOPICS.keys()) {
  const words = TOPICS[topic]?.words ?? '';
  console.log(
    `| ${words} | discover | ${(await measure(topic, { discovery: { topic: words } })).join(' | ')} |`,
  );
  console.log(`| ${words} | crawl --scope any | ${(await measure(topic, { scope: 'any' })).join(' | ')} |`);
  requests = [];
  await breadthFirstOverHttp(web.seeds(topic), BUDGET);
  console.log(`| ${words} | breadth-first | ${harvest(topic).join(' | ')} |  |  |`);
}
server.close();
