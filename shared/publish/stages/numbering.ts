import { groupOf, type Range } from '../shuffle/runs.ts';
import type { Stage } from '../shuffle/stage.ts';
import { isPageLine } from './settle.ts';

export interface PageCount {
  range: Range;
  sites: number;
  firstSite?: string;
  lastSite?: string;
  lastSitePages: number;
}

/** The last document before a range. */
export interface Position {
  site?: string;
  siteNumber: number;
  pageNumber: number;
}

/** Counts each range of pages, so that the next stage's tasks know where their IDs start. */
export const countPages: Stage<Range, PageCount> = {
  reads: 'pages',
  async run(shard, range): Promise<PageCount> {
    const sites = (await shard.read(range)).filter(isPageLine).map(groupOf);
    const [firstSite, lastSite] = [sites[0], sites.at(-1)];
    const lastSitePages = sites.filter((site) => site === lastSite).length;
    return { range, sites: new Set(sites).size, firstSite, lastSite, lastSitePages };
  },
};

export function positionsBefore(counts: PageCount[]): { range: Range; before: Position }[] {
  let position: Position = { siteNumber: 0, pageNumber: 0 };
  return counts.map(({ range, sites, firstSite, lastSite, lastSitePages }) => {
    const before = position;
    if (sites > 0) {
      position = {
        site: lastSite,
        siteNumber: before.siteNumber + sites - Number(firstSite === before.site),
        pageNumber: lastSitePages + (lastSite === before.site ? before.pageNumber : 0),
      };
    }
    return { range, before };
  });
}
