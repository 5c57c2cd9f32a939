import { DatabaseSync } from 'node:sqlite';
import type { RecordStore, StoredRecord } from '../interfaces.ts';

type Row = { id: string; version: number; value: string };

/** SQLite reports a full disk as an I/O error when it cannot make room for the index of its log. */
const SQLITE_IOERR_SHMSIZE = 4874;

/** Records in one SQLite file, which several processes may have open. */
export class SqliteRecords implements RecordStore {
  readonly #database: DatabaseSync;

  constructor(path: string) {
    this.#database = new DatabaseSync(path, { timeout: 10_000 });
    try {
      this.#database.exec(`
        PRAGMA journal_mode = WAL;
        CREATE TABLE IF NOT EXISTS records (
          partition TEXT, id TEXT, version INTEGER, value TEXT, PRIMARY KEY (partition, id)
        ) WITHOUT ROWID`);
    } catch (error) {
      this.close();
      if ((error as { errcode?: number }).errcode !== SQLITE_IOERR_SHMSIZE) throw error;
      throw new Error(`No space left for ${path}`, { cause: error });
    }
  }

  async get<T>(partition: string, id: string): Promise<StoredRecord<T> | undefined> {
    const row = this.#database
      .prepare('SELECT id, version, value FROM records WHERE partition = ? AND id = ?')
      .get(partition, id);
    return row && parse(row as Row);
  }

  async list<T>(partition: string, prefix = ''): Promise<StoredRecord<T>[]> {
    return this.#database
      .prepare(
        'SELECT id, version, value FROM records WHERE partition = ? AND id BETWEEN ? AND ? ORDER BY id',
      )
      .all(partition, prefix, `${prefix}\u{10ffff}`)
      .map((row) => parse<T>(row as Row));
  }

  async put<T>(partition: string, id: string, value: T, version: number): Promise<boolean> {
    const json = JSON.stringify(value);
    const { changes } =
      version === 0
        ? this.#database.prepare('INSERT OR IGNORE INTO records VALUES (?, ?, 1, ?)').run(partition, id, json)
        : this.#database
            .prepare(
              'UPDATE records SET value = ?, version = version + 1 WHERE partition = ? AND id = ? AND version = ?',
            )
            .run(json, partition, id, version);
    return changes === 1;
  }

  async delete(partition: string, id: string): Promise<void> {
    this.#database.prepare('DELETE FROM records WHERE partition = ? AND id = ?').run(partition, id);
  }

  clear(): void {
    this.#database.exec('DELETE FROM records');
  }

  close(): void {
    this.#database.close();
  }
}

function parse<T>({ id, version, value }: Row): StoredRecord<T> {
  return { id, version, value: JSON.parse(value) };
}
