import type { VisitRule } from '../visit/open-site.ts';

const MOST_IN_A_ROW = 3;

/** Leaves a site alone once it keeps sending block pages. */
export const blockPages: VisitRule = {
  observe({ site }, { kept, row, capture }): void {
    if (kept) site.blockPages = 0;
    else if (capture && row.outcome === 'blocked' && ++site.blockPages >= MOST_IN_A_ROW) {
      const detail = `not fetched: the host sent ${site.blockPages} block pages in a row`;
      site.closed = { outcome: 'blocked', detail };
    }
  },
};
