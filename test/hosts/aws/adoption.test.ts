/** A new stack on the bucket that a stack of the last release has left behind. */
import { globSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { json } from 'node:stream/consumers';
import {
  CreateBucketCommand,
  GetBucketNotificationConfigurationCommand,
  PutBucketNotificationConfigurationCommand,
} from '@aws-sdk/client-s3';
import { CreateQueueCommand, DeleteQueueCommand, ReceiveMessageCommand } from '@aws-sdk/client-sqs';
import { afterAll, expect, test } from 'vitest';
import { openStack } from '../../../cli/stack/stack.ts';
import { Deployment } from '../../../harness/aws/deployment.ts';
import { arnOf, STACK_NAME, synthesize } from '../../../harness/aws/template.ts';
import { bundleFunction } from '../../../infra/bundle.ts';
import { listCrawls } from '../../../shared/crawl/protocol/status.ts';
import { statusOnStack } from '../../../shared/hosts/aws/published.ts';
import { serve } from '../../support/servers.ts';

const Bucket = 'earlier-bucket';
const COLLECTION = join(import.meta.dirname, '../../fixtures/format-1/collection');

const aws = await Deployment.start(synthesize({ bucket: Bucket }));
const { adopt } = aws.functions;
adopt.spec.folder = mkdtempSync(join(tmpdir(), 'sitefold-test-'));
bundleFunction('adopt', adopt.spec.folder);
const stack = await openStack(STACK_NAME);
const { s3, sqs } = stack.platform.clients;

afterAll(async () => {
  await aws.close();
  rmSync(adopt.spec.folder, { recursive: true });
});

/** What CloudFormation is told. */
async function deploy(RequestType) {
  let answer;
  const { origin } = await serve(async (request, response) => {
    answer = await json(request);
    response.end();
  });
  const [{ properties }] = aws.template.resources('AWS::CloudFormation::CustomResource');
  await adopt.invoke({ RequestType, ResponseURL: origin, ResourceProperties: properties });
  expect(aws.services.violations).toEqual([]);
  return answer;
}

async function copyCollection(crawl, isWanted = () => true) {
  for (const file of globSync('**', { cwd: COLLECTION, withFileTypes: true }).filter((file) =>
    file.isFile(),
  )) {
    const path = join(file.parentPath, file.name);
    if (isWanted(path)) await stack.platform.collection(crawl).upload(relative(COLLECTION, path), path);
  }
}

async function notifiedQueues() {
  const { QueueConfigurations } = await s3.send(new GetBucketNotificationConfigurationCommand({ Bucket }));
  return QueueConfigurations.map(({ QueueArn }) => QueueArn);
}

const rowsOf = async (crawl, sql) => Array.fromAsync((await stack.sql(crawl, sql)).rows);

test('a stack adopts the bucket once the earlier one is gone, and has its collections and its drops', async () => {
  await s3.send(new CreateBucketCommand({ Bucket }));
  const { QueueUrl: earlierQueue } = await sqs.send(new CreateQueueCommand({ QueueName: 'earlier' }));
  await sqs.send(new CreateQueueCommand({ QueueName: 'users' }));
  const QueueConfigurations = Object.entries({ earlier: 'seeds/', users: 'results/' }).map(
    ([queue, Value]) => ({
      QueueArn: arnOf('sqs', queue),
      Events: ['s3:ObjectCreated:*'],
      Filter: { Key: { FilterRules: [{ Name: 'Prefix', Value }] } },
    }),
  );
  await s3.send(
    new PutBucketNotificationConfigurationCommand({
      Bucket,
      NotificationConfiguration: { QueueConfigurations },
    }),
  );
  await copyCollection('whole');
  await copyCollection('unpublished', (path) => !path.endsWith('manifest.json'));
  await copyCollection('torn', (path) => !path.includes('/tables/links/'));

  expect(await deploy('Create')).toMatchObject({
    Status: 'FAILED',
    Reason: expect.stringContaining('Another stack'),
  });
  await deploy('Delete');
  expect(await notifiedQueues()).toEqual([arnOf('sqs', 'earlier'), arnOf('sqs', 'users')]);

  await sqs.send(new DeleteQueueCommand({ QueueUrl: earlierQueue }));
  expect(await deploy('Create')).toMatchObject({ Status: 'SUCCESS', PhysicalResourceId: Bucket });
  expect(await notifiedQueues()).toHaveLength(3);
  expect(await listCrawls(stack.platform)).toEqual(['whole']);
  expect(await statusOnStack(stack.platform, 'whole')).toMatchObject({
    state: 'published',
    counts: { documents: 6 },
  });
  expect(
    await rowsOf(undefined, 'SELECT crawl, count(*) AS n FROM (SELECT * FROM documents) GROUP BY 1'),
  ).toEqual([{ crawl: 'whole', n: 6 }]);
  expect(
    await rowsOf(
      'whole',
      'SELECT (SELECT count(*) FROM linklist_in) AS links, count(*) AS blocks FROM blocks',
    ),
  ).toEqual([{ links: 13, blocks: 0 }]);
  await expect(rowsOf('torn', 'SELECT * FROM links')).rejects.toThrow('torn is not whole: tables/links/');

  await copyCollection('later');
  expect(await rowsOf('later', 'SELECT count(*) AS n FROM documents')).toEqual([{ n: 6 }]);

  await stack.platform.objects('').put('seeds/a.txt', Buffer.from('example.org'));
  const QueueUrl = aws.functions.start.spec.properties.Environment.Variables.SITEFOLD_QUEUE;
  const { Messages } = await sqs.send(new ReceiveMessageCommand({ QueueUrl }));
  expect(Messages[0].Body).toContain('seeds/a.txt');

  expect(await deploy('Delete')).toMatchObject({ Status: 'SUCCESS' });
  expect(await notifiedQueues()).toEqual([arnOf('sqs', 'users')]);
});
