import { Command, Option } from 'commander';
import { InputError } from '../../shared/errors.ts';
import type { AthenaResult } from '../../shared/storage/aws/athena.ts';
import { catchInterruption } from '../interruption.ts';
import type { RowFormat } from '../row-output.ts';

async function askAthena(stack: string, crawl: string | undefined, query: string): Promise<AthenaResult> {
  const { openStack } = await import('../stack/stack.ts');
  const { sql } = await openStack(stack);
  using interruption = catchInterruption('Cancelling.', new Error('Interrupted.'));
  return await sql(crawl, query, interruption.signal);
}

export const command: Command = new Command('sql')
  .argument(
    '<collection>',
    "The collection's folder; with --stack, a crawl's ID, or left out for every crawl",
  )
  .argument('[query]', 'One SELECT statement; SHOW TABLES and DESCRIBE documents list what there is')
  .addOption(
    new Option('--format <format>', 'How rows are printed; `table` cuts long text short')
      .choices(['table', 'csv', 'jsonl'])
      .default('table'),
  )
  .option('--stack <name>', 'Run the query in Athena, on this AWS stack')
  .action(
    async (
      first: string,
      query: string | undefined,
      { format, stack }: { format: RowFormat; stack?: string },
    ) => {
      const { writeRows } = await import('../row-output.ts');
      if (stack !== undefined) {
        const { columns, rows } = await (query === undefined
          ? askAthena(stack, undefined, first)
          : askAthena(stack, first, query));
        await writeRows(rows, columns, format, process.stdout);
        return;
      }
      if (query === undefined) throw new InputError('Give a folder and a query: sitefold sql DIR "SELECT …"');
      const { openCollection } = await import('../../shared/collection/reader.ts');
      await using collection = await openCollection(first);
      const rows = collection.sql(query);
      await writeRows(rows, await rows.columns(), format, process.stdout);
    },
  );
