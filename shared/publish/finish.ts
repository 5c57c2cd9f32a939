import { describeFile } from '../collection/digests.ts';
import { completenessOf } from '../schema/completeness.ts';
import { compareText } from '../schema/keys.ts';
import {
  type CollectionFile,
  FORMAT_VERSION,
  isArchive,
  MANIFEST_KEY,
  type Manifest,
  strayFiles,
} from '../schema/manifest.ts';
import { batchesOf } from './limits.ts';
import { type Planner, runJobs } from './planner.ts';
import type { Crawled, PublishTask } from './publish-task.ts';
import { REPORT_KEY, reportOf } from './report/report.ts';
import { STATISTICS_KEY, statisticsOf } from './report/statistics.ts';
import { COUNTS, type Count } from './sql/statistics.ts';

/**
 * The manifest comes last: once it is there, everything that it names is too. Where it replaces another, it first
 * points to the staged files, so that nothing is overwritten while a manifest points to it.
 */
export async function finishCollection(planner: Planner, crawled: Crawled): Promise<void> {
  const { task, journal, limits, stagedIn } = planner;
  const batched = <T extends { size: number }>(files: T[]): T[][] =>
    batchesOf(files, ({ size }) => size, limits.fileBytes);
  await runJobs(planner, 'digestFiles', batched(crawled.archives));
  const manifest = await describeCollection(planner, crawled);
  // Another attempt might write a file with other bytes, so none may be left to write.
  if (!journal.isFirst) journal.commit();

  if (stagedIn) {
    await journal.once(() => writeManifest(task, { ...manifest, stagedIn }));
    await runJobs(planner, 'unstageFiles', batched(manifest.files.filter(({ path }) => !isArchive(path))));
  }
  // Archives of turns that never committed, and shards of an earlier publish that had more of them.
  await task.collection.delete(await strayFiles(task.collection, manifest.files));
  await writeManifest(task, manifest);
}

async function describeCollection(planner: Planner, crawled: Crawled): Promise<Manifest> {
  const { task, journal, sql, stagedIn, database, files } = planner;
  const counts: Count[] = [];
  for (const select of COUNTS) for (const count of await sql.rows<Count>(select)) counts.push(count);
  const statistics = statisticsOf(counts);
  const tallyOf = (name: string): Record<string, number> =>
    Object.fromEntries(
      counts.filter(({ figure }) => figure === name).map(({ value, total }) => [value, total]),
    );
  const completeness = completenessOf({
    ...crawled,
    outcomes: tallyOf('pageOutcome'),
    errorStatuses: tallyOf('errorStatus'),
  });
  const putText = async (key: string, text: string): Promise<CollectionFile> => {
    const bytes = Buffer.from(text);
    await task.collection.put(stagedIn + key, bytes);
    return describeFile(key, [bytes]);
  };
  const written = await journal.once(() =>
    Promise.all([
      putText(STATISTICS_KEY, `${JSON.stringify(statistics, null, 2)}\n`),
      putText(REPORT_KEY, reportOf(statistics, completeness, crawled.limitsReached)),
    ]),
  );
  await database.awaitBackground();
  return {
    completeness,
    format: 'sitefold-collection',
    version: FORMAT_VERSION,
    crawl: task.crawl,
    startedAt: new Date(crawled.startedAt).toISOString(),
    endedAt: new Date(crawled.endedAt).toISOString(),
    settings: task.settings,
    limitsReached: crawled.limitsReached,
    damagedArchives: crawled.damagedArchives,
    counts: statistics.counts,
    crawlCounts: crawled.counts,
    files: [...files.flat(), ...written].sort((a, b) => compareText(a.path, b.path)),
  };
}

async function writeManifest(task: PublishTask, manifest: Manifest): Promise<void> {
  await task.collection.put(MANIFEST_KEY, Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`));
  await task.onManifest?.(manifest);
}
