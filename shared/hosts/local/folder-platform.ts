import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { RECORDS_FILE, STATE_FOLDER } from '../../collection/state-folder.ts';
import type { Platform } from '../../crawl/protocol/platform.ts';
import { InputError } from '../../errors.ts';
import { MANIFEST_KEY, STAGED_FOLDER } from '../../schema/manifest.ts';
import { systemClock } from '../../storage/clock.ts';
import type { Clock } from '../../storage/interfaces.ts';
import { FileObjects } from '../../storage/local/file-objects.ts';
import { tryLock } from '../../storage/local/folder-lock.ts';
import { MemoryQueue } from '../../storage/local/memory-queue.ts';
import { SqliteRecords } from '../../storage/local/sqlite-records.ts';

/** A folder holds one crawl. */
export const LOCAL_CRAWL = 'local';

export interface FolderPlatform extends Platform, Disposable {
  path: string;
  queue: MemoryQueue;
  /** Nothing, while another process is crawling into the folder. */
  tryLock(waitMs?: number): Disposable | undefined;
  /** Forgets the crawl, for the holder of the lock. The next one's publish removes its archives and shards. */
  forgetCrawl(): void;
  /** Deleting an object leaves its folder. For the holder of the lock, while no task runs. */
  removeEmptyFolders(): void;
}

export function hasCrawl(folder: string): boolean {
  return existsSync(join(folder, STATE_FOLDER, RECORDS_FILE));
}

/** Publishing replaces and removes files, so a folder that holds anything else is refused. */
export function prepareFolder(folder: string): void {
  makeFolder(folder);
  if (!hasCrawl(folder)) {
    const taken = [
      MANIFEST_KEY,
      'report.html',
      'statistics.json',
      'raw',
      'normalized',
      'cooked',
      'tokenized',
      'lists',
      'tables',
      STAGED_FOLDER,
    ];
    const found = readdirSync(folder).find((name) => taken.includes(name));
    if (found)
      throw new InputError(
        `${folder} already holds ${found}, which a crawl would replace. Choose another --out.`,
      );
  }
  mkdirSync(join(folder, STATE_FOLDER), { recursive: true });
}

function makeFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    if (!['EEXIST', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
    throw new InputError(`${folder} is a file or lies under one; --out takes a folder.`);
  }
}

export function openCrawlFolder(folder: string): FolderPlatform {
  if (!hasCrawl(folder)) throw new InputError(`There is no crawl in ${folder}.`);
  return openFolder(folder);
}

export function openFolder(folder: string, clock: Clock = systemClock): FolderPlatform {
  const state = join(folder, STATE_FOLDER);
  const records = new SqliteRecords(join(state, RECORDS_FILE));
  return {
    path: folder,
    clock,
    records,
    queue: new MemoryQueue(clock),
    work: () => new FileObjects(join(state, 'work')),
    collection: () => new FileObjects(folder),
    openCollection: (location) => new FileObjects(location),
    // The lock stands in for the lease's end: whoever gets it voids the old leases.
    leaseMs: 365 * 86_400_000,
    memoryMb: 1769,
    tryLock: (waitMs) => tryLock(join(state, 'lock'), waitMs),
    forgetCrawl(): void {
      rmSync(join(folder, MANIFEST_KEY), { force: true });
      records.clear();
      rmSync(join(state, 'work'), { recursive: true, force: true });
    },
    removeEmptyFolders(): void {
      for (const root of [join(state, 'work'), join(folder, STAGED_FOLDER)].filter(existsSync))
        removeIfEmpty(root);
    },
    [Symbol.dispose]: () => records.close(),
  };
}

function removeIfEmpty(folder: string): boolean {
  const entries = readdirSync(folder, { withFileTypes: true });
  const left = entries.filter((entry) => !entry.isDirectory() || !removeIfEmpty(join(folder, entry.name)));
  if (left.length === 0) rmdirSync(folder);
  return left.length === 0;
}
