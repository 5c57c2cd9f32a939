import { Command } from 'commander';
import { settingsSchema } from '../../shared/schema/settings.ts';
import { extensionsFlag, workersFlag } from '../run-flags.ts';
import { addSettingFlags, givenSettings } from '../setting-flags.ts';

const build = new Command('build')
  .argument(
    '<source...>',
    'A WARC file, a folder of them, or an earlier collection, whose settings are the defaults',
  )
  .requiredOption('--out <dir>', 'Folder for the collection; the same command resumes');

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
const ofNoEffect = [...forCrawling, 'network', 'delay', 'contact', 'fetchTimeout', 'js', 'lanes'];
addSettingFlags(build, settingsSchema).addOption(extensionsFlag()).addOption(workersFlag());
for (const option of build.options) {
  if (['maxPages', 'maxPagesPerSite'].includes(option.attributeName()))
    option.description = option.description.replace(/default: \d+/, 'default: all');
}
// They are accepted, so that a crawl's flags can be given to `build` as they are.
for (const option of build.options) option.hideHelp(ofNoEffect.includes(option.attributeName()));

export const command: Command = build.action(
  async (sources: string[], flags: { out: string; workers?: number; extensions?: string }) => {
    const { runInFolder } = await import('../folder-run.ts');
    const { buildLocally } = await import('../../shared/hosts/local/local-crawl.ts');
    const { out, workers, extensions } = flags;
    const settings = givenSettings(flags, settingsSchema);
    await runInFolder(out, (hooks) =>
      buildLocally({ ...hooks, sources, out, workers, extensions, settings }),
    );
  },
);
