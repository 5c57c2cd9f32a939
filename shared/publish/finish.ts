import { describeFile } from '../collection/digests.ts';
import { compareText } from '../schema/keys.ts';
import {
  type CollectionFile,
  FORMAT_VERSION,
  MANIFEST_KEY,
  type Manifest,
  strayFiles,
} from '../schema/manifest.ts';
import type { ObjectStore } from '../storage/interfaces.ts';
import { REPORT_KEY, reportOf } from './report/report.ts';
import { STATISTICS_KEY, statisticsOf } from './report/statistics.ts';
import type { Crawled, PublishTask } from './shuffle/publish-task.ts';
import { mergeTotals, type ShardTotals } from './stages/totals.ts';

/** The manifest comes last: once it is there, everything that it names is too, and nothing else. */
export async function finishCollection(
  { crawl, settings, collection }: PublishTask,
  crawled: Crawled,
  shardFiles: CollectionFile[],
  totals: ShardTotals[],
): Promise<void> {
  const statistics = statisticsOf(mergeTotals(totals));
  const summary: Omit<Manifest, 'files'> = {
    format: 'sitefold-collection',
    version: FORMAT_VERSION,
    crawl,
    startedAt: new Date(crawled.startedAt).toISOString(),
    endedAt: new Date(crawled.endedAt).toISOString(),
    settings,
    limitsReached: crawled.limitsReached,
    damagedArchives: crawled.damagedArchives,
    counts: statistics.counts,
    crawlCounts: crawled.counts,
  };
  const written = await Promise.all([
    putText(collection, STATISTICS_KEY, `${JSON.stringify(statistics, null, 2)}\n`),
    putText(collection, REPORT_KEY, reportOf(statistics, crawled.limitsReached)),
  ]);
  const files = [...shardFiles, ...written].sort((a, b) => compareText(a.path, b.path));
  // Archives of turns that never committed, and shards of an earlier publish that had more of them.
  await collection.delete(await strayFiles(collection, files));
  await putText(collection, MANIFEST_KEY, `${JSON.stringify({ ...summary, files }, null, 2)}\n`);
}

async function putText(collection: ObjectStore, key: string, text: string): Promise<CollectionFile> {
  const bytes = Buffer.from(text);
  await collection.put(key, bytes);
  return describeFile(key, [bytes]);
}
