/** What a query on AWS may read besides the web. */
import { unescape as percentDecode } from 'node:querystring';
import { S3Client } from '@aws-sdk/client-s3';
import { InputError } from '../../errors.ts';
import { queryAthena } from '../../storage/aws/athena.ts';
import { clientOptions } from '../../storage/aws/clients.ts';
import { S3Objects } from '../../storage/aws/s3-objects.ts';
import { MissingObjectError } from '../../storage/interfaces.ts';
import type { AwsPlatform } from './aws-platform.ts';
import { scopeToCrawl } from './crawl-scope.ts';
import { requirePublished } from './published.ts';

const anyRegion = new S3Client({ ...clientOptions(120_000), followRegionRedirects: true });

/** IAM alone would not do, since the role can also read the stack's own bucket, with other queries' secrets. */
export async function* readGranted(readable: string[], location: string): AsyncIterable<Uint8Array> {
  const [, bucket, path] = /^s3:\/\/([^/]+)\/(.+)$/is.exec(location) ?? [];
  if (!bucket || !path)
    throw new InputError(`A query on AWS reads no local files, and ${location} is not in S3.`);
  const key = percentDecode(path);
  if (key.split('/').includes('..') || !readable.some((folder) => `${bucket}/${key}`.startsWith(folder))) {
    throw new InputError(
      `The stack may not read ${location}. Deploy it with -c readableBuckets=${bucket} to allow that.`,
    );
  }
  try {
    yield* new S3Objects(anyRegion, bucket, '').stream(key);
  } catch (error) {
    // S3 tells those who may not list a bucket the same about a missing key as about a forbidden one.
    const absent = error instanceof MissingObjectError || (error as Error).name === 'AccessDenied';
    throw absent ? new InputError(`${location} does not exist, or its bucket refuses the stack.`) : error;
  }
}

export async function* sqlRows(
  platform: AwsPlatform,
  crawl: string,
  sql: string,
  checkWanted: () => Promise<void>,
): AsyncIterable<Record<string, unknown>> {
  await requirePublished(platform, crawl);
  const { resources } = platform;
  const scoped = scopeToCrawl(sql, resources.database, crawl);
  yield* (await queryAthena(resources, scoped, undefined, checkWanted)).rows;
}
