import { Command } from 'commander';
import { fileProgress } from '../stack/file-progress.ts';

export const command: Command = new Command('pull')
  .argument('<crawl>', 'ID of a published crawl; `status --stack NAME` shows the latest')
  .requiredOption('--stack <name>', 'Name of the deployed stack')
  .requiredOption('--out <dir>', 'Folder for the collection')
  .action(async (crawl: string, { stack, out }: { stack: string; out: string }) => {
    const { openStack } = await import('../stack/stack.ts');
    const { downloadCollection } = await import('../stack/download.ts');
    const { counts, files } = await downloadCollection(
      (await openStack(stack)).platform,
      crawl,
      out,
      fileProgress(),
    );
    console.log(`Pulled ${counts.documents} documents, in ${files.length} files, into ${out}`);
  });
