import { type Manifest, readManifest } from '../shared/schema/manifest.ts';
import { Progress } from './progress.ts';
import { openStack, type Stack } from './stack/stack.ts';
import { summarize } from './summary.ts';

/** Submits a job and follows its crawl, which goes on whether or not anybody watches. */
export async function runOnStack(
  name: string,
  submit: (stack: Stack) => Promise<string>,
  check?: (manifest: Manifest) => Promise<void>,
): Promise<void> {
  const stack = await openStack(name);
  const crawl = await submit(stack);
  console.error(
    `The stack has taken ${crawl}. It goes on after Ctrl-C; to end it: sitefold stop ${crawl} --stack ${name}`,
  );
  {
    using progress = new Progress();
    await stack.follow(crawl, progress.onStatus);
  }
  const manifest = await readManifest(stack.platform.collection(crawl));
  console.log(`${summarize(manifest)}\nCrawl       ${crawl}\nCollection  ${stack.locationOf(crawl)}`);
  if (manifest.completeness?.complete === false)
    console.log(`To go on with this crawl, and not start another, add --reopen ${crawl} to the command.`);
  await check?.(manifest);
  if (manifest.counts.documents === 0) throw new Error('Nothing was collected; the table fetches says why.');
}
