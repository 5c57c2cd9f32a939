import { Command } from 'commander';
import { InputError } from '../shared/errors.ts';
import type { Job } from '../shared/inputs/job.ts';
import { type SettingsInput, settingsSchema, validate } from '../shared/schema/settings.ts';
import type { FolderWork } from './folder-run.ts';
import { failOnLostLogins } from './lost-logins.ts';
import { extensionsFlag, proxyFlag, reopenFlag, workersFlag } from './run-flags.ts';
import { addSettingFlags, givenSettings } from './setting-flags.ts';

export interface CrawlFlags extends Record<string, unknown> {
  out?: string;
  stack?: string;
  reopen?: string;
  since?: string;
  proxy?: string;
  workers?: number;
  extensions?: string;
}

/** The arguments and flags of `crawl`, with no action yet. */
export function crawlCommand(name: string): Command {
  const command = new Command(name)
    .argument('<seed...>', 'A URL or host name, a text or CSV file of them, or a JSON or YAML job file')
    .option('--out <dir>', 'Folder for the collection; the same command resumes')
    .option('--stack <name>', 'Crawl on this deployed stack in place of --out')
    .addOption(reopenFlag())
    .option('--since <earlier>', 'Refresh an earlier collection: its folder, or with --stack its crawl ID');
  return addSettingFlags(command, settingsSchema)
    .addOption(proxyFlag())
    .addOption(extensionsFlag())
    .addOption(workersFlag());
}

/** Says whether a collection with pages is now in `--out`. `adjust` has the last word on the settings. */
export async function runCrawl(
  sources: string[],
  flags: CrawlFlags,
  adjust: (settings: SettingsInput) => SettingsInput | Promise<SettingsInput> = (settings) => settings,
): Promise<boolean> {
  const { out, stack, workers, extensions } = flags;
  if (Boolean(out) === Boolean(stack))
    throw new InputError('Give either --out DIR, or --stack NAME to crawl on AWS.');
  const job = await readJobs(sources, flags);
  job.settings = await adjust(job.settings);
  validate(settingsSchema, job.settings, 'settings');
  if (stack) {
    const { shapesIn } = await import('../shared/hosts/local/local-extractors.ts');
    // The stack runs the module that it was deployed with, and refuses a job that expects other tables.
    job.settings.extractors = await shapesIn(extensions);
    await (await import('./stack-run.ts')).runOnStack(
      stack,
      ({ submit }) => submit(job, flags.reopen),
      failOnLostLogins,
    );
    return false;
  }
  const [{ runInFolder }, { crawlLocally }] = await Promise.all([
    import('./folder-run.ts'),
    import('../shared/hosts/local/local-crawl.ts'),
  ]);
  const folder = out as string;
  const run: FolderWork = (hooks) => crawlLocally({ ...job, ...hooks, out: folder, workers, extensions });
  return runInFolder(folder, run, failOnLostLogins);
}

/** Flags win over job files. */
async function readJobs(sources: string[], flags: CrawlFlags): Promise<Job> {
  const { gatherJob } = await import('../shared/hosts/local/local-job.ts');
  const { secretsSchema } = await import('../shared/web/http/secrets.ts');
  const job = gatherJob(sources);
  for (const problem of job.problems) console.error(`Skipped ${problem}`);
  if (job.seeds.length === 0)
    throw new InputError('There is no seed to crawl: give a URL, a host name, or a file that lists some.');
  return {
    ...job,
    settings: { ...job.settings, ...givenSettings(flags, settingsSchema) },
    secrets: validate(secretsSchema, { ...job.secrets, proxy: flags.proxy ?? job.secrets.proxy }, 'flags'),
    since: flags.since ?? job.since,
  };
}
