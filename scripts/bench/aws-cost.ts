/**
 * What a million pages cost on AWS, from the requests, bytes and seconds of a polite crawl in the test harness.
 * usage: scripts/with-node node scripts/bench/aws-cost.ts [--data DATA] [--sites 5] [--pages 250]
 * With DATA, the folder that holds wcxb/, the pages are modern ones. Without it they are generated, and small.
 */
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { openStack } from '../../cli/stack/stack.ts';
import { Deployment } from '../../harness/aws/deployment.ts';
import { STACK_NAME, synthesize } from '../../harness/aws/template.ts';
import { crawlStatus } from '../../shared/crawl/protocol/status.ts';
import { DOMAINS_PER_LANE } from '../../shared/hosts/aws/lanes.ts';
import { PRICES } from '../../shared/hosts/aws/prices.ts';
import { requirePublished } from '../../shared/hosts/aws/published.ts';
import type { Manifest } from '../../shared/schema/manifest.ts';
import { generatedSite, serveHosts } from './generated-web.ts';
import { modernSite, typicalPages } from './modern-sites.ts';
import type { SavedPage } from './modern-web.ts';

type Line = [item: string, quantity: number, price: number];

interface Crawled {
  lines: Line[];
  counts: Manifest['counts'];
  stored: number;
  cpuSeconds: Record<string, number>;
}

/** Makes pages of 16 KB. */
const PARAGRAPHS = 35;
/** What a small request takes from Lambda, to a store and to a site. The wait is billed. */
const LATENCY_MS = { store: 20, site: 200 };
const DEFAULT_DELAY_MS = 1000;

const { values } = parseArgs({
  options: {
    data: { type: 'string' },
    sites: { type: 'string', default: '5' },
    pages: { type: 'string', default: '250' },
  },
});
const [sites, pages] = [Number(values.sites), Number(values.pages)];
/** Fewer sites than a lane holds are paced and answer faster by as much, so that the lane waits as long for a page. */
const timeScale = Math.min(1, sites / DOMAINS_PER_LANE);
const saved = values.data === undefined ? undefined : typicalPages(values.data, sites);
using scratch = mkdtempDisposableSync(join(tmpdir(), 'sitefold-bench-'));
using hosts = await serveHosts(sites, (host) =>
  saved
    ? modernSite(saved[host] as SavedPage, pages, LATENCY_MS.site * timeScale)
    : generatedSite(host, pages, PARAGRAPHS),
);
using lonePage = await serveHosts(1, () => generatedSite(0, 1, PARAGRAPHS));
const aws = await Deployment.start(
  synthesize({ network: 'loopback', concurrency: 2, maxPages: 1e7 }, scratch.path),
);
aws.services.latencyMs = LATENCY_MS.store;
try {
  await measure();
} finally {
  await aws.close();
}

/** What any crawl costs, however small, is measured apart: it would otherwise be multiplied by a thousand. */
async function measure(): Promise<void> {
  await crawl(lonePage.origins); // Starts the functions and the browser.
  const fixed = await crawl(lonePage.origins);
  const { counts, lines, stored, cpuSeconds } = await crawl(hosts.origins);
  const perMillion = (dollars: number): string => `$${((dollars / counts.documents) * 1e6).toFixed(2)}`;
  const further = lines.map(
    ([item, quantity, price], at): Line => [item, Math.max(0, quantity - (fixed.lines[at]?.[1] ?? 0)), price],
  );

  const kilobytes = (counts.bytes / counts.documents / 1000).toFixed(0);
  console.log(`${counts.documents} pages of ${kilobytes} KB from ${counts.sites} sites`);
  console.log(`${counts.templates} misses and ${counts.audits} audits\n`);
  console.log('| Item | Counted | Per million pages |\n| --- | --- | --- |');
  for (const [item, quantity, price] of further.filter(([, quantity]) => quantity !== 0))
    console.log(`| ${item} | ${Math.ceil(quantity)} | ${perMillion(quantity * price)} |`);
  console.log(`| Total | | ${perMillion(totalOf(further))} |`);
  console.log(
    `| Storage for a month, bytes | ${stored} | ${perMillion((stored / 2 ** 30) * PRICES.s3GbMonth)} |`,
  );
  console.log(`\nA crawl of one page costs $${totalOf(fixed.lines).toFixed(4)}, which is not in the table.`);
  for (const [service, seconds] of Object.entries(cpuSeconds))
    console.log(
      `\`${service}\` took ${((seconds * 1000) / counts.documents).toFixed(0)} ms of CPU time a page.`,
    );
}

async function crawl(origins: string[]): Promise<Crawled> {
  const { platform, submit } = await openStack(STACK_NAME);
  const storedBytes = async (): Promise<number> =>
    (await Array.fromAsync(platform.objects('').list(''))).reduce((sum, { size }) => sum + size, 0);
  const cpuOf = (service: string): number => aws.functions[service]?.cpuSeconds ?? 0;
  const before = {
    stored: await storedBytes(),
    lines: bill(),
    crawl: cpuOf('crawl'),
    publish: cpuOf('publish'),
  };
  const seeds = origins.map((origin) => `${origin}/0`);
  const settings = { delay: Math.round(DEFAULT_DELAY_MS * timeScale) };
  const id = await aws.during(submit({ seeds, settings, secrets: {} }));
  await aws.until(async () =>
    ['published', 'failed'].includes((await crawlStatus(platform, id))?.state ?? ''),
  );
  return {
    lines: bill().map(([item, quantity, price], at) => [
      item,
      quantity - (before.lines[at]?.[1] ?? 0),
      price,
    ]),
    counts: (await requirePublished(platform, id)).counts,
    stored: (await storedBytes()) - before.stored,
    cpuSeconds: { crawl: cpuOf('crawl') - before.crawl, publish: cpuOf('publish') - before.publish },
  };
}

function totalOf(lines: Line[]): number {
  return lines.reduce((sum, [, quantity, price]) => sum + quantity * price, 0);
}

/** All that the stack has used so far. */
function bill(): Line[] {
  const functions = Object.values(aws.functions);
  const sum = (service: string, operations: RegExp, units: (bytes: number) => number = () => 1): number =>
    aws.services.calls
      .filter((call) => call.service === service && operations.test(call.operation))
      .reduce((total, { sentBytes, receivedBytes }) => total + units(Math.max(sentBytes, receivedBytes)), 0);
  const polls = aws.sources.reduce((total, { requests }) => total + requests, 0);
  return [
    ...functions.map(
      ({ service, seconds, spec }): Line => [
        `\`${service}\`, GB-seconds`,
        (seconds * spec.properties.MemorySize) / 1024,
        PRICES.lambdaGbSecond,
      ],
    ),
    [
      'Lambda requests',
      functions.reduce((total, { invocations }) => total + invocations, 0),
      PRICES.lambdaRequest,
    ],
    ['S3 writes and listings', sum('s3', /Put|List/), PRICES.s3Write],
    ['S3 reads', sum('s3', /Get/), PRICES.s3Read],
    [
      'DynamoDB write units',
      sum('dynamodb', /Put|Delete/, (bytes) => Math.ceil(bytes / 1024)),
      PRICES.dynamoWrite,
    ],
    [
      'DynamoDB read units',
      sum('dynamodb', /Get|Query/, (bytes) => Math.ceil(bytes / 4096)),
      PRICES.dynamoRead,
    ],
    ['SQS requests', sum('sqs', /Send/) + polls, PRICES.sqsRequest],
  ];
}
