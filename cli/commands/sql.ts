import { Command, Option } from 'commander';
import { InputError } from '../../shared/errors.ts';
import type { RowFormat } from '../row-output.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** Ctrl-C aborts the signal, and a second one ends the process at once. */
async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const interrupted = new AbortController();
  const stopListening = (): void => {
    for (const name of SIGNALS) process.off(name, interrupt);
  };
  const interrupt = (): void => {
    interrupted.abort(new Error('Interrupted.'));
    // npm passes a terminal's Ctrl-C on, so one key press may arrive twice.
    setTimeout(stopListening, 500).unref();
  };
  for (const name of SIGNALS) process.on(name, interrupt);
  return work(interrupted.signal).finally(stopListening);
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
        const { openStack } = await import('../stack/stack.ts');
        const { sql } = await openStack(stack);
        const { columns, rows } = await interruptible((signal) =>
          query === undefined ? sql(undefined, first, signal) : sql(first, query, signal),
        );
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
