import pLimit from 'p-limit';
import { normalizeUrl, siteOf } from '../../web/urls.ts';
import { fromReply } from '../actions/browser-call.ts';
import { type ChainResult, runChain } from '../actions/chain.ts';
import type { Metrics, QueryHost } from '../actions/host.ts';
import type { PoliteClient, PolitenessRules } from '../actions/polite-client.ts';
import { backoffMs, type Evidence, Session } from '../actions/session.ts';
import { isLocal } from '../actions/web-actions.ts';
import { needsBrowser, plainUrlOf } from '../functions/interpolation.ts';
import type { PageStore } from '../io/page-store.ts';
import type { Redaction } from '../io/redaction.ts';
import { extensionFor } from '../io/saved-pages.ts';
import type { SpillMap } from '../io/spill.ts';
import { ActionError, mayPass } from '../plan/errors.ts';
import type { Action } from '../plan/plan.ts';
import { actionsIn, literalOf } from '../plan/plan-walks.ts';
import { digestOf } from '../values/documents.ts';
import { type PageRef, toText } from '../values/values.ts';

const BROWSERS_AT_ONCE = 4;
const MAX_EVIDENCE = 100;
const MAX_NOTICES = 20;

export interface ServiceParts {
  host: QueryHost;
  client: PoliteClient;
  store: PageStore;
  redaction: Redaction;
  /** Remembers the chains of this run. */
  memory: SpillMap;
  metrics: Metrics;
  retries: number;
}

/** Gives the pages of an interpolated chain: from this run, from the cache, or by running it. */
export class ChainService {
  readonly #parts: ServiceParts;
  readonly #running = new Map<string, Promise<PageRef[]>>();
  readonly #browsers = pLimit(BROWSERS_AT_ONCE);
  readonly #writes = new Set<Promise<unknown>>();
  #evidenceKept = 0;

  constructor(parts: ServiceParts) {
    this.#parts = parts;
  }

  /** Equal for chains that ask for the same thing. */
  identify(chain: readonly Action[]): string {
    const url = plainUrlOf(chain);
    return url ? digestOf(this.#parts.redaction.hide(url)) : this.#digest(chain);
  }

  /** Rejects with `ActionError` when the chain has failed for good. */
  pagesOf(chain: readonly Action[], isWide: boolean): Promise<PageRef[]> {
    const digest = this.#digest(chain);
    if (!isWide) return this.#obtain(chain, digest, false);
    const { memory } = this.#parts;
    const known = memory.get(`chain ${digest}`);
    if (known) return Promise.resolve(JSON.parse(known));
    const running =
      this.#running.get(digest) ??
      this.#obtain(chain, digest, true).then((refs) => {
        memory.add(`chain ${digest}`, JSON.stringify(refs));
        this.#running.delete(digest);
        return refs;
      });
    this.#running.set(digest, running);
    return running;
  }

  refuse(reason: string): void {
    if (++this.#parts.metrics.refusals <= MAX_NOTICES) this.notify(`no page: ${reason}`);
  }

  notify(message: string): void {
    this.#parts.host.notify?.(message);
  }

  /** Waits for writes under way. None starts once the client is closed, so nothing writes after the slice. */
  async drain(): Promise<void> {
    await Promise.allSettled(this.#writes);
  }

  #write<T>(write: () => Promise<T>): Promise<T> {
    this.#parts.client.signal.throwIfAborted();
    const written = write().finally(() => this.#writes.delete(written));
    this.#writes.add(written);
    return written;
  }

  #digest(chain: readonly Action[]): string {
    return digestOf(this.#parts.redaction.account + JSON.stringify(chain));
  }

  async #obtain(chain: readonly Action[], digest: string, isWide: boolean): Promise<PageRef[]> {
    const { store, metrics } = this.#parts;
    const readsLocally = urlsIn(chain).some(isLocal);
    let key = readsLocally ? undefined : await store.find(digest, isWide);
    const isCached = key !== undefined;
    if (!key) {
      if (store.isOffline && !urlsIn(chain).every(isLocal)) return this.#missing(chain, digest);
      const { pages, failure, isCacheable } = await this.#runWithRetries(chain, digest);
      if (failure) {
        this.refuse(failure.message);
        await this.#write(() => store.putRefusal(digest, failure.message));
        return [];
      }
      key = await this.#write(() => store.put(digest, pages, isCacheable && !readsLocally));
    }
    const pages = await store.get(key);
    metrics[isCached ? 'pagesFromCache' : 'pagesFromWeb'] += pages.filter(({ error }) => !error).length;
    return this.#refsTo(key, chain, digest);
  }

  async #refsTo(key: string, chain: readonly Action[], digest: string): Promise<PageRef[]> {
    const pages = await this.#parts.store.get(key);
    const asked = this.identify(chain);
    const isPlain = asked !== digest && pages.length === 1;
    return pages.map(({ uri, alias }, index) => ({
      key,
      index,
      uri,
      alias,
      asked,
      id: digestOf(isPlain ? uri : `${digest} ${index}`),
    }));
  }

  /** Errors are not cached, so the error page of a chain in `try` is made anew. */
  async #missing(chain: readonly Action[], digest: string): Promise<PageRef[]> {
    const refusal = await this.#parts.store.findRefusal(digest);
    if (refusal !== undefined) {
      this.refuse(refusal);
      return [];
    }
    const [uri = 'about:blank'] = urlsIn(chain);
    const error = `${uri} is not in the cache, and the query is offline`;
    if (chain.some(({ action }) => action !== 'try'))
      throw new ActionError('permanent', this.#parts.redaction.hide(error));
    const key = await this.#write(() =>
      this.#parts.store.put(digest, [{ uri, error, body: new Uint8Array() }], false),
    );
    return this.#refsTo(key, chain, digest);
  }

  /** The only failure that it gives is a refusal. */
  async #runWithRetries(chain: readonly Action[], digest: string): Promise<ChainResult> {
    const { host, client, metrics, retries, redaction } = this.#parts;
    for (let tries = 1; ; tries++) {
      const result = await this.#run(chain);
      client.signal.throwIfAborted();
      metrics.failures += result.failures;
      const { failure } = result;
      if (failure && mayPass(failure.fault) && tries <= retries) {
        await host.clock.sleep(backoffMs(tries), client.signal);
        continue;
      }
      for (const notice of result.notices) this.notify(notice);
      const isFatal = failure && failure.fault !== 'refused';
      const kept =
        isFatal || this.#evidenceKept < MAX_EVIDENCE ? await this.#keep(result.evidence.at(-1), digest) : '';
      if (isFatal)
        throw new ActionError(
          'permanent',
          redaction.hide(`${failure.message}${tries > 1 ? ` (${tries} tries)` : ''}`) + kept,
        );
      if (kept && this.#evidenceKept <= MAX_NOTICES) this.notify(`${result.evidence.at(-1)?.message}${kept}`);
      return result;
    }
  }

  async #keep(evidence: Evidence | undefined, digest: string): Promise<string> {
    if (!evidence) return '';
    const { host, redaction } = this.#parts;
    this.#evidenceKept++;
    const saves = evidence.pages.map((page) =>
      this.#write(() =>
        host.save(`failures/${digest.slice(0, 12)}.${extensionFor(page)}`, redaction.strip(page.body)),
      ),
    );
    return `; see ${(await Promise.all(saves)).join(' and ')}`;
  }

  #run(chain: readonly Action[]): Promise<ChainResult> {
    const { host, client } = this.#parts;
    if (needsBrowser(chain, host.extensions)) return this.#runInBrowser(chain);
    const readLocation = (location: string): AsyncIterable<Uint8Array> => host.readLocation(location);
    return runChain(chain, new Session({ client, extensions: host.extensions, readLocation }));
  }

  /** The browser paces itself, so it is lent the turn of each host that the chain names. */
  async #runInBrowser(chain: readonly Action[]): Promise<ChainResult> {
    const { host, client, metrics } = this.#parts;
    const urls = urlsIn(chain).flatMap((url) => normalizeUrl(url) ?? []);
    const robots: PolitenessRules['robots'] = [];
    for (const site of new Set(urls.map(siteOf))) {
      // Rules that cannot be had now are asked for again in the chain, where `try` can catch the failure.
      await client.robotsOf(`${site}/`).then(
        (rules) => robots.push([site, rules]),
        () => {},
      );
    }
    const { resolver: _resolver, connector: _connector, ...network } = client.options;
    let call = (): Promise<ChainResult> =>
      this.#browsers(async () => {
        client.signal.throwIfAborted();
        metrics.browsersStarted++;
        const reply = await host.browser({
          chain: [...chain],
          network,
          politeness: { robots, paces: client.paces() },
        });
        client.learn(reply.paces);
        return fromReply(reply);
      });
    // Turns are always taken in one order, so that two chains never wait for each other.
    const hosts = new Map(urls.map((url) => [new URL(url).host, url]));
    for (const [, url] of [...hosts].sort()) {
      const inner = call;
      const { crawlDelayMs } = new Map(robots).get(siteOf(url)) ?? {};
      call = (): Promise<ChainResult> => client.inTurn(url, crawlDelayMs, inner);
    }
    return call();
  }
}

function urlsIn(chain: readonly Action[]): string[] {
  return actionsIn(chain).flatMap((action) => ('url' in action ? [toText(literalOf(action.url))] : []));
}
