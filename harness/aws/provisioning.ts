import { CreateTableCommand, DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { CreateBucketCommand, PutBucketNotificationConfigurationCommand, S3Client } from '@aws-sdk/client-s3';
import { CreateQueueCommand, SQSClient } from '@aws-sdk/client-sqs';
import type { Emulators } from './emulators.ts';
import type { Json, ResolvedTemplate } from './template.ts';
import type { Versions } from './versions.ts';

/** Creates the template's queues, tables and bucket, with the bucket's notifications. */
export async function provision(
  template: ResolvedTemplate,
  { endpoints }: Emulators,
  versions: Versions,
): Promise<void> {
  const sqs = new SQSClient({ endpoint: endpoints.sqs, useQueueUrlAsEndpoint: false });
  const dynamo = new DynamoDBClient({ endpoint: endpoints.dynamodb });
  const s3 = new S3Client({ endpoint: endpoints.s3 });

  const queues = template.resources('AWS::SQS::Queue');
  const deadLettersFirst = queues.toSorted(
    (a, b) => +('RedrivePolicy' in a.properties) - +('RedrivePolicy' in b.properties),
  );
  for (const { id, name, properties } of deadLettersFirst) {
    const { VisibilityTimeout = 30, RedrivePolicy } = properties;
    const Attributes = {
      VisibilityTimeout: String(VisibilityTimeout),
      ...(RedrivePolicy && { RedrivePolicy: JSON.stringify(RedrivePolicy) }),
    };
    const { QueueUrl = '' } = await sqs.send(new CreateQueueCommand({ QueueName: name, Attributes }));
    template.refs.set(id, QueueUrl);
  }
  for (const { name, properties } of template.resources('AWS::DynamoDB::Table')) {
    await dynamo.send(new CreateTableCommand({ ...properties, TableName: name }));
  }
  for (const { name, properties } of template.resources('AWS::S3::Bucket')) {
    const QueueConfigurations = properties.NotificationConfiguration.QueueConfigurations.map(
      ({ Event, Queue, Filter }: Json) => ({
        Events: [Event],
        QueueArn: Queue,
        Filter: { Key: { FilterRules: Filter.S3Key.Rules } },
      }),
    );
    if (properties.VersioningConfiguration?.Status === 'Enabled')
      versions.folders.push(
        ...QueueConfigurations.map(({ Filter }: Json) => `${name}/${Filter.Key.FilterRules[0].Value}`),
      );
    await s3.send(new CreateBucketCommand({ Bucket: name }));
    await s3.send(
      new PutBucketNotificationConfigurationCommand({
        Bucket: name,
        NotificationConfiguration: { QueueConfigurations },
      }),
    );
  }
}
