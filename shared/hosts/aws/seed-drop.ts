import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { readCrawl } from '../../crawl/protocol/crawl-state.ts';
import { reopenCrawl } from '../../crawl/protocol/reopen.ts';
import { type CrawlStart, startCrawl } from '../../crawl/protocol/start.ts';
import { InputError } from '../../errors.ts';
import { readJob } from '../../inputs/job.ts';
import type { StoredShape } from '../../schema/extractor-shapes.ts';
import { type Settings, settingsSchema, validate } from '../../schema/settings.ts';
import { BUILD_SUFFIX, REOPEN } from '../../storage/aws/resources.ts';
import type { Secrets } from '../../web/http/secrets.ts';
import { type AwsPlatform, checkedId } from './aws-platform.ts';
import { readBuildJob } from './build-job.ts';
import { answerDrop, type Drop } from './drops.ts';
import { allowedNetwork, type JobPolicy } from './job-policy.ts';
import { crawlSecretsId, keepSecrets } from './job-secrets.ts';
import { lanesFor } from './lanes.ts';
import { archivesOf, requirePublished } from './published.ts';

interface DroppedJob {
  start: CrawlStart;
  secrets: Secrets;
  problems: string[];
}

const REOPENED = new RegExp(`/${REOPEN}([^/]+)/[^/]+$`);

/** Starts or reopens the crawl that a seed or job file asks for, once. Says whether the file was usable. */
export function startDroppedCrawl(
  platform: AwsPlatform,
  policy: JobPolicy,
  drop: Drop,
  extractors?: StoredShape[],
): Promise<boolean> {
  const reopened = REOPENED.exec(drop.key)?.[1];
  return answerDrop(platform, { ...drop, id: reopened ?? drop.id }, async (bytes) => {
    const name = posix.basename(drop.key);
    const job: DroppedJob = name.endsWith(BUILD_SUFFIX)
      ? { start: await readBuildJob(platform, policy, name, bytes), secrets: {}, problems: [] }
      : await readCrawlJob(platform, policy, name, bytes);
    job.start.settings = withExtractors(job.start.settings, extractors);
    if (reopened) {
      await reopen(platform, checkedId(reopened), job);
    } else if (!(await readCrawl(platform.records, drop.id))) {
      await keepSecrets(platform, 'crawls', crawlSecretsId(drop.id, 0), job.secrets);
      await startCrawl(platform, drop.id, job.start);
    }
    return job.problems;
  });
}

async function readCrawlJob(
  platform: AwsPlatform,
  policy: JobPolicy,
  name: string,
  bytes: Uint8Array,
): Promise<DroppedJob> {
  const { seeds, since, secrets, problems, settings: given } = readJob(name, bytes);
  if (seeds.length === 0) throw new InputError([`${name}: no usable seed`, ...problems].join('\n'));
  const network = allowedNetwork(policy, given.network);
  const settings = validate(settingsSchema, { ...policy.defaults, ...given, network }, name);
  for (const crawl of settings.discovery?.backlinks ?? []) await requirePublished(platform, crawl);
  const archives =
    since === undefined ? undefined : archivesOf(since, await requirePublished(platform, since));
  const defaultLanes = lanesFor(seeds, settings, policy.concurrency);
  return { start: { seeds, settings, since, archives, defaultLanes }, secrets, problems };
}

async function reopen(platform: AwsPlatform, crawl: string, { start, secrets }: DroppedJob): Promise<void> {
  if (!(await readCrawl(platform.records, crawl))) {
    await requirePublished(platform, crawl);
    throw new InputError(
      `This stack did not crawl ${crawl}, and has only its collection. Refresh it with --since ${crawl}.`,
    );
  }
  await reopenCrawl(platform, crawl, start, {
    forNewCrawl: 'leave out --reopen',
    prepare: (generation) => keepSecrets(platform, 'crawls', crawlSecretsId(crawl, generation), secrets),
  });
}

/** A job never brings code, so it can only ask for the extractors that the stack was deployed with, and gets all of them. */
function withExtractors(settings: Settings, deployed: StoredShape[] | undefined): Settings {
  for (const { table, columns } of settings.extractors ?? []) {
    const own = deployed?.find((shape) => shape.table === table);
    if (isDeepStrictEqual(own?.columns, columns)) continue;
    throw new InputError(
      `The stack has ${own ? 'other columns in' : 'no extractor for'} the table ${table}. Deploy it with -c extensions=FILE first.`,
    );
  }
  return { ...settings, extractors: deployed };
}
