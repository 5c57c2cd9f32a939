/** S3 objects that a job names. IAM alone would not do, since the roles can also read other jobs' secrets. */
import { unescape as percentDecode } from 'node:querystring';
import { S3Client } from '@aws-sdk/client-s3';
import { InputError } from '../../errors.ts';
import { clientOptions } from '../../storage/aws/clients.ts';
import { S3Objects } from '../../storage/aws/s3-objects.ts';
import type { ObjectStore } from '../../storage/interfaces.ts';

let anyRegion: S3Client | undefined;

export function openBucket(bucket: string): ObjectStore {
  anyRegion ??= new S3Client({ ...clientOptions(), followRegionRedirects: true });
  return new S3Objects(anyRegion, bucket, '');
}

export function parseS3Url(location: string): { bucket: string; key: string } | undefined {
  const [, bucket, path = ''] = /^s3:\/\/([^/]+)(?:\/(.*))?$/is.exec(location) ?? [];
  return bucket === undefined ? undefined : { bucket, key: percentDecode(path) };
}

/** `readable` holds `BUCKET/` or `BUCKET/FOLDER/`. */
export function requireReadable(readable: string[], bucket: string, key: string): void {
  if (!key.split('/').includes('..') && readable.some((folder) => `${bucket}/${key}`.startsWith(folder)))
    return;
  throw new InputError(
    `The stack may not read s3://${bucket}/${key}. Deploy it with -c readableBuckets=${bucket} to allow that.`,
  );
}
