import type { Renderer, ScriptRequest } from '../../browser/renderer.ts';
import type { PublishTask, PublishTaskResult } from '../../publish/publish-task.ts';
import type { Settings } from '../../schema/settings.ts';
import type { Clock, ObjectStore, Queue, RecordStore } from '../../storage/interfaces.ts';
import type { Fetcher, FetcherOptions } from '../../web/http/fetcher.ts';
import type { Analyser } from '../analysis/analysis-task.ts';
import type { CrawlPolicy } from '../analysis/policy.ts';

/** What starting, ticking, stopping and watching a crawl need. */
export interface Platform {
  clock: Clock;
  records: RecordStore;
  queue: Queue;
  /** A crawl's own state: lanes, packs, outboxes and plans. */
  work(crawl: string): ObjectStore;
  /** The collection that a crawl writes. */
  collection(crawl: string): ObjectStore;
  /** Opens an earlier collection, or the folder of an archive. */
  openCollection(location: string): ObjectStore;
  /** How long a lease lasts: longer than an invocation can. */
  leaseMs: number;
  /** The memory that an invocation is billed for. Tasks count their seconds against it. */
  memoryMb: number;
}

/** What a lane's turn, an import and a merge need. */
export interface CrawlPlatform extends Platform {
  /** Longest time that a turn starts fetches for. */
  turnMs: number;
  analyser: Analyser;
  policy: CrawlPolicy;
  /** The settings' network options with the crawl's secrets. A scripted page's browser is lent these too. */
  fetcherOptions(crawl: string, settings: Settings): Promise<ScriptRequest['fetcher']>;
  /** `createFetcher`, on every real platform. */
  fetcher(options: FetcherOptions): Fetcher;
  renderer(crawl: string): Renderer;
  /** Templates that outlive a crawl. A folder has none: `--since` brings in those of an earlier one. */
  templates?: { records: RecordStore; objects: ObjectStore };
  /** Asks turns to commit what they have and return. */
  signal?: AbortSignal;
  /** Told of each URL as its outcome is known, before the commit. */
  onOutcome?(url: string, outcome: string, isDocument: boolean): void;
}

export interface PublishPlatform extends Platform {
  /** `runPublishTask` from publish/publish.ts, with whatever the platform does around it. */
  publish(task: PublishTask): Promise<PublishTaskResult>;
}
