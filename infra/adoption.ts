import { CustomResource, Duration, Stack } from 'aws-cdk-lib';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { FOLDERS } from '../shared/storage/aws/resources.ts';
import { bundledFunction } from './bundled-function.ts';
import type { Foundation } from './foundation.ts';

/**
 * Connects a bucket that is already there to the stack, and registers its collections. CloudFormation's own import
 * would leave the bucket's notifications pointing at the queues of the stack that made it.
 */
export class Adoption extends Construct {
  constructor(scope: Construct, id: string, { storage, catalog, environment }: Foundation) {
    super(scope, id);
    const adopt = bundledFunction(this, 'adopt', {
      description: 'Has an existing bucket announce drops, and registers its collections',
      memorySize: 1024,
      timeout: Duration.minutes(15),
      environment,
    });
    const grant = (actions: string[], resource: string): void =>
      adopt.addToRolePolicy(new PolicyStatement({ actions, resources: [resource] }));
    grant(['s3:GetBucketNotification', 's3:PutBucketNotification'], storage.bucket.bucketArn);
    // To see whether the queues of an earlier stack are still there.
    grant(['sqs:GetQueueUrl'], Stack.of(this).formatArn({ service: 'sqs', resource: '*' }));
    storage.grantObjects(adopt, { read: [`${FOLDERS.collections}*/manifest.json`] });
    storage.grantRecords(adopt, 'state', ['get', 'put']);
    catalog.grantPartitions(adopt);

    new CustomResource(this, 'Resource', {
      serviceToken: adopt.functionArn,
      properties: {
        Bucket: storage.bucket.bucketName,
        Drops: storage.dropQueues,
        // So that a table that a later deployment adds gets the old collections' partitions too.
        Tables: catalog.tableNames,
      },
    }).node.addDependency(adopt, catalog, ...storage.queuePolicies);
  }
}
