import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { rightsOf } from '../../harness/aws/iam.ts';
import { arnOf, ResolvedTemplate, synthesize } from '../../harness/aws/template.ts';
import { readContext } from '../../infra/context.ts';
import { TABLES } from '../../shared/schema/tables.ts';
import { CONNECT_MS, SILENCE_MS } from '../../shared/storage/aws/clients.ts';
import { LEASE_SECONDS } from '../../shared/storage/aws/resources.ts';

const { template: raw } = synthesize({ readableBuckets: ['inputs/shop'] });
const template = new ResolvedTemplate(raw);
const propertiesOf = (type) => template.resources(`AWS::${type}`).map(({ properties }) => properties);
const functions = Object.fromEntries(
  template
    .resources('AWS::Lambda::Function')
    .map(({ name, properties }) => [
      properties.Environment.Variables.POWERTOOLS_SERVICE_NAME,
      { name, ...properties },
    ]),
);
const [bucket] = template.resources('AWS::S3::Bucket');
const whoMay = (action, resource) =>
  Object.keys(functions)
    .filter((name) => rightsOf(template, functions[name].Role)([action, resource]))
    .sort();
const sources = propertiesOf('Lambda::EventSourceMapping').map((mapping) => ({
  mapping,
  queue: template.resources('AWS::SQS::Queue').find(({ arn }) => arn === mapping.EventSourceArn),
  consumer: Object.values(functions).find(({ name }) => name === mapping.FunctionName),
}));

test('the defaults fit a new account, and need no custom resource', () => {
  expect(Object.keys(functions).sort()).toEqual(['crawl', 'publish', 'query', 'render', 'start', 'tick']);
  for (const { MemorySize, ReservedConcurrentExecutions, Runtime, Architectures } of Object.values(
    functions,
  )) {
    expect(MemorySize).toBeLessThanOrEqual(3008);
    expect([ReservedConcurrentExecutions, Runtime, Architectures]).toEqual([
      undefined,
      'nodejs24.x',
      ['x86_64'],
    ]);
  }
  const limit = (name) =>
    sources.find(({ consumer }) => consumer === functions[name]).mapping.ScalingConfig.MaximumConcurrency;
  // Each turn has one render under way at most. Beside a crawl run the scheduled tick and one drop.
  expect(2 * limit('crawl') + limit('tick') + 2).toBeLessThanOrEqual(10);
});

test('a message stays hidden for six timeouts, a lease outlasts one, and five failures make a dead letter', () => {
  expect(sources).toHaveLength(5);
  for (const { mapping, queue, consumer } of sources) {
    expect(queue.properties.VisibilityTimeout).toBe(6 * consumer.Timeout);
    expect(consumer.Timeout).toBeLessThan(LEASE_SECONDS);
    expect(queue.properties.RedrivePolicy.maxReceiveCount).toBe(5);
    expect(mapping.FunctionResponseTypes).toEqual(['ReportBatchItemFailures']);
  }
});

test('a call that hangs can be tried three times within the shortest invocation', () => {
  const shortest = Math.min(...Object.values(functions).map(({ Timeout }) => Timeout));
  expect(3 * (CONNECT_MS + SILENCE_MS)).toBeLessThan(shortest * 1000);
});

test("every function that can feed its own queue is let off Lambda's stop after 16 hops", () => {
  const looping = sources.filter(({ queue, consumer }) =>
    rightsOf(template, consumer.Role)(['sqs:SendMessage', queue.arn]),
  );
  expect(looping.map(({ consumer }) => consumer.RecursiveLoop)).toEqual(['Allow', 'Allow', 'Allow', 'Allow']);
});

test('the bucket is private, encrypted and retained, and nothing in a collection expires', () => {
  const { PublicAccessBlockConfiguration, BucketEncryption, LifecycleConfiguration } = bucket.properties;
  expect(Object.values(PublicAccessBlockConfiguration)).toEqual([true, true, true, true]);
  expect(BucketEncryption.ServerSideEncryptionConfiguration).toHaveLength(1);
  expect(raw.Resources[bucket.id].DeletionPolicy).toBe('RetainExceptOnCreate');
  expect(raw.Resources[bucket.id].UpdateReplacePolicy).toBe('Retain');
  const expiring = LifecycleConfiguration.Rules.filter((rule) => rule.ExpirationInDays).map(
    (rule) => rule.Prefix,
  );
  expect(expiring).toEqual(['transfers/', 'seeds/submitted/', 'queries/submitted/', 'athena/']);
});

test('the bucket is created after the policies that let it announce drops', () => {
  const announced = bucket.properties.NotificationConfiguration.QueueConfigurations.map(({ Queue }) => Queue);
  const policies = template
    .resources('AWS::SQS::QueuePolicy')
    .filter(({ id }) => raw.Resources[bucket.id].DependsOn.includes(id));
  const allowed = policies.flatMap(({ properties }) =>
    properties.PolicyDocument.Statement.filter(({ Principal }) => Principal.Service === 's3.amazonaws.com'),
  );
  expect(allowed.map(({ Resource }) => Resource).sort()).toEqual(announced.sort());
});

describe('rights', () => {
  test("the renderer's role can only write its logs", () => {
    const role = template.resources('AWS::IAM::Role').find(({ arn }) => arn === functions.render.Role);
    const statements = propertiesOf('IAM::Policy')
      .filter(({ Roles }) => Roles.includes(role.name))
      .flatMap(({ PolicyDocument }) => PolicyDocument.Statement);
    expect(statements.flatMap(({ Action }) => Action)).toEqual(['logs:CreateLogStream', 'logs:PutLogEvents']);
    expect(role.properties.ManagedPolicyArns).toBeUndefined();
  });

  test.each([
    ['GetObject', 'seeds/job.yaml', ['start']],
    ['GetObject', 'secrets/crawls/c', ['crawl']],
    ['GetObject', 'secrets/queries/q', ['query']],
    ['PutObject', 'seeds/job.yaml', []],
    ['PutObject', 'queries/plan.json', []],
    ['PutObject', 'collections/c/raw/a.warc.gz', ['crawl', 'publish']],
    ['PutObject', 'collections/c/tables/links/a.parquet', ['publish']],
    ['DeleteObject', 'collections/c/manifest.json', ['publish']],
  ])('%s on %s is for %j', (action, key, names) => {
    expect(whoMay(`s3:${action}`, `${bucket.arn}/${key}`)).toEqual(names);
  });

  test('a granted folder can be read by queries and builds, and nothing beside it', () => {
    expect(whoMay('s3:GetObject', arnOf('s3', 'inputs/shop/a.csv'))).toEqual(['crawl', 'query']);
    expect(whoMay('s3:GetObject', arnOf('s3', 'inputs/shopping.csv'))).toEqual([]);
    expect(whoMay('s3:PutObject', arnOf('s3', 'inputs/shop/a.csv'))).toEqual([]);
  });
});

test("Glue has every table and list, partitioned by crawl, within Glue's limit on comments", () => {
  const tables = propertiesOf('Glue::Table').map(({ TableInput }) => TableInput);
  expect(tables.map(({ Name }) => Name)).toEqual(Object.keys(TABLES));
  for (const { PartitionKeys, StorageDescriptor } of tables) {
    expect(PartitionKeys.map(({ Name }) => Name)).toEqual(['crawl']);
    for (const { Comment } of StorageDescriptor.Columns) expect(Comment).toMatch(/^.{1,255}$/);
  }
  const limits = propertiesOf('Athena::WorkGroup').map(({ Name, WorkGroupConfiguration }) => [
    Name.endsWith('-publishing'),
    WorkGroupConfiguration.BytesScannedCutoffPerQuery,
  ]);
  expect(limits.sort()).toEqual([
    [false, 100e9],
    [true, undefined],
  ]);
});

test('every dead-letter queue has an alarm, and every alarm an entry in the runbook', () => {
  const runbook = readFileSync(new URL('../../docs/runbook.md', import.meta.url), 'utf8');
  const entries = [...runbook.matchAll(/^## (.*)/gm)].map(([, title]) =>
    title.toLowerCase().replaceAll(' ', '-'),
  );
  const alarms = propertiesOf('CloudWatch::Alarm');
  const watched = alarms.flatMap(({ Dimensions = [] }) => Dimensions.map(({ Value }) => arnOf('sqs', Value)));
  for (const { queue } of sources)
    expect(watched).toContain(queue.properties.RedrivePolicy.deadLetterTargetArn);
  for (const { AlarmDescription } of alarms)
    expect(entries).toContain(/runbook\.md#([\w-]+)/.exec(AlarmDescription)[1]);
});

test("failing tasks of every queue's function, and a browser that does not start, raise alarms", () => {
  const watched = propertiesOf('CloudWatch::Alarm')
    .flatMap((alarm) => alarm.Metrics?.flatMap(({ MetricStat }) => MetricStat?.Metric ?? []) ?? alarm)
    .map(
      ({ MetricName, Dimensions }) =>
        `${MetricName} ${Dimensions.find(({ Name }) => Name === 'service')?.Value}`,
    );
  const workers = sources.map(({ consumer }) => consumer.Environment.Variables.POWERTOOLS_SERVICE_NAME);
  expect(watched).toEqual(
    expect.arrayContaining(['BrowserFailures render', ...workers.map((name) => `TaskErrors ${name}`)]),
  );
});

/** The fixture has each resource that holds data or has a fixed name, with the properties whose change replaces it. */
describe("an update of the last release's stack", () => {
  const released = Object.entries(
    JSON.parse(readFileSync(new URL('../fixtures/stack-1.json', import.meta.url))),
  );

  test('replaces nothing that holds data or has a name', () => {
    for (const [id, { Type, Properties }] of released) {
      expect(raw.Resources[id], id).toMatchObject({ Type, Properties });
      for (const name of ['BucketName', 'TableName', 'QueueName', 'FifoQueue', 'LocalSecondaryIndexes'])
        expect(raw.Resources[id].Properties[name], id).toBeUndefined();
    }
  });

  test('keeps every column, and its place too in the lists, which Athena reads by position', () => {
    const tables = released.filter(([, { columns }]) => columns);
    expect(tables).toHaveLength(18);
    for (const [id, { columns }] of tables) {
      const { Columns, SerdeInfo } = raw.Resources[id].Properties.TableInput.StorageDescriptor;
      const now = Columns.map(({ Name, Type }) => `${Name} ${Type}`);
      if (SerdeInfo.SerializationLibrary.includes('Parquet'))
        expect(now, id).toEqual(expect.arrayContaining(columns));
      else expect(now.slice(0, columns.length), id).toEqual(columns);
    }
  });
});

describe('context', () => {
  test("text from -c becomes numbers and lists, in any spelling, and CDK's own keys are passed over", () => {
    const context = {
      'max-pages': '500',
      CONCURRENCY: '50',
      readableBuckets: 'one, two/a',
      '@aws-cdk/core:x': true,
    };
    expect(readContext(context)).toMatchObject({
      maxPages: 500,
      concurrency: 50,
      readableBuckets: ['one', 'two/a'],
    });
  });

  test.each([
    [{ concurency: '5' }, /concurency/],
    [{ concurrency: '1' }, /concurrency/],
    [{ maxPages: '1,000' }, /maxPages/],
    [{ readableBuckets: '*' }, /BUCKET\/PREFIX/],
  ])('%j is refused by name', (context, message) => {
    expect(() => readContext(context)).toThrow(message);
  });
});
