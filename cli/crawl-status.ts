import { type CrawlStatus, crawlStatus, listCrawls } from '../shared/crawl/protocol/status.ts';
import { InputError } from '../shared/errors.ts';
import { type Cost, estimateCost } from '../shared/hosts/aws/prices.ts';
import { LOCAL_CRAWL, openCrawlFolder } from '../shared/hosts/local/folder-platform.ts';
import type { Completeness } from '../shared/schema/completeness.ts';
import { readManifest } from '../shared/schema/manifest.ts';
import { MissingObjectError, type ObjectStore } from '../shared/storage/interfaces.ts';
import { completenessLines, counted, labelled, tally } from './summary.ts';

type Report = CrawlStatus & { completeness?: Completeness; crawl: string; cost: Cost; interrupted?: boolean };

export async function readStatus(crawl: string | undefined, stack: string | undefined): Promise<Report> {
  if (stack) {
    const { platform } = await (await import('./stack/stack.ts')).openStack(stack);
    const id = crawl ?? (await listCrawls(platform)).at(-1);
    if (id === undefined) throw new InputError(`The stack ${stack} has no crawl yet.`);
    const { statusOnStack } = await import('../shared/hosts/aws/published.ts');
    return report(
      id,
      await statusOnStack(platform, id),
      platform.collection(id),
      platform.resources.renderMemoryMb,
    );
  }
  if (crawl === undefined) throw new InputError("Name a crawl's folder, or give --stack NAME.");
  using folder = openCrawlFolder(crawl);
  const status = await report(crawl, await crawlStatus(folder, LOCAL_CRAWL), folder.collection(LOCAL_CRAWL));
  using lock = status.state === 'crawling' || status.state === 'publishing' ? folder.tryLock() : undefined;
  return { ...status, interrupted: lock !== undefined };
}

export function describeStatus({
  completeness,
  crawl,
  state,
  interrupted,
  round,
  lanes,
  counts,
  usage,
  cost,
  limitsReached,
  error,
}: Report): string {
  const under = (prefix: string): Record<string, number> =>
    Object.fromEntries(
      Object.entries(counts).flatMap(([name, count]) =>
        name.startsWith(prefix) ? [[name.slice(prefix.length), count]] : [],
      ),
    );
  const requests =
    usage.objectWrites + usage.objectReads + usage.recordWrites + usage.recordReads + usage.messages;
  const verdict =
    state === 'published'
      ? completenessLines({ completeness })
      : `Incomplete: not published yet, with ${counted(counts.waiting ?? 0, 'URL')} waiting.\n`;
  return (
    verdict +
    labelled([
      ['Crawl', crawl],
      [
        'State',
        `${state}${interrupted ? ', interrupted: the same command resumes, and sitefold stop publishes what there is' : ''} (${lanes > 0 ? `${counted(round, 'round')}, ${counted(lanes, 'lane')}` : 'crawled elsewhere'})`,
      ],
      ['Error', error],
      [
        'Pages',
        tally({ fetched: counts.documents ?? 0, queued: counts.waiting ?? 0, sites: counts.sites ?? 0 }) ||
          'none yet',
      ],
      ['Outcomes', tally(under('outcome.'))],
      ['Layout', tally(under('layout.'))],
      ['Limits', limitsReached.join(', ')],
      [
        'AWS cost',
        `about $${cost.total.toFixed(4)} for ${tally({ requests, 'GB-seconds': Math.ceil(usage.gbSeconds), renders: usage.renders, 'MB scanned by Athena': Math.ceil(usage.scannedBytes / 2 ** 20) }) || 'nothing yet'}`,
      ],
    ])
  );
}

async function report(
  crawl: string,
  status: CrawlStatus | undefined,
  collection: ObjectStore,
  renderMemoryMb?: number,
): Promise<Report> {
  if (!status) throw new InputError(`There is no crawl named ${crawl}.`);
  const completeness = status.state === 'published' ? await publishedCompleteness(collection) : undefined;
  return { completeness, crawl, ...status, cost: estimateCost(status.usage, renderMemoryMb) };
}

/** The collection may have been moved away. */
async function publishedCompleteness(collection: ObjectStore): Promise<Completeness | undefined> {
  try {
    return (await readManifest(collection)).completeness;
  } catch (error) {
    if (error instanceof MissingObjectError) return undefined;
    throw error;
  }
}
