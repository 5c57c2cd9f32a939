import { keysOf } from '../../storage/keyed-memory.ts';
import { seenKey } from '../frontier/frontier.ts';
import { countStalePage, endlessSeries, growingPath, patternOf } from '../frontier/traps.ts';
import type { OpenSite, Visited, VisitRule } from '../visit/open-site.ts';
import { copyKey } from './first-copies.ts';

const wordingKey = keysOf<1>('wording');

/** Ends a series of URLs whose pages keep saying nothing new, numbers aside. */
export const staleSeries: VisitRule = {
  skip: ({ site }, entry) => endlessSeries(site, entry),

  async observe(open, visited): Promise<void> {
    const { turn, site } = open;
    const { entry, row, kept, facts } = visited;
    if (row.outcome === 'soft_404') nameGrowingPaths(open, visited);
    if (!kept || !facts) return;
    const key = wordingKey(`${site.name} ${facts.wordingDigest}`);
    if (!(await turn.table.get(key))) return turn.table.set(key, 1);

    countStalePage(site, entry, (await turn.table.get(copyKey(site.name, facts)))?.url);
    const [pattern, streak] = [patternOf(entry.url), (entry.streak ?? 0) + 1];
    visited.links = visited.links?.map((link) =>
      patternOf(link.url) === pattern ? { ...link, streak } : link,
    );
  },
};

/** A missing page's links are not followed, but a path that they would make grow is still worth naming. */
function nameGrowingPaths({ turn }: OpenSite, { entry, facts }: Visited): void {
  for (const url of facts?.follow ?? []) {
    const trap = url.startsWith(entry.url) && url !== entry.url && growingPath(url, 1);
    if (trap && !turn.table.loaded(seenKey(url))) turn.output.addFetch(url, trap);
  }
}
