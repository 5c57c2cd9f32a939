/** Whether a crawl has every page that it found and was meant to keep. */
import { z } from 'zod';
import type { Outcome } from './outcomes.ts';
import { mayPass } from './refusals.ts';

const gapSchema = z.object({
  /** An outcome, `server_error` or `access_denied`. */
  cause: z.string(),
  /** 0 where the number is not known. */
  urls: z.number(),
  why: z.string(),
  remedy: z.string(),
});

export const completenessSchema = z.object({
  complete: z.boolean(),
  /** URLs that were found and are missing. The pages behind them cannot be counted. */
  missing: z.number(),
  /** The largest first. */
  gaps: z.array(gapSchema),
});

export type Completeness = z.output<typeof completenessSchema>;
type Gap = z.output<typeof gapSchema>;

/** The counts leave out stylesheets, which are no pages. */
export interface CrawlEnding {
  outcomes: Record<string, number>;
  /** The statuses of the outcome `http_error`. */
  errorStatuses?: Record<string, number>;
  limitsReached: readonly string[];
  damagedArchives?: readonly string[];
}

const AGAIN = 'run the same command again';

/** The outcomes that mean a missing page. Every other URL is a document, does not exist, or was left out on purpose. */
const CAUSES: { [cause in Outcome | 'server_error' | 'access_denied']?: [why: string, remedy: string] } = {
  too_deep: ['past the depth limit', 'raise --max-depth'],
  nofollow: ['linked only from pages that say nofollow', 'add them as seeds'],
  server_error: ['the server answered with an error of its own', AGAIN],
  network_error: ['no answer from the host', AGAIN],
  timeout: ['out of time', `${AGAIN}, perhaps with a larger --fetch-timeout`],
  rate_limited: ['the server asked for a wait', `${AGAIN} when the wait is over`],
  robots_unreachable: ['robots.txt could not be read', AGAIN],
  access_denied: ['the server denied access', 'give credentials in a job file, and crawl into a new folder'],
  blocked: ['the site sent block pages', "ask the site's owner to let the crawl in"],
  login_lost: ['the login failed or was lost', `put working credentials in the job, and ${AGAIN}`],
  login_required: [
    'a login page stands in for them',
    'give credentials in a job file, and crawl into a new folder',
  ],
  consent_required: [
    'a consent page stands in for them',
    'consent in a browser, give its cookies in a job file, and crawl into a new folder',
  ],
  scripts_disallowed: [
    'they are empty without scripts that robots.txt forbids',
    "ask the site's owner to allow those",
  ],
  scripts_failed: ['they are empty, and their scripts failed', `see fetches.detail, and ${AGAIN}`],
  crawl_delay: ['robots.txt asks for too long a delay', "ask the site's owner for a shorter one"],
  address_refused: [
    'at an address that --network does not allow',
    'crawl into a new folder with --network any',
  ],
  too_large: [
    'cut short or dropped at the size limit',
    'crawl into a new folder with a larger --max-body-bytes',
  ],
  truncated: ['the connection broke on every try, so only a part is kept', 'crawl them into a new folder'],
  too_complex: ['past a limit on nesting, time or memory', "read them in the collection's archive"],
  set_aside: ['they kept killing a worker', 'try each alone with sitefold extract'],
};

/** What ends a crawl while URLs are waiting. The limits on renders and templates leave none waiting. */
const ENDINGS: Record<string, [why: string, remedy: string]> = {
  maxPages: ['--max-pages was reached', 'raise it'],
  maxPagesPerSite: ['--max-pages-per-site was reached', 'raise it'],
  maxMinutes: ['--max-minutes was reached', 'raise it'],
  snapshot: ['this is a snapshot of an unfinished crawl', 'let the crawl finish, or run its command again'],
  stopped: ['the crawl was stopped', AGAIN],
  failedLane: ['a lane kept failing', AGAIN],
};

export function completenessOf(ending: CrawlEnding): Completeness {
  const gaps = [...waiting(ending), ...damage(ending)];
  for (const [cause, urls] of Object.entries(countsByCause(ending))) {
    const [why, remedy] = CAUSES[cause as Outcome] ?? [];
    if (why && remedy && urls > 0) gaps.push({ cause, urls, why, remedy });
  }
  gaps.sort((a, b) => b.urls - a.urls || (a.cause < b.cause ? -1 : 1));
  return { complete: gaps.length === 0, missing: gaps.reduce((sum, { urls }) => sum + urls, 0), gaps };
}

/** A verdict, and then a sentence for each gap. */
export function describeCompleteness({ complete, missing, gaps }: Completeness): [string, ...string[]] {
  if (complete) return ['Complete: no page that was found is missing.'];
  const number = (count: number): string => count.toLocaleString('en');
  const found = missing === 1 ? '1 URL is' : `${number(missing)} URLs are`;
  return [
    missing === 0
      ? 'Incomplete: pages may be missing.'
      : `Incomplete: ${found} missing, and any pages behind ${missing === 1 ? 'it' : 'them'}.`,
    ...gaps.map(({ cause, urls, why, remedy }) => {
      const outcome = cause === 'server_error' || cause === 'access_denied' ? 'http_error' : cause;
      const what =
        urls > 0 ? `${number(urls)} ${outcome}: ${why}` : why.charAt(0).toUpperCase() + why.slice(1);
      return `${what}; ${remedy}.`;
    }),
  ];
}

function countsByCause({ outcomes, errorStatuses = {} }: CrawlEnding): Record<string, number> {
  const withStatus = (test: (status: number) => boolean): number =>
    Object.entries(errorStatuses).reduce((sum, [status, urls]) => sum + (test(Number(status)) ? urls : 0), 0);
  return {
    ...outcomes,
    server_error: withStatus((status) => mayPass({ outcome: 'http_error', status })),
    access_denied: withStatus((status) => status === 401 || status === 403),
  };
}

function waiting({ outcomes: { queued = 0 }, limitsReached }: CrawlEnding): Gap[] {
  const endings = limitsReached.map((limit) => ENDINGS[limit]).filter((ending) => ending !== undefined);
  if (endings.length === 0 && queued === 0) return [];
  // A build has the rows of the crawl that made its archives, and not that crawl's limits.
  if (endings.length === 0) endings.push(['the crawl ended first', 'let that crawl go on']);
  const joined = (part: 0 | 1): string => [...new Set(endings.map((ending) => ending[part]))].join(', and ');
  return [{ cause: 'queued', urls: queued, why: joined(0), remedy: joined(1) }];
}

function damage({ damagedArchives = [] }: CrawlEnding): Gap[] {
  const gap = {
    cause: 'unreadable',
    urls: 0,
    why: 'an archive is damaged',
    remedy: 'use a whole copy of it',
  };
  return damagedArchives.length > 0 ? [gap] : [];
}
