import { Command } from 'commander';
import { InputError } from '../../shared/errors.ts';
import { type SettingsInput, settingsSchema } from '../../shared/schema/settings.ts';
import { extensionsFlag, reopenFlag, workersFlag } from '../run-flags.ts';
import { addSettingFlags, givenSettings } from '../setting-flags.ts';

type Flags = { out?: string; stack?: string; reopen?: string; workers?: number; extensions?: string };

const build = new Command('build')
  .argument(
    '<source...>',
    'A WARC file, a folder of them, or an earlier collection, whose settings are the defaults. With --stack, an s3:// file or folder, or the ID of a crawl',
  )
  .option('--out <dir>', 'Folder for the collection; the same command resumes')
  .option('--stack <name>', 'Build on this deployed stack in place of --out')
  .addOption(reopenFlag());

const forCrawling = [
  'scope',
  'include',
  'exclude',
  'maxDepth',
  'sitemaps',
  'skipQueries',
  'ports',
  'templateDays',
];
const ofNoEffect = [...forCrawling, 'network', 'delay', 'contact', 'fetchTimeout', 'js'];
addSettingFlags(build, settingsSchema).addOption(extensionsFlag()).addOption(workersFlag());
for (const option of build.options) {
  if (['maxPages', 'maxPagesPerSite'].includes(option.attributeName()))
    option.description = option.description.replace(/default: \d+/, 'default: all');
  if (option.attributeName() === 'lanes')
    option.description = "With --stack, parts that are built at once; by default the stack's concurrency";
}
// They are accepted, so that a crawl's flags can be given to `build` as they are.
for (const option of build.options) option.hideHelp(ofNoEffect.includes(option.attributeName()));

export const command: Command = build.action(async (sources: string[], flags: Flags) => {
  const { out, stack, workers, extensions } = flags;
  const settings = givenSettings(flags, settingsSchema);
  if (stack && !out) return buildOnStack(stack, sources, settings, flags);
  if (stack || !out) throw new InputError('Give either --out DIR, or --stack NAME to build on AWS.');
  const { runInFolder } = await import('../folder-run.ts');
  const { buildLocally } = await import('../../shared/hosts/local/local-crawl.ts');
  await runInFolder(out, (hooks) => buildLocally({ ...hooks, sources, out, workers, extensions, settings }));
});

async function buildOnStack(
  name: string,
  sources: string[],
  given: SettingsInput,
  flags: Flags,
): Promise<void> {
  const local = sources.find((source) => !/^s3:\/\//i.test(source) && /[./\\]/.test(source));
  if (local) {
    throw new InputError(
      `A stack cannot read ${local}. Copy WARC files to archives/ in its bucket, or \`sitefold push\` a collection, and name them there.`,
    );
  }
  const { shapesIn } = await import('../../shared/hosts/local/local-extractors.ts');
  const { runOnStack } = await import('../stack-run.ts');
  const settings = { ...given, extractors: await shapesIn(flags.extensions) };
  await runOnStack(name, ({ submitBuild }) => submitBuild(sources, settings, flags.reopen));
}
