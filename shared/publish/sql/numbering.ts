/** Numbers sites and documents, and cuts the documents into shards. `doc` counts all documents in the order of their IDs. */
import { ID_DIGITS } from '../../schema/keys.ts';
import { SAMPLE_PAGES, SPREAD_SAMPLE_PAGES } from '../pages/site-knowledge.ts';

const idOf = (number: string): string => `lpad(CAST(${number} AS VARCHAR), ${ID_DIGITS}, '0')`;

/** No window spans more than one site's pages, so no engine has to bring all pages to one machine. */
export function numberPages(shardBytes: number): Record<string, string> {
  return {
    numbered_sites: `
      SELECT site, pages, bytes,
        row_number() OVER by_name AS site_number,
        ${idOf('row_number() OVER by_name')} AS site_id,
        CAST(sum(pages) OVER by_name - pages AS BIGINT) AS pages_before,
        CAST(sum(weight) OVER by_name - weight AS BIGINT) AS weight_before
      FROM (
        SELECT site, count(*) AS pages, CAST(sum(bytes) AS BIGINT) AS bytes, sum(weight) AS weight
        FROM kept GROUP BY site
      )
      WINDOW by_name AS (ORDER BY site)`,

    pages: `
      SELECT entry, url, site_number, template_id,
        pages_before + row_number() OVER by_url AS doc,
        site_id || '_' || ${idOf('row_number() OVER by_url')} AS doc_id,
        CAST(weight_before + sum(weight) OVER by_url - weight AS BIGINT) / ${shardBytes} AS shard,
        weight_before / ${shardBytes} AS first_shard_of_site
      FROM kept JOIN numbered_sites ON numbered_sites.site = kept.site
      WINDOW by_url AS (PARTITION BY site_number ORDER BY url ROWS UNBOUNDED PRECEDING)`,

    // A site's first pages, and pages taken in turn from each of its templates and depths of path.
    samples: `
      SELECT entry,
        CASE WHEN first_rank <= ${SAMPLE_PAGES} THEN first_rank END AS first_rank,
        CASE WHEN spread_rank <= ${SPREAD_SAMPLE_PAGES} THEN spread_rank END AS spread_rank
      FROM (
        SELECT entry,
          row_number() OVER (PARTITION BY site ORDER BY sequence, url) AS first_rank,
          row_number() OVER (PARTITION BY site ORDER BY turn, doc_key) AS spread_rank
        FROM (
          SELECT entry, site, sequence, url, doc_key, row_number() OVER (
            PARTITION BY site, template_id, length(url) - length(replace(url, '/', '')) ORDER BY doc_key
          ) AS turn
          FROM kept
        )
      )
      WHERE first_rank <= ${SAMPLE_PAGES} OR spread_rank <= ${SPREAD_SAMPLE_PAGES}`,
  };
}

export const LARGEST_NUMBER = `SELECT max(greatest(site_number, pages)) AS largest FROM numbered_sites`;

/**
 * Each shard's own pages, and the samples of its sites where they lie in other shards. In a refresh, a page whose body
 * is another comes with its earlier lines.
 */
export const PAGE_SHARDS = `
  SELECT doc, wanted.doc_id, site_number, shard, is_own, first_rank, spread_rank, head,
    restored.texts AS restored, earlier_lines.lines AS earlier_lines
  FROM packed_documents AS page
  JOIN (
    SELECT pages.entry, doc, doc_id, site_number, shard, true AS is_own, first_rank, spread_rank
    FROM pages LEFT JOIN samples ON samples.entry = pages.entry
    UNION ALL
    SELECT pages.entry, doc, doc_id, pages.site_number, other.shard, false, first_rank, spread_rank
    FROM pages
    JOIN samples ON samples.entry = pages.entry
    JOIN (SELECT DISTINCT site_number, shard FROM pages) AS other
      ON other.site_number = pages.site_number AND other.shard <> pages.shard
  ) AS wanted ON wanted.entry = page.entry
  LEFT JOIN restored ON restored.url = page.url AND restored.sequence = page.sequence
  LEFT JOIN earlier ON is_own AND earlier.url = page.url AND earlier.content_digest <> page.content_digest
  LEFT JOIN earlier_lines ON earlier_lines.doc_id = earlier.doc_id`;

/** Every URL that stands for a document. `final_url` is null where it is the document's own. */
export const NAMES = `
  SELECT url, doc, doc_id, site_number, shard, first_shard_of_site, CAST(NULL AS VARCHAR) AS final_url FROM pages
  UNION ALL
  SELECT aliases.url, doc, doc_id, site_number, shard, first_shard_of_site, pages.url
  FROM aliases JOIN pages ON pages.url = aliases.target_url`;
