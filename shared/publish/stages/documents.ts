import type { FullRow } from '../../schema/tables.ts';
import { siteOf } from '../../web/urls.ts';
import { tallyDocument } from '../report/figures.ts';
import { groupsOf } from '../shuffle/runs.ts';
import type { Stage } from '../shuffle/stage.ts';

/** A shard's share of a site. */
export interface SitePart {
  siteId: string;
  pages: number;
  bytes: number;
  rank: number;
  templatePages: Record<string, number>;
}

export const writeDocuments: Stage = {
  reads: 'facts',
  async run(shard, range): Promise<void> {
    const documents = shard.open('documents');
    const sites = new Map<string, SitePart>();
    for (const [, rows] of groupsOf(await shard.read(range))) {
      const valuesOf = (fact: string): string[] =>
        rows.filter((row) => row[1] === fact).map((row) => row[2] as string);
      const sumOf = (fact: string): number => valuesOf(fact).reduce((sum, value) => sum + Number(value), 0);
      const duplicate = rows.find(([, fact]) => fact === 'exact' || fact === 'near');
      const row: FullRow<'documents'> = Object.assign(JSON.parse(valuesOf('row')[0] as string), {
        duplicate_of: duplicate?.[2],
        duplicate_kind: duplicate?.[1],
        in_degree: sumOf('in_degree'),
        out_degree: sumOf('out_degree'),
        pagerank: sumOf('pagerank'),
      });
      documents.add(row);
      tallyDocument(shard.tally, row);

      const site = siteOf(row.url);
      const part = sites.get(site) ?? { siteId: row.site_id, pages: 0, bytes: 0, rank: 0, templatePages: {} };
      part.pages++;
      part.bytes += row.bytes;
      part.rank += sumOf('site_rank');
      if (row.template_id)
        part.templatePages[row.template_id] = (part.templatePages[row.template_id] ?? 0) + 1;
      sites.set(site, part);
    }
    for (const [site, part] of sites) shard.emit('sites', `${site}\tpart\t${JSON.stringify(part)}`);
  },
};
