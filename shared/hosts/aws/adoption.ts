/** Taking over a bucket that is already there, as a rule that of a stack which has been destroyed. */
import {
  GetBucketNotificationConfigurationCommand,
  PutBucketNotificationConfigurationCommand,
  paginateListObjectsV2,
  type QueueConfiguration,
} from '@aws-sdk/client-s3';
import { GetQueueUrlCommand } from '@aws-sdk/client-sqs';
import pMap from 'p-map';
import { InputError } from '../../errors.ts';
import { ifNamed } from '../../storage/aws/clients.ts';
import { FOLDERS } from '../../storage/aws/resources.ts';
import type { AwsPlatform } from './aws-platform.ts';
import { registerCollection, requirePublished } from './published.ts';

/** By folder, the ARN of the queue that hears of new files in it. */
export type DropQueues = Record<string, string>;

/**
 * Has the bucket announce drops to this stack. S3 refuses two notifications for one folder, and one for a queue that
 * is gone, so those of a destroyed stack are replaced. All others stay.
 */
export async function announceDrops(platform: AwsPlatform, drops: DropQueues): Promise<void> {
  await changeNotifications(platform, async (all) => {
    const isForDrops = (entry: QueueConfiguration): boolean => Object.hasOwn(drops, folderOf(entry));
    for (const { QueueArn = '' } of all.filter(isForDrops)) {
      if (Object.values(drops).includes(QueueArn) || !(await queueExists(platform, QueueArn))) continue;
      throw new InputError(
        `Another stack still takes the drops of ${platform.resources.bucket}, through ${QueueArn}. Destroy it first.`,
      );
    }
    const own = Object.entries(drops).map(
      ([folder, QueueArn]): QueueConfiguration => ({
        QueueArn,
        Events: ['s3:ObjectCreated:*'],
        Filter: { Key: { FilterRules: [{ Name: 'prefix', Value: folder }] } },
      }),
    );
    return [...all.filter((entry) => !isForDrops(entry)), ...own];
  });
}

export function stopAnnouncing(platform: AwsPlatform, drops: DropQueues): Promise<void> {
  const arns = Object.values(drops);
  return changeNotifications(platform, async (all) =>
    all.filter(({ QueueArn = '' }) => !arns.includes(QueueArn)),
  );
}

/** Registers each collection of the bucket, and says what it had to leave out. */
export async function registerCollections(platform: AwsPlatform): Promise<string[]> {
  const input = { Bucket: platform.resources.bucket, Prefix: FOLDERS.collections, Delimiter: '/' };
  const pages = await Array.fromAsync(paginateListObjectsV2({ client: platform.clients.s3 }, input));
  const register = async ({ Prefix = '' }): Promise<string[]> => {
    const crawl = Prefix.slice(FOLDERS.collections.length, -1);
    try {
      const tables = await registerCollection(platform, crawl, await requirePublished(platform, crawl));
      return tables.map((table) => `${Prefix}: the stack has no table like ${table}`);
    } catch (error) {
      if (error instanceof InputError) return [`${Prefix}: ${error.message}`];
      throw error;
    }
  };
  const folders = pages.flatMap(({ CommonPrefixes = [] }) => CommonPrefixes);
  return (await pMap(folders, register, { concurrency: 8 })).flat();
}

async function changeNotifications(
  { clients, resources: { bucket: Bucket } }: AwsPlatform,
  change: (all: QueueConfiguration[]) => Promise<QueueConfiguration[]>,
): Promise<void> {
  const {
    $metadata: _metadata,
    QueueConfigurations = [],
    ...others
  } = await clients.s3.send(new GetBucketNotificationConfigurationCommand({ Bucket }));
  const NotificationConfiguration = { ...others, QueueConfigurations: await change(QueueConfigurations) };
  await clients.s3.send(new PutBucketNotificationConfigurationCommand({ Bucket, NotificationConfiguration }));
}

/** S3 gives the rule's name back as `Prefix`. */
function folderOf({ Filter }: QueueConfiguration): string {
  return Filter?.Key?.FilterRules?.find(({ Name }) => Name?.toLowerCase() === 'prefix')?.Value ?? '';
}

function queueExists({ clients }: AwsPlatform, arn: string): Promise<boolean> {
  const [QueueOwnerAWSAccountId, QueueName] = arn.split(':').slice(-2);
  return clients.sqs
    .send(new GetQueueUrlCommand({ QueueName, QueueOwnerAWSAccountId }))
    .then(() => true, ifNamed(['QueueDoesNotExist'], false));
}
