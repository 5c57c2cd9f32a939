import { CloudFormationClient, DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import { readControl, readCrawl } from '../../shared/crawl/protocol/crawl-state.ts';
import { type CrawlStatus, stopCrawl } from '../../shared/crawl/protocol/status.ts';
import { InputError, messageOf } from '../../shared/errors.ts';
import { type AwsPlatform, awsPlatform, checkedId } from '../../shared/hosts/aws/aws-platform.ts';
import { sqlOnCollection, statusOnStack } from '../../shared/hosts/aws/published.ts';
import { stopQuery } from '../../shared/hosts/aws/query-record.ts';
import type { Job } from '../../shared/inputs/job.ts';
import { type AthenaResult, queryAthena } from '../../shared/storage/aws/athena.ts';
import {
  BUILD_SUFFIX,
  FOLDERS,
  parseResources,
  REOPEN,
  RESOURCES_OUTPUT,
  type Resources,
} from '../../shared/storage/aws/resources.ts';
import type { QuerySubmission, SubmittedQuery } from './stack-query.ts';
import { submitFile } from './submission.ts';

const POLL_MS = 2000;

export interface Stack {
  platform: AwsPlatform;
  /** Starts or reopens a crawl, and gives its ID. `settings` holds only what the user gave, so the stack's defaults apply. */
  submit(job: Omit<Job, 'problems'>, reopened?: string): Promise<string>;
  /** Like `submit`. Each archive is an `s3://` file or folder, or a crawl's ID. */
  submitBuild(archives: string[], settings: Job['settings'], reopened?: string): Promise<string>;
  /** Resolves when the crawl is published. */
  follow(crawl: string, onStatus: (status: CrawlStatus) => void): Promise<void>;
  /** Stops a crawl or a query. */
  stop(id: string): Promise<void>;
  /** With a crawl, the tables are as in a folder. Without, they hold every crawl and have a `crawl` column. */
  sql(crawl: string | undefined, query: string, signal?: AbortSignal): Promise<AthenaResult>;
  /** Resolves when the query has finished. */
  submitQuery(submission: QuerySubmission): Promise<SubmittedQuery>;
  /** The `s3://` address of a crawl's collection. */
  locationOf(crawl: string): string;
}

/** Region and credentials are those of the AWS CLI: AWS_PROFILE, AWS_REGION and the rest. */
export async function openStack(name: string): Promise<Stack> {
  const resources = await resourcesOf(name);
  const platform = awsPlatform(resources);
  return {
    platform,
    submit: ({ seeds, settings, secrets, since }, reopened) => {
      const name = `${new URL(seeds[0] ?? 'http://crawl').hostname}.jsonl`;
      const lines = [{ seeds: [], since, ...settings, ...secrets }, ...seeds].map((line) =>
        JSON.stringify(line),
      );
      return submitFile(platform, FOLDERS.seeds, folderFor(reopened) + name, lines.join('\n'));
    },
    submitBuild: (archives, settings, reopened) =>
      submitFile(
        platform,
        FOLDERS.seeds,
        `${folderFor(reopened)}archives${BUILD_SUFFIX}`,
        JSON.stringify({ archives, ...settings }),
      ),
    follow: (crawl, onStatus) => followCrawl(platform, crawl, onStatus),
    stop: async (id) => {
      if (!(await stopQuery(platform.records, id))) await stopCrawl(platform, id);
    },
    sql: async (crawl, query, signal) =>
      queryAthena(
        resources,
        crawl === undefined ? query : await sqlOnCollection(platform, crawl, query),
        signal,
      ),
    submitQuery: async (submission) => (await import('./stack-query.ts')).submitQuery(platform, submission),
    locationOf: (crawl) => `s3://${resources.bucket}/${FOLDERS.collections}${crawl}/`,
  };
}

function folderFor(reopened: string | undefined): string {
  return reopened === undefined ? '' : `${REOPEN}${checkedId(reopened)}/`;
}

async function followCrawl(
  platform: AwsPlatform,
  crawl: string,
  onStatus: (status: CrawlStatus) => void,
): Promise<void> {
  const { generation } = await readControl(platform.records, crawl);
  for (; ; await platform.clock.sleep(POLL_MS)) {
    // Until the tick has taken a reopening up, the status is that of the run before.
    if (((await readCrawl(platform.records, crawl))?.value.generation ?? 0) < generation) continue;
    const status = await statusOnStack(platform, crawl);
    if (status.state === 'published') return;
    if (status.state === 'failed') throw new Error(`${crawl} failed: ${status.error}`);
    onStatus(status);
  }
}

async function resourcesOf(name: string): Promise<Resources> {
  const client = new CloudFormationClient();
  const region = await client.config.region().catch(() => {
    throw new InputError('No AWS region is set. Set AWS_REGION, or AWS_PROFILE to a profile that has one.');
  });
  const { Stacks } = await client
    .send(new DescribeStacksCommand({ StackName: name }))
    .catch((error: Error) => {
      if (error.name === 'ValidationError')
        throw new InputError(`There is no stack named ${name} in ${region}.`);
      if (error.name === 'CredentialsProviderError')
        throw new InputError(`No usable AWS credentials: ${error.message}`);
      throw new Error(`Could not look up the stack ${name}: ${messageOf(error) || error.name}`, {
        cause: error,
      });
    });
  const output = Stacks?.[0]?.Outputs?.find(({ OutputKey }) => OutputKey === RESOURCES_OUTPUT)?.OutputValue;
  if (!output) throw new InputError(`The stack ${name} holds no Sitefold, or is not fully deployed.`);
  return parseResources(output);
}
