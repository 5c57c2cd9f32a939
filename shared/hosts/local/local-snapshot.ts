import { setTimeout } from 'node:timers/promises';
import { askForSnapshot, type CrawlStatus, crawlStatus } from '../../crawl/protocol/status.ts';
import { type Manifest, readManifest } from '../../schema/manifest.ts';
import { LOCAL_CRAWL, openCrawlFolder } from './folder-platform.ts';

const POLL_MS = 250;

export interface Snapshot {
  manifest: Manifest;
  crawl: 'running' | 'interrupted' | 'finished';
}

/** Waits while a running crawl publishes what it has. One that was interrupted is published here, with no request made. */
export async function snapshotLocally(out: string): Promise<Snapshot> {
  using folder = openCrawlFolder(out);
  const asked = await askForSnapshot(folder, LOCAL_CRAWL);
  const isDone = ({ state, snapshots }: CrawlStatus): boolean =>
    state === 'published' || (state === 'crawling' && snapshots >= asked);
  for (let wasPublishedHere = false; ; ) {
    const status = (await crawlStatus(folder, LOCAL_CRAWL)) as CrawlStatus;
    if (status.state === 'failed') throw new Error(status.error);
    if (isDone(status)) {
      const unfinished = wasPublishedHere ? 'interrupted' : 'running';
      const manifest = await readManifest(folder.collection(LOCAL_CRAWL));
      return { manifest, crawl: status.state === 'published' ? 'finished' : unfinished };
    }
    using lock = folder.tryLock();
    if (lock) {
      const { driveCrawl } = await import('./local-crawl.ts');
      const done = new AbortController();
      await driveCrawl(folder, [], { signal: done.signal, onStatus: (now) => isDone(now) && done.abort() });
      wasPublishedHere = true;
    } else await setTimeout(POLL_MS);
  }
}
