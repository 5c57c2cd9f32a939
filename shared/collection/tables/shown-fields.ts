import { HARVESTED_FOR } from '../../schema/discovery-settings.ts';
import { sqlText } from '../database.ts';

/**
 * Many terms of a harvest bring the same result, and only the first counts. A result is known by its title and its
 * link, in which a site may repeat the term, or else by all of its values. What a result page says of itself, such as
 * the time that the search took, is no row either.
 */
const HARVEST_NOISE = `
  WITH harvested AS (
    SELECT doc_id, site_id, url, substr(detail, ${HARVESTED_FOR.length + 1}) AS term
    FROM (SELECT url, detail FROM fetches) JOIN documents USING (url)
    WHERE starts_with(detail, ${sqlText(HARVESTED_FOR)})
  ),
  results AS (
    SELECT doc_id, sequence, record, site_id, table_name, term, sum(hash(name, value))::VARCHAR AS digest,
      min(value) FILTER (name = 'title') AS title, min(value) FILTER (name = 'url') AS link
    FROM fields JOIN (SELECT doc_id, site_id, sequence FROM documents SEMI JOIN harvested USING (site_id)) USING (doc_id)
    LEFT JOIN (SELECT doc_id, term FROM harvested) USING (doc_id)
    WHERE record > 0 GROUP BY ALL
  )
  SELECT doc_id, 0 AS record FROM harvested WHERE contains(url, '?')
  UNION ALL
  SELECT doc_id, record FROM results
  QUALIFY coalesce(term, title || link) IS NOT NULL AND count(term) OVER (PARTITION BY site_id, table_name) > 0
    AND 1 < row_number() OVER (
    PARTITION BY site_id, table_name, coalesce(
      title || ' ' || replace(replace(link, '+', '%20'), '=' || url_encode(coalesce(term, '')), '='), digest)
    ORDER BY sequence, record)`;

const IS_MORE = "record > 0 AND source = 'template' AND ends_with(table_name, '_more')";

/** `fields`, with the values that did not fit into a page's own record put back into it. */
export const WHOLE_RECORDS: string = `(SELECT * REPLACE (
    if(${IS_MORE}, 0, record) AS record, if(${IS_MORE}, table_name[:-6], table_name) AS table_name
  ) FROM fields)`;

/** A query for the rows of `fields` that tables show. */
export function shownFields(where: string): string {
  return `SELECT * FROM (SELECT * FROM ${WHOLE_RECORDS} WHERE ${where})
    ANTI JOIN (${HARVEST_NOISE}) USING (doc_id, record)`;
}
