import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { AnalysisPool, POOL_V8_FLAGS } from '../shared/crawl/analysis/analysis-pool.ts';
import { runCrawlMessage } from '../shared/crawl/crawl-task.ts';
import { readControl } from '../shared/crawl/protocol/crawl-state.ts';
import type { TaskMessage } from '../shared/crawl/protocol/leased-task.ts';
import type { CrawlPlatform } from '../shared/crawl/protocol/platform.ts';
import { discoveryPolicy } from '../shared/discovery/policy.ts';
import { crawlSecretsId, readSecrets } from '../shared/hosts/aws/job-secrets.ts';
import { LambdaRenderer } from '../shared/hosts/aws/lambda-renderer.ts';
import { OPTIMISE_LATE } from '../shared/hosts/v8-flags.ts';
import { DynamoRecords } from '../shared/storage/aws/dynamo-records.ts';
import { FOLDERS, TURN_SECONDS } from '../shared/storage/aws/resources.ts';
import { createFetcher } from '../shared/web/http/fetcher.ts';
import type { Secrets } from '../shared/web/http/secrets.ts';
import { type BatchHandler, eachMessage } from './batch.ts';
import { cores, platform, variable } from './environment.ts';
import { count } from './telemetry.ts';

/** Of Lambda's 1,024 file descriptors. */
const MAX_SOCKETS = 512;

setFlagsFromString(`${POOL_V8_FLAGS} ${OPTIMISE_LATE}`);

const renderer = new LambdaRenderer(platform, variable('SITEFOLD_RENDER_FUNCTION'), cores);

const crawlPlatform: CrawlPlatform = {
  ...platform,
  turnMs: TURN_SECONDS * 1000,
  analyser: new AnalysisPool({
    workers: cores,
    workerFile: join(variable('LAMBDA_TASK_ROOT'), 'analysis-worker.mjs'),
  }),
  policy: discoveryPolicy,
  // No site is trusted here, not even a seed's.
  fetcherOptions: async (crawl, { network, contact, fetchTimeout, maxBodyBytes }) => {
    const { generation } = await readControl(platform.records, crawl);
    const secrets = await readSecrets<Secrets>(platform, 'crawls', crawlSecretsId(crawl, generation));
    return { network, contact, fetchTimeout, maxBodyBytes, maxSockets: MAX_SOCKETS, secrets };
  },
  fetcher: createFetcher,
  renderer: () => renderer,
  templates: {
    records: new DynamoRecords(platform.clients.dynamo, platform.resources.templateTable),
    objects: platform.objects(FOLDERS.templates),
  },
};

export const handler: BatchHandler = eachMessage(async (message: TaskMessage) => {
  const outcomes = { all: 0, documents: 0 };
  const onOutcome = (_url: string, outcome: string): void => {
    outcomes.all++;
    if (outcome === 'ok') outcomes.documents++;
  };
  await runCrawlMessage({ ...crawlPlatform, onOutcome }, message);
  count('Urls', outcomes.all);
  count('Documents', outcomes.documents);
});
