import { siteOf } from '../../web/urls.ts';
import { isSameAddress } from '../frontier/gates.ts';
import { LEFT_OUT, MOST_HOPS } from '../visit/judge.ts';
import type { VisitRule } from '../visit/open-site.ts';

/**
 * A seed's redirects are followed out of the scope, and the page at their end is a seed too. A login or consent page
 * on the way brings nothing into the scope. Credentials and the guard's exceptions name sites, so they stay behind.
 */
export const movedSeeds: VisitRule = {
  async observe({ turn, site }, visited): Promise<void> {
    const { entry, row, kept, facts } = visited;
    const { url, via, isMovedSeed, hops = 0 } = entry;
    if (via !== 'seed' && !isMovedSeed) return;
    const isSound = kept || LEFT_OUT.has(row.outcome);
    const refresh = isSound ? facts?.refreshesTo : undefined;
    if (refresh && siteOf(refresh) !== site.name && hops < MOST_HOPS) {
      visited.redirect = { url: refresh, via: 'redirect', depth: 0, hops: hops + 1 };
    } else if (isSound && isMovedSeed) await turn.frontier.scope.addSeed(url);
    const { redirect } = visited;
    if (redirect && (isMovedSeed || !leadsUp(url, redirect.url))) redirect.isMovedSeed = true;
  },
};

/** A folder that is gone often redirects to the home page, which must not widen a `prefix` scope to the whole site. */
function leadsUp(url: string, target: string): boolean {
  const [from, to] = [url, target].map((address) => new URL('.', address).pathname) as [string, string];
  return isSameAddress(siteOf(url), siteOf(target)) && from.startsWith(to);
}
