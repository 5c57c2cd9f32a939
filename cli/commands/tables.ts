import { Command, Option } from 'commander';
import type { TablesFlags } from '../tables-run.ts';

export const command: Command = new Command('tables')
  .argument('<collection>', "The collection's folder")
  .argument(
    '[table...]',
    "A table's name or number; with --like, columns by example, such as price='$179.00'",
  )
  .option('--like <url>', 'The table of the pages that are like this one')
  .option('--out <file>', 'File to write, in place of standard output; a file named .gz is compressed')
  .addOption(
    new Option(
      '--format <format>',
      'By default that of the extension of --out, or else `table`, which cuts long text short',
    ).choices(['table', 'csv', 'jsonl', 'parquet']),
  )
  .option('--all', 'List every table, or export the columns that only repeat others too')
  .action(async (dir: string, given: string[], flags: TablesFlags) => {
    await (await import('../tables-run.ts')).runTables(dir, given, flags);
  });
