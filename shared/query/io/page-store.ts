import { randomUUID } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import type { ObjectStore } from '../../storage/interfaces.ts';
import type { QueryHost } from '../actions/host.ts';
import type { QuerySettings } from '../plan/settings.ts';
import { digestOf, type Page, parsePage } from '../values/documents.ts';
import type { PageNode, PageRef } from '../values/values.ts';
import type { Redaction } from './redaction.ts';

/** Part of every key, so that another format is a miss and never a misreading. */
const FORMAT = 'v1';
const UNCACHED = 'uncached/';
const DAY_MS = 86_400_000;
const HELD_CHAINS = 256;
const PARSED_PAGES = 64;
const HELD_BYTES = 8 << 20;
/** A DOM takes some twenty times its source. */
const PARSED_BYTES = 1 << 20;

type Head = Omit<Page, 'body'> & { size: number };

/** The pages of chains. Each result is one object that never changes, in the cache or with the run's own state. */
export class PageStore {
  readonly #host: QueryHost;
  readonly #settings: QuerySettings;
  readonly #redaction: Redaction;
  readonly #run: { id: string; startedAt: number };
  readonly #held = new LRUCache<string, Page[]>({
    max: HELD_CHAINS,
    maxSize: HELD_BYTES,
    sizeCalculation: (pages) => weightOf(pages, HELD_BYTES),
  });
  readonly #parsed = new LRUCache<string, PageNode>({ max: PARSED_PAGES, maxSize: PARSED_BYTES });

  constructor(
    host: QueryHost,
    settings: QuerySettings,
    redaction: Redaction,
    run: { id: string; startedAt: number },
  ) {
    this.#host = host;
    this.#settings = settings;
    this.#redaction = redaction;
    this.#run = run;
  }

  get isOffline(): boolean {
    return this.#settings.offline || this.#settings.asOf !== undefined;
  }

  /** The key of the chain's newest result that the settings accept. */
  async find(digest: string, acceptsOwn: boolean): Promise<string | undefined> {
    const { asOf, cacheDays } = this.#settings;
    if (cacheDays === 0 && !this.isOffline) return undefined;
    // A day stands for its end.
    const latest = asOf === undefined ? Infinity : Date.parse(asOf) + (asOf.includes('T') ? 0 : DAY_MS - 1);
    const earliest = this.isOffline ? 0 : this.#run.startedAt - cacheDays * DAY_MS;
    let found: string | undefined;
    for await (const { key } of this.#host.cache.list(folderOf(digest))) {
      const [, time, run] = /\/(\d{14})-(\w+)-\w+\.gz$/.exec(key) ?? [];
      if (Number(time) >= earliest && Number(time) <= latest && (acceptsOwn || run !== this.#run.id))
        found = key;
    }
    return found;
  }

  async put(digest: string, pages: Page[], isCacheable: boolean): Promise<string> {
    const time = String(this.#host.clock.now()).padStart(14, '0');
    const name = `${time}-${this.#run.id}-${randomUUID().slice(0, 8)}.gz`;
    const key =
      isCacheable && this.#settings.cacheDays > 0
        ? folderOf(digest) + name
        : `${UNCACHED}${digest.slice(0, 2)}/${name}`;
    const shown = pages.map((page) => this.#hidden(page));
    const stripped = shown.map((page) => withBytes(page, (bytes) => this.#redaction.strip(bytes)));
    await this.#storeOf(key).put(key, encode(stripped));
    this.#held.set(key, shown);
    return key;
  }

  /** Only an offline run reads it, to give the rows of the run that was refused. */
  async putRefusal(digest: string, error: string): Promise<void> {
    if (this.#settings.cacheDays > 0)
      await this.put(refusalOf(digest), [{ uri: 'about:blank', error, body: new Uint8Array() }], true);
  }

  async findRefusal(digest: string): Promise<string | undefined> {
    const key = await this.find(refusalOf(digest), true);
    return key && (await this.get(key))[0]?.error;
  }

  async get(key: string): Promise<Page[]> {
    const held = this.#held.get(key);
    if (held) return held;
    const pages = decode(await this.#storeOf(key).get(key)).map((page) =>
      withBytes(page, (bytes) => this.#redaction.restore(bytes)),
    );
    this.#held.set(key, pages);
    return pages;
  }

  async page({ key, index }: PageRef): Promise<Page> {
    return (await this.get(key))[index] as Page;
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
    if (node.page.error && !page.error) this.#host.notify?.(node.page.error);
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

/** Changes the parts of a page that may hold a secret. */
function withBytes(page: Page, change: (bytes: Uint8Array) => Uint8Array): Page {
  const base = page.base && Buffer.from(change(Buffer.from(page.base))).toString();
  return { ...page, base, body: change(page.body) };
}

/** Stores pages that no chain fetched with the run's own state, and gives their key. */
export async function putWithRun(work: ObjectStore, pages: Page[], redaction: Redaction): Promise<string> {
  const key = `${UNCACHED}source/${randomUUID()}.gz`;
  await work.put(key, encode(pages.map((page) => withBytes(page, (bytes) => redaction.strip(bytes)))));
  return key;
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

/** One line of JSON, then the bodies. */
function encode(pages: Page[]): Uint8Array {
  const heads: Head[] = pages.map(({ body, ...head }) => ({ ...head, size: body.length }));
  return gzipSync(
    Buffer.concat([Buffer.from(`${JSON.stringify(heads)}\n`), ...pages.map(({ body }) => body)]),
    { level: 3 },
  );
}

function decode(stored: Uint8Array): Page[] {
  const bytes = gunzipSync(stored);
  let offset = bytes.indexOf('\n') + 1;
  const heads: Head[] = JSON.parse(bytes.toString('utf8', 0, offset));
  return heads.map(({ size, ...head }) => {
    offset += size;
    return { ...head, body: Buffer.from(bytes.subarray(offset - size, offset)) };
  });
}
