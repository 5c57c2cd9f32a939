import { DatabaseSync } from 'node:sqlite';

const SQLITE_BUSY = 5;

/** Nothing, when another process has the lock. The system releases it when its holder dies, however that is. */
export function tryLock(path: string, waitMs = 0): Disposable | undefined {
  const database = new DatabaseSync(path, { timeout: waitMs });
  try {
    database.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    return { [Symbol.dispose]: () => database.close() };
  } catch (error) {
    database.close();
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return undefined;
    throw error;
  }
}
