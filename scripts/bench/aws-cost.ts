/**
 * What a million pages cost on AWS, from the requests, bytes and seconds of a polite crawl in the test harness.
 * usage: scripts/with-node node scripts/bench/aws-cost.ts [--sites 100] [--pages 250] [--delay 1000]
 */
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { openStack } from '../../cli/stack/stack.ts';
import { Deployment } from '../../harness/aws/deployment.ts';
import { STACK_NAME, synthesize } from '../../harness/aws/template.ts';
import { crawlStatus } from '../../shared/crawl/protocol/status.ts';
import { estimateCost, PRICES } from '../../shared/hosts/aws/prices.ts';
import { requirePublished } from '../../shared/hosts/aws/published.ts';
import { generatedSite, serveHosts } from './generated-web.ts';

type Line = [item: string, quantity: number, price: number];

/** Makes pages of 16 KB. */
const PARAGRAPHS = 35;
/** What a small request to S3 takes from Lambda. The wait is billed. */
const STORE_LATENCY_MS = 20;

const { values } = parseArgs({
  options: {
    sites: { type: 'string', default: '100' },
    pages: { type: 'string', default: '250' },
    delay: { type: 'string', default: '1000' },
  },
});
using scratch = mkdtempDisposableSync(join(tmpdir(), 'sitefold-bench-'));
using hosts = await serveHosts(Number(values.sites), (host) =>
  generatedSite(host, Number(values.pages), PARAGRAPHS),
);
const aws = await Deployment.start(
  synthesize({ network: 'loopback', concurrency: 2, maxPages: 1e7 }, scratch.path),
);
aws.services.latencyMs = STORE_LATENCY_MS;
try {
  await measure();
} finally {
  await aws.close();
}

async function measure(): Promise<void> {
  const { platform, submit } = await openStack(STACK_NAME);
  const job = {
    seeds: hosts.origins.map((origin) => `${origin}/0`),
    settings: { delay: Number(values.delay) },
    secrets: {},
  };
  const crawl = await aws.during(submit(job));
  const { usage } = await aws.until(async () => {
    const status = await crawlStatus(platform, crawl);
    return status?.state === 'published' || status?.state === 'failed' ? status : undefined;
  });
  const { counts } = await requirePublished(platform, crawl);
  const perMillion = (dollars: number): string => `$${((dollars / counts.documents) * 1e6).toFixed(2)}`;
  const lines = bill();
  const stored = (await Array.fromAsync(platform.objects('').list(''))).reduce(
    (sum, { size }) => sum + size,
    0,
  );

  const kilobytes = (counts.bytes / counts.documents / 1000).toFixed(1);
  console.log(
    `${counts.documents} pages of ${kilobytes} KB from ${counts.sites} sites, with ${usage.renders} renders\n`,
  );
  console.log('| Item | Counted | Per million pages |\n| --- | --- | --- |');
  for (const [item, quantity, price] of lines)
    console.log(`| ${item} | ${Math.ceil(quantity)} | ${perMillion(quantity * price)} |`);
  console.log(
    `| Total | | ${perMillion(lines.reduce((sum, [, quantity, price]) => sum + quantity * price, 0))} |`,
  );
  console.log(
    `| Storage for a month, bytes | ${stored} | ${perMillion((stored / 2 ** 30) * PRICES.s3GbMonth)} |`,
  );
  console.log(`\n\`sitefold status\` estimates ${perMillion(estimateCost(usage).total)}.`);
}

function bill(): Line[] {
  const functions = Object.values(aws.functions).filter(({ invocations }) => invocations > 0);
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
