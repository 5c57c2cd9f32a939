import { openCollection } from '../shared/collection/reader.ts';
import type { Item } from '../shared/discovery/search/items.ts';
import { siteName } from '../shared/discovery/sites/snapshot.ts';
import { HARVESTED_FOR } from '../shared/schema/discovery-settings.ts';
import { splitUrl } from '../shared/web/tracking.ts';

const SITES_PRINTED = 20;

/** What a harvest brought from each site, and why a finding was not sent. Says whether there are result pages. */
export async function printHarvest(folder: string, findings: Item[]): Promise<boolean> {
  await using collection = await openCollection(folder);
  if (!(collection.manifest.settings.discovery as { harvest?: boolean } | undefined)?.harvest) return false;
  const rows = await collection.rows<{ url: string; outcome: string; detail: string | null }>(
    `SELECT url, outcome, detail FROM fetches
     WHERE starts_with(detail, ?) OR (outcome IN ('robots_disallowed', 'queued') AND contains(url, '?'))`,
    [HARVESTED_FOR],
  );
  const pages = rows.filter(({ detail }) => detail?.startsWith(HARVESTED_FOR));
  const harvested = Map.groupBy(pages, ({ url }) => siteName(url));
  const lines = Array.from(harvested, ([site, own]) => {
    const terms = new Set(own.map(({ detail }) => detail)).size;
    return `${site}: result pages ${own.length}, terms ${terms}`;
  });
  for (const { id, form } of findings) {
    if (!form) continue;
    const asked = rows.filter(({ url }) => splitUrl(url).path === splitUrl(form.action).path);
    const { outcome } = asked.find((row) => row.outcome === 'ok') ?? asked[0] ?? {};
    const reason = whyNotSent(form.method, outcome, harvested.has(siteName(form.action)));
    if (reason) lines.push(`${id}: ${reason}`);
  }
  console.log(`\nHarvest     ${pages.length} result page${pages.length === 1 ? '' : 's'}`);
  for (const line of lines.slice(0, SITES_PRINTED)) console.log(`            ${line}`);
  if (lines.length > SITES_PRINTED) console.log(`            … and ${lines.length - SITES_PRINTED} more`);
  if (pages.length > 0) console.error(`\nTo see the results as tables: sitefold tables ${folder}`);
  return pages.length > 0;
}

function whyNotSent(
  method: string,
  outcome: string | undefined,
  siteHasResults: boolean,
): string | undefined {
  if (method === 'POST') return 'not sent, since it is a POST form';
  if (outcome === 'robots_disallowed') return 'not sent, since robots.txt forbids it';
  if (siteHasResults) return undefined;
  if (outcome === 'queued') return 'not sent before the crawl reached a limit';
  return 'no result page; it needs scripts, has no text box, goes to another domain, or failed';
}
