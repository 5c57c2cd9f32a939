import { Duration, RemovalPolicy, Stack, Validations } from 'aws-cdk-lib';
import { AttributeType, BillingMode, Table } from 'aws-cdk-lib/aws-dynamodb';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import {
  BlockPublicAccess,
  Bucket,
  BucketEncryption,
  type CfnBucket,
  type LifecycleRule,
} from 'aws-cdk-lib/aws-s3';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { FOLDERS, SUBMITTED } from '../shared/storage/aws/resources.ts';

const OBJECT_ACTIONS = {
  read: ['s3:GetObject'],
  readVersion: ['s3:GetObjectVersion'],
  write: ['s3:PutObject', 's3:AbortMultipartUpload'],
  delete: ['s3:DeleteObject'],
};
const RECORD_ACTIONS = {
  get: 'dynamodb:GetItem',
  list: 'dynamodb:Query',
  put: 'dynamodb:PutItem',
  delete: 'dynamodb:DeleteItem',
};
const EXPIRY_DAYS: [prefix: string, days: number][] = [
  [FOLDERS.transfers, 1],
  [FOLDERS.seeds + SUBMITTED, 7],
  [FOLDERS.queries + SUBMITTED, 7],
  [FOLDERS.athena, 7],
];

/** The bucket and the two tables. */
export class Storage extends Construct {
  readonly bucket: Bucket;
  readonly state: Table = this.#table('State');
  readonly templates: Table = this.#table('Templates');

  /** `drops` gives the queue that hears of new files in each folder. */
  constructor(scope: Construct, id: string, drops: Record<string, Queue>) {
    super(scope, id);
    this.bucket = new Bucket(this, 'Bucket', {
      blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
      encryption: BucketEncryption.S3_MANAGED,
      enforceSSL: true,
      // So that a file is read as it was dropped, even when the next one has already replaced it.
      versioned: true,
      removalPolicy: RemovalPolicy.RETAIN,
      lifecycleRules: lifecycleRules(),
    });
    Validations.of(this.bucket).acknowledge({
      id: 'AwsSolutions-S1',
      reason: 'Access logs would need a second bucket, and add a line for every request of a crawl.',
    });
    this.#announce(drops);
  }

  /** Rights on the objects under the given prefixes. */
  grantObjects(grantee: IFunction, rights: { [Right in keyof typeof OBJECT_ACTIONS]?: string[] }): void {
    for (const [right, prefixes] of Object.entries(rights)) {
      const resources = prefixes.map((prefix) => this.bucket.arnForObjects(`${prefix}*`));
      const actions = OBJECT_ACTIONS[right as keyof typeof OBJECT_ACTIONS];
      grantee.addToRolePolicy(new PolicyStatement({ actions, resources }));
    }
    // Without this, S3 answers 403 in place of 404 for a key that does not exist.
    grantee.addToRolePolicy(
      new PolicyStatement({ actions: ['s3:ListBucket'], resources: [this.bucket.bucketArn] }),
    );
  }

  grantRecords(
    grantee: IFunction,
    table: 'state' | 'templates',
    rights: (keyof typeof RECORD_ACTIONS)[],
  ): void {
    const actions = rights.map((right) => RECORD_ACTIONS[right]);
    grantee.addToRolePolicy(new PolicyStatement({ actions, resources: [this[table].tableArn] }));
  }

  #table(id: string): Table {
    const table = new Table(this, id, {
      partitionKey: { name: 'partition', type: AttributeType.STRING },
      sortKey: { name: 'id', type: AttributeType.STRING },
      billingMode: BillingMode.PAY_PER_REQUEST,
      removalPolicy: RemovalPolicy.DESTROY,
    });
    Validations.of(table).acknowledge({
      id: 'AwsSolutions-DDB3',
      reason: 'It holds leases and a cache. What is worth keeping is in the bucket.',
    });
    return table;
  }

  /** `addEventNotification` would bring a custom resource, with a function and a role of its own. */
  #announce(drops: Record<string, Queue>): void {
    const resource = this.bucket.node.defaultChild as CfnBucket;
    resource.notificationConfiguration = {
      queueConfigurations: Object.entries(drops).map(([folder, queue]) => ({
        event: 's3:ObjectCreated:*',
        queue: queue.queueArn,
        filter: { s3Key: { rules: [{ name: 'prefix', value: folder }] } },
      })),
    };
    for (const queue of Object.values(drops)) {
      // S3 tests the policy as it creates the bucket, so the policy cannot wait for the bucket's name.
      const statement = new PolicyStatement({
        principals: [new ServicePrincipal('s3.amazonaws.com')],
        actions: ['sqs:SendMessage'],
        resources: [queue.queueArn],
        conditions: { StringEquals: { 'aws:SourceAccount': Stack.of(this).account } },
      });
      resource.node.addDependency(queue.addToResourcePolicy(statement).policyDependable ?? queue);
    }
  }
}

function lifecycleRules(): LifecycleRule[] {
  return [
    {
      abortIncompleteMultipartUploadAfter: Duration.days(1),
      noncurrentVersionExpiration: Duration.days(1),
      expiredObjectDeleteMarker: true,
    },
    ...EXPIRY_DAYS.map(([prefix, days]) => ({ prefix, expiration: Duration.days(days) })),
  ];
}
