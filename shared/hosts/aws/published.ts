/** The stack's collections. A manifest in the bucket makes one, whoever wrote it. */
import { ALL_CRAWLS, readCrawl } from '../../crawl/protocol/crawl-state.ts';
import type { CrawlStart } from '../../crawl/protocol/start.ts';
import { type CrawlStatus, crawlStatus } from '../../crawl/protocol/status.ts';
import { noUsage } from '../../crawl/protocol/usage.ts';
import { InputError } from '../../errors.ts';
import { isArchive, type Manifest, readManifest, storedPath } from '../../schema/manifest.ts';
import { tablesOf } from '../../schema/tables.ts';
import { registerPartitions } from '../../storage/aws/glue.ts';
import { MissingObjectError } from '../../storage/interfaces.ts';
import type { AwsPlatform } from './aws-platform.ts';
import { scopeToCrawl } from './crawl-scope.ts';

/** The manifest of one of the stack's collections, or an error that says why there is none. */
export async function requirePublished(platform: AwsPlatform, crawl: string): Promise<Manifest> {
  const collection = platform.collection(crawl);
  const record = (await readCrawl(platform.records, crawl))?.value;
  const isRunning = record && record.kind !== 'sweep' && record.kind !== 'end';
  const notYet = new InputError(`The crawl ${crawl} is not published yet.`);
  // The first manifest comes before Athena's partitions. A snapshot or an earlier run has left a whole collection.
  if (isRunning && record.generation === 0 && !record.snapshotsBegun) throw notYet;
  return readManifest(collection).catch((error) => {
    if (!(error instanceof MissingObjectError)) throw error;
    if (isRunning) throw notYet;
    if (!record) throw new InputError(`The stack has no crawl named ${crawl}.`);
    throw new InputError(`The crawl ${crawl} has no collection: it failed, or its files were deleted.`);
  });
}

/** Makes a collection that this stack did not crawl one of its own. Gives the tables that Athena cannot show. */
export async function registerCollection(
  platform: AwsPlatform,
  crawl: string,
  manifest: Manifest,
): Promise<string[]> {
  await requireFiles(platform, crawl, manifest);
  const leftOut = await registerPartitions(
    platform.resources,
    crawl,
    tablesOf(manifest.settings),
    manifest.stagedIn,
  );
  await platform.records.put(ALL_CRAWLS, crawl, { startedAt: Date.parse(manifest.startedAt) }, 0);
  return leftOut;
}

/** SQL that sees one collection's tables. One that was copied into the bucket is registered on the way. */
export async function sqlOnCollection(platform: AwsPlatform, crawl: string, sql: string): Promise<string> {
  const manifest = await requirePublished(platform, crawl);
  if (!(await platform.records.get(ALL_CRAWLS, crawl))) await registerCollection(platform, crawl, manifest);
  return scopeToCrawl(sql, platform.resources.database, crawl, tablesOf(manifest.settings));
}

/** For a collection that this stack did not crawl, it is what the manifest says. */
export async function statusOnStack(platform: AwsPlatform, crawl: string): Promise<CrawlStatus> {
  const status = await crawlStatus(platform, crawl);
  if (status) return status;
  const { crawlCounts: counts, limitsReached, startedAt, endedAt } = await requirePublished(platform, crawl);
  const times = { startedAt: Date.parse(startedAt), updatedAt: Date.parse(endedAt) };
  return {
    state: 'published',
    round: 0,
    lanes: 0,
    snapshots: 0,
    counts,
    usage: noUsage(),
    limitsReached,
    ...times,
  };
}

/** A collection's WARC files, in the order in which they were written. */
export function archivesOf(crawl: string, { files }: Manifest): NonNullable<CrawlStart['archives']> {
  return files
    .filter(({ path }) => isArchive(path))
    .map(({ path, size }) => ({ location: crawl, key: path, size }))
    .sort((a, b) => (a.key < b.key ? -1 : 1));
}

/** The size of each object in a collection's folder, by its path. */
export async function storedSizes(platform: AwsPlatform, crawl: string): Promise<Map<string, number>> {
  return new Map(
    await Array.fromAsync(platform.collection(crawl).list(''), ({ key, size }) => [key, size] as const),
  );
}

/** A copy may have brought the manifest first. Archives are no part of any table, and may have been deleted to save money. */
async function requireFiles(platform: AwsPlatform, crawl: string, manifest: Manifest): Promise<void> {
  const sizes = await storedSizes(platform, crawl);

  const missing = manifest.files.find(
    ({ path, size }) => !isArchive(path) && sizes.get(storedPath(manifest, path)) !== size,
  );
  if (missing)
    throw new InputError(
      `The collection ${crawl} is not whole: ${missing.path} is missing or has another size.`,
    );
}
