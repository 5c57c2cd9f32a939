import { Command } from 'commander';

export const command: Command = new Command('stop')
  .argument('<crawl>', "A crawl's folder or, with --stack, the ID of a crawl or a query")
  .option('--stack <name>', 'Stop it on this deployed stack')
  .action(async (crawl: string, { stack }: { stack?: string }) => {
    if (stack) {
      await (await (await import('../stack/stack.ts')).openStack(stack)).stop(crawl);
      console.log(`Asked ${crawl} to stop.`);
      return;
    }
    const { stopLocally } = await import('../../shared/hosts/local/local-stop.ts');
    const outcomes = {
      asked: `Asked the crawl in ${crawl} to stop. The command that runs it publishes what there is.`,
      published: `The crawl in ${crawl} has stopped, and what it has is published.`,
    };
    console.log(outcomes[await stopLocally(crawl)]);
  });
