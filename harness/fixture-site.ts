import { once } from 'node:events';
import { connect } from 'node:net';
import { join } from 'node:path';
import type { FolderOptions } from '../shared/hosts/local/crawl-options.ts';
import { type CrawlSummary, crawlLocally } from '../shared/hosts/local/local-crawl.ts';
import { type RunOptions as QueryOptions, runQuery } from '../shared/hosts/local/local-query.ts';
import type { QueryPlan, Row } from '../shared/query/plan/plan.ts';
import type { SettingsInput } from '../shared/schema/settings.ts';
import { type FolderServer, serveFolder } from './folder-server.ts';

export const FIXTURES = join(import.meta.dirname, '../test/fixtures');
export const FIXTURE_SITE = 'http://fixture.localhost/';

type Options = FolderOptions & { since?: string };
/** With the paths that were asked for. */
type FixtureCrawl = CrawlSummary & { requests: string[] };

/** Crawls the fixtures' site under its fixed name, whatever port serves it. */
export async function crawlFixtureSite(options: Options): Promise<FixtureCrawl> {
  using server = await serveFolder(join(FIXTURES, 'format-site'));
  return await crawlThrough(server, FIXTURE_SITE, options);
}

export async function discoverFixtureSites(options: Options): Promise<FixtureCrawl> {
  using server = await serveFolder(({ headers }) => join(FIXTURES, 'discovery-sites', headers.host ?? ''));
  const settings: SettingsInput = { render: 'never', discovery: { topic: 'knot rope' }, ...options.settings };
  return await crawlThrough(server, 'http://knots.localhost/', { ...options, settings });
}

async function crawlThrough(server: FolderServer, seed: string, options: Options): Promise<FixtureCrawl> {
  const summary = await crawlLocally({
    ...options,
    seeds: [seed],
    // The deadline counts from the start of the crawl, which may be years ago.
    settings: { network: 'loopback', delay: 0, auditPercent: 0, maxMinutes: 1e9, ...options.settings },
    workers: 1,
    connector: async () => {
      const socket = connect(server.port, '127.0.0.1');
      await once(socket, 'connect');
      return socket;
    },
  });
  return { ...summary, requests: server.requests };
}

/** The site's server is the query's proxy, so that the plan names no port. */
export async function queryFixtureSite(
  plan: QueryPlan,
  options: QueryOptions,
  onRow: (row: Row) => void,
): Promise<{ requests: string[] }> {
  using server = await serveFolder(join(FIXTURES, 'format-site'));
  const proxy = `http://127.0.0.1:${server.port}`;
  // A run is known by its base folder too.
  const fixed = { network: 'loopback', delay: 0, concurrency: 1, baseDir: '/' } as const;
  for await (const row of runQuery(plan, { ...options, ...fixed, proxy })) onRow(row);
  return { requests: server.requests };
}
