/** What a finished URL leads to. */

import { messageOf } from '../../errors.ts';
import type { FetchRow } from '../../schema/pack.ts';
import { decodeBody, type Exchange, header, redirectTarget } from '../../web/http/exchange.ts';
import { Postponed } from '../../web/politeness/pacer.ts';
import { readSitemap } from '../../web/sitemaps/sitemaps.ts';
import type { PageFacts } from '../analysis/analysis-task.ts';
import type { Links } from '../frontier/frontier.ts';
import { patternOf } from '../frontier/traps.ts';
import type { Entry } from '../lane-state/mail.ts';
import { SITEMAP_BYTES } from './page-fetcher.ts';
import { isFull, type Turn } from './turn-context.ts';
import type { OpenSite } from './visit.ts';

export interface Settled {
  row: Omit<FetchRow, 'url' | 'at'>;
  kept?: boolean;
  facts?: PageFacts;
  links?: Links;
  redirect?: Entry;
}

const MOST_HOPS = 10;
/** Four times what the protocol allows. */
const MOST_LISTED = 200_000;

/** `stale`: the page said nothing new, so links like its own URL lengthen a streak. */
export function followLinks({ url, streak = 0 }: Entry, { follow }: PageFacts, stale: boolean): Links {
  const pattern = stale && patternOf(url);
  return follow.map((link) =>
    pattern && patternOf(link) === pattern ? { url: link, streak: streak + 1 } : { url: link },
  );
}

export async function followRedirect({ turn }: OpenSite, entry: Entry, exchange: Exchange): Promise<Settled> {
  const { url, via, depth, note, streak, hops = 0 } = entry;
  const { status } = exchange;
  const target = redirectTarget(exchange) ?? url;
  if (hops >= MOST_HOPS)
    return { row: { outcome: 'trap', status, detail: `more than ${MOST_HOPS} redirects in a row` } };
  if (via === 'seed' && target === `${url}/`) await turn.frontier.scope.addSeed(target, url);
  const cookie = entry.from?.cookie || header(exchange, 'set-cookie') !== undefined;
  return {
    row: { outcome: 'redirect', status, detail: target, target },
    redirect: {
      url: target,
      via: via === 'sitemap' ? via : 'redirect',
      from: { url, status, cookie },
      hops: hops + 1,
      depth,
      note,
      streak,
    },
  };
}

/** A listed page counts as one link from a seed. */
export async function followSitemap(
  turn: Turn,
  { url, hops = 0 }: Entry,
  exchange: Exchange,
): Promise<Settled> {
  if (isFull(turn)) throw new Postponed();
  const { status } = exchange;
  const body = decodeBody(exchange, SITEMAP_BYTES);
  if (body.kind !== 'ok') return { row: { outcome: body.kind, status, detail: 'sitemap' } };
  const entries: Entry[] = [];
  let problem = '';
  try {
    for await (const item of readSitemap(body.bytes, url)) {
      if (entries.length === MOST_LISTED) {
        problem = '; the rest is past the limit';
        break;
      }
      if (item.kind === 'page') entries.push({ url: item.url, depth: 1, via: 'link' });
      else if (hops < MOST_HOPS) entries.push({ url: item.url, depth: 0, via: 'sitemap', hops: hops + 1 });
    }
  } catch (error) {
    problem = `; then ${messageOf(error)}`;
  }
  await turn.frontier.admit(entries);
  return { row: { outcome: 'sitemap', status, detail: `${entries.length} URLs${problem}` } };
}
