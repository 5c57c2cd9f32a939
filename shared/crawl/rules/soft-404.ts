/** A site's page for a missing URL, served as a success, and its converse: a real page served as missing. */
import { hash } from 'node:crypto';
import type { Refusal } from '../../schema/refusals.ts';
import { isSuccess } from '../../web/http/exchange.ts';
import { withoutRoute } from '../../web/urls.ts';
import type { PageFacts } from '../analysis/analysis-task.ts';
import { readFacts } from '../sources/page-facts.ts';
import { PageAnalysis, readAhead } from '../visit/analyse.ts';
import type { FetchedPage, OpenSite, VisitRule } from '../visit/open-site.ts';
import { fetchOptional } from '../visit/page-fetcher.ts';
import { copyKey, type FirstCopy } from './first-copies.ts';

export const saysMissing: VisitRule = {
  judge: (_open, { facts }) => (facts.missing ? { outcome: 'soft_404' } : undefined),
};

/** A static host answers a scripted site's routes with its shell and status 404. What the scripts show decides. */
export const shellsServedAsMissing: VisitRule = {
  async judge(open, page): Promise<Refusal | undefined> {
    const { capture, facts } = page;
    if (capture.exchange.status !== 404) return undefined;
    const isMissing =
      facts.missing || facts.mayBeMissing || facts.isEmptyShell || (await showsNotice(open, page));
    return isMissing ? { outcome: 'http_error' } : undefined;
  },

  observe({ site }, { capture, facts, kept }): void {
    if (capture?.exchange.status !== 404 || !facts?.isScripted) return;
    site.missingShells = kept ? -Number.MAX_SAFE_INTEGER : (site.missingShells ?? 0) + 1;
  },
};

/**
 * A URL that cannot exist gives the same text. It is asked for only once two of the site's pages have turned out alike,
 * or one has the title of an error.
 */
export const servedForMissingUrls: VisitRule = {
  async judge(open, page): Promise<Refusal | undefined> {
    const { turn, site } = open;
    const { entry, facts } = page;
    if (facts.textLength === 0 || isEntrance(site.name, entry)) return undefined;
    const first = await turn.table.get(copyKey(site.name, facts));
    if (first && [entry.url, withoutRoute(entry.url)].map(withoutIndex).includes(withoutIndex(first.url)))
      return undefined;
    const isDoubtful = first !== undefined || facts.mayBeMissing;
    const isMissing = (first && facts.mayBeMissing) || (await showsNotice(open, page, isDoubtful));
    if (!isMissing) return undefined;
    if (first && !isEntrance(site.name, first))
      turn.output.addFetch(first.url, { outcome: 'soft_404', status: 200 });
    return { outcome: 'soft_404' };
  },

  async observe({ turn: { table }, site }, { entry: { url, depth }, kept, facts }): Promise<void> {
    const key = kept && facts && copyKey(site.name, facts);
    if (key && !(await table.get(key))) table.set(key, { url, depth });
  },
};

/** Whether the page is what the site shows for a URL that cannot exist: as it comes, or once its scripts have run. */
async function showsNotice(open: OpenSite, { entry, facts }: FetchedPage, mayAsk = true): Promise<boolean> {
  const { site } = open;
  const route = facts.isScripted ? /^[^#]*#!?\/?/.exec(entry.url)?.[0] : undefined;
  const known = route ? 'missingRoute' : facts.isScripted ? 'missingView' : 'missingPage';
  if (mayAsk && site[known] === undefined) {
    const notice = await probe(open, route ?? `${site.name}/`, facts.isScripted);
    site[known] = notice ? [notice.textDigest, notice.noticeDigest].join(' ') : null;
  }
  const digests = site[known]?.split(' ') ?? [];
  return (
    digests.includes(facts.textDigest) ||
    (facts.noticeDigest !== undefined && digests.includes(facts.noticeDigest))
  );
}

async function probe(open: OpenSite, start: string, withScripts = false): Promise<PageFacts | undefined> {
  const { turn, site } = open;
  const result = await fetchOptional(turn, {
    url: `${start}no-such-page-${hash('sha1', site.name).slice(0, 12)}`,
  });
  if ('outcome' in result || !(withScripts || isSuccess(result.exchange))) return undefined;
  turn.output.archive(result.exchange, 'evidence');
  if (!withScripts) return readFacts(turn.task, result.exchange);
  const facts = await new PageAnalysis(open, result, readAhead(open, result, false)).read();
  return 'outcome' in facts ? undefined : facts;
}

/** A seed or a home page is real, even where the site serves it for every missing URL. */
function isEntrance(site: string, { url, depth }: FirstCopy): boolean {
  return depth === 0 || withoutIndex(url) === `${site}/`;
}

function withoutIndex(url: string): string {
  return url.replace(/\/(index\.html?|default\.htm)$/, '/');
}
