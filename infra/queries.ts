import { type Function as LambdaFunction, RecursiveLoop } from 'aws-cdk-lib/aws-lambda';
import { Construct } from 'constructs';
import { secretsFolder } from '../shared/hosts/aws/job-secrets.ts';
import { FOLDERS } from '../shared/storage/aws/resources.ts';
import { bundledFunction } from './bundled-function.ts';
import type { Foundation } from './foundation.ts';

/** The function that runs the plans dropped under `queries/`. */
export class Queries extends Construct {
  readonly function: LambdaFunction;

  constructor(scope: Construct, id: string, foundation: Foundation) {
    super(scope, id);
    const { options, queues, storage, catalog, renderer, environment, policy } = foundation;
    this.function = bundledFunction(this, 'query', {
      description: "Runs a query's plan, and makes its rows a table in Athena",
      memorySize: options.crawlMemoryMb,
      timeout: queues.query.timeout,
      // A long query sends itself the message that continues it.
      recursiveLoop: RecursiveLoop.ALLOW,
      extensions: options.extensions,
      environment,
    });
    queues.query.feed(this.function, 2);
    queues.query.grantSend(this.function);
    renderer.serve(this.function, storage);
    catalog.grantSql(this.function);
    // For a collection that was copied into the bucket, and is first met here.
    catalog.grantPartitions(this.function);
    catalog.grantResultTables(this.function);
    this.#grantStorage(foundation);
    storage.grantOthers(this.function, 'read', policy.readable);
  }

  #grantStorage({ storage }: Foundation): void {
    const { queries, receipts, errors, queryWork, pageCache, results, collections, athena } = FOLDERS;
    const own = [queryWork, results, secretsFolder('queries')];
    const answers = [receipts + queries, errors + queries];
    storage.grantRecords(this.function, 'state', ['get', 'put']);
    storage.grantObjects(this.function, {
      read: [...own, queries, pageCache, collections, athena],
      readVersion: [queries],
      write: [...own, ...answers, pageCache, athena],
      delete: [...own, ...answers],
    });
  }
}
