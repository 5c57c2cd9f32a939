import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import { seal, unseal } from '../../web/http/sealing.ts';
import type { ChainResult, Jar } from '../actions/chain-result.ts';
import { plainUrlOf } from '../functions/interpolation.ts';
import type { Redaction } from '../io/redaction.ts';
import type { SpillMap } from '../io/spill.ts';
import type { JarLabel } from '../io/stored-result.ts';
import type { Fault } from '../plan/errors.ts';
import type { Action } from '../plan/plan.ts';
import { actionsIn } from '../plan/plan-walks.ts';
import { digestOf } from '../values/documents.ts';

/** A chain, and the ID of the jar that it starts with. */
export interface ChainCall {
  chain: readonly Action[];
  jar?: string;
  loginPageFault?: Fault;
}

interface JarRecord extends JarLabel {
  /** Running it again gives such cookies anew. */
  origin: ChainCall;
  /** The first jar of its line. A server keeps one session for all of them. */
  root: string;
  /** Its chain posted a form within a session that other rows have too. */
  isShared?: boolean;
}

export interface JarParts {
  memory: SpillMap;
  redaction: Redaction;
  /** Part of the checkpoint. */
  run: { id: string; loginsLost?: number };
  runAgain(chain: readonly Action[], jar: Jar | undefined): Promise<ChainResult>;
  notify(message: string): void;
}

/** The cookies that rows carry from clause to clause. A row holds only a jar's ID, and a jar is stored sealed. */
export class CookieJars {
  readonly #parts: JarParts;
  /** The cookies of a login that an earlier slice lost are not used again. */
  readonly #generation: number;
  readonly #opened = new LRUCache<string, object>({ max: 256 });
  readonly #renewals = new Map<string, Promise<Jar | undefined>>();
  readonly #turns = new Map<string, LimitFunction>();

  constructor(parts: JarParts) {
    this.#parts = parts;
    this.#generation = parts.run.loginsLost ?? 0;
  }

  labelOf(id: string | undefined): JarLabel | undefined {
    const record = this.#record(id);
    return record && { name: record.name, login: record.login };
  }

  noteLostLogin(): void {
    this.#parts.run.loginsLost = this.#generation + 1;
  }

  /**
   * Runs a chain with its row's cookies. A search may live in the server's session, so one that fills a form gets
   * a session of its own where that takes only a GET, and otherwise has the shared one to itself while it runs.
   */
  async lend<T>({ chain, jar: id }: ChainCall, run: (jar: Jar | undefined) => Promise<T>): Promise<T> {
    const record = this.#record(id);
    if (!id || !record) return run(undefined);
    const { memory, notify, runAgain } = this.#parts;
    if (
      record.isShared &&
      memory.get(`poster ${record.root}`) !== id &&
      memory.add('warned of a shared session')
    )
      notify(
        'rows post forms within one session; if the site keeps a search in its session, page through it in the same chain',
      );
    if (plainUrlOf(chain)) return run(await this.#open(id));
    if (getsOwnSession(chain, record)) return run((await runAgain(record.origin.chain, undefined)).jar);
    const turn = this.#turns.get(record.root) ?? pLimit(1);
    this.#turns.set(record.root, turn);
    try {
      return await turn(async () => run(await this.#open(id)));
    } finally {
      if (turn.activeCount + turn.pendingCount === 0) this.#turns.delete(record.root);
    }
  }

  /** Keeps what a chain left, and gives its ID. Rows with equal cookies get one jar, and so share their requests. */
  keep(
    call: ChainCall,
    digest: string,
    given: Jar | undefined,
    { jar, hasPosted }: ChainResult,
  ): string | undefined {
    const isPlain = plainUrlOf(call.chain) !== undefined;
    const values = valuesOf(jar);
    if (!jar || (values === valuesOf(given) && (isPlain || (values === '' && !jar.login)))) return call.jar;
    const id = digestOf(JSON.stringify([this.#parts.run.id, values, jar.login?.url, isPlain ? '' : digest]));
    const parent = this.#record(call.jar);
    const isInherited = parent !== undefined && !getsOwnSession(call.chain, parent);
    const isShared = isInherited && hasPosted && jar.login?.url === parent.login?.url;
    const root = isInherited ? parent.root : id;
    if (isShared) this.#parts.memory.add(`poster ${root}`, id);
    this.#put(`jar ${id}`, {
      name: digest,
      login: jar.login,
      origin: call,
      root,
      isShared,
    } satisfies JarRecord);
    this.#put(this.#cookiesKey(id), jar);
    return id;
  }

  /** For a result from the cache. Its chain runs again only if a later one needs the cookies for a request. */
  keepLabel(call: ChainCall, digest: string, label: JarLabel | undefined): string | undefined {
    if (!label) return call.jar;
    const root = this.#record(call.jar)?.root ?? digest;
    this.#put(`jar ${digest}`, { ...label, origin: call, root } satisfies JarRecord);
    return digest;
  }

  async #open(id: string | undefined): Promise<Jar | undefined> {
    const record = this.#record(id);
    if (!id || !record) return undefined;
    const kept = this.#get<Jar>(this.#cookiesKey(id));
    if (kept) return kept;
    const renewal = this.#renewals.get(id) ?? this.#renew(id, record.origin);
    this.#renewals.set(id, renewal);
    return renewal;
  }

  /** One that fails is remembered, so that a login is not tried for every row. */
  async #renew(id: string, origin: ChainCall): Promise<Jar | undefined> {
    const { jar } = await this.#parts.runAgain(origin.chain, await this.#open(origin.jar));
    if (jar) this.#put(this.#cookiesKey(id), jar);
    this.#renewals.delete(id);
    return jar;
  }

  #cookiesKey(id: string): string {
    return `cookies ${this.#record(id)?.login ? this.#generation : 0} ${id}`;
  }

  #record(id: string | undefined): JarRecord | undefined {
    return id === undefined ? undefined : this.#get<JarRecord>(`jar ${id}`);
  }

  #put(key: string, value: object): void {
    const { memory, redaction } = this.#parts;
    if (memory.get(key) === undefined) memory.add(key, seal(JSON.stringify(value), redaction.sealingSecret));
  }

  #get<T extends object>(key: string): T | undefined {
    if (!this.#opened.has(key)) {
      const sealed = this.#parts.memory.get(key);
      const text = sealed && unseal(sealed, this.#parts.redaction.sealingSecret);
      if (text) this.#opened.set(key, JSON.parse(text));
    }
    return this.#opened.get(key) as T | undefined;
  }
}

function getsOwnSession(chain: readonly Action[], { origin, login }: JarRecord): boolean {
  const fillsForm = actionsIn(chain).some(({ action }) => action === 'submitForm');
  return fillsForm && !login && origin.jar === undefined && plainUrlOf(origin.chain) !== undefined;
}

function valuesOf(jar: Jar | undefined): string {
  const cookies = jar?.cookies.cookies ?? [];
  return cookies
    .map(({ domain, path, key, value }) => `${domain} ${path} ${key}=${value}`)
    .sort()
    .join('\n');
}
