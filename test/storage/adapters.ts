import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { CreateTableCommand } from '@aws-sdk/client-dynamodb';
import { CreateBucketCommand } from '@aws-sdk/client-s3';
import { CreateQueueCommand, ReceiveMessageCommand } from '@aws-sdk/client-sqs';
import { onTestFinished } from 'vitest';
import { startEmulators } from '../../harness/aws/emulators.ts';
import { goOffline } from '../../harness/aws/offline.ts';
import { createClients } from '../../shared/storage/aws/clients.ts';
import { DynamoRecords } from '../../shared/storage/aws/dynamo-records.ts';
import { S3Objects } from '../../shared/storage/aws/s3-objects.ts';
import { SqsQueue } from '../../shared/storage/aws/sqs-queue.ts';
import { systemClock } from '../../shared/storage/clock.ts';
import { FileObjects } from '../../shared/storage/local/file-objects.ts';
import { MemoryQueue } from '../../shared/storage/local/memory-queue.ts';
import { SqliteRecords } from '../../shared/storage/local/sqlite-records.ts';
import { tempFolder } from '../support/folders.ts';

export const localAdapters = {
  objects: () => new FileObjects(tempFolder()),
  records() {
    const records = new SqliteRecords(join(tempFolder(), 'records.sqlite'));
    onTestFinished(() => records.close());
    return records;
  },
  queue() {
    const queue = new MemoryQueue(systemClock);
    const receive = () => {
      const message = queue.receive();
      return message ? [message, ...receive()] : [];
    };
    return { queue, receive };
  },
};

/** The real SDK clients, against emulators. */
export async function awsAdapters() {
  const { endpoints, close } = await startEmulators();
  goOffline(endpoints.s3, 'test');
  process.env.AWS_ENDPOINT_URL_DYNAMODB = endpoints.dynamodb;
  const { s3, dynamo, sqs } = createClients();
  const name = `contract-${randomUUID()}`;
  await s3.send(new CreateBucketCommand({ Bucket: name }));
  await dynamo.send(
    new CreateTableCommand({
      TableName: name,
      BillingMode: 'PAY_PER_REQUEST',
      AttributeDefinitions: ['partition', 'id'].map((AttributeName) => ({
        AttributeName,
        AttributeType: 'S',
      })),
      KeySchema: [
        { AttributeName: 'partition', KeyType: 'HASH' },
        { AttributeName: 'id', KeyType: 'RANGE' },
      ],
    }),
  );

  async function drain([kind, QueueUrl]) {
    const { Messages = [] } = await sqs.send(
      new ReceiveMessageCommand({ QueueUrl, MaxNumberOfMessages: 10 }),
    );
    const messages = Messages.map(({ Body }) => JSON.parse(Body));
    // A message in another kind's queue would reach the wrong function, so it does not count as received.
    return messages.length > 0
      ? [...messages.filter((message) => message.kind === kind), ...(await drain([kind, QueueUrl]))]
      : [];
  }

  return {
    close,
    objects: () => new S3Objects(s3, name, `${randomUUID()}/`),
    records: () => new DynamoRecords(dynamo, name),
    async queue() {
      const urls = {};
      for (const kind of ['tick', 'crawl', 'publish']) {
        urls[kind] = (await sqs.send(new CreateQueueCommand({ QueueName: randomUUID() }))).QueueUrl;
      }
      const receive = async () => (await Promise.all(Object.entries(urls).map(drain))).flat();
      return { queue: new SqsQueue(sqs, urls), receive };
    },
  };
}
