import { crawlStatus } from '../shared/crawl/protocol/status.ts';
import type { Job } from '../shared/inputs/job.ts';
import { readManifest } from '../shared/schema/manifest.ts';
import { failOnLostLogins } from './lost-logins.ts';
import { Progress } from './progress.ts';
import { openStack } from './stack/stack.ts';
import { summarize } from './summary.ts';

const POLL_MS = 2000;

/** Uploads a job and follows its crawl, which goes on whether or not anybody watches. */
export async function runOnStack(name: string, job: Job): Promise<void> {
  const stack = await openStack(name);
  const { platform } = stack;
  const crawl = await stack.submit(job);
  console.error(
    `Started ${crawl}. It goes on after Ctrl-C; to end it: sitefold stop ${crawl} --stack ${name}`,
  );
  {
    using progress = new Progress();
    for (let status = await crawlStatus(platform, crawl); status?.state !== 'published'; ) {
      if (status?.state === 'failed') throw new Error(`${crawl} failed: ${status.error}`);
      if (status) progress.onStatus(status);
      await platform.clock.sleep(POLL_MS);
      status = await crawlStatus(platform, crawl);
    }
  }
  const manifest = await readManifest(platform.collection(crawl));
  console.log(`${summarize(manifest)}\nCrawl       ${crawl}\nCollection  ${stack.locationOf(crawl)}`);
  await failOnLostLogins(manifest);
  if (manifest.counts.documents === 0) throw new Error('Nothing was collected; the table fetches says why.');
}
