import { Command } from 'commander';
import { fileProgress } from '../stack/file-progress.ts';

export const command: Command = new Command('push')
  .argument('<collection>', "The collection's folder")
  .requiredOption('--stack <name>', 'Name of the deployed stack')
  .action(async (folder: string, { stack: name }: { stack: string }) => {
    const { openStack } = await import('../stack/stack.ts');
    const { uploadCollection } = await import('../stack/upload.ts');
    const stack = await openStack(name);
    const { crawl, manifest, leftOut } = await uploadCollection(stack.platform, folder, fileProgress());
    for (const table of leftOut) {
      console.error(
        `Athena does not show ${table}, since the stack has no such table or has other column types. Deploy it with -c extensions=FILE, and push again.`,
      );
    }
    console.log(`Pushed ${manifest.counts.documents} documents, in ${manifest.files.length} files`);
    console.log(`Crawl       ${crawl}\nCollection  ${stack.locationOf(crawl)}`);
  });
