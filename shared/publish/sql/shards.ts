import type { TableName } from '../../schema/tables.ts';

/** What a job makes of one shard, which it sees as the relation `shard`. These run in DuckDB alone. */
export interface ShardSelects {
  tables: Partial<Record<TableName, string>>;
  relations?: Record<string, string>;
}

/** Cuts a relation into shards of about so many rows, in the order of its column `site`. A site stays whole. */
export function shardsBySite(relation: string, rows: number): string {
  return `
    SELECT ${relation}.*, cuts.shard
    FROM ${relation}
    JOIN (
      SELECT site, CAST(sum(count(*)) OVER (ORDER BY site) - count(*) AS BIGINT) / ${rows} AS shard
      FROM ${relation} GROUP BY site
    ) AS cuts ON cuts.site = ${relation}.site`;
}
