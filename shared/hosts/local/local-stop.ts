import { crawlStatus, stopCrawl } from '../../crawl/protocol/status.ts';
import { hasCrawl, LOCAL_CRAWL, openCrawlFolder } from './folder-platform.ts';

/** Asks a running crawl to stop. One that was interrupted has nobody to ask, so it is published here. */
export async function stopLocally(out: string): Promise<'asked' | 'published'> {
  using folder = openCrawlFolder(out);
  if ((await crawlStatus(folder, LOCAL_CRAWL))?.state === 'published') return 'published';
  await stopCrawl(folder, LOCAL_CRAWL);
  using lock = folder.tryLock();
  if (!lock) return 'asked';
  const { driveCrawl } = await import('./local-crawl.ts');
  await driveCrawl(folder, [], {});
  return 'published';
}

export async function hasUnfinishedCrawl(out: string): Promise<boolean> {
  if (!hasCrawl(out)) return false;
  using folder = openCrawlFolder(out);
  return (await crawlStatus(folder, LOCAL_CRAWL))?.state !== 'published';
}
