import { Command, Option } from 'commander';
import { InputError } from '../../shared/errors.ts';

type Flags = { stack?: string; format: 'text' | 'json' };

export const command: Command = new Command('status')
  .argument('[crawl]', "A crawl's folder or, with --stack, its ID; the default there is the latest crawl")
  .argument('[url]', 'Say what happened to this URL in the published collection, and which pages link to it')
  .option('--stack <name>', 'Ask this deployed stack')
  .addOption(new Option('--format <format>', 'How to print it').choices(['text', 'json']).default('text'))
  .action(async (crawl: string | undefined, url: string | undefined, { stack, format }: Flags) => {
    if (crawl !== undefined && url !== undefined) {
      if (stack) throw new InputError('A URL is looked up in a folder: `sitefold pull` the crawl first.');
      const { describeUrl, readUrlStatus } = await import('../url-status.ts');
      const report = await readUrlStatus(crawl, url);
      return console.log(format === 'json' ? JSON.stringify(report) : describeUrl(report));
    }
    const { describeStatus, readStatus } = await import('../crawl-status.ts');
    const status = await readStatus(crawl, stack);
    console.log(format === 'json' ? JSON.stringify(status) : describeStatus(status));
  });
