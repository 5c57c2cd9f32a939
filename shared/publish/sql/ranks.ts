/** The graphs that PageRank is run on, and the scaling of its results. */

/** What a node has before it receives anything. */
export const RANK_UNIT: number = 2 ** 26;

/** The links within each site. Sites that start in the same shard of pages go together. */
export const PAGE_GRAPHS = `
  SELECT source, target, first_shard_of_site AS shard FROM edges
  WHERE source_site = target_site AND source <> target`;

export const SITE_GRAPH = `
  SELECT DISTINCT source_site AS source, target_site AS target, 0 AS shard FROM edges
  WHERE source_site <> target_site`;

const RANK = `(${RANK_UNIT} + coalesce(received, 0))`;

export const PAGERANKS: string = `
  SELECT doc, CAST(${RANK} AS DOUBLE) / sum(${RANK}) OVER (PARTITION BY site_number) AS pagerank
  FROM pages LEFT JOIN page_ranks ON node = doc`;

export const SITES: string = `
  SELECT site_id, site, pages, bytes, CAST(${RANK} AS DOUBLE) / sum(${RANK}) OVER () AS pagerank
  FROM numbered_sites LEFT JOIN site_ranks ON node = site_number`;
