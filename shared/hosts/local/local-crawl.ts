import { availableParallelism } from 'node:os';
import { extname, resolve } from 'node:path';
import { AnalysisPool } from '../../crawl/analysis/analysis-pool.ts';
import { buildSettings } from '../../crawl/import/build-settings.ts';
import { readCrawl } from '../../crawl/protocol/crawl-state.ts';
import { reopenCrawl } from '../../crawl/protocol/reopen.ts';
import { type CrawlStart, startCrawl } from '../../crawl/protocol/start.ts';
import { type CrawlStatus, crawlStatus } from '../../crawl/protocol/status.ts';
import { takeOver } from '../../crawl/protocol/tick.ts';
import { InputError } from '../../errors.ts';
import { type Manifest, readManifest } from '../../schema/manifest.ts';
import { settingsSchema, validate } from '../../schema/settings.ts';
import { siteOf } from '../../web/urls.ts';
import type { FolderOptions, LocalCrawlOptions } from './crawl-options.ts';
import { type FolderPlatform, LOCAL_CRAWL, openFolder, prepareFolder } from './folder-platform.ts';
import { archivesOfCollection, findArchives } from './local-archives.ts';
import { shapesIn } from './local-extractors.ts';

export interface CrawlSummary {
  status: CrawlStatus;
  /** Absent when the run was interrupted before it had published. */
  manifest?: Manifest;
}

const EXTENDED_WORKER = new URL(`extended-worker${extname(import.meta.url)}`, import.meta.url).href;

export async function crawlLocally(options: LocalCrawlOptions): Promise<CrawlSummary> {
  const { seeds, out } = options;
  if (seeds.length === 0) throw new InputError('There is no seed to crawl.');
  const settings = validate(
    settingsSchema,
    { ...options.settings, extractors: await shapesIn(options.extensions) },
    'settings',
  );
  const since = options.since && resolve(options.since);
  if (since === resolve(out))
    throw new InputError('--since names the earlier collection, and --out a new folder.');
  const archives = since ? (await archivesOfCollection(since)).archives : undefined;
  // One lane keeps hundreds of hosts busy, and here all lanes would share the same cores.
  return run({ seeds, settings, since, archives }, options);
}

/** `sources` are WARC files, folders of them, or collections. */
export async function buildLocally(options: FolderOptions & { sources: string[] }): Promise<CrawlSummary> {
  const { archives, settings: earlier } = await findArchives(options.sources);
  if (archives.length === 0) throw new InputError('There is no archive to build from.');
  const given = buildSettings(earlier, options.settings);
  const settings = validate(
    settingsSchema,
    { ...given, extractors: await shapesIn(options.extensions) },
    'settings',
  );
  // With no host to wait for, lanes would only share the same cores.
  return run({ seeds: [], settings: { ...settings, lanes: 1 }, archives }, options);
}

async function run(start: CrawlStart, options: Omit<LocalCrawlOptions, 'seeds'>): Promise<CrawlSummary> {
  const { out } = options;
  prepareFolder(out);
  using folder = openFolder(out, options.clock);
  // `status` takes the lock for a moment.
  using lock = folder.tryLock(500);
  if (!lock) throw new Error(`Another sitefold command is already working in ${out}.`);
  await reopenOrForget(folder, start);
  await startCrawl(folder, LOCAL_CRAWL, start);
  const searchService = start.settings.discovery?.searxng;
  const trusted = [...start.seeds.map(siteOf), ...(searchService ? [searchService] : [])];
  try {
    return await driveCrawl(folder, [...new Set(trusted)], options);
  } catch (error) {
    // With the bad archive mended or left out, the next command would be refused as a different crawl.
    if (
      error instanceof InputError &&
      (await readCrawl(folder.records, LOCAL_CRAWL))?.value.kind === 'import'
    )
      folder.forgetCrawl();
    throw error;
  }
}

/** A crawl that came to nothing, as after a mistyped seed, a missing password or an outage, is started afresh. */
async function reopenOrForget(folder: FolderPlatform, start: CrawlStart): Promise<void> {
  const { state, counts = {}, limitsReached = [] } = (await crawlStatus(folder, LOCAL_CRAWL)) ?? {};
  const cameToNothing = state === 'published' && !counts.documents && limitsReached.length === 0;
  // The wait that a server has asked for is worth remembering, as long as the crawl is the same.
  if (cameToNothing && !counts['outcome.rate_limited']) return folder.forgetCrawl();
  try {
    await reopenCrawl(folder, LOCAL_CRAWL, start);
  } catch (error) {
    if (!cameToNothing || !(error instanceof InputError)) throw error;
    folder.forgetCrawl();
  }
}

/** Works on a folder's crawl until it ends or is interrupted. The caller holds the folder's lock. */
export async function driveCrawl(
  folder: FolderPlatform,
  trustedSites: string[],
  options: Omit<LocalCrawlOptions, 'seeds' | 'out'>,
): Promise<CrawlSummary> {
  await takeOver(folder, LOCAL_CRAWL);
  const workers = options.workers ?? Math.min(availableParallelism(), 16);
  const analyser = new AnalysisPool({
    workers,
    ...(options.extensions && { workerFile: EXTENDED_WORKER, workerData: resolve(options.extensions) }),
  });
  try {
    // The threads load their code while this one loads the rest of its own.
    const { runTasks } = await import('./local-tasks.ts');
    await runTasks(folder, { ...options, workers, analyser, trustedSites });
  } finally {
    await analyser.close();
  }
  folder.removeEmptyFolders();

  const status = (await crawlStatus(folder, LOCAL_CRAWL)) as CrawlStatus;
  if (status.state === 'failed') throw new Error(status.error);
  const manifest =
    status.state === 'published' ? await readManifest(folder.collection(LOCAL_CRAWL)) : undefined;
  return { status, manifest };
}
