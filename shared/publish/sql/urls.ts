/** Decides what each URL is: a document, an alias of another URL, or neither. */

import { sqlList } from '../../collection/database.ts';
import type { Outcome } from '../../schema/outcomes.ts';

/** Verdicts that the crawl can reach only after it has handed the document over. */
const RETRACTIONS: Outcome[] = [
  'soft_404',
  'blocked',
  'probed',
  'login_required',
  'consent_required',
  'login_lost',
];

/** A response that is refused may be `too_large` too. */
const DOCUMENT_OUTCOMES: Outcome[] = ['ok', 'truncated', 'too_large'];

/**
 * Of a URL's rows, the last holds. A document that one publish leaves out is in no later one, whatever is crawled
 * in between, so its texts can be swept.
 */
export const DECIDE_URLS = {
  last_fetches: `
    SELECT * FROM packed_fetches
    WHERE entry IN (SELECT max(entry) FROM packed_fetches GROUP BY url)`,

  last_documents: `
    SELECT entry, site, url, doc_key, folder_url, content_digest, weight, bytes, status, fetched_at, sequence, template_id
    FROM packed_documents
    WHERE entry IN (SELECT max(entry) FROM packed_documents GROUP BY url)
      AND url NOT IN (
        SELECT url FROM packed_fetches
        WHERE outcome IN ${sqlList(RETRACTIONS)} OR (has_document AND outcome IN ${sqlList(DOCUMENT_OUTCOMES)})
        GROUP BY url HAVING max_by(outcome, entry) IN ${sqlList(RETRACTIONS)}
      )`,

  // An index.html with the same body as its folder.
  folded: `
    SELECT DISTINCT page.site, page.url, page.status, page.folder_url, page.fetched_at
    FROM last_documents AS page
    JOIN packed_documents AS folder ON folder.url = page.folder_url AND folder.content_digest = page.content_digest`,

  fetches: `
    SELECT site, url, outcome, status, detail, target_url, fetched_at
    FROM last_fetches WHERE url NOT IN (SELECT url FROM folded)
    UNION ALL
    SELECT site, url, 'folded', status, folder_url, folder_url, fetched_at FROM folded`,

  kept: `SELECT * FROM last_documents WHERE url NOT IN (SELECT url FROM folded)`,

  aliases: `
    SELECT url, target_url FROM fetches
    WHERE target_url <> url AND url NOT IN (SELECT url FROM kept)`,

  stylesheets: `
    SELECT * FROM packed_stylesheets
    WHERE entry IN (SELECT max(entry) FROM packed_stylesheets GROUP BY url)`,
};

/** Each round doubles the hops followed. An alias that is still moving after 64, as in a loop, leads nowhere. */
export const REDIRECT_ROUNDS = 6;

export const CHAINED_ALIASES = `
  SELECT count(*) AS chained FROM aliases WHERE target_url IN (SELECT url FROM aliases)`;

export const FOLLOW_ALIASES = {
  aliases: `
    SELECT hop.url, coalesce(onward.target_url, hop.target_url) AS target_url
    FROM aliases AS hop LEFT JOIN aliases AS onward ON onward.url = hop.target_url`,
};
