import { seenKey } from '../frontier/frontier.ts';
import { repeatingPath } from '../frontier/traps.ts';
import type { VisitRule } from '../visit/open-site.ts';

/** A missing page's links are not followed, but a path that they would make grow is still worth naming. */
export const nameGrowingPaths: VisitRule = {
  observe({ turn }, { entry, row, facts }): void {
    if (row.outcome !== 'soft_404') return;
    for (const url of facts?.follow ?? []) {
      const trap = url.startsWith(entry.url) && url !== entry.url && repeatingPath(url, 1);
      if (trap && !turn.table.loaded(seenKey(url))) turn.output.addFetch(url, trap);
    }
  },
};
