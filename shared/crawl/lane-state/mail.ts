import { crc32 } from 'node:zlib';
import type { FetchRow } from '../../schema/pack.ts';
import type { GrowingObject } from '../../storage/growing-object.ts';
import type { Locator } from '../../storage/interfaces.ts';
import { packText } from '../../storage/stored-json.ts';
import { domainOf } from '../../web/urls.ts';

/** A URL on its way to a frontier, or in one. */
export interface Entry {
  url: string;
  depth: number;
  via: 'seed' | 'link' | 'redirect' | 'lead' | 'sitemap' | 'archive';
  /** Redirects, or nested sitemaps, since the last link. */
  hops?: number;
  /** Pages in a row that said nothing new and led to a URL like their own. */
  streak?: number;
  note?: unknown;
  /** The redirect that led here, and whether a cookie was set on the way. */
  from?: { url: string; status: number; cookie: boolean };
  /** Failed fetches so far. */
  tries?: number;
  /** What an archive says became of this URL. */
  row?: FetchRow;
  /** An outcome that was known when the turn ended, but whose place in the order had not come. */
  refusal?: Pick<FetchRow, 'outcome' | 'status' | 'detail'>;
}

/** An entry, or something that an import stored for the lane under a key of its table. */
export type LaneMessage =
  Entry | { url: string; key: string; stored: Locator; mode: 'replace' | 'fill' | 'append' };

/** Bundles of letters, each with its lane. */
export type Mail = [lane: number, bundle: Locator][];

const BUNDLE_LETTERS = 20_000;

export function laneOf(url: string, lanes: number): number {
  return lanes === 1 ? 0 : crc32(domainOf(new URL(url).hostname)) % lanes;
}

/** Sorts letters by lane, in the order given, into a task's outbox. */
export function post(letters: Iterable<LaneMessage>, lanes: number, outbox: GrowingObject): Mail {
  const mail: Mail = [];
  for (const [lane, all] of Map.groupBy(letters, ({ url }) => laneOf(url, lanes))) {
    for (let start = 0; start < all.length; start += BUNDLE_LETTERS) {
      mail.push([lane, outbox.append(packText(JSON.stringify(all.slice(start, start + BUNDLE_LETTERS))))]);
    }
  }
  return mail;
}
