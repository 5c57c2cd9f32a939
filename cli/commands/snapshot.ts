import { Command } from 'commander';

export const command: Command = new Command('snapshot')
  .argument('<crawl>', "A crawl's folder or, with --stack, its ID")
  .option('--stack <name>', 'Ask a crawl on this deployed stack')
  .action(async (crawl: string, { stack }: { stack?: string }) => {
    if (stack) {
      const { askForSnapshot } = await import('../../shared/crawl/protocol/status.ts');
      const { platform } = await (await import('../stack/stack.ts')).openStack(stack);
      await askForSnapshot(platform, crawl);
      console.log(`Asked ${crawl} to publish what it has, and then to go on.`);
      return;
    }
    const { snapshotLocally } = await import('../../shared/hosts/local/local-snapshot.ts');
    const { manifest, crawl: state } = await snapshotLocally(crawl);
    const { documents } = manifest.counts;
    const outcomes = {
      running: 'The crawl goes on.',
      interrupted: 'The crawl is not running; its own command goes on with it.',
      finished: 'The crawl has finished.',
    };
    console.log(
      `${crawl} holds a collection of ${documents} ${documents === 1 ? 'document' : 'documents'}. ${outcomes[state]}`,
    );
  });
