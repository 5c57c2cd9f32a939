/** Joins links with their targets, and cuts them into shards twice: by source, and by target. */
import type { ShardSelects } from './shards.ts';

/** In the shards of their pages. The target's columns are null where a link leaves the collection. */
export const LINKS = `
  SELECT link.*, names.doc AS target, names.doc_id AS target_id, names.final_url,
    names.site_number AS target_site, names.shard AS target_shard, names.first_shard_of_site
  FROM page_links AS link LEFT JOIN names ON names.url = link.target_url`;

const LINKLIST = `
  SELECT DISTINCT source_id, source_url, target_id, coalesce(final_url, target_url) AS target_url, type
  FROM shard WHERE target_id IS NOT NULL`;

const ANCHORLIST = `SELECT DISTINCT source_id, target_id, anchor FROM shard WHERE target_id IS NOT NULL AND anchor <> ''`;

export const OUT_SHARD: ShardSelects = {
  tables: {
    links: 'FROM shard ORDER BY source, target NULLS FIRST, type, nofollow, anchor, target_url',
    linklist_out: `${LINKLIST} ORDER BY source_id, target_id, type`,
    anchorlist_out: `${ANCHORLIST} ORDER BY source_id, target_id, anchor`,
  },
  relations: {
    // `lines` counts those of the linklist.
    edges: `
      SELECT source, target, source_site, target_site, first_shard_of_site, count(DISTINCT type) AS lines
      FROM shard WHERE target IS NOT NULL GROUP BY ALL`,
  },
};

/** A link's place among all in-links: by its target, and then by the shard of its source. */
const PLACE = 'target * 10000000 + links.shard';

/** The stretches of places that make the shards. They may end among the in-links of one page. */
export function cutInlinks(rows: number): string {
  return `
    SELECT target_shard, min(place) AS first_place, max(place) AS last_place,
      row_number() OVER (ORDER BY min(place)) - 1 AS in_shard
    FROM (
      SELECT target_shard, place,
        sum(links) OVER (PARTITION BY target_shard ORDER BY place ROWS UNBOUNDED PRECEDING) - links AS links_before
      FROM (
        SELECT target_shard, ${PLACE} AS place, count(*) AS links
        FROM links WHERE target IS NOT NULL GROUP BY 1, 2
      )
    )
    GROUP BY target_shard, links_before / ${rows}`;
}

export const INLINKS = `
  SELECT source_id, source_url, target_id, target_url, final_url, type, anchor, in_shard AS shard
  FROM links
  JOIN cuts ON cuts.target_shard = links.target_shard AND ${PLACE} BETWEEN first_place AND last_place`;

export const IN_SHARD: ShardSelects = {
  tables: {
    linklist_in: `${LINKLIST} ORDER BY target_id, source_id, type`,
    anchorlist_in: `${ANCHORLIST} ORDER BY target_id, source_id, anchor`,
  },
};

export const DEGREES = `
  SELECT doc, CAST(sum(in_degree) AS BIGINT) AS in_degree, CAST(sum(out_degree) AS BIGINT) AS out_degree
  FROM (
    SELECT target AS doc, lines AS in_degree, 0 AS out_degree FROM edges
    UNION ALL
    SELECT source, 0, lines FROM edges
  )
  GROUP BY doc`;
