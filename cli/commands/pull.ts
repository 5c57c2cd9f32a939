import { Command } from 'commander';

const PROGRESS_MS = 2000;

export const command: Command = new Command('pull')
  .argument('<crawl>', 'ID of a published crawl; `status --stack NAME` shows the latest')
  .requiredOption('--stack <name>', 'Name of the deployed stack')
  .requiredOption('--out <dir>', 'Folder for the collection')
  .action(async (crawl: string, { stack, out }: { stack: string; out: string }) => {
    const { openStack } = await import('../stack/stack.ts');
    const { downloadCollection } = await import('../stack/download.ts');
    let shownAt = Date.now();
    const { counts, files } = await downloadCollection(
      (await openStack(stack)).platform,
      crawl,
      out,
      (done, all) => {
        if (Date.now() - shownAt < PROGRESS_MS) return;
        shownAt = Date.now();
        console.error(`${done} of ${all} files`);
      },
    );
    console.log(`Pulled ${counts.documents} documents, in ${files.length} files, into ${out}`);
  });
