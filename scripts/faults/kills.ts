/** usage: kills.ts [KILLS]. Sends SIGKILL to a crawl of the example sites at random moments, and resumes it. */
import assert from 'node:assert';
import { randomInt } from 'node:crypto';
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { type RunningCrawl, soundRows, startCrawl } from '../../harness/commands.ts';
import { type CrawlStatus, crawlStatus } from '../../shared/crawl/protocol/status.ts';
import { LOCAL_CRAWL, openCrawlFolder } from '../../shared/hosts/local/folder-platform.ts';
import { serveExampleSites } from '../example-sites.ts';

const KILLS_PER_FOLDER = { crawling: 5, publishing: 5 };
const WATCH_MS = 40;

const wanted = Number(process.argv[2] ?? 50);
using scratch = mkdtempDisposableSync(join(tmpdir(), 'sitefold-kills-'));
using web = await serveExampleSites();

function start(out: string): RunningCrawl {
  web.requests.length = 0;
  const args = [...web.seeds, '--out', out, '--delay', '300', '--lanes', '2', '--workers', '1'];
  return startCrawl(args, { TMPDIR: scratch.path });
}

async function statusOf(out: string): Promise<CrawlStatus> {
  using folder = openCrawlFolder(out);
  return (await crawlStatus(folder, LOCAL_CRAWL)) as CrawlStatus;
}

/** Waits for that many requests or for the start of publishing, and says which it was. */
async function reach({ child }: RunningCrawl, out: string, requests: number): Promise<CrawlStatus['state']> {
  for (let state: CrawlStatus['state'] = 'crawling'; ; await setTimeout(WATCH_MS)) {
    const isOver = child.exitCode !== null;
    // At first there is no crawl to ask.
    state = (await statusOf(out).catch(() => undefined))?.state ?? state;
    if (isOver || state !== 'crawling' || web.requests.length >= requests) return state;
  }
}

async function finish(run: RunningCrawl): Promise<void> {
  const { code, stderr } = await run.ended;
  assert.equal(code, 0, stderr);
}

const unbroken = join(scratch.path, 'unbroken');
const first = start(unbroken);
await reach(first, unbroken, Infinity);
const publishBegan = Date.now();
await finish(first);
let publishMs = Date.now() - publishBegan;
const requests = web.requests.length;
const expected = await soundRows(unbroken);

const kills = { crawling: 0, publishing: 0, published: 0, failed: 0 };
const total = (): number => kills.crawling + kills.publishing;
let folders = 0;
while (total() < wanted) {
  const out = join(scratch.path, String(++folders));
  const left = { ...KILLS_PER_FOLDER };
  for (let committed = 0; ; ) {
    const run = start(out);
    const reached = await reach(run, out, left.crawling > 0 ? randomInt(1, requests >> 1) : Infinity);
    const phase = reached === 'crawling' ? reached : 'publishing';
    if (left[phase]-- > 0 && total() < wanted) {
      await setTimeout(randomInt(phase === 'crawling' ? 500 : publishMs));
      // The machine may be less busy than it was for the unbroken run.
      if (!run.child.kill('SIGKILL')) publishMs = Math.ceil(publishMs * 0.6);
    }
    if ((await run.ended).code !== null) {
      await finish(run);
      break;
    }
    const { state, counts } = await statusOf(out);
    kills[state]++;
    assert((counts.documents ?? 0) >= committed, 'Committed pages were lost.');
    committed = counts.documents ?? 0;
    console.error(`Killed while ${state}, with ${committed} pages committed`);
  }
  assert.deepEqual(await soundRows(out), expected);
}
console.log(
  `${kills.crawling} kills while crawling and ${kills.publishing} while publishing, in ${folders} crawls. ` +
    'Each ended as the unbroken one did.',
);
