import { Construct } from 'constructs';
import { WORKER_TIMEOUT_SECONDS } from '../shared/storage/aws/resources.ts';
import { WorkQueue } from './work-queue.ts';

/** A queue for each function but `render`, which is called directly. */
export class Queues extends Construct {
  readonly start: WorkQueue = new WorkQueue(this, 'Start', 300);
  readonly tick: WorkQueue = new WorkQueue(this, 'Tick', 120);
  readonly crawl: WorkQueue = new WorkQueue(this, 'Crawl', WORKER_TIMEOUT_SECONDS);
  readonly publish: WorkQueue = new WorkQueue(this, 'Publish', WORKER_TIMEOUT_SECONDS);
  readonly query: WorkQueue = new WorkQueue(this, 'Query', WORKER_TIMEOUT_SECONDS);

  get all(): WorkQueue[] {
    return [this.start, this.tick, this.crawl, this.publish, this.query];
  }
}
