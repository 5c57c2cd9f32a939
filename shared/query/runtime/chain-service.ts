import pLimit from 'p-limit';
import { normalizeUrl, siteOf } from '../../web/urls.ts';
import { fromReply } from '../actions/browser-call.ts';
import { runChain } from '../actions/chain.ts';
import type { ChainResult, Evidence } from '../actions/chain-result.ts';
import type { Metrics, QueryHost } from '../actions/host.ts';
import type { PolitenessRules, QueryClient } from '../actions/query-client.ts';
import { backoffMs, type ChainContext, Session } from '../actions/session.ts';
import { isLocal } from '../actions/web-actions.ts';
import { type Findings, noteGap } from '../checks/findings.ts';
import { needsBrowser, plainUrlOf } from '../functions/interpolation.ts';
import type { PageStore } from '../io/page-store.ts';
import type { Redaction } from '../io/redaction.ts';
import { extensionFor } from '../io/saved-pages.ts';
import type { SpillMap } from '../io/spill.ts';
import { ActionError, mayPass } from '../plan/errors.ts';
import type { Action } from '../plan/plan.ts';
import { actionsIn, literalOf } from '../plan/plan-walks.ts';
import { digestOf, formatOfPage, type Page } from '../values/documents.ts';
import { linkedFrom } from '../values/response-headers.ts';
import { type PageRef, toText } from '../values/values.ts';
import { type ChainCall, CookieJars, type JarParts } from './cookie-jars.ts';

const BROWSERS_AT_ONCE = 4;
const MAX_EVIDENCE = 100;
const MAX_NOTICES = 20;

export interface ServiceParts {
  host: QueryHost;
  client: QueryClient;
  store: PageStore;
  redaction: Redaction;
  /** Remembers the chains of this run. */
  memory: SpillMap;
  metrics: Metrics;
  findings: Findings;
  retries: number;
  /** Whether the plan has any way to go from a page to the next. */
  turnsPages: boolean;
  run: JarParts['run'];
}

/** A chain's pages, and the ID of the cookies that it left. */
export interface Fetched {
  pages: PageRef[];
  jar?: string;
}

type ChainStart = Pick<ChainContext, 'jar' | 'earlier' | 'loginPageFault'>;

/** Gives the pages of an interpolated chain: from this run, from the cache, or by running it. */
export class ChainService {
  readonly #parts: ServiceParts;
  readonly #running = new Map<string, Promise<Fetched>>();
  readonly #jars: CookieJars;
  readonly #browsers = pLimit(BROWSERS_AT_ONCE);
  readonly #writes = new Set<Promise<unknown>>();
  #evidenceKept = 0;
  #notices = 0;

  constructor(parts: ServiceParts) {
    this.#parts = parts;
    this.#jars = new CookieJars({
      ...parts,
      runAgain: (chain, jar) => this.#runWithRetries(chain, { jar }),
      notify: (message) => this.notify(message),
    });
  }

  /** Equal for chains that ask for the same thing. */
  identify(chain: readonly Action[]): string {
    const url = plainUrlOf(chain);
    return url ? digestOf(this.#parts.redaction.hide(url)) : this.#digest(chain);
  }

  /** Rejects with `ActionError` when the chain has failed for good. */
  pagesOf(call: ChainCall, isWide: boolean): Promise<Fetched> {
    const digest = this.#digest(call.chain, this.#jars.labelOf(call.jar)?.name);
    if (!isWide) return this.#obtain(call, digest, false);
    const { memory } = this.#parts;
    const known = memory.get(`chain ${digest}`);
    if (known) return Promise.resolve({ pages: JSON.parse(known), jar: memory.get(`left by ${digest}`) });
    const running =
      this.#running.get(digest) ??
      this.#obtain(call, digest, true).then((fetched) => {
        memory.add(`chain ${digest}`, JSON.stringify(fetched.pages));
        if (fetched.jar) memory.add(`left by ${digest}`, fetched.jar);
        this.#running.delete(digest);
        return fetched;
      });
    this.#running.set(digest, running);
    return running;
  }

  isLoggedIn(jar: string | undefined): boolean {
    return this.#jars.labelOf(jar)?.login !== undefined;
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

  #digest(chain: readonly Action[], jarName = ''): string {
    return digestOf(this.#secretOf(chain) + jarName);
  }

  #secretOf(chain: readonly Action[]): string {
    return this.#parts.redaction.account + JSON.stringify(chain);
  }

  async #obtain(call: ChainCall, digest: string, isWide: boolean): Promise<Fetched> {
    const { store } = this.#parts;
    const urls = urlsIn(call.chain);
    const secret = this.#secretOf(call.chain);
    const earlier = urls.some(isLocal) ? undefined : await store.newest(digest, isWide);
    if (earlier && (await store.serves(earlier, digest, secret))) {
      const { jar, notices = [], gaps } = await store.get(earlier, secret);
      this.#noteGaps(gaps);
      for (const notice of notices) this.#notifySparingly(notice);
      const pages = await this.#refsTo(earlier, call.chain, digest, 'pagesFromCache');
      return { pages, jar: this.#jars.keepLabel(call, digest, jar) };
    }
    if (store.isOffline && !urls.every(isLocal))
      return { pages: await this.#missing(call.chain, digest), jar: call.jar };
    return this.#fetch(call, digest, earlier);
  }

  async #fetch(call: ChainCall, digest: string, earlierKey: string | undefined): Promise<Fetched> {
    const { store, redaction } = this.#parts;
    const secret = this.#secretOf(call.chain);
    // The earlier copy only saves a download, so one that is damaged or has just been pruned is done without.
    const earlier = earlierKey ? await store.get(earlierKey, secret).catch(() => undefined) : undefined;
    const [given, result] = await this.#jars.lend(
      call,
      async (jar) =>
        [
          jar,
          await this.#runWithRetries(call.chain, {
            jar,
            earlier: earlier?.pages,
            loginPageFault: call.loginPageFault,
          }),
        ] as const,
    );
    const { pages, failure, isCacheable, notices, gaps, tokens = [] } = result;
    if (failure) {
      this.refuse(failure.message);
      await this.#write(() => store.putRefusal(digest, failure.message));
      return { pages: [], jar: call.jar };
    }
    this.#noteGaps(gaps);
    const jar = this.#jars.keep(call, digest, given, result);
    const stored = {
      pages,
      isCacheable,
      notices,
      gaps,
      tokens: redaction.sealTokens(secret, tokens),
      jar: jar === call.jar ? undefined : this.#jars.labelOf(jar),
    };
    const key = await this.#write(() =>
      store.put(digest, stored, urlsIn(call.chain).some(isLocal) ? 'run' : 'cache'),
    );
    return { pages: await this.#refsTo(key, call.chain, digest, 'pagesFromWeb'), jar };
  }

  async #refsTo(
    key: string,
    chain: readonly Action[],
    digest: string,
    count: 'pagesFromWeb' | 'pagesFromCache',
  ): Promise<PageRef[]> {
    const { pages } = await this.#parts.store.get(key);
    this.#parts.metrics[count] += pages.filter(({ error }) => !error).length;
    if (!this.#parts.turnsPages) for (const page of pages) this.#noteNextPage(page);
    const asked = this.identify(chain);
    const isPlain = plainUrlOf(chain) !== undefined && pages.length === 1;
    return pages.map(({ uri, alias }, index) => ({
      key,
      index,
      uri,
      alias,
      asked,
      id: digestOf(isPlain ? uri : `${digest} ${index}`),
    }));
  }

  #noteGaps(gaps: string[] = []): void {
    for (const gap of gaps) noteGap(this.#parts.findings, this.#parts.redaction.hide(gap));
  }

  #noteNextPage(page: Page): void {
    if (
      linkedFrom(page, 'next') &&
      formatOfPage(page) === 'json' &&
      this.#parts.memory.add('warned of a next page')
    )
      this.notify(`${page.uri} names a next page in its Link header, which paginate() would follow`);
  }

  /** A chain in `try` gets an error page. */
  async #missing(chain: readonly Action[], digest: string): Promise<PageRef[]> {
    const { store, redaction } = this.#parts;
    const refusal = await store.findRefusal(digest);
    if (refusal !== undefined) {
      this.refuse(refusal);
      return [];
    }
    const [uri = 'about:blank'] = urlsIn(chain);
    const error = `${uri} is not in the cache, and the query is offline`;
    if (chain.some(({ action }) => action !== 'try'))
      throw new ActionError('permanent', redaction.hide(error));
    const pages = [{ uri, error, body: new Uint8Array() }];
    const key = await this.#write(() => store.put(digest, { pages, isCacheable: false }, 'run'));
    return this.#refsTo(key, chain, digest, 'pagesFromCache');
  }

  /** The only failure that it gives is a refusal. */
  async #runWithRetries(chain: readonly Action[], start: ChainStart): Promise<ChainResult> {
    const { host, client, redaction, metrics, retries } = this.#parts;
    for (let tries = 1; ; tries++) {
      const result = await this.#run(chain, start);
      client.signal.throwIfAborted();
      redaction.learn(result.tokens);
      metrics.failures += result.failures;
      if (!result.failure || !mayPass(result.failure.fault) || tries > retries)
        return this.#reported(chain, result, tries);
      await host.clock.sleep(backoffMs(tries), client.signal);
    }
  }

  async #reported(chain: readonly Action[], result: ChainResult, tries: number): Promise<ChainResult> {
    const { failure, notices } = result;
    const evidence = result.evidence.at(-1);
    for (const notice of notices) this.#notifySparingly(notice);
    const isFatal = failure && failure.fault !== 'refused';
    const kept = isFatal || this.#evidenceKept < MAX_EVIDENCE ? await this.#keep(evidence, chain) : '';
    if (failure?.fault === 'login') this.#jars.noteLostLogin();
    if (isFatal) {
      const message = this.#parts.redaction.hide(`${failure.message}${tries > 1 ? ` (${tries} tries)` : ''}`);
      throw new ActionError('permanent', message + kept);
    }
    if (kept) this.#notifySparingly(`${evidence?.message}${kept}`);
    return result;
  }

  #notifySparingly(message: string): void {
    if (++this.#notices <= MAX_NOTICES) this.notify(message);
    else if (this.#notices === MAX_NOTICES + 1)
      this.notify('further notices about single pages are left out');
  }

  async #keep(evidence: Evidence | undefined, chain: readonly Action[]): Promise<string> {
    if (!evidence) return '';
    const digest = this.#digest(chain);
    const { host, redaction } = this.#parts;
    this.#evidenceKept++;
    const saves = evidence.pages.map((page) =>
      this.#write(() =>
        host.save(`failures/${digest.slice(0, 12)}.${extensionFor(page)}`, redaction.strip(page.body)),
      ),
    );
    return `; see ${(await Promise.all(saves)).join(' and ')}`;
  }

  #run(chain: readonly Action[], start: ChainStart): Promise<ChainResult> {
    const { host, client } = this.#parts;
    if (needsBrowser(chain, host.extensions)) return this.#runInBrowser(chain, start);
    const readLocation = (location: string): AsyncIterable<Uint8Array> => host.readLocation(location);
    return runChain(chain, new Session({ client, extensions: host.extensions, readLocation, ...start }));
  }

  /** The browser paces itself, so it is lent the turn of each host that the chain names. */
  async #runInBrowser(chain: readonly Action[], { jar, loginPageFault }: ChainStart): Promise<ChainResult> {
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
          jar,
          loginPageFault,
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
