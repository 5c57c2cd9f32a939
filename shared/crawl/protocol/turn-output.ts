import { type FetchRow, type Pack, PackWriter } from '../../schema/pack.ts';
import { GrowingObject } from '../../storage/growing-object.ts';
import {
  type Locator,
  MissingObjectError,
  type ObjectStore,
  type StoredObject,
} from '../../storage/interfaces.ts';
import { packText, unpackText } from '../../storage/stored-json.ts';
import type { Exchange } from '../../web/http/exchange.ts';
import { decodeRecord, encodeExchange, encodeRecord, exchangeOf } from '../../web/warc/warc.ts';
import { type Capture, FIELDS, RESPONSES, type Use, unpackCapture } from '../analysis/capture.ts';
import type { Counts } from './crawl-state.ts';
import type { Task } from './leased-task.ts';
import type { CrawlPlatform } from './platform.ts';

/** All that a turn produces. Nobody reads any of it unless the turn commits. */
export class TurnOutput {
  readonly pack: PackWriter = new PackWriter();
  /** For the lane itself: link lists, stylesheets, templates and the outbox. */
  readonly attachments: GrowingObject;
  /** Those that wait for a later turn. */
  readonly responses: GrowingObject;
  readonly #warc: GrowingObject;
  readonly #task: Task<CrawlPlatform>;
  readonly #work: ObjectStore;
  readonly #counts: Counts;
  /** The rows that no document record implies, which `build` has to replay. */
  readonly #otherRows = new Map<string, FetchRow>();
  /** The URLs that this turn has put in the frontier, and that have had no outcome since. */
  readonly #queued = new Set<string>();
  #packed = false;

  constructor(task: Task<CrawlPlatform>, counts: Counts) {
    this.#task = task;
    this.#work = task.platform.work(task.crawl);
    this.#counts = counts;
    this.attachments = new GrowingObject(`${task.prefix}attachments`);
    this.responses = new GrowingObject(task.prefix + RESPONSES);
    this.#warc = new GrowingObject(`raw/${task.attempt}.warc.gz`);
  }

  get bytes(): number {
    return this.pack.bytes + this.#warc.size + this.attachments.size;
  }

  count(name: string, change = 1): void {
    this.#counts[name] = (this.#counts[name] ?? 0) + change;
  }

  addFetch(url: string, result: Omit<FetchRow, 'url' | 'at'> & { at?: number }, isDocument = false): void {
    const { outcome, status, detail, target, at = this.#task.platform.clock.now() } = result;
    this.#addRow({ url, outcome, status, detail, target, at }, isDocument);
    this.count(`outcome.${outcome}`);
    this.#task.platform.onOutcome?.(url, outcome, isDocument);
  }

  /** Gives the URL the outcome `queued` for now, so that it has one wherever the crawl ends. */
  noteQueued(url: string): void {
    this.#queued.add(url);
  }

  /** Returns the place of the response record. */
  archive(exchange: Exchange, use: Use, fields: Record<string, string> = {}): Locator {
    const { request, response } = encodeExchange(exchange, { ...fields, [FIELDS.use]: use });
    if (exchange.request.length > 0) this.#append(request);
    return this.#append(response);
  }

  /** A record of Sitefold's own making. */
  archiveText(use: Use, url: string | undefined, contentType: string, text: string): Locator {
    return this.#append(
      encodeRecord({
        type: use === 'scripted-dom' ? 'conversion' : 'metadata',
        url,
        date: this.#task.platform.clock.now(),
        fields: { 'content-type': contentType, [FIELDS.use]: use },
        block: Buffer.from(text),
      }),
    );
  }

  /** The response that `archive` has put there, in this turn or an earlier one. */
  async archived(locator: Locator): Promise<Exchange | undefined> {
    const { platform, crawl } = this.#task;
    return exchangeOf(decodeRecord(await this.#warc.read(platform.collection(crawl), locator)));
  }

  attach(value: unknown): Locator {
    return this.attachments.append(packText(JSON.stringify(value)));
  }

  async attached<T>(locator: Locator): Promise<T> {
    return JSON.parse(unpackText(await this.attachedBytes(locator)));
  }

  /** Nothing once it has been swept. */
  storedResponse(locator: Locator): Promise<Capture | undefined> {
    return this.responses.read(this.#work, locator).then(unpackCapture, (error) => {
      if (error instanceof MissingObjectError) return undefined;
      throw error;
    });
  }

  attachedBytes(locator: Locator): Promise<Uint8Array> {
    return this.attachments.read(this.#work, locator);
  }

  async write(): Promise<{ pack?: Pack; archive?: StoredObject }> {
    const { platform, crawl, prefix } = this.#task;
    const at = platform.clock.now();
    for (const url of this.#queued) this.#addRow({ url, outcome: 'queued', at }, false);
    if (this.#otherRows.size > 0) {
      this.archiveText(
        'fetches',
        undefined,
        'application/json',
        JSON.stringify([...this.#otherRows.values()]),
      );
    }
    const [pack] = await Promise.all([
      this.#packed || this.#warc.size > 0 ? this.pack.write(this.#work, prefix) : undefined,
      this.#warc.write(platform.collection(crawl)),
      this.attachments.write(this.#work),
      this.responses.write(this.#work),
    ]);
    return {
      pack,
      archive: this.#warc.size > 0 ? { key: this.#warc.key, size: this.#warc.size } : undefined,
    };
  }

  #addRow(row: FetchRow, isDocument: boolean): void {
    this.pack.addFetch(row);
    this.#packed = true;
    this.#queued.delete(row.url);
    this.#otherRows.delete(row.url);
    if (!isDocument) this.#otherRows.set(row.url, row);
  }

  #append(record: Uint8Array): Locator {
    if (this.#warc.size === 0) {
      this.#warc.append(
        encodeRecord({
          type: 'warcinfo',
          date: this.#task.platform.clock.now(),
          fields: { 'content-type': 'application/warc-fields' },
          block: Buffer.from('software: Sitefold\r\nformat: WARC File Format 1.1\r\nrobots: obey\r\n'),
        }),
      );
    }
    return this.#warc.append(record);
  }
}
