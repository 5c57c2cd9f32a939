/** What a query on AWS may read besides the web. */
import { InputError } from '../../errors.ts';
import type { Bookmark } from '../../query/actions/host.ts';
import { type ResultPlace, readResultPage, runAthena } from '../../storage/aws/athena.ts';
import { MissingObjectError } from '../../storage/interfaces.ts';
import type { AwsPlatform } from './aws-platform.ts';
import { sqlOnCollection } from './published.ts';
import { openBucket, parseS3Url, requireReadable } from './readable-buckets.ts';

/** Each throws when the query is not to go on. */
export interface SqlChecks {
  whileRunning(): Promise<void>;
  betweenPages(): Promise<void>;
}

export async function* readGranted(readable: string[], location: string): AsyncIterable<Uint8Array> {
  const { bucket, key } = parseS3Url(location) ?? {};
  if (!bucket || !key)
    throw new InputError(`A query on AWS reads no local files, and ${location} is not in S3.`);
  requireReadable(readable, bucket, key);
  try {
    yield* openBucket(bucket).stream(key);
  } catch (error) {
    // S3 tells those who may not list a bucket the same about a missing key as about a forbidden one.
    const absent = error instanceof MissingObjectError || (error as Error).name === 'AccessDenied';
    throw absent ? new InputError(`${location} does not exist, or its bucket refuses the stack.`) : error;
  }
}

/** A bookmark stands before each page of the result, so that a later slice reads on and pays for no second scan. */
export async function* sqlRows(
  platform: AwsPlatform,
  { crawl, sql, from }: { crawl: string; sql: string; from?: Bookmark },
  checks: SqlChecks,
): AsyncIterable<Record<string, unknown> | Bookmark> {
  let place: ResultPlace | undefined = from
    ? JSON.parse(from)
    : await runAthena(platform.resources, await sqlOnCollection(platform, crawl, sql), {
        checkWanted: checks.whileRunning,
      });
  while (place) {
    yield JSON.stringify(place);
    await checks.betweenPages();
    const { rows, next } = await readResultPage(place);
    yield* rows;
    place = next;
  }
}
