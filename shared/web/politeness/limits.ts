/** The limits of politeness, for crawls, queries and a page's scripts alike. */

/** A site whose robots.txt asks for a longer `Crawl-delay` is not fetched. */
export const LONGEST_CRAWL_DELAY_MS = 300_000;
/** All the hosts on one address together get this many times one host's rate. */
export const HOSTS_PER_ADDRESS = 8;
/** A page's stylesheets are asked for this many times as fast as pages, where a browser would ask for them all at once. */
export const ASSETS_PER_DELAY = 8;

/** Tries at a robots.txt that gives no answer or a server error, with waits that double. */
export const ROBOTS_TRIES = 4;
export const ROBOTS_KEPT_MS = 24 * 3_600_000;
/** How long a site stays closed after its robots.txt could not be had, unless a caller insists. */
export const ROBOTS_FAILURE_KEPT_MS = 600_000;

/** Tries at a URL that answers 429. */
export const RATE_LIMIT_TRIES = 5;
/** The longest `Retry-After` that is sat out. A crawl has other hosts to go on with; a query's rows come in order. */
export const LONGEST_WAIT_MS = { crawl: 3_600_000, query: 600_000, script: 10_000 } as const;
