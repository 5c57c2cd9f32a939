import type { NetworkSettings } from '../../schema/settings.ts';
import type { Clock, ObjectStore } from '../../storage/interfaces.ts';
import type { DialOptions } from '../../web/http/dialer.ts';
import type { Extensions } from '../plan/extensions.ts';
import type { Profile } from '../plan/profile.ts';
import type { ChainReply, ChainRequest } from './browser-call.ts';

/** A place between two rows of a source. */
export type Bookmark = string;

export function isBookmark(item: unknown): item is Bookmark {
  return typeof item === 'string';
}

/** What a query needs from the place where it runs. */
export interface QueryHost {
  clock: Clock;
  /** This run's checkpoint, spilled rows and uncached pages. The host deletes it afterwards. */
  work: ObjectStore;
  /** The page cache, which queries share. */
  cache: ObjectStore;
  /** Gets the rows, under rows/. */
  output: ObjectStore;
  /** Keeps a file for the user, under pages/ or failures/, and says where it is. */
  save(key: string, bytes: Uint8Array): Promise<string>;
  network: NetworkSettings;
  access?: Omit<DialOptions, 'network'>;
  /** Runs one whole chain in a browser. It rejects only for a fault that is not the chain's. */
  browser(request: ChainRequest): Promise<ChainReply>;
  /** Reads an s3:// or file: URL, or a path. It throws `InputError` for one that the query may not read. */
  readLocation(location: string): AsyncIterable<Uint8Array>;
  /** A host whose slices end puts bookmarks between the rows, and goes on `from` one. */
  sql(collection: string, query: string, from?: Bookmark): AsyncIterable<Record<string, unknown> | Bookmark>;
  extensions: Extensions;
  secret(name: string): string | undefined;
  /** Of the file that the rows are going to replace, if there is one. */
  replacedProfile?(): Promise<Profile | undefined>;
  /** Starts again where the checkpoint is that of a run which has long stood still. */
  dropsOldRuns?: boolean;
  notify?(message: string): void;
  /** Asks the run to write a checkpoint and return. */
  signal?: AbortSignal;
}

export interface Metrics {
  rows: number;
  pagesFromWeb: number;
  pagesFromCache: number;
  /** Tries of an action or a chain that failed, whether or not a later one succeeded. */
  failures: number;
  /** Chains that robots.txt or the address guard did not let run. */
  refusals: number;
  /** Each chain that needs a browser gets a fresh one. */
  browsersStarted: number;
}

export function noMetrics(): Metrics {
  return { rows: 0, pagesFromWeb: 0, pagesFromCache: 0, failures: 0, refusals: 0, browsersStarted: 0 };
}
