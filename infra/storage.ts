import { Duration, RemovalPolicy, Stack, Validations } from 'aws-cdk-lib';
import { AttributeType, BillingMode, Table } from 'aws-cdk-lib/aws-dynamodb';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import {
  BlockPublicAccess,
  Bucket,
  BucketEncryption,
  type CfnBucket,
  type IBucket,
  type LifecycleRule,
} from 'aws-cdk-lib/aws-s3';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import { Construct, type IDependable } from 'constructs';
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
  readonly bucket: IBucket;
  /** By folder, the ARN of the queue that hears of new files in it. */
  readonly dropQueues: Record<string, string>;
  /** S3 tests them when it is told of the queues. */
  readonly queuePolicies: IDependable[];
  readonly state: Table = this.#table('State');
  readonly templates: Table = this.#table('Templates');

  /** `adopted` names a bucket that is already there. It stays outside the stack, so no rollback can touch it. */
  constructor(scope: Construct, id: string, drops: Record<string, Queue>, adopted?: string) {
    super(scope, id);
    this.dropQueues = Object.fromEntries(
      Object.entries(drops).map(([folder, queue]) => [folder, queue.queueArn]),
    );
    this.queuePolicies = Object.values(drops).map((queue) => this.#letS3Send(queue));
    this.bucket = adopted ? Bucket.fromBucketName(this, 'Bucket', adopted) : this.#newBucket();
  }

  /** Rights to read, or to list, the folders of other buckets. Each is `BUCKET/` or `BUCKET/FOLDER/`. */
  grantOthers(grantee: IFunction, right: 'read' | 'list', folders: string[]): void {
    if (folders.length === 0) return;
    const paths = folders.map((folder) => (right === 'read' ? `${folder}*` : folder.replace(/\/.*/s, '')));
    const resources = paths.map((path) => `arn:${Stack.of(this).partition}:s3:::${path}`);
    const actions = right === 'read' ? OBJECT_ACTIONS.read : ['s3:ListBucket'];
    grantee.addToRolePolicy(new PolicyStatement({ actions, resources }));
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

  #newBucket(): Bucket {
    // A first deployment that fails removes the bucket, which is still empty. Nothing else does.
    const removalPolicy = RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE;
    const bucket = new Bucket(this, 'Bucket', {
      blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
      encryption: BucketEncryption.S3_MANAGED,
      enforceSSL: true,
      // So that a file is read as it was dropped, even when the next one has already replaced it.
      versioned: true,
      removalPolicy,
      lifecycleRules: lifecycleRules(),
    });
    bucket.policy?.applyRemovalPolicy(removalPolicy);
    Validations.of(bucket).acknowledge({
      id: 'AwsSolutions-S1',
      reason: 'Access logs would need a second bucket, and add a line for every request of a crawl.',
    });
    // `addEventNotification` would bring a custom resource, with a function and a role of its own.
    const resource = bucket.node.defaultChild as CfnBucket;
    resource.notificationConfiguration = {
      queueConfigurations: Object.entries(this.dropQueues).map(([folder, queue]) => ({
        event: 's3:ObjectCreated:*',
        queue,
        filter: { s3Key: { rules: [{ name: 'prefix', value: folder }] } },
      })),
    };
    resource.node.addDependency(...this.queuePolicies);
    return bucket;
  }

  /** S3 tests the policy as it creates the bucket, so the policy cannot wait for the bucket's name. */
  #letS3Send(queue: Queue): IDependable {
    const statement = new PolicyStatement({
      principals: [new ServicePrincipal('s3.amazonaws.com')],
      actions: ['sqs:SendMessage'],
      resources: [queue.queueArn],
      conditions: { StringEquals: { 'aws:SourceAccount': Stack.of(this).account } },
    });
    return queue.addToResourcePolicy(statement).policyDependable ?? queue;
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
