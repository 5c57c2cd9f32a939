import { Command } from 'commander';

export const command: Command = new Command('prune-cache')
  .argument('<days>', 'Delete what is older than this; 0 deletes it all')
  .option('--cache-dir <dir>', 'The folder that queries were run with (default: .sitefold)')
  .action(async (days: string, { cacheDir }: { cacheDir?: string }) => {
    const { pruneCache } = await import('../../shared/hosts/local/local-query-runs.ts');
    const { results, bytes, runs } = await pruneCache(days.trim() ? Number(days) : Number.NaN, cacheDir);
    console.error(
      `Deleted: cached results ${results} (${(bytes / 1e6).toFixed(1)} MB), unfinished runs ${runs}.`,
    );
  });
