import type { Refusal } from '../../schema/refusals.ts';
import type { Settings } from '../../schema/settings.ts';
import type { Locator } from '../../storage/interfaces.ts';
import { validators } from '../../web/http/exchange.ts';
import type { Fetcher, FetchRequest, FetchResult } from '../../web/http/fetcher.ts';
import { LONGEST_WAIT_MS } from '../../web/politeness/limits.ts';
import { Postponed, WaitTooLong } from '../../web/politeness/pacer.ts';
import { PoliteClient } from '../../web/politeness/polite-client.ts';
import type { Robots } from '../../web/robots/robots.ts';
import { siteOf } from '../../web/urls.ts';
import { type Capture, FIELDS, packCapture } from '../analysis/capture.ts';
import type { LaneTable } from '../lane-state/lane-table.ts';
import type { Task } from '../protocol/leased-task.ts';
import type { CrawlPlatform } from '../protocol/platform.ts';
import type { TimeSlice } from '../protocol/time-slice.ts';
import type { TurnOutput } from '../protocol/turn-output.ts';
import { captureKey, importedCapture } from './imported.ts';
import { OutageWatch } from './outages.ts';
import { readFacts } from './page-facts.ts';
import type { Attempt, ResponseSource } from './source.ts';

export interface WebSourceOptions {
  task: Task<CrawlPlatform>;
  fetcher: Fetcher;
  slice: TimeSlice;
  table: LaneTable;
  output: TurnOutput;
  /** When an attempt that left no record may last have made requests. */
  unknownUntil?: number;
}

/** Answers from the web, or from an earlier collection where the server says that its copy still holds. */
export class WebSource implements ResponseSource {
  readonly #options: WebSourceOptions;
  readonly #client: PoliteClient;
  readonly #outages: OutageWatch;

  constructor(options: WebSourceOptions) {
    const { task, slice, table, output, unknownUntil } = options;
    const { clock } = task.platform;
    const { delay, fetchTimeout } = task.plan.settings;
    const send = (request: FetchRequest): Promise<FetchResult> => this.#send(request);
    this.#options = options;
    this.#client = new PoliteClient({
      clock,
      delay,
      send,
      unknownUntil,
      memory: table,
      longestWaitMs: LONGEST_WAIT_MS.crawl,
      horizon: slice.deadline,
      signal: slice.closing,
      onRobots: (exchange) => output.archive(exchange, 'evidence'),
    });
    this.#outages = new OutageWatch({
      clock,
      send,
      fetchTimeout,
      generation: task.plan.generation,
      client: this.#client,
      memory: table,
      isBlockPage: async (exchange) => (await readFacts(task, exchange))?.blocked ?? false,
    });
  }

  async fetch(request: FetchRequest, attempt: Attempt): Promise<Capture | Refusal> {
    const { task, table, output } = this.#options;
    const earlier =
      task.plan.since === undefined || attempt.isFresh
        ? undefined
        : await importedCapture(table, output, captureKey(request.url));
    const headers = { ...request.headers, ...(earlier && validators(earlier.exchange)) };
    const exchange = await this.#outages.fetch({ ...request, headers }, attempt);
    if ('outcome' in exchange) return exchange;
    if (!earlier || exchange.status !== 304) return { exchange, fields: {} };
    return { exchange: earlier.exchange, fields: { [FIELDS.notModified]: 'yes' } };
  }

  robotsOf(site: string): Promise<Robots | Refusal> {
    return this.#client.robotsOf(site);
  }

  async lendHost<T>(url: string, work: (robots: Robots) => Promise<T>): Promise<T | undefined> {
    const robots = await this.robotsOf(siteOf(url));
    if ('outcome' in robots) return undefined;
    return this.#client.pacer
      .run(url, robots.crawlDelayMs ?? 0, () => work(robots))
      .catch((error) => {
        if (error instanceof WaitTooLong) return undefined;
        throw error;
      });
  }

  repeatAfterFailure<T>(
    url: string,
    work: () => Promise<T>,
    hasFailed: (result: T) => boolean,
  ): Promise<T | undefined> {
    return this.#outages.repeatAfterFailure(url, work, hasFailed);
  }

  givenUp(site: string): Promise<Refusal | undefined> {
    return this.#outages.givenUp(site);
  }

  forgive(site: string): Promise<void> {
    return this.#outages.forgive(site);
  }

  store(capture: Capture): Locator {
    return this.#options.output.responses.append(packCapture(capture));
  }

  scriptMode(): Settings['js'] {
    const { render, js } = this.#options.task.plan.settings;
    return render === 'never' && js === 'auto' ? 'never' : js;
  }

  recordResource(url: string, row: Refusal): void {
    this.#options.output.addFetch(url, row);
  }

  hasExpired(time: number): boolean {
    return time <= this.#options.task.platform.clock.now();
  }

  /** A request that the turn's end cuts off is made again in the next. */
  async #send(request: FetchRequest): Promise<FetchResult> {
    const { slice, fetcher } = this.#options;
    const own = request.signal;
    const result = await slice.track((signal) =>
      fetcher.fetch({ ...request, signal: own ? AbortSignal.any([own, signal]) : signal }),
    );
    if (result.kind === 'failure' && result.reason === 'aborted' && !own?.aborted) throw new Postponed();
    return result;
  }
}
