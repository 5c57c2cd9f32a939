import { crc32 } from 'node:zlib';
import type { FetchRow } from '../../schema/pack.ts';
import type { Refusal } from '../../schema/refusals.ts';
import type { GrowingObject } from '../../storage/growing-object.ts';
import type { Locator } from '../../storage/interfaces.ts';
import type { Key } from '../../storage/keyed-memory.ts';
import { packText } from '../../storage/stored-json.ts';
import type { Tries } from '../../web/politeness/polite-client.ts';
import { domainOf } from '../../web/urls.ts';

/** How far the fetch of a URL has come. It is changed in place and stored, so that a later turn can go on. */
export interface FetchProgress extends Tries {
  /** Failures since the host was last down, and how often it has been down meanwhile. */
  failures?: number;
  outages?: number;
  /** The last failure, which stands if the host turns out to be up. */
  failure?: Refusal;
}

/** A URL on its way to a frontier, or in one. */
export interface Entry extends FetchProgress {
  url: string;
  depth: number;
  via: 'seed' | 'link' | 'redirect' | 'lead' | 'sitemap' | 'archive';
  /** Redirects, or nested sitemaps, since the last link. */
  hops?: number;
  /** The page of the same site that linked to it first. */
  linkedFrom?: string;
  /** Set when that page gave nothing new: the patterns that get the credit if this one does. */
  reachedThrough?: string[];
  /** The rules have let it through to be fetched. */
  triaged?: boolean;
  note?: unknown;
  /** A seed redirects to it, so it needs no scope. */
  isMovedSeed?: boolean;
  /** A sitemap that nothing lists. */
  isGuess?: boolean;
  /** The redirect that led here, and whether a cookie was set on the way. */
  from?: { url: string; status: number; cookie: boolean };
  /** It has been put behind the rest of its site. */
  deferred?: boolean;
  /** How often it has been put back after a failure, and when it may be tried again. */
  retries?: number;
  notBefore?: number;
  /** When its host, which has never answered, first failed to. */
  firstFailedAt?: number;
  /** The page that links to it, where that page says nofollow. */
  nofollowFrom?: string;
  /** What an archive says became of this URL. */
  row?: FetchRow;
  /** An outcome that was known when the turn ended, but whose place in the order had not come. */
  refusal?: Refusal;
}

/** The entry without what a fetch has left on it, for another try. */
export function unfetched({ tries, failures, outages, failure, refusal, ...entry }: Entry): Entry {
  return entry;
}

/** Something that an import stored for the lane, and the key of its table that is to point to it. */
export type ImportedItem = { url: string; stored: Locator; everyLane?: true } & (
  | { key: Key<Locator>; mode: 'replace' | 'fill' }
  | { key: Key<Locator[]>; mode: 'append' }
);

export type LaneMessage = Entry | ImportedItem;

/** Bundles of messages, each with the lane that it is for. */
export type Outbox = [lane: number, bundle: Locator][];

const MESSAGES_PER_BUNDLE = 20_000;

export function laneOf(url: string, lanes: number): number {
  return lanes === 1 ? 0 : crc32(domainOf(new URL(url).hostname)) % lanes;
}

/** Sorts messages by lane, in the order given, and appends the bundles to `object`. */
export function bundleMessages(
  messages: Iterable<LaneMessage>,
  lanes: number,
  object: GrowingObject,
): Outbox {
  const outbox: Outbox = [];
  const addressOf = (message: LaneMessage): number | undefined =>
    lanes > 1 && 'everyLane' in message ? undefined : laneOf(message.url, lanes);
  for (const [address, all] of Map.groupBy(messages, addressOf)) {
    for (let start = 0; start < all.length; start += MESSAGES_PER_BUNDLE) {
      const bundle = object.append(packText(JSON.stringify(all.slice(start, start + MESSAGES_PER_BUNDLE))));
      for (const lane of address === undefined ? Array(lanes).keys() : [address]) outbox.push([lane, bundle]);
    }
  }
  return outbox;
}
