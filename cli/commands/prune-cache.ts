import { Command, Option } from 'commander';
import { InputError } from '../../shared/errors.ts';

const DAY_MS = 86_400_000;

export const command: Command = new Command('prune-cache')
  .argument('<days>', 'Delete what is older than this; 0 deletes it all')
  .option('--cache-dir <dir>', 'The folder that queries were run with (default: .sitefold)')
  .addOption(new Option('--stack <name>', "Prune this AWS stack's page cache").conflicts('cacheDir'))
  .action(async (days: string, { cacheDir, stack }: { cacheDir?: string; stack?: string }) => {
    if (!/^\d+(\.\d+)?$/.test(days)) throw new InputError(`${days} is not a number of days.`);
    const {
      results,
      bytes,
      runs = 0,
    } = stack ? await pruneStack(stack, Number(days)) : await pruneFolder(Number(days), cacheDir);
    console.error(
      `Deleted: cached results ${results} (${(bytes / 1e6).toFixed(1)} MB), unfinished runs ${runs}.`,
    );
  });

type Pruned = { results: number; bytes: number; runs?: number };

async function pruneFolder(days: number, cacheDir?: string): Promise<Pruned> {
  return (await import('../../shared/hosts/local/local-query-runs.ts')).pruneCache(days, cacheDir);
}

async function pruneStack(name: string, days: number): Promise<Pruned> {
  const [{ openStack }, { pruneResults }, { FOLDERS }] = await Promise.all([
    import('../stack/stack.ts'),
    import('../../shared/query/io/page-store.ts'),
    import('../../shared/storage/aws/resources.ts'),
  ]);
  const { platform } = await openStack(name);
  return pruneResults(platform.objects(FOLDERS.pageCache), Date.now() - days * DAY_MS);
}
