import { setFlagsFromString } from 'node:v8';
import { POOL_V8_FLAGS } from '../shared/crawl/analysis/analysis-pool.ts';
import type { FolderOptions } from '../shared/hosts/local/crawl-options.ts';
import type { CrawlSummary } from '../shared/hosts/local/local-crawl.ts';
import { OPTIMISE_LATE } from '../shared/hosts/v8-flags.ts';
import type { Manifest } from '../shared/schema/manifest.ts';
import { catchInterruption } from './interruption.ts';
import { Progress } from './progress.ts';
import { failedExtractions, summarize } from './summary.ts';

type Hooks = Pick<FolderOptions, 'signal' | 'onStatus' | 'onOutcome'>;
export type FolderWork = (hooks: Hooks) => Promise<CrawlSummary>;

/** Runs a crawl or a build with progress and Ctrl-C, prints its summary, and says whether it collected anything. */
export async function runInFolder(
  out: string,
  run: FolderWork,
  check?: (manifest: Manifest, out: string) => Promise<void>,
): Promise<boolean> {
  const { status, manifest } = await withProgress(run);
  if (!manifest) {
    console.error(
      `Interrupted, with ${status.counts.documents ?? 0} pages committed. The same command resumes.\n` +
        `To publish what there is: sitefold stop ${shellWord(out)}`,
    );
    process.exitCode = 1;
    return false;
  }
  console.log(summarize(manifest));
  if (failedExtractions(manifest) > 0) console.error(await describeFailures(out));
  await check?.(manifest, out);
  if (manifest.counts.documents > 0) {
    console.log(`Collection  ${out}`);
    return true;
  }
  console.error(`sitefold: nothing was collected.${await firstRefusals(out)}`);
  process.exitCode = 1;
  return false;
}

function shellWord(text: string): string {
  return /^[\w./:@=+-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

async function withProgress(run: FolderWork): Promise<CrawlSummary> {
  // The collector is for `freeHeap`.
  setFlagsFromString(`${POOL_V8_FLAGS} ${OPTIMISE_LATE} --expose-gc`);
  using progress = new Progress();
  using interruption = catchInterruption('Committing.');
  try {
    return await run({
      signal: interruption.signal,
      onStatus: progress.onStatus,
      onOutcome: progress.onOutcome,
    });
  } catch (error) {
    if (!/ENOSPC|EDQUOT|disk is full|No space left/i.test(String(error))) throw error;
    throw new Error(
      'The disk is full. Nothing committed is lost: free some space, and the same command resumes.',
      { cause: error },
    );
  }
}

async function describeFailures(out: string): Promise<string> {
  const { openCollection } = await import('../shared/collection/reader.ts');
  await using collection = await openCollection(out);
  const rows = await collection.rows<{ line: string }>(
    `SELECT printf('sitefold: the extractor %s failed on %d of the pages, first on %s: %s', extractor, count(*),
       min_by(url, doc_id), regexp_replace(min_by(message, doc_id), '[[:cntrl:]]', ' ', 'g')) AS line
     FROM extractor_failures JOIN documents USING (doc_id) GROUP BY extractor ORDER BY extractor`,
  );
  return rows.map(({ line }) => line).join('\n');
}

async function firstRefusals(out: string): Promise<string> {
  const { openCollection } = await import('../shared/collection/reader.ts');
  await using collection = await openCollection(out);
  const rows = await collection.rows<{ line: string }>(
    `SELECT concat_ws(': ', url, outcome, status, regexp_replace(detail, '[[:cntrl:]]', ' ', 'g')) AS line FROM fetches ORDER BY outcome = 'redirect', url LIMIT 5`,
  );
  return rows.map(({ line }) => `\n  ${line}`).join('');
}
