import type { CrawlStatus } from '../../crawl/protocol/status.ts';
import type { SettingsInput } from '../../schema/settings.ts';
import type { Clock } from '../../storage/interfaces.ts';
import type { FetcherOptions } from '../../web/http/fetcher.ts';
import type { Secrets } from '../../web/http/secrets.ts';

export interface FolderOptions {
  out: string;
  settings?: SettingsInput;
  /** A file that exports the user's extractors. */
  extensions?: string;
  /** Threads that analyse pages. */
  workers?: number;
  /** Commits what is under way and returns; the same call resumes. */
  signal?: AbortSignal;
  /** At the start, and after each step. */
  onStatus?(status: CrawlStatus): void;
  onOutcome?(url: string, outcome: string, isDocument: boolean): void;
}

export interface LocalCrawlOptions extends FolderOptions, Pick<FetcherOptions, 'resolver' | 'connector'> {
  /** Normalized. */
  seeds: string[];
  /** Used for this run, and never stored. */
  secrets?: Secrets;
  since?: string;
  clock?: Clock;
}
