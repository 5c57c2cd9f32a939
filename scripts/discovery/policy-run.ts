import type { CrawlPolicy, Lead, MergeTask, TurnPolicy } from '../../shared/crawl/analysis/policy.ts';
import type { Settings } from '../../shared/schema/settings.ts';
import type { Exchange } from '../../shared/web/http/exchange.ts';
import type { Fetcher } from '../../shared/web/http/fetcher.ts';
import { siteOf } from '../../shared/web/urls.ts';
import type { Web } from './web.ts';

/**
 * Drives a policy as the crawl does, round by round and with a round's sites taking turns, but with no network.
 * Returns the URLs that it fetched in order, those of the search service too.
 */
export async function runPolicy(
  policy: CrawlPolicy,
  web: Web,
  seeds: string[],
  settings: Settings,
): Promise<string[]> {
  const fetched = new Set<string>();
  const states = new Map<string, unknown>();
  const crawlRound = (turn: TurnPolicy, leads: Lead[]): void => {
    const open = Map.groupBy(leads, ({ url }) => siteOf(url));
    while (open.size > 0 && fetched.size < settings.maxPages) {
      for (const [site, waiting] of open) {
        const lead = waiting.shift() ?? turn.next(site, states.get(site));
        if (!lead) open.delete(site);
        if (!lead || fetched.has(lead.url)) continue;
        fetched.add(lead.url);
        const page = web.observe(lead.url);
        states.set(
          site,
          turn.visited({ ...lead, site, outcome: page ? 'ok' : 'http_error', page }, states.get(site)),
        );
      }
    }
  };
  let merged: Awaited<ReturnType<CrawlPolicy['merge']>> = {
    snapshot: undefined,
    leads: seeds.map((url) => ({ url, depth: 0 })),
  };
  while (merged.leads.length > 0 && fetched.size < settings.maxPages) {
    const turn = policy.beginTurn(settings, merged.snapshot);
    crawlRound(turn, merged.leads);
    const task: MergeTask = {
      settings,
      snapshot: merged.snapshot,
      reports: [turn.report()],
      activeSites: 0,
      pagesLeft: settings.maxPages - fetched.size,
      fetcher: searchService(web, fetched),
      openCollection(): never {
        throw new Error('The benchmark has no earlier collection');
      },
    };
    merged = await policy.merge(task);
  }
  return [...fetched].slice(0, settings.maxPages);
}

function searchService(web: Web, fetched: Set<string>): Fetcher {
  return {
    async fetch({ url }): ReturnType<Fetcher['fetch']> {
      fetched.add(url);
      const body = Buffer.from(web.searchAnswer(new URL(url).searchParams.get('q') ?? ''));
      const exchange: Exchange = {
        url,
        date: 0,
        request: Buffer.of(),
        status: 200,
        head: Buffer.of(),
        headers: [],
        body,
      };
      return { kind: 'response', exchange };
    },
    close: async () => undefined,
  };
}
