import { Command, Option } from 'commander';
import {
  CHUNK_CHARS,
  EXPORT_FORMATS,
  type ExportOptions,
  formatOfPath,
  TEXT_CHOICES,
} from '../../shared/collection/exports/options.ts';

export const command: Command = new Command('export')
  .argument('<collection>', "The collection's folder")
  .addOption(
    new Option(
      '--format <format>',
      'jsonl unless the extension of --out names another; `markdown` and `euc-jp` are folders with a file for each document',
    ).choices(EXPORT_FORMATS),
  )
  .option(
    '--out <path>',
    'File or folder to write, in place of standard output; a file named .gz is compressed',
  )
  .option('--where <condition>', 'SQL condition on the columns of `documents` and `cooked`')
  .addOption(
    new Option('--text <text>', "Which text, in place of the format's usual one").choices(TEXT_CHOICES),
  )
  .option('--anchors', 'For `jsonl`: add the anchor text of incoming links')
  .option(
    '--chunk-chars <n>',
    `For \`chunks\`: the most characters in one (default: ${CHUNK_CHARS.usual})`,
    Number,
  )
  .action(async (dir: string, flags: Partial<ExportOptions> & { out?: string }) => {
    const options = { ...flags, format: flags.format ?? formatOfPath(flags.out) };
    const { exportCollection } = await import('../../shared/collection/exports/export.ts');
    const { openCollection } = await import('../../shared/collection/reader.ts');
    const { FileObjects } = await import('../../shared/storage/local/file-objects.ts');
    const { writeText } = await import('../row-output.ts');
    await using collection = await openCollection(dir);
    const { documents, notes } = await exportCollection(
      collection,
      new FileObjects(dir),
      options,
      options.out ?? ((pieces) => writeText(pieces, process.stdout)),
    );
    console.error(`Exported ${documents} of ${collection.manifest.counts.documents} documents.`);
    for (const [what, count] of notes) console.error(`  ${what}: ${count}`);
  });
