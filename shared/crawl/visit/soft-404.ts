import { hash } from 'node:crypto';
import type { PageFacts } from '../analysis/analysis-task.ts';
import type { Entry } from '../lane-state/mail.ts';
import { isSuccess } from './polite-fetch.ts';
import { obtain } from './source.ts';
import type { OpenSite } from './visit.ts';

/** The first document of a site with a given text. */
export interface FirstCopy {
  url: string;
  depth: number;
}

export function copyKey(site: string, facts: PageFacts): string {
  return `text ${site} ${facts.textDigest}`;
}

/**
 * A page is the site's answer for a missing URL when it says so, or when a URL that cannot exist gives the
 * same text. That URL is asked for only once two of the site's pages have turned out alike.
 */
export async function isMissingPage(open: OpenSite, entry: Entry, facts: PageFacts): Promise<boolean> {
  const { turn, site } = open;
  if (facts.missing) return true;
  if (turn.offline || facts.textLength === 0 || isEntrance(site.name, entry)) return false;
  const first = await turn.table.get<FirstCopy>(copyKey(site.name, facts));
  if (first && withoutIndex(first.url) === withoutIndex(entry.url)) return false;
  if (first && site.missingPage === undefined) site.missingPage = await probe(open);
  if (site.missingPage !== facts.textDigest) return false;
  if (first && !isEntrance(site.name, first))
    turn.output.addFetch(first.url, { outcome: 'soft_404', status: 200 });
  return true;
}

async function probe({ turn, site }: OpenSite): Promise<string | null> {
  const url = `${site.name}/no-such-page-${hash('sha1', site.name).slice(0, 12)}`;
  const result = await obtain(turn, { url }, { progress: {}, once: true });
  if ('outcome' in result || !isSuccess(result.exchange)) return null;
  turn.output.archive(result.exchange, 'evidence');
  const analysis = await turn.task.platform.analyser.analyse({
    exchange: result.exchange,
    settings: { ...turn.settings, render: 'never', js: 'never' },
    templates: [],
    observe: false,
  });
  return analysis.kind === 'refused' ? null : analysis.facts.textDigest;
}

/** A seed or a home page is real, even where the site serves it for every missing URL. */
function isEntrance(site: string, { url, depth }: FirstCopy): boolean {
  return depth === 0 || withoutIndex(url) === `${site}/`;
}

function withoutIndex(url: string): string {
  return url.replace(/\/(index\.html?|default\.htm)$/, '/');
}
