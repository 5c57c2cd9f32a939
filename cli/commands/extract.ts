import { Command, Option } from 'commander';
import { networkSettings, settingsSchema } from '../../shared/schema/settings.ts';
import { extensionsFlag, proxyFlag } from '../run-flags.ts';
import { addSettingFlags, givenSettings } from '../setting-flags.ts';

const VARIANTS = { main: 'main_text', text: 'text', markdown: 'markdown' } as const;

type Flags = {
  format: keyof typeof VARIANTS | 'json';
  url?: string;
  proxy?: string;
  extensions?: string;
  select?: string;
  js?: string;
};

const schema = settingsSchema.pick({ render: true, js: true, coherence: true }).extend(networkSettings.shape);

const extract = new Command('extract')
  .argument('<page>', 'A URL, or a saved HTML, text, PDF or Office file, for which nothing is fetched')
  .addOption(
    new Option('--format <format>', 'What to print')
      .choices([...Object.keys(VARIANTS), 'json'])
      .default('main'),
  )
  .option('--url <url>', 'Where a saved page came from, for its links')
  .option('--select <selector>', "Print what a query's selector matches: CSS, or a path in JSON");

export const command: Command = addSettingFlags(extract, schema)
  .addOption(proxyFlag())
  .addOption(extensionsFlag())
  .action(async (source: string, flags: Flags) => {
    if (flags.select !== undefined) {
      const { printSelection } = await import('../page-selection.ts');
      const selection = {
        selector: flags.select,
        usesBrowser: flags.js === 'always',
        isJson: flags.format === 'json',
      };
      return printSelection(source, selection, {
        ...givenSettings(flags, networkSettings),
        proxy: flags.proxy,
      });
    }
    const { extractLocally } = await import('../../shared/hosts/local/local-extract.ts');
    const { format, url, proxy, extensions } = flags;
    const page = await extractLocally(source, {
      url,
      proxy,
      extensions,
      settings: givenSettings(flags, schema),
    });
    console.log(format === 'json' ? JSON.stringify(page) : page[VARIANTS[format]]);
    for (const { extractor, message } of page.extractor_failures) {
      console.error(`sitefold: the extractor ${extractor} failed: ${message}`);
      process.exitCode = 1;
    }
  });
