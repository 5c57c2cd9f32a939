import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { InputError, messageOf } from '../../errors.ts';
import type { Source } from '../../query/plan/plan.ts';

function pathOf(location: string, folder: string): string {
  if (/^file:/i.test(location)) return fileURLToPath(new URL(location, pathToFileURL(join(folder, '/'))));
  const scheme = /^([a-z][a-z\d]+):\/\//i.exec(location)?.[1];
  if (scheme) throw new InputError(`${scheme} is not supported here: give a path, or a file: or s3: URL`);
  return resolve(folder, location);
}

/** Reads a file, relative to `folder`, or an S3 object with the caller's own AWS credentials. */
export async function* readLocation(location: string, folder: string): AsyncIterable<Uint8Array> {
  const [, bucket, key] = /^s3:\/\/([^/]+)\/(.+)$/is.exec(location) ?? [];
  try {
    yield* bucket && key ? readS3(bucket, percentDecode(key)) : createReadStream(pathOf(location, folder));
  } catch (error) {
    const { code, path } = error as NodeJS.ErrnoException;
    throw new InputError(code === 'ENOENT' ? `${path} does not exist` : `${location}: ${messageOf(error)}`);
  }
}

async function* readS3(bucket: string, key: string): AsyncIterable<Uint8Array> {
  const [{ S3Client }, { S3Objects }] = await Promise.all([
    import('@aws-sdk/client-s3'),
    import('../../storage/aws/s3-objects.ts'),
  ]);
  const client = new S3Client({ followRegionRedirects: true });
  try {
    yield* new S3Objects(client, bucket, '').stream(key);
  } finally {
    client.destroy();
  }
}

export async function* collectionRows(folder: string, query: string): AsyncIterable<Record<string, unknown>> {
  const { openCollection } = await import('../../collection/reader.ts');
  await using collection = await openCollection(folder);
  yield* collection.sql(query);
}

/** Changes when a local source does, so that a run is not resumed over other rows. */
export async function sourceStamp(source: Source, folder: string): Promise<unknown> {
  if (source.source === 'rows' || ('location' in source && /^s3n?:/i.test(source.location))) return null;
  const path =
    'collection' in source
      ? resolve(folder, source.collection, 'manifest.json')
      : pathOf(source.location, folder);
  const { size, mtimeMs } = (await stat(path).catch(() => undefined)) ?? {};
  return [path, size, mtimeMs];
}
