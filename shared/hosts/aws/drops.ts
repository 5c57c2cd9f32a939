/** Files that users drop into the bucket, and the answers that they get. */
import { hash } from 'node:crypto';
import { posix } from 'node:path';
import { GetObjectCommand } from '@aws-sdk/client-s3';
import type { S3Event } from 'aws-lambda';
import { InputError } from '../../errors.ts';
import { refuseLargeFile } from '../../inputs/seed-limits.ts';
import { ifNamed } from '../../storage/aws/clients.ts';
import { FOLDERS } from '../../storage/aws/resources.ts';
import type { AwsPlatform } from './aws-platform.ts';

export interface Drop {
  /** The same for every copy of one event, and different for each upload. */
  id: string;
  key: string;
  versionId?: string;
  size: number;
}

export interface Receipt {
  version: 1;
  /** Of the crawl or query that the file started. */
  id: string;
  /** Lines that were passed over. */
  problems: string[];
}

const MAX_QUERY_MIB = 16;
const MAX_KEY_BYTES = 1024;

export function receiptKey(key: string): string {
  return answerKey(FOLDERS.receipts, key, '.json');
}

export function errorKey(key: string): string {
  return answerKey(FOLDERS.errors, key, '.error.txt');
}

/** S3's test event has no records. Folders, and the hidden files that `aws s3 sync` copies, are no drops. */
export function dropsOf(event: Partial<S3Event>): Drop[] {
  return (event.Records ?? []).flatMap(({ s3: { object } }) => {
    const key = decodeURIComponent(object.key.replaceAll('+', ' '));
    if (key.endsWith('/') || posix.basename(key).startsWith('.')) return [];
    const id = idOf(posix.parse(key).name, hash('sha256', `${key}\n${object.versionId ?? object.sequencer}`));
    return { id, key, versionId: object.versionId ?? undefined, size: object.size };
  });
}

/**
 * Hands a dropped file to `accept`, which returns the file's lesser problems. Writes a receipt or, after an
 * `InputError`, an error object, and says whether the file was accepted.
 */
export async function answerDrop(
  platform: AwsPlatform,
  drop: Drop,
  accept: (bytes: Uint8Array) => Promise<string[]>,
): Promise<boolean> {
  const bucket = platform.objects('');
  try {
    const receipt: Receipt = {
      version: 1,
      id: drop.id,
      problems: await accept(await readDrop(platform, drop)),
    };
    await bucket.put(receiptKey(drop.key), Buffer.from(`${JSON.stringify(receipt, null, 2)}\n`));
    await bucket.delete([errorKey(drop.key)]);
    return true;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    await bucket.put(errorKey(drop.key), Buffer.from(`${error.message}\n`));
    await bucket.delete([receiptKey(drop.key)]);
    return false;
  }
}

async function readDrop({ clients, resources }: AwsPlatform, drop: Drop): Promise<Uint8Array> {
  const name = posix.basename(drop.key);
  if (drop.key.startsWith(FOLDERS.seeds)) refuseLargeFile(name, drop.size);
  else if (drop.size > MAX_QUERY_MIB << 20) throw new InputError(`${name}: larger than ${MAX_QUERY_MIB} MiB`);
  const reply = await clients.s3
    .send(new GetObjectCommand({ Bucket: resources.bucket, Key: drop.key, VersionId: drop.versionId }))
    .catch(ifNamed(['NoSuchKey', 'NoSuchVersion'], null));
  if (!reply?.Body) throw new InputError(`${name}: deleted before it could be read`);
  // Collecting the chunks first would hold a long list three times.
  const bytes = Buffer.alloc(reply.ContentLength ?? drop.size);
  let length = 0;
  for await (const chunk of reply.Body as AsyncIterable<Buffer>) length += chunk.copy(bytes, length);
  return bytes.subarray(0, length);
}

/** The ID of a crawl or a query: the words of a name, for people, and the start of a digest in hex. */
export function idOf(name: string, digest: string): string {
  const plain = name.normalize('NFKD').replace(/\p{M}/gu, '').slice(0, 40);
  return [...(plain.toLowerCase().match(/[a-z0-9]+/g) ?? []), digest.slice(0, 12)].join('-');
}

function answerKey(folder: string, key: string, suffix: string): string {
  const fits = Buffer.byteLength(folder + key + suffix) <= MAX_KEY_BYTES;
  return folder + (fits ? key : hash('sha256', key)) + suffix;
}
