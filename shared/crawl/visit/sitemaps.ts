import { messageOf } from '../../errors.ts';
import { decodeBody, type Exchange } from '../../web/http/exchange.ts';
import { Postponed } from '../../web/politeness/pacer.ts';
import { readSitemap } from '../../web/sitemaps/sitemaps.ts';
import { withoutTracking } from '../../web/tracking.ts';
import type { Entry } from '../lane-state/messages.ts';
import { MOST_HOPS } from './judge.ts';
import type { Visited } from './open-site.ts';
import { SITEMAP_BYTES } from './page-fetcher.ts';
import { isFull, type Turn } from './turn-context.ts';

/** Four times what the protocol allows. */
const MOST_LISTED = 200_000;

/** A listed page counts as one link from a seed. */
export function followSitemap(turn: Turn, entry: Entry, exchange: Exchange): Promise<Visited['row']> {
  return turn.budgets.sitemapLine(() => admitListed(turn, entry, exchange));
}

async function admitListed(
  turn: Turn,
  { url, hops = 0, isGuess, isMovedSeed }: Entry,
  exchange: Exchange,
): Promise<Visited['row']> {
  if (isFull(turn)) throw new Postponed();
  const { status } = exchange;
  const body = decodeBody(exchange, SITEMAP_BYTES);
  if (body.kind !== 'ok') return { outcome: body.kind, status, detail: 'sitemap' };
  const entries: Entry[] = [];
  let problem = '';
  try {
    for await (const item of readSitemap(body.bytes, url)) {
      if (entries.length === MOST_LISTED) {
        problem = '; the rest is past the limit';
        break;
      }
      if (item.kind === 'page') entries.push({ url: withoutTracking(item.url), depth: 1, via: 'link' });
      else if (hops < MOST_HOPS) entries.push({ url: item.url, depth: 0, via: 'sitemap', hops: hops + 1 });
    }
  } catch (error) {
    problem = `; then ${messageOf(error)}`;
  }
  // Many sites answer any URL with a page.
  if (isGuess && entries.length === 0) return { outcome: 'soft_404', status };
  if (isMovedSeed) await turn.frontier.scope.addSeed(url);
  await turn.frontier.admit(entries);
  return { outcome: 'sitemap', status, detail: `${entries.length} URLs${problem}` };
}
