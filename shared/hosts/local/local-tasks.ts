import { Chromium } from '../../browser/launch/chromium.ts';
import { ChromiumRenderer } from '../../browser/render/chromium-renderer.ts';
import type { AnalysisPool } from '../../crawl/analysis/analysis-pool.ts';
import { readCrawl, readPlan } from '../../crawl/protocol/crawl-state.ts';
import { type CrawlStatus, crawlStatus } from '../../crawl/protocol/status.ts';
import { discoveryPolicy } from '../../discovery/policy.ts';
import { createFetcher } from '../../web/http/fetcher.ts';
import type { LocalCrawlOptions } from './crawl-options.ts';
import { type FolderPlatform, LOCAL_CRAWL } from './folder-platform.ts';
import { type LocalPlatform, runMessages } from './message-loop.ts';
import { PublishThreads } from './publish-threads.ts';

interface TaskOptions extends Omit<LocalCrawlOptions, 'seeds' | 'out'> {
  workers: number;
  analyser: AnalysisPool;
  trustedSites: string[];
}

const TURN_MS = 10_000;

/** Gives a folder's crawl the network, the browser and the publishing threads, and runs its tasks. */
export async function runTasks(folder: FolderPlatform, options: TaskOptions): Promise<void> {
  const { analyser, trustedSites, secrets, resolver, connector, signal, onOutcome, onStatus } = options;
  const publisher = new PublishThreads(folder, options.workers);
  const chromium = new Chromium();
  const renderer = new ChromiumRenderer({ chromium });
  if (await willRender(folder)) chromium.prepare();
  const platform: LocalPlatform = {
    ...folder,
    turnMs: TURN_MS,
    analyser,
    policy: discoveryPolicy,
    signal,
    onOutcome,
    renderer: () => renderer,
    fetcher: (fetcherOptions) => createFetcher({ ...fetcherOptions, resolver, connector }),
    fetcherOptions: async (_crawl, { network, contact, fetchTimeout, maxBodyBytes }) => ({
      network,
      contact,
      fetchTimeout,
      maxBodyBytes,
      trustedSites,
      secrets,
    }),
    publisher,
  };
  const report = async (): Promise<void> => {
    const status = (await crawlStatus(folder, LOCAL_CRAWL)) as CrawlStatus;
    if (status.state === 'publishing')
      await Promise.all([analyser.shrink().then(() => analyser.close()), renderer.close()]);
    onStatus?.(status);
  };
  try {
    await report();
    await runMessages(platform, LOCAL_CRAWL, report);
  } finally {
    await Promise.all([renderer.close(), publisher.close()]);
  }
}

/** A new crawl has no template yet, so its first page needs the browser. */
async function willRender({ records, work }: FolderPlatform): Promise<boolean> {
  const record = (await readCrawl(records, LOCAL_CRAWL))?.value;
  if (record?.step !== 1 || record.kind !== 'round') return false;
  return (await readPlan(work(LOCAL_CRAWL), record)).settings.render !== 'never';
}
