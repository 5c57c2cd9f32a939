/** The folder in which queries keep their unfinished runs, their page cache and the pages of their failures. */
import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm, rmdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, messageOf } from '../../errors.ts';
import { pruneResults } from '../../query/io/page-store.ts';
import type { QueryPlan } from '../../query/plan/plan.ts';
import { digestOf } from '../../query/values/documents.ts';
import { FileObjects } from '../../storage/local/file-objects.ts';
import { tryLock } from '../../storage/local/folder-lock.ts';

const DAY_MS = 86_400_000;

export interface Pruned {
  results: number;
  bytes: number;
  runs: number;
}

/** The folder of this query's run. While another process has it, the same query gets the next one. */
export async function claimRun(
  cacheDir: string,
  plan: QueryPlan,
  circumstances: unknown[],
  restart = false,
): Promise<{ folder: string; isKept: boolean } & AsyncDisposable> {
  const runs = join(cacheDir, 'runs');
  await mkdir(runs, { recursive: true }).catch((error: unknown) => {
    throw new InputError(`The cache folder cannot be made; see --cache-dir. ${messageOf(error)}`);
  });
  const { cacheDays, offline, asOf, optimizer, locale = null } = plan.settings;
  const nameOf = (settings: object): string =>
    digestOf(JSON.stringify([plan.from, plan.clauses, settings, ...circumstances]));
  const name = nameOf({ cacheDays, offline, asOf, optimizer, locale });
  // Version 0.1 named a run's folder by its own settings and their defaults.
  const released = [cacheDays, cacheDays || 7]
    .map((days) => join(runs, `${nameOf({ cacheDays: days, offline, asOf, optimizer })}-0`))
    .find(existsSync);
  for (let twin = 0; ; twin++) {
    const folder = join(runs, `${name}-${twin}`);
    const lock = tryLock(`${folder}.lock`);
    if (!lock) continue;
    if (released && !existsSync(folder)) await rename(released, folder);
    const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });
    if (restart) await remove();
    const run = {
      folder,
      isKept: false,
      async [Symbol.asyncDispose](): Promise<void> {
        if (!run.isKept) await remove();
        lock[Symbol.dispose]();
      },
    };
    return run;
  }
}

/** Deletes the cached pages, the unfinished runs and the pages of failures that are older than so many days. */
export async function pruneCache(days: number, cacheDir = '.sitefold'): Promise<Pruned> {
  if (!(days >= 0)) throw new InputError('The age must be a number of days, from 0.');
  if (!existsSync(join(cacheDir, 'runs')))
    throw new InputError(`No query has run with the cache folder ${cacheDir}.`);
  const before = Date.now() - days * DAY_MS;
  const pruned = await pruneResults(new FileObjects(join(cacheDir, 'cache')), before);
  await removeEmptyFolders(join(cacheDir, 'cache'));
  for (const path of await olderThan(join(cacheDir, 'failures'), before)) await rm(path, { force: true });
  let runs = 0;
  for (const folder of await olderThan(join(cacheDir, 'runs'), before)) {
    using lock = /-\d+$/.test(folder) ? tryLock(`${folder}.lock`) : undefined;
    if (!lock) continue;
    await rm(folder, { recursive: true, force: true });
    runs++;
  }
  return { ...pruned, runs };
}

async function olderThan(folder: string, before: number): Promise<string[]> {
  const old: string[] = [];
  for (const name of existsSync(folder) ? await readdir(folder) : []) {
    const file = await stat(join(folder, name)).catch(() => undefined);
    if (file && file.mtimeMs < before) old.push(join(folder, name));
  }
  return old;
}

async function removeEmptyFolders(folder: string): Promise<void> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  for (const entry of entries.filter((each) => each.isDirectory()))
    await removeEmptyFolders(join(folder, entry.name));
  // It fails for a folder that holds anything.
  await rmdir(folder).catch(() => {});
}
