/** Tells a host that is down from a URL that is broken, by asking again for a URL that worked. */
import type { Refusal } from '../../schema/refusals.ts';
import type { Clock } from '../../storage/interfaces.ts';
import { type KeyedMemory, keysOf, SharedWork } from '../../storage/keyed-memory.ts';
import { type Exchange, isServerError, isSuccess, validators } from '../../web/http/exchange.ts';
import type { FetchRequest } from '../../web/http/fetcher.ts';
import type { Denial, PoliteClient, PoliteOptions } from '../../web/politeness/polite-client.ts';
import { siteOf } from '../../web/urls.ts';
import type { FetchProgress } from '../lane-state/messages.ts';
import type { Attempt } from './source.ts';

interface HostHealth {
  /** The last page that worked, and how long it took. */
  witness?: Pick<FetchRequest, 'url' | 'headers'> & { ms: number };
  /** Set by a failure, until the witness answers. */
  doubt?: { polls: number; waitedMs: number; askedAt: number };
  /** A URL has run out of time while the host was up. */
  hasSlowUrls?: boolean;
  /** URLs in a row that answered 429 to every try. */
  rateLimited?: number;
  /** Every request gets this, until the crawl is reopened. */
  givenUp?: Refusal;
  /** The crawl's generation when the host was last asked. */
  generation?: number;
}

export interface OutageOptions {
  client: PoliteClient;
  send: PoliteOptions['send'];
  memory: KeyedMemory;
  clock: Clock;
  fetchTimeout: number;
  /** Rises each time that the crawl is reopened. */
  generation: number;
  /** Some block pages come with status 503, and no wait ends those. */
  isBlockPage(exchange: Exchange): Promise<boolean>;
}

export const LONGEST_OUTAGE_MS = 600_000;
const POLL_MS = { first: 1000, longest: 15_000 };
/** A longer gap between two polls means that the crawl was not running, and does not count as waiting. */
const LONGEST_GAP_MS = 120_000;
/** So that a URL which brings its own server down is not tried for ever. */
const MOST_OUTAGES_PER_URL = 3;
const MOST_RATE_LIMITED = 10;
/** Where some URLs hang, a first try gets this share of the time limit, or this many times what the witness took. */
const SHORT_TRY = { share: 1 / 6, times: 4 };

const FORGIVEN: HostHealth = { givenUp: undefined, rateLimited: undefined };

const workKey = keysOf<FetchProgress>('lending');
const healthKey = keysOf<HostHealth>('health');

/** Fetches through outages: a request waits while its host is down, and fails only if the host is up or stays down. */
export class OutageWatch {
  readonly #options: OutageOptions;
  readonly #work = new SharedWork();

  constructor(options: OutageOptions) {
    this.#options = options;
  }

  async fetch(request: FetchRequest, { kind, progress = {}, isAsset }: Attempt): Promise<Exchange | Refusal> {
    const { client, clock } = this.#options;
    const robots = await client.permit(request.url);
    if ('outcome' in robots) return isUnreached(robots) ? { ...robots, firstContact: true } : robots;
    const health = await this.#healthOf(siteOf(request.url));
    for (;;) {
      if (health.doubt && (await this.#awaitHost(health, request))) startOver(progress);
      if (health.givenUp) return health.givenUp;
      if (progress.failure) {
        health.hasSlowUrls ||= progress.failure.outcome === 'timeout';
        return progress.failure;
      }
      let ms = 0;
      const send: PoliteOptions['send'] = async (sent) => {
        const began = clock.now();
        const answer = await (kind === 'page' && health.hasSlowUrls
          ? this.#sendBriefly(sent, health)
          : this.#options.send(sent));
        ms = clock.now() - began;
        return answer;
      };
      const result = await client.fetch(request, progress, send, isAsset);
      const failure = await this.#failureOf(result);
      if (!failure) {
        noteAnswer(health, kind, result, { headers: request.headers, ms });
        // The host has answered, but its next try may be quicker.
        if ('truncated' in result && result.truncated === 'time') progress.failures = 1;
        return result;
      }
      if (!this.#doubtHost(health, progress)) return result;
      if (!deservesSecondTry(kind, failure)) progress.failure = failure;
    }
  }

  /** For work that makes requests of its own. Where one failed, the work is done again once the host is up. */
  async repeatAfterFailure<T>(
    url: string,
    work: () => Promise<T>,
    hasFailed: (result: T) => boolean,
  ): Promise<T | undefined> {
    const { memory } = this.#options;
    const health = await this.#healthOf(siteOf(url));
    const progress = (await memory.get(workKey(url))) ?? {};
    for (;;) {
      if (health.doubt && (await this.#awaitHost(health, { url }))) startOver(progress);
      if (health.givenUp) return undefined;
      const result = await work();
      if (!hasFailed(result) || !this.#doubtHost(health, progress)) return result;
      memory.set(workKey(url), progress);
    }
  }

  async givenUp(site: string): Promise<Refusal | undefined> {
    const refusal = (await this.#options.memory.get(healthKey(site)))?.givenUp;
    // A page's row takes the status of its own response, which was no error.
    return refusal?.outcome === 'http_error' ? { outcome: 'network_error', detail: refusal.detail } : refusal;
  }

  /** Gives a site that has failed a new start. */
  async forgive(site: string): Promise<void> {
    await this.#options.client.forgetRobotsFailure(site);
    Object.assign(await this.#healthOf(site), FORGIVEN);
  }

  /** Counts a failure, and says whether it is the first, which the host may be to blame for. */
  #doubtHost(health: HostHealth, progress: FetchProgress): boolean {
    progress.failures = (progress.failures ?? 0) + 1;
    if (progress.failures > 1) return false;
    health.doubt ??= { polls: 0, waitedMs: 0, askedAt: this.#options.clock.now() };
    return true;
  }

  /** Asks for the witness until it answers or the host is given up. Says whether the host was down. */
  #awaitHost(health: HostHealth, { url, cookies }: FetchRequest): Promise<boolean> {
    const { client, clock } = this.#options;
    const { url: known = `${siteOf(url)}/robots.txt`, headers } = health.witness ?? {};
    const witness = { url: known, headers, cookies, wanted: isRefusing };
    return this.#work.once(siteOf(url), async () => {
      for (let { doubt } = health; doubt; { doubt } = health) {
        const failure = await this.#failureOf(await client.fetch(witness));
        doubt.waitedMs += Math.min(clock.now() - doubt.askedAt, LONGEST_GAP_MS);
        doubt.askedAt = clock.now();
        if (!failure || doubt.waitedMs >= LONGEST_OUTAGE_MS) {
          health.doubt = undefined;
          health.givenUp = failure && downForGood(failure);
          return doubt.polls > 0;
        }
        await client.pacer.pause(url, Math.min(POLL_MS.first * 2 ** doubt.polls++, POLL_MS.longest));
      }
      return false;
    });
  }

  async #sendBriefly(request: FetchRequest, { witness }: HostHealth): ReturnType<PoliteOptions['send']> {
    const { send, clock, fetchTimeout } = this.#options;
    const ms = Math.ceil(Math.max(fetchTimeout * SHORT_TRY.share, (witness?.ms ?? 0) * SHORT_TRY.times));
    const [late, done] = [new AbortController(), new AbortController()];
    void clock.sleep(ms, done.signal).then(() => late.abort());
    const result = await send({ ...request, signal: late.signal }).finally(() => done.abort());
    const isLate = result.kind === 'failure' && result.reason === 'aborted';
    return isLate ? { kind: 'failure', reason: 'timeout', detail: `no answer within ${ms} ms` } : result;
  }

  /** The failure, if the result is one that an outage would explain. */
  async #failureOf(result: Exchange | Denial): Promise<Refusal | undefined> {
    if ('outcome' in result) return result.reason && result.reason !== 'address_refused' ? result : undefined;
    const { status, truncated } = result;
    if (!isServerError(status))
      return truncated === 'disconnect' ? { outcome: 'truncated', status } : undefined;
    return status === 503 && (await this.#options.isBlockPage(result))
      ? undefined
      : { outcome: 'http_error', status };
  }

  #healthOf(site: string): Promise<HostHealth> {
    const { memory, generation } = this.#options;
    return this.#work.once(healthKey(site), async () => {
      const health = (await memory.get(healthKey(site))) ?? {};
      // A host that was given up over its sitemap has no failed URL for whose sake it would be forgiven.
      if (health.generation !== generation) Object.assign(health, FORGIVEN, { generation });
      memory.set(healthKey(site), health);
      return health;
    });
  }
}

/** Whether a URL is asked for again at once, if its host turns out to be up. */
function deservesSecondTry(kind: Attempt['kind'], { outcome }: Refusal): boolean {
  // What a page needs gets no later try, and a response that broke off is of use only as a response.
  if (kind === 'resource' || outcome === 'truncated') return true;
  return kind !== 'last' && outcome !== 'timeout';
}

function isUnreached({ outcome, reason }: Denial): boolean {
  return reason !== 'tls' && ['network_error', 'timeout', 'robots_unreachable'].includes(outcome);
}

/** The failures so far were the host's, and not the URL's. */
function startOver(progress: FetchProgress): void {
  progress.outages = (progress.outages ?? 0) + 1;
  progress.failure = undefined;
  if (progress.outages < MOST_OUTAGES_PER_URL) progress.failures = undefined;
}

function noteAnswer(
  health: HostHealth,
  kind: Attempt['kind'],
  result: Exchange | Denial,
  { headers, ms }: Omit<NonNullable<HostHealth['witness']>, 'url'>,
): void {
  if ('outcome' in result) return;
  const isPage = kind === 'page' || kind === 'last';
  if (isPage && !result.truncated && (isSuccess(result) || result.status === 304))
    health.witness = { url: result.url, headers: result.status === 304 ? headers : validators(result), ms };
  health.rateLimited = result.status === 429 ? (health.rateLimited ?? 0) + 1 : undefined;
  if (health.rateLimited === MOST_RATE_LIMITED) {
    const detail = `not tried, after ${MOST_RATE_LIMITED} URLs in a row kept answering 429`;
    health.givenUp = { outcome: 'rate_limited', detail };
  }
}

/** The witness's body is of no use, except to tell a block page. */
function isRefusing(status: number): boolean {
  return status === 503;
}

function downForGood({ outcome, status, detail }: Refusal): Refusal {
  return {
    outcome: outcome === 'truncated' ? 'network_error' : outcome,
    status,
    detail: `the host was down for ${LONGEST_OUTAGE_MS / 60_000} minutes: ${detail ?? `status ${status}`}`,
  };
}
