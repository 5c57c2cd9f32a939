import { Command, Option } from 'commander';

type Flags = { stack?: string; format: 'text' | 'json' };

export const command: Command = new Command('status')
  .argument('[crawl]', "A crawl's folder or, with --stack, its ID; the default there is the latest crawl")
  .option('--stack <name>', 'Ask this deployed stack')
  .addOption(new Option('--format <format>', 'How to print it').choices(['text', 'json']).default('text'))
  .action(async (crawl: string | undefined, { stack, format }: Flags) => {
    const { describeStatus, readStatus } = await import('../crawl-status.ts');
    const status = await readStatus(crawl, stack);
    console.log(format === 'json' ? JSON.stringify(status) : describeStatus(status));
  });
