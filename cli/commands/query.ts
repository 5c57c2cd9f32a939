import { Command, Option } from 'commander';
import { querySettings } from '../../shared/query/plan/settings.ts';
import { networkSettings } from '../../shared/schema/settings.ts';
import type { QueryFlags } from '../query-run.ts';
import { proxyFlag } from '../run-flags.ts';
import { addSettingFlags } from '../setting-flags.ts';

export const command: Command = new Command('query')
  .argument('<file>', 'A TypeScript or JavaScript file whose default export is a query, or a plan in JSON')
  .addOption(
    new Option(
      '--format <format>',
      'Form of the rows (default: table, or by the extension of --out)',
    ).choices(['table', 'csv', 'jsonl', 'parquet']),
  )
  .option('--out <path>', 'Write the rows to this file')
  .option('--explain', 'Check the query and print its plan, without a request')
  .option('--stack <name>', 'Run on this AWS stack')
  .option('--extensions <file>', 'Module with the functions and actions that a JSON plan names')
  .option(
    '--cache-dir <dir>',
    'Folder for the page cache, unfinished runs and failed pages (default: .sitefold)',
  )
  .option('--pages-dir <dir>', 'Folder that savePages writes to (default: pages)')
  .option('--restart', 'Start again instead of resuming')
  .addOption(new Option('--resume', 'Resume an unfinished run however old its rows are').conflicts('restart'))
  .action(async (file: string, flags: QueryFlags) =>
    (await import('../query-run.ts')).runQueryFile(file, flags),
  );

addSettingFlags(addSettingFlags(command, querySettings), networkSettings).addOption(proxyFlag());
