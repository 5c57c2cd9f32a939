import { CloudFormationClient, DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import { stopCrawl } from '../../shared/crawl/protocol/status.ts';
import { InputError, messageOf } from '../../shared/errors.ts';
import { type AwsPlatform, awsPlatform } from '../../shared/hosts/aws/aws-platform.ts';
import { scopeToCrawl } from '../../shared/hosts/aws/crawl-scope.ts';
import { requirePublished } from '../../shared/hosts/aws/published.ts';
import { stopQuery } from '../../shared/hosts/aws/query-record.ts';
import type { Job } from '../../shared/inputs/job.ts';
import { JOB_MIB } from '../../shared/inputs/seed-limits.ts';
import { tablesOf } from '../../shared/schema/tables.ts';
import { type AthenaResult, queryAthena } from '../../shared/storage/aws/athena.ts';
import {
  FOLDERS,
  parseResources,
  RESOURCES_OUTPUT,
  type Resources,
} from '../../shared/storage/aws/resources.ts';
import type { QuerySubmission, SubmittedQuery } from './stack-query.ts';
import { submitFile } from './submission.ts';

export interface Stack {
  platform: AwsPlatform;
  /** Starts a crawl and gives its ID. `settings` holds only what the user gave, so the stack's defaults apply. */
  submit(job: Omit<Job, 'problems'>): Promise<string>;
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
    submit: ({ seeds, settings, secrets, since }) => {
      const host = new URL(seeds[0] ?? 'http://crawl').hostname;
      const job = { seeds, since, ...settings, ...secrets };
      const json = JSON.stringify(job);
      // JSON where it fits: an older stack takes a job in JSON Lines for a bad seed, and crawls without its settings.
      if (Buffer.byteLength(json) <= JOB_MIB << 20)
        return submitFile(platform, FOLDERS.seeds, `${host}.json`, json);
      const lines = [{ ...job, seeds: [] }, ...seeds].map((line) => JSON.stringify(line));
      return submitFile(platform, FOLDERS.seeds, `${host}.jsonl`, lines.join('\n'));
    },
    stop: async (id) => {
      if (!(await stopQuery(platform.records, id))) await stopCrawl(platform, id);
    },
    sql: async (crawl, query, signal) => {
      if (crawl === undefined) return queryAthena(resources, query, signal);
      const tables = tablesOf((await requirePublished(platform, crawl)).settings);
      return queryAthena(resources, scopeToCrawl(query, resources.database, crawl, tables), signal);
    },
    submitQuery: async (submission) => (await import('./stack-query.ts')).submitQuery(platform, submission),
    locationOf: (crawl) => `s3://${resources.bucket}/${FOLDERS.collections}${crawl}/`,
  };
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
