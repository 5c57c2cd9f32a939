import { CfnOutput, Stack } from 'aws-cdk-lib';
import type { Alarm } from 'aws-cdk-lib/aws-cloudwatch';
import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import type { JobPolicy } from '../shared/hosts/aws/job-policy.ts';
import { BUDGETS, type Budgets, validate } from '../shared/schema/settings.ts';
import { tablesOf } from '../shared/schema/tables.ts';
import {
  FOLDERS,
  RESOURCES_OUTPUT,
  RESOURCES_VERSION,
  type Resources,
} from '../shared/storage/aws/resources.ts';
import { Adoption } from './adoption.ts';
import { extractorShapesIn, type FunctionName } from './bundle.ts';
import { Catalog } from './catalog.ts';
import { Crawler } from './crawler.ts';
import type { Foundation } from './foundation.ts';
import { Monitoring } from './monitoring.ts';
import { type Options, optionsSchema, type SitefoldProps } from './options.ts';
import { Queries } from './queries.ts';
import { Queues } from './queues.ts';
import { Renderer } from './renderer.ts';
import { Storage } from './storage.ts';

export type { SitefoldProps };

/** All of Sitefold. A stack holds one, and the command line's `--stack` takes that stack's name. */
export class Sitefold extends Construct {
  readonly bucket: IBucket;
  readonly functions: Record<FunctionName, LambdaFunction>;
  readonly alarms: Alarm[];

  constructor(scope: Construct, id: string, props: SitefoldProps = {}) {
    super(scope, id);
    const options = validate(optionsSchema, props, id);
    const queues = new Queues(this, 'Queues');
    const storage = new Storage(
      this,
      'Storage',
      {
        [FOLDERS.seeds]: queues.start.queue,
        [FOLDERS.queries]: queues.query.queue,
      },
      options.bucket,
    );
    const extractors = options.extensions ? extractorShapesIn(options.extensions) : [];
    const catalog = new Catalog(
      this,
      'Catalog',
      storage.bucket,
      options.scanLimitGb,
      tablesOf({ extractors }),
    );
    const renderer = new Renderer(this, 'Renderer', options);

    const resources = Stack.of(this).toJsonString(resourcesOf({ options, queues, storage, catalog }));
    const policy = policyOf(options);
    const environment = { SITEFOLD_RESOURCES: resources, SITEFOLD_POLICY: JSON.stringify(policy) };
    const foundation: Foundation = { options, policy, queues, storage, catalog, renderer, environment };
    const { start, crawl, publish, tick } = new Crawler(
      this,
      'Crawler',
      foundation,
      extractors.length > 0 ? options.extensions : undefined,
    );
    const query = new Queries(this, 'Queries', foundation).function;
    if (options.bucket) new Adoption(this, 'Adoption', foundation);

    this.bucket = storage.bucket;
    this.functions = { start, crawl, render: renderer.function, publish, query, tick };
    const { alarms, dashboardName } = new Monitoring(this, 'Monitoring', {
      functions: this.functions,
      queues: queues.all,
      alarmEmail: options.alarmEmail,
    });
    this.alarms = alarms;

    const folder = (name: keyof typeof FOLDERS): string => this.bucket.s3UrlForObject(FOLDERS[name]);
    this.#output('SitefoldSeeds', folder('seeds'), 'Drop seed files and job files here');
    this.#output('SitefoldErrors', folder('errors'), 'Why a dropped file could not be used');
    this.#output('SitefoldCollections', folder('collections'), 'One folder for each crawl');
    this.#output('SitefoldDatabase', catalog.database, 'Query this database in Athena');
    this.#output('SitefoldWorkgroup', catalog.workgroup, 'The Athena workgroup, with the saved queries');
    this.#output('SitefoldDashboard', dashboardName, 'The CloudWatch dashboard');
    this.#output(RESOURCES_OUTPUT, resources, 'For the command line');
  }

  #output(key: string, value: string, description: string): void {
    new CfnOutput(this, key, { key, value, description });
  }
}

function resourcesOf({
  options,
  queues,
  storage,
  catalog,
}: Omit<Foundation, 'policy' | 'renderer' | 'environment'>): Resources {
  return {
    version: RESOURCES_VERSION,
    bucket: storage.bucket.bucketName,
    stateTable: storage.state.tableName,
    templateTable: storage.templates.tableName,
    queues: {
      tick: queues.tick.queue.queueUrl,
      crawl: queues.crawl.queue.queueUrl,
      publish: queues.publish.queue.queueUrl,
      query: queues.query.queue.queueUrl,
    },
    database: catalog.database,
    resultDatabase: catalog.resultDatabase,
    workgroup: catalog.workgroup,
    renderMemoryMb: options.renderMemoryMb,
  };
}

function policyOf(options: Options): JobPolicy {
  const budgets = Object.fromEntries(BUDGETS.map((name) => [name, options[name]])) as Budgets;
  const { network, concurrency } = options;
  const readable = options.readableBuckets.map((folder) => folder.replace(/\/?$/, '/'));
  return { network, concurrency, readable, defaults: { ...budgets, contact: options.contact } };
}
