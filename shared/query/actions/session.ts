import { CookieJar } from 'tough-cookie';
import type { ChainTab } from '../../browser/actions/chain-tab.ts';
import { collectCookies } from '../../browser/scripts/script-cookies.ts';
import { evaluate } from '../functions/evaluation.ts';
import { ActionError, type Fault } from '../plan/errors.ts';
import type { Extensions } from '../plan/extensions.ts';
import type { Expression } from '../plan/plan.ts';
import { type Login, type Page, parsePage } from '../values/documents.ts';
import { holds, type PageNode, type Value } from '../values/values.ts';
import type { Evidence, Jar } from './chain-result.ts';
import type { HttpRequest, Requester } from './http-requests.ts';
import type { Activity, QueryClient } from './query-client.ts';

const TIMEOUT_MS = 60_000;
const TICK_MS = 50;

export interface ChainContext {
  client: QueryClient;
  extensions: Extensions;
  /** Absent where the chain may read no file and no bucket. */
  readLocation?(location: string): AsyncIterable<Uint8Array>;
  /** What the row's earlier chains left. */
  jar?: Jar;
  /** The chain's pages of an earlier run, which the site may say are still current. */
  earlier?: Page[];
  /** What a login page in place of another is. Absent where the query may yet log in. */
  loginPageFault?: Fault;
}

/** The state of one chain. */
export class Session implements Requester {
  readonly client: QueryClient;
  readonly context: ChainContext;
  readonly activity: Activity = { waiting: 0, sending: 0 };
  readonly exported: Page[] = [];
  readonly notices: string[] = [];
  readonly gaps: string[] = [];
  readonly tokens: string[] = [];
  readonly evidence: Evidence[] = [];
  cookies: CookieJar;
  login?: Login;
  /** How far this chain has got with a login of its own. */
  loginStep?: 'typed' | 'sent' | 'made';
  hasPosted = false;
  failures = 0;
  isCacheable = true;
  /** The last page that came by plain HTTP. Once the browser acts, its page is the current one instead. */
  fetched?: { page: Page; request?: HttpRequest };
  browserTab?: ChainTab;
  #interim?: Page;
  readonly #parsed = new WeakMap<Page, Promise<PageNode>>();

  constructor(context: ChainContext) {
    this.context = context;
    this.client = context.client;
    this.cookies = context.jar ? CookieJar.deserializeSync(context.jar.cookies) : new CookieJar();
    this.login = context.jar?.login;
  }

  /** A URL that gave several pages depends on more than itself. */
  earlierCopy(url: string): Page | undefined {
    const copies = this.context.earlier?.filter(({ uri, base = uri }) => base === url) ?? [];
    return copies.length === 1 ? copies[0] : undefined;
  }

  async jar(): Promise<Jar> {
    const tab = this.browserTab?.page;
    return { cookies: await (tab ? collectCookies(tab) : this.cookies.serialize()), login: this.login };
  }

  get tab(): ChainTab {
    if (!this.browserTab)
      throw new ActionError('permanent', 'this action needs a browser; define it with browser: true');
    return this.browserTab;
  }

  async currentPage(): Promise<Page> {
    if (this.fetched) return this.fetched.page;
    if (!this.browserTab) throw new ActionError('permanent', 'the chain has no page yet');
    return this.#pageOfTab('text/html; charset=utf-8', Buffer.from(await this.tab.html()));
  }

  async screenshot(): Promise<Page> {
    return this.#pageOfTab('image/png', await this.tab.screenshot());
  }

  parse(page: Page): Promise<PageNode> {
    const parsed = this.#parsed.get(page) ?? parsePage(page);
    this.#parsed.set(page, parsed);
    return parsed;
  }

  async evaluate(expression: Expression, page: Page): Promise<Value> {
    const pages = [{ node: await this.parse(page) }];
    return evaluate(expression, { values: {}, pages, pivot: null, extensions: this.context.extensions });
  }

  async require(filter: Expression | undefined, page?: Page): Promise<void> {
    if (!filter) return;
    const tested = page ?? (await this.currentPage());
    if (holds(await this.evaluate(filter, tested))) return;
    throw new ActionError('unmet', `${tested.uri} does not pass the filter`);
  }

  /** An `isInterim` page gives a row only if the chain exports no later one. */
  export(page: Page, alias: string | undefined, isInterim = false): void {
    if (this.#interim && this.exported.at(-1) === this.#interim) this.exported.pop();
    const { uri, status, contentType, fetchedAt, error, validators, body } = page;
    const headers = page.headers?.filter(([name]) => !/^set-cookie/i.test(name));
    this.exported.push({ uri, status, contentType, fetchedAt, error, headers, validators, body, alias });
    this.#interim = isInterim ? this.exported.at(-1) : undefined;
  }

  /** Pages are missing. The query goes on, and fails at its end. */
  noteGap(message: string): void {
    this.isCacheable = false;
    this.gaps.push(message);
  }

  /** Waiting for a host's turn does not count against the limit. */
  async timed<T>(timeout: number | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const limit = timeout ?? TIMEOUT_MS;
    const over = new AbortController();
    const { promise: expired, reject } = Promise.withResolvers<never>();
    let spent = 0;
    const ticks = setInterval(() => {
      if (this.activity.waiting === 0 || this.activity.sending > 0) spent += TICK_MS;
      if (spent < limit && !this.client.signal.aborted) return;
      reject(new ActionError('transient', `it took over ${limit / 1000} s`));
      over.abort();
    }, TICK_MS);
    try {
      return await Promise.race([work(over.signal), expired]);
    } finally {
      clearInterval(ticks);
    }
  }

  /** The wait before a further try. */
  backOff(tries: number): Promise<void> {
    return this.client.clock.sleep(backoffMs(tries), this.client.signal);
  }

  async keepEvidence(message: string): Promise<void> {
    const takes = [() => this.currentPage(), ...(this.fetched ? [] : [() => this.screenshot()])];
    const pages: Page[] = [];
    // A page that hangs or has crashed leaves less to look at, which must not hide the failure itself.
    for (const take of takes)
      await this.timed(5000, take).then(
        (page) => pages.push(page),
        () => {},
      );
    if (pages.length > 0) this.evidence.push({ message, pages });
  }

  #pageOfTab(contentType: string, body: Uint8Array): Page {
    const { page, status, headers } = this.tab;
    return { uri: page.url(), status, headers, contentType, fetchedAt: this.client.clock.now(), body };
  }
}

export function backoffMs(tries: number): number {
  return Math.min(250 * 2 ** (tries - 1), 30_000);
}
