import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { ObjectStore } from '../../storage/interfaces.ts';
import type { Metrics, QueryHost } from '../actions/host.ts';
import type { QuerySettings } from '../plan/settings.ts';
import { digestOf, type Page, parsePage } from '../values/documents.ts';
import type { PageNode, PageRef } from '../values/values.ts';
import type { Redaction } from './redaction.ts';
import { decode, encode, type StoredResult } from './stored-result.ts';

/** Part of every key, so that another format is a miss and never a misreading. */
const FORMAT = 'v1';
const UNCACHED = 'uncached/';
const DAY_MS = 86_400_000;
const DELETED_AT_ONCE = 1000;
const HELD_CHAINS = 256;
const PARSED_PAGES = 64;
const HELD_BYTES = 8 << 20;
/** A DOM takes some twenty times its source. */
const PARSED_BYTES = 1 << 20;

interface RunState {
  id: string;
  startedAt: number;
  metrics: Metrics;
}

/** The pages of chains. Each result is one object that never changes, in the cache or with the run's own state. */
export class PageStore {
  readonly #host: QueryHost;
  readonly #settings: QuerySettings;
  readonly #redaction: Redaction;
  readonly #run: RunState;
  readonly #held = new LRUCache<string, StoredResult>({
    max: HELD_CHAINS,
    maxSize: HELD_BYTES,
    sizeCalculation: ({ pages }) => weightOf(pages, HELD_BYTES),
  });
  readonly #parsed = new LRUCache<string, PageNode>({ max: PARSED_PAGES, maxSize: PARSED_BYTES });

  constructor(host: QueryHost, settings: QuerySettings, redaction: Redaction, run: RunState) {
    this.#host = host;
    this.#settings = settings;
    this.#redaction = redaction;
    this.#run = run;
  }

  get isOffline(): boolean {
    return this.#settings.offline || this.#settings.asOf !== undefined;
  }

  /** The key of the chain's newest result, or with `asOf` the newest at that time. */
  async newest(digest: string, acceptsOwn: boolean): Promise<string | undefined> {
    const { asOf } = this.#settings;
    // A day stands for its end.
    const latest = asOf === undefined ? Infinity : Date.parse(asOf) + (asOf.includes('T') ? 0 : DAY_MS - 1);
    let found: string | undefined;
    for await (const { key } of this.#host.cache.list(folderOf(digest))) {
      if (timeOf(key) <= latest && (acceptsOwn || !key.includes(`-${this.#run.id}-`))) found = key;
    }
    return found;
  }

  /** Whether the settings let the chain's newest result stand in for a request. */
  async serves(key: string, digest: string, chainSecret: string): Promise<boolean> {
    const { cacheDays } = this.#settings;
    const isRecent = cacheDays > 0 && timeOf(key) >= this.#run.startedAt - cacheDays * DAY_MS;
    if (!this.isOffline && !(isRecent && (await this.get(key, chainSecret)).isCacheable)) return false;
    const refusal = await this.newest(refusalOf(digest), true);
    return refusal === undefined || timeOf(refusal) < timeOf(key);
  }

  /** Every result of the web is kept, so that no later run goes back to one that it has replaced. */
  async put(digest: string, result: StoredResult, place: 'cache' | 'run'): Promise<string> {
    const time = String(this.#host.clock.now()).padStart(14, '0');
    const name = `${time}-${this.#run.id}-${randomUUID().slice(0, 8)}.gz`;
    const key = place === 'cache' ? folderOf(digest) + name : `${UNCACHED}${digest.slice(0, 2)}/${name}`;
    const shown = { ...result, pages: result.pages.map((page) => this.#hidden(page)) };
    await this.#storeOf(key).put(key, encode(shown, this.#redaction));
    this.#held.set(key, shown);
    return key;
  }

  /** Only an offline run reads it, to give the rows of the run that was refused. */
  async putRefusal(digest: string, error: string): Promise<void> {
    const pages = [{ uri: 'about:blank', error, body: new Uint8Array() }];
    await this.put(refusalOf(digest), { pages, isCacheable: true }, 'cache');
  }

  async findRefusal(digest: string): Promise<string | undefined> {
    const key = await this.newest(refusalOf(digest), true);
    return key && (await this.get(key)).pages[0]?.error;
  }

  async get(key: string, chainSecret?: string): Promise<StoredResult> {
    const result =
      this.#held.get(key) ?? decode(await this.#storeOf(key).get(key), this.#redaction, chainSecret);
    this.#held.set(key, result);
    return result;
  }

  async page({ key, index }: PageRef): Promise<Page> {
    return (await this.get(key)).pages[index] as Page;
  }

  async bodyToSave(ref: PageRef): Promise<Uint8Array> {
    return this.#redaction.hideTokens((await this.page(ref)).body);
  }

  /** What the page's links are relative to. It is loaded only if its URI may hide a secret. */
  async baseOf(ref: PageRef): Promise<string> {
    return (ref.uri.includes('[') && (await this.page(ref)).base) || ref.uri;
  }

  async node(ref: PageRef): Promise<PageNode> {
    const name = `${ref.key} ${ref.index}`;
    const known = this.#parsed.get(name);
    if (known) return known;
    const page = await this.page(ref);
    const node = await parsePage(page, ref);
    if (node.page.error && !page.error) {
      this.#run.metrics.failures++;
      this.#host.notify?.(node.page.error);
    }
    this.#parsed.set(name, node, { size: weightOf([page], PARSED_BYTES) });
    return node;
  }

  #hidden(page: Page): Page {
    const uri = this.#redaction.hide(page.uri);
    return {
      ...page,
      uri,
      base: uri === page.uri ? undefined : page.uri,
      error: page.error && this.#redaction.hide(page.error),
    };
  }

  #storeOf(key: string): ObjectStore {
    return key.startsWith(UNCACHED) ? this.#host.work : this.#host.cache;
  }
}

/** Stores pages that no chain fetched with the run's own state, and gives their key. */
export async function putWithRun(work: ObjectStore, pages: Page[], redaction: Redaction): Promise<string> {
  const key = `${UNCACHED}source/${randomUUID()}.gz`;
  await work.put(key, encode({ pages, isCacheable: false }, redaction));
  return key;
}

/** Deletes the results that were stored before a time. */
export async function pruneResults(
  cache: ObjectStore,
  before: number,
): Promise<{ results: number; bytes: number }> {
  const pruned = { results: 0, bytes: 0 };
  const keys: string[] = [];
  for await (const { key, size } of cache.list(`${FORMAT}/`)) {
    if (!(timeOf(key) < before)) continue;
    pruned.results++;
    pruned.bytes += size;
    if (keys.push(key) === DELETED_AT_ONCE) await cache.delete(keys.splice(0));
  }
  await cache.delete(keys);
  return pruned;
}

/** NaN for what is no result. */
function timeOf(key: string): number {
  return Number(/\/(\d{14})-\w+-\w+\.gz$/.exec(key)?.[1]);
}

function refusalOf(digest: string): string {
  return digestOf(`refused ${digest}`);
}

function folderOf(digest: string): string {
  return `${FORMAT}/${digest.slice(0, 2)}/${digest.slice(2)}/`;
}

/** However large they are, the last few stay: a row needs its own page and that of its `A` together. */
function weightOf(pages: Page[], capacity: number): number {
  return Math.min(
    pages.reduce((sum, { body }) => sum + body.length, 1000),
    capacity / 8,
  );
}
