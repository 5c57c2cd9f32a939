import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { copyFile, link, mkdir, open, readdir, readFile, rename, rm, stat } from 'node:fs/promises';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { type ByteRange, MissingObjectError, type ObjectStore, type StoredObject } from '../interfaces.ts';

/** Objects as files under a folder. Names that start with a dot are not objects. */
export class FileObjects implements ObjectStore {
  readonly #root: string;

  constructor(root: string) {
    this.#root = resolve(root);
  }

  put(key: string, body: Uint8Array): Promise<void> {
    return this.#replace(key, async (draft) => {
      await using file = await open(draft, 'w');
      await file.writeFile(body);
      await file.sync();
    });
  }

  async get(key: string, range?: ByteRange): Promise<Uint8Array> {
    try {
      if (!range) return await readFile(this.#path(key));
      await using file = await open(this.#path(key));
      const { buffer, bytesRead } = await file.read(
        Buffer.alloc(range.length),
        0,
        range.length,
        range.offset,
      );
      return buffer.subarray(0, bytesRead);
    } catch (error) {
      throw explain(error, key);
    }
  }

  async *stream(key: string): AsyncIterable<Uint8Array> {
    try {
      yield* createReadStream(this.#path(key), { highWaterMark: 1 << 20 });
    } catch (error) {
      throw explain(error, key);
    }
  }

  upload(key: string, path: string): Promise<void> {
    return this.#replace(key, async (draft) => {
      await copyFile(path, draft);
      await using file = await open(draft, 'r+');
      await file.sync();
    });
  }

  async download(key: string, path: string): Promise<void> {
    await mkdir(dirname(path), { recursive: true });
    await rm(path, { force: true });
    try {
      await link(this.#path(key), path).catch(() => copyFile(this.#path(key), path));
    } catch (error) {
      throw explain(error, key);
    }
  }

  async *list(prefix: string): AsyncIterable<StoredObject> {
    const keys = await this.#keysUnder(this.#path(prefix.slice(0, prefix.lastIndexOf('/') + 1)));
    const wanted = keys.filter((key) => key.startsWith(prefix));
    for (const key of wanted.sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)))) {
      const found = await stat(this.#path(key)).catch(ifMissing(undefined));
      if (found) yield { key, size: found.size };
    }
  }

  async delete(keys: readonly string[]): Promise<void> {
    for (const key of keys) await rm(this.#path(key), { force: true });
  }

  async #keysUnder(folder: string): Promise<string[]> {
    const keys: string[][] = [];
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(ifMissing([]))) {
      if (entry.name.startsWith('.')) continue;
      const path = join(folder, entry.name);
      keys.push(
        entry.isDirectory() ? await this.#keysUnder(path) : [relative(this.#root, path).replaceAll(sep, '/')],
      );
    }
    return keys.flat();
  }

  /** Drafts are listed like objects, so the clean-up of abandoned objects also finds those a kill left. */
  async #replace(key: string, write: (draft: string) => Promise<void>): Promise<void> {
    const path = this.#path(key);
    const draft = `${path}.${randomUUID()}.draft`;
    await mkdir(dirname(path), { recursive: true });
    try {
      await write(draft);
      await rename(draft, path);
    } catch (error) {
      await rm(draft, { force: true });
      throw error;
    }
  }

  #path(key: string): string {
    if (key.split(/[/\\]/).includes('..')) throw new Error(`The key ${key} leaves the store's folder.`);
    return join(this.#root, key);
  }
}

function isMissing(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code === 'ENOENT';
}

function explain(error: unknown, key: string): unknown {
  return isMissing(error) ? new MissingObjectError(key) : error;
}

function ifMissing<T>(fallback: T): (error: unknown) => T {
  return (error) => {
    if (isMissing(error)) return fallback;
    throw error;
  };
}
