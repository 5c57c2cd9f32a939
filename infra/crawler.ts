import { Duration, Size } from 'aws-cdk-lib';
import { Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction as LambdaTarget } from 'aws-cdk-lib/aws-events-targets';
import { type Function as LambdaFunction, RecursiveLoop } from 'aws-cdk-lib/aws-lambda';
import { Construct } from 'constructs';
import { secretsFolder } from '../shared/hosts/aws/job-secrets.ts';
import { FOLDERS } from '../shared/storage/aws/resources.ts';
import { bundledFunction } from './bundled-function.ts';
import type { Foundation } from './foundation.ts';

const { seeds, receipts, errors, work, collections, archives, templates } = FOLDERS;
const secrets = secretsFolder('crawls');
const answers = [receipts + seeds, errors + seeds];

/** Ticks and tasks send each other messages for as long as a crawl lasts. Its budgets end the chain. */
const recursiveLoop = RecursiveLoop.ALLOW;

/** The functions that turn a dropped file into a collection. */
export class Crawler extends Construct {
  readonly start: LambdaFunction;
  readonly tick: LambdaFunction;
  readonly crawl: LambdaFunction;
  readonly publish: LambdaFunction;

  /** `extensions` is the user's module, if it has extractors. */
  constructor(scope: Construct, id: string, foundation: Foundation, extensions?: string) {
    super(scope, id);
    this.start = this.#start(foundation, extensions);
    this.tick = this.#tick(foundation);
    this.crawl = this.#crawl(foundation, extensions);
    this.publish = this.#publish(foundation);
    foundation.queues.crawl.grantSend(this.start, this.tick, this.crawl);
    foundation.queues.publish.grantSend(this.tick, this.publish);
    foundation.queues.tick.grantSend(this.start, this.tick, this.crawl, this.publish);
  }

  #start({ policy, queues, storage, environment }: Foundation, extensions?: string): LambdaFunction {
    const start = bundledFunction(this, 'start', {
      description: 'Starts a crawl for each file dropped under seeds/',
      memorySize: 3008,
      timeout: queues.start.timeout,
      extensions,
      environment,
    });
    queues.start.feed(start, 2);
    storage.grantRecords(start, 'state', ['get', 'put']);
    storage.grantObjects(start, {
      read: [seeds, work, `${collections}*/manifest.json`],
      readVersion: [seeds],
      write: [work, secrets, ...answers],
      delete: answers,
    });
    storage.grantOthers(start, 'list', policy.readable);
    return start;
  }

  #tick({ queues, storage, environment }: Foundation): LambdaFunction {
    const tick = bundledFunction(this, 'tick', {
      description: "Opens a crawl's next step, and sends stalled work again",
      memorySize: 512,
      timeout: queues.tick.timeout,
      retryAttempts: 0,
      recursiveLoop,
      environment,
    });
    queues.tick.feed(tick, 2, 10);
    new Rule(this, 'EveryMinute', {
      schedule: Schedule.rate(Duration.minutes(1)),
      targets: [new LambdaTarget(tick)],
    });
    storage.grantRecords(tick, 'state', ['get', 'list', 'put', 'delete']);
    storage.grantObjects(tick, { read: [work], write: [work], delete: [secrets] });
    return tick;
  }

  #crawl(
    { options, policy, queues, storage, renderer, environment }: Foundation,
    extensions?: string,
  ): LambdaFunction {
    const crawl = bundledFunction(this, 'crawl', {
      description: 'Takes one turn of one lane: fetches, analyses and commits',
      memorySize: options.crawlMemoryMb,
      timeout: queues.crawl.timeout,
      extensions,
      recursiveLoop,
      environment,
    });
    queues.crawl.feed(crawl, options.concurrency);
    renderer.serve(crawl, storage);
    storage.grantRecords(crawl, 'state', ['get', 'put']);
    storage.grantRecords(crawl, 'templates', ['get', 'list', 'put']);
    storage.grantObjects(crawl, {
      read: [work, collections, archives, templates, secrets],
      write: [work, `${collections}*/raw/`, templates],
      delete: [work],
    });
    storage.grantOthers(crawl, 'read', policy.readable);
    return crawl;
  }

  #publish({ options, queues, storage, catalog, environment }: Foundation): LambdaFunction {
    const publish = bundledFunction(this, 'publish', {
      description: "Builds a collection's lists and tables, and registers them for Athena",
      memorySize: options.publishMemoryMb,
      ephemeralStorageSize: Size.gibibytes(10),
      timeout: queues.publish.timeout,
      recursiveLoop,
      environment,
    });
    queues.publish.feed(publish, options.concurrency);
    catalog.grantPublishing(publish);
    storage.grantRecords(publish, 'state', ['get', 'put']);
    const folders = [work, collections];
    storage.grantObjects(publish, {
      read: [...folders, FOLDERS.athena],
      write: [...folders, FOLDERS.athena],
      delete: folders,
    });
    return publish;
  }
}
