import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { readCrawl } from '../../crawl/protocol/crawl-state.ts';
import { type CrawlStart, startCrawl } from '../../crawl/protocol/start.ts';
import { InputError } from '../../errors.ts';
import { readJob } from '../../inputs/job.ts';
import type { StoredShape } from '../../schema/extractor-shapes.ts';
import { settingsSchema, validate } from '../../schema/settings.ts';
import type { AwsPlatform } from './aws-platform.ts';
import { answerDrop, type Drop } from './drops.ts';
import { allowedNetwork, type JobPolicy } from './job-policy.ts';
import { keepSecrets } from './job-secrets.ts';
import { requirePublished } from './published.ts';

/** Starts the crawl that a seed or job file asks for, once. Says whether the file was usable. */
export function startDroppedCrawl(
  platform: AwsPlatform,
  policy: JobPolicy,
  drop: Drop,
  extractors?: StoredShape[],
): Promise<boolean> {
  return answerDrop(platform, drop, async (bytes) => {
    const name = posix.basename(drop.key);
    const job = readJob(name, bytes);
    const { problems } = job;
    if (job.seeds.length === 0) throw new InputError([`${name}: no usable seed`, ...problems].join('\n'));
    const network = allowedNetwork(policy, job.settings.network);
    const settings = validate(
      settingsSchema,
      { ...policy.defaults, ...job.settings, network, extractors },
      name,
    );
    requireExtractors(job.settings.extractors, extractors);
    if (await readCrawl(platform.records, drop.id)) return problems;

    const archives = job.since === undefined ? undefined : await archivesOf(platform, job.since);
    await keepSecrets(platform, 'crawls', drop.id, job.secrets);
    await startCrawl(platform, drop.id, { seeds: job.seeds, settings, since: job.since, archives });
    return problems;
  });
}

/** A job never brings code, so it can only ask for the extractors that the stack was deployed with. */
function requireExtractors(wanted: StoredShape[] = [], deployed: StoredShape[] = []): void {
  for (const { table, columns } of wanted) {
    const own = deployed.find((shape) => shape.table === table);
    if (isDeepStrictEqual(own?.columns, columns)) continue;
    throw new InputError(
      `The stack has ${own ? 'other columns in' : 'no extractor for'} the table ${table}. Deploy it with -c extensions=FILE first.`,
    );
  }
}

async function archivesOf(platform: AwsPlatform, since: string): Promise<CrawlStart['archives']> {
  const { files } = await requirePublished(platform, since);
  return files
    .filter(({ path }) => path.startsWith('raw/'))
    .map(({ path, size }) => ({ location: since, key: path, size }))
    .sort((a, b) => (a.key < b.key ? -1 : 1));
}
