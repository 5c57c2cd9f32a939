import type { Refusal } from '../../schema/refusals.ts';
import type { Settings } from '../../schema/settings.ts';
import type { Locator } from '../../storage/interfaces.ts';
import type { FetchRequest } from '../../web/http/fetcher.ts';
import type { Robots } from '../../web/robots/robots.ts';
import type { Capture } from '../analysis/capture.ts';
import type { FetchProgress } from '../lane-state/messages.ts';

export interface Attempt {
  /**
   * `page`: one that is tried again later if it fails now. `last`: a page that is having such a try.
   * `resource`: something that is needed now, such as a stylesheet. `optional`: something that may well not exist.
   */
  kind: 'page' | 'last' | 'resource' | 'optional';
  progress?: FetchProgress;
  /** A part of a page, which waits for only a share of the delay. */
  isAsset?: boolean;
  /** No earlier collection may stand in for the body. */
  isFresh?: boolean;
}

/** Where a turn's responses come from: the web for a crawl, and archives for a build. */
export interface ResponseSource {
  /** Follows no redirect. Rejects with `Postponed` when the answer has to wait for a later turn. */
  fetch(request: FetchRequest, attempt: Attempt): Promise<Capture | Refusal>;
  robotsOf(site: string): Promise<Robots | Refusal>;
  /** Gives `work` the URL's host to itself, for requests of its own. Gives nothing if the host cannot be asked. */
  lendHost<T>(url: string, work: (robots: Robots) => Promise<T>): Promise<T | undefined>;
  /** The outcome for a fetched page that needs more from its site, if that stayed down for too long or kept refusing. */
  givenUp(site: string): Promise<Refusal | undefined>;
  /** Forgets that a site has failed, so that the next request asks it again. */
  forgive(site: string): Promise<void>;
  /** Does `work` again, once its host is up, if its own requests failed. Gives nothing if the host stays down. */
  repeatAfterFailure<T>(
    url: string,
    work: () => Promise<T>,
    hasFailed: (result: T) => boolean,
  ): Promise<T | undefined>;
  /** Stores a response for a later turn, unless `fetch` gives it again at no cost. */
  store(capture: Capture): Locator | undefined;
  /** When this page's scripts run. */
  scriptMode(capture: Capture): Settings['js'];
  /** Records what became of a URL that is no page, unless the source has a row for it already. */
  recordResource(url: string, row: Refusal): void;
  /** Whether something that was good until this time no longer holds for these responses. */
  hasExpired(time: number): boolean;
}
