import type { Platform } from '../../crawl/protocol/platform.ts';
import { InputError } from '../../errors.ts';
import { type Clients, createClients } from '../../storage/aws/clients.ts';
import { DynamoRecords } from '../../storage/aws/dynamo-records.ts';
import { FOLDERS, LEASE_SECONDS, type Resources } from '../../storage/aws/resources.ts';
import { S3Objects } from '../../storage/aws/s3-objects.ts';
import { SqsQueue } from '../../storage/aws/sqs-queue.ts';
import { systemClock } from '../../storage/clock.ts';
import type { Message, ObjectStore } from '../../storage/interfaces.ts';
import { openBucket, parseS3Url } from './readable-buckets.ts';

export interface AwsPlatform extends Platform {
  resources: Resources;
  clients: Clients;
  /** The objects under a prefix of the stack's bucket. */
  objects(prefix: string): ObjectStore;
}

/** `memoryMb` is that of the calling function. */
export function awsPlatform(resources: Resources, memoryMb = 0): AwsPlatform {
  const clients = createClients();
  const objects = (prefix: string): ObjectStore => new S3Objects(clients.s3, resources.bucket, prefix);
  const collection = (crawl: string): ObjectStore => objects(`${FOLDERS.collections}${checkedId(crawl)}/`);
  return {
    resources,
    clients,
    objects,
    clock: systemClock,
    records: new DynamoRecords(clients.dynamo, resources.stateTable),
    queue: new SqsQueue<Message>(clients.sqs, resources.queues),
    work: (crawl) => objects(`${FOLDERS.work}${checkedId(crawl)}/`),
    collection,
    // `start` has checked the buckets. Any other location can name only one of this stack's own crawls.
    openCollection: (location) => {
      const bucket = parseS3Url(location)?.bucket;
      return bucket ? openBucket(bucket) : collection(location);
    },
    leaseMs: LEASE_SECONDS * 1000,
    memoryMb,
  };
}

/** An ID is safe in a key and in SQL. */
export function checkedId(id: string): string {
  if (/^[a-z0-9-]{1,100}$/.test(id)) return id;
  throw new InputError(`${JSON.stringify(id.slice(0, 100))} is not the ID of one of the stack's crawls.`);
}
