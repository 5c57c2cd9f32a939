import { warcColumnsOf } from '../../collection/warc-records.ts';
import { compareText } from '../../schema/keys.ts';
import type { TemplateRow } from '../../schema/pack.ts';
import { tallySite } from '../report/figures.ts';
import { groupsOf } from '../shuffle/runs.ts';
import type { Stage } from '../shuffle/stage.ts';
import type { SitePart } from './documents.ts';

export const writeSites: Stage = {
  reads: 'sites',
  async run(shard, range): Promise<void> {
    const [sites, sitelist, templates] = [
      shard.open('sites'),
      shard.open('sitelist'),
      shard.open('templates'),
    ];
    for (const [site, rows] of groupsOf(await shard.read(range))) {
      const factsOf = <T>(fact: string): T[] =>
        rows.filter((row) => row[1] === fact).map((row) => JSON.parse(row.at(-1) as string));
      const parts = factsOf<SitePart>('part');
      const sumOf = (count: (part: SitePart) => number): number =>
        parts.reduce((sum, part) => sum + count(part), 0);
      const site_id = parts[0]?.siteId;
      if (site_id !== undefined) {
        const [pages, bytes] = [sumOf(({ pages }) => pages), sumOf(({ bytes }) => bytes)];
        sites.add({ site_id, site, pages, bytes, pagerank: sumOf(({ rank }) => rank) });
        sitelist.addLine(`${site_id}\t${site}`);
        tallySite(shard.tally, site, pages, bytes);
      }
      const latest = new Map(factsOf<TemplateRow>('template').map((row) => [row.id, row]));
      for (const { id, founderUrl, inherited, warc } of [...latest.values()].sort((a, b) =>
        compareText(a.id, b.id),
      )) {
        templates.add({
          template_id: id,
          site_id,
          site,
          pages: sumOf(({ templatePages }) => templatePages[id] ?? 0),
          founder_url: founderUrl,
          inherited,
          ...warcColumnsOf(warc),
        });
        shard.tally.add('template', inherited ? 'inherited' : 'founded', 1);
      }
    }
  },
};
