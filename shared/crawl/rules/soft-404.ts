/** A site's page for a missing URL, served as a success. */
import { hash } from 'node:crypto';
import type { Refusal } from '../../schema/refusals.ts';
import { isSuccess } from '../../web/http/exchange.ts';
import { readFacts } from '../sources/page-facts.ts';
import type { OpenSite, VisitRule } from '../visit/open-site.ts';
import { fetchOptional } from '../visit/page-fetcher.ts';
import { copyKey, type FirstCopy } from './first-copies.ts';

export const saysMissing: VisitRule = {
  judge: (_open, { facts }) => (facts.missing ? { outcome: 'soft_404' } : undefined),
};

/** A URL that cannot exist gives the same text. It is asked for only once two of the site's pages have turned out alike. */
export const servedForMissingUrls: VisitRule = {
  async judge(open, { entry, facts }): Promise<Refusal | undefined> {
    const { turn, site } = open;
    if (facts.textLength === 0 || isEntrance(site.name, entry)) return undefined;
    const first = await turn.table.get(copyKey(site.name, facts));
    if (first && withoutIndex(first.url) === withoutIndex(entry.url)) return undefined;
    if (first && site.missingPage === undefined) site.missingPage = await probe(open);
    if (site.missingPage !== facts.textDigest) return undefined;
    if (first && !isEntrance(site.name, first))
      turn.output.addFetch(first.url, { outcome: 'soft_404', status: 200 });
    return { outcome: 'soft_404' };
  },

  async observe({ turn: { table }, site }, { entry: { url, depth }, kept, facts }): Promise<void> {
    const key = kept && facts && copyKey(site.name, facts);
    if (key && !(await table.get(key))) table.set(key, { url, depth });
  },
};

async function probe({ turn, site }: OpenSite): Promise<string | null> {
  const url = `${site.name}/no-such-page-${hash('sha1', site.name).slice(0, 12)}`;
  const result = await fetchOptional(turn, { url });
  if ('outcome' in result || !isSuccess(result.exchange)) return null;
  turn.output.archive(result.exchange, 'evidence');
  return (await readFacts(turn.task, result.exchange))?.textDigest ?? null;
}

/** A seed or a home page is real, even where the site serves it for every missing URL. */
function isEntrance(site: string, { url, depth }: FirstCopy): boolean {
  return depth === 0 || withoutIndex(url) === `${site}/`;
}

function withoutIndex(url: string): string {
  return url.replace(/\/(index\.html?|default\.htm)$/, '/');
}
