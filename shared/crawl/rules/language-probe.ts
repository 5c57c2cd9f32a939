import { LEFT_OUT } from '../visit/judge.ts';
import type { VisitRule } from '../visit/open-site.ts';

/** A site that is being probed keeps its pages only if one of the first is in the wanted language. */
export const languageProbe: VisitRule = {
  judge: ({ site, scope: { probe } }, { facts }) =>
    probe && !site.passedProbe && facts.language !== probe.language ? { outcome: 'probed' } : undefined,

  observe({ turn, site, scope: { probe } }, { entry, row, kept, capture }): void {
    if (!probe || site.passedProbe || !capture) return;
    const probed = site.probed ?? [];
    if (row.outcome === 'probed') {
      probed.push({ entry, capture: turn.source.store(capture) });
      site.probed = probed.length < probe.pages ? probed : undefined;
      const detail = `none of the site's first ${probe.pages} pages is in ${probe.language}`;
      if (!site.probed) site.closed = { outcome: 'excluded', detail };
    } else if (kept || LEFT_OUT.has(row.outcome)) {
      // The pages that waited for this one are settled again, with no second fetch.
      site.pending.push(...probed);
      Object.assign(site, { passedProbe: true, probed: undefined });
    }
  },
};
