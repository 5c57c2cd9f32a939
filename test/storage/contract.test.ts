/** One suite for the platform's interfaces, run on every implementation. */
import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import pMap from 'p-map';
import { afterAll, describe, expect, test } from 'vitest';
import { MissingObjectError } from '../../shared/storage/interfaces.ts';
import { tempFolder } from '../support/folders.ts';
import { awsAdapters, localAdapters } from './adapters.ts';

const aws = await awsAdapters();
afterAll(aws.close);

const bytes = (text) => Buffer.from(text);
const text = (body) => Buffer.from(body).toString();
const keysOf = async (store, prefix) => (await Array.fromAsync(store.list(prefix))).map(({ key }) => key);

describe.each([
  ['local', localAdapters],
  ['AWS', aws],
])('%s', (_name, adapters) => {
  describe('objects', () => {
    test('an object comes back whole, and a second put replaces it', async () => {
      const store = adapters.objects();
      const body = randomBytes(9 << 20);
      await store.put('a/b', bytes('old'));
      await store.put('a/b', body);
      await store.put('empty', new Uint8Array());
      expect(body.equals(await store.get('a/b'))).toBe(true);
      expect(body.equals(await buffer(store.stream('a/b')))).toBe(true);
      expect(await store.get('empty')).toHaveLength(0);
    });

    test('a view of a larger buffer is stored alone', async () => {
      const store = adapters.objects();
      await store.put('view', new TextEncoder().encode('0123456789').subarray(2, 5));
      expect(text(await store.get('view'))).toBe('234');
    });

    test.each([
      [2, 3, '234'],
      [8, 5, '89'],
      [4, 0, ''],
      [10, 2, ''],
    ])('the range at %i of length %i is "%s"', async (offset, length, expected) => {
      const store = adapters.objects();
      await store.put('digits', bytes('0123456789'));
      expect(text(await store.get('digits', { offset, length }))).toBe(expected);
    });

    test('every way of reading a missing object rejects with MissingObjectError', async () => {
      const store = adapters.objects();
      const path = join(tempFolder(), 'file');
      await expect(store.get('none')).rejects.toThrow(MissingObjectError);
      await expect(store.get('none', { offset: 0, length: 0 })).rejects.toThrow(MissingObjectError);
      await expect(buffer(store.stream('none'))).rejects.toThrow(MissingObjectError);
      await expect(store.download('none', path)).rejects.toThrow(MissingObjectError);
      expect(existsSync(path)).toBe(false);
    });

    test.each([0, 1000, 9 << 20])(
      'a file of %i bytes is uploaded, and downloaded into a new folder',
      async (size) => {
        const [store, folder, body] = [adapters.objects(), tempFolder(), randomBytes(size)];
        writeFileSync(join(folder, 'up'), body);
        await store.upload('file', join(folder, 'up'));
        await store.download('file', join(folder, 'new/down'));
        expect(body.equals(readFileSync(join(folder, 'new/down')))).toBe(true);
      },
    );

    test('keys keep spaces, signs and Japanese, and are listed with sizes in UTF-8 order', async () => {
      const store = adapters.objects();
      const keys = ['k/A', 'k/a b+c%20&<', 'k/a/z', 'k/b', 'k/種'];
      for (const key of keys.toReversed()) await store.put(key, bytes(key));
      await store.put('other', bytes(''));
      expect(await Array.fromAsync(store.list('k/'))).toEqual(
        keys.map((key) => ({ key, size: bytes(key).length })),
      );
      expect(await keysOf(store, 'k/a')).toEqual(['k/a b+c%20&<', 'k/a/z']);
      expect(await keysOf(store, 'none/')).toEqual([]);
      await store.delete(keys);
      expect(await keysOf(store, '')).toEqual(['other']);
    });

    test('more than a thousand objects are listed and deleted, and missing keys are passed over', async () => {
      const store = adapters.objects();
      const keys = Array.from({ length: 1003 }, (_, index) => String(index).padStart(4, '0'));
      await pMap(keys, (key) => store.put(key, bytes('')), { concurrency: 16 });
      expect(await keysOf(store, '')).toEqual(keys);
      await store.delete([]);
      await store.delete(['none', ...keys.slice(1)]);
      expect(await keysOf(store, '')).toEqual(['0000']);
    });
  });

  describe('records', () => {
    test('a write holds only at the version that was read', async () => {
      const [records, partition] = [adapters.records(), randomUUID()];
      expect(await records.get(partition, 'a')).toBeUndefined();
      expect(await records.put(partition, 'a', 'early', 1)).toBe(false);
      expect(await records.put(partition, 'a', 'first', 0)).toBe(true);
      expect(await records.put(partition, 'a', 'again', 0)).toBe(false);
      expect(await records.put(partition, 'a', 'second', 1)).toBe(true);
      expect(await records.put(partition, 'a', 'stale', 1)).toBe(false);
      expect(await records.get(partition, 'a')).toEqual({ id: 'a', version: 2, value: 'second' });
    });

    test('of twenty writers at one version, exactly one wins', async () => {
      const [records, partition] = [adapters.records(), randomUUID()];
      for (const version of [0, 1]) {
        const won = await Promise.all(
          Array.from({ length: 20 }, (_, n) => records.put(partition, 'a', n, version)),
        );
        expect(won.filter(Boolean)).toHaveLength(1);
        expect((await records.get(partition, 'a')).value).toBe(won.indexOf(true));
      }
    });

    test('any JSON comes back as it was', async () => {
      const [records, partition] = [adapters.records(), randomUUID()];
      const value = { empty: '', none: null, list: [1.5, 1e300, [], {}], text: '日本\u0000\ud800' };
      await records.put(partition, 'http://例.jp/ a', value, 0);
      expect((await records.get(partition, 'http://例.jp/ a')).value).toEqual(value);
    });

    test('a partition is listed by prefix, in order, past a megabyte', async () => {
      const [records, partition] = [adapters.records(), randomUUID()];
      const ids = ['t/1', 't/10', 't/2', 't/A', 't/a', 't/種'];
      for (const id of ids.toReversed()) await records.put(partition, id, 'x'.repeat(290_000), 0);
      await records.put(partition, 'u', 1, 0);
      await records.put(`${partition}2`, 't/3', 1, 0);
      expect((await records.list(partition, 't/')).map(({ id }) => id)).toEqual(ids);
      expect((await records.list(partition)).map(({ id }) => id)).toEqual([...ids, 'u']);
    });

    test('a deleted record can be made anew, and deleting nothing is no error', async () => {
      const [records, partition] = [adapters.records(), randomUUID()];
      await records.delete(partition, 'a');
      await records.put(partition, 'a', 1, 0);
      await records.delete(partition, 'a');
      expect(await records.put(partition, 'a', 2, 1)).toBe(false);
      expect(await records.put(partition, 'a', 3, 0)).toBe(true);
    });
  });

  describe('queue', () => {
    const tasks = (kind, count) =>
      Array.from({ length: count }, (_, task) => ({ kind, crawl: 'c', step: 1, task }));

    test('every message arrives, however many are sent at once', async () => {
      const { queue, receive } = await adapters.queue();
      const messages = [{ kind: 'tick', crawl: 'c' }, ...tasks('crawl', 23), ...tasks('publish', 2)];
      await queue.send([]);
      await queue.send(messages);
      expect(new Set(await receive())).toEqual(new Set(messages));
    });

    test('a delayed message is held back, even when the delay is longer than the queue allows', async () => {
      const { queue, receive } = await adapters.queue();
      await queue.send(tasks('crawl', 1), 86_400_000);
      await queue.send(tasks('publish', 1));
      expect(await receive()).toEqual(tasks('publish', 1));
    });

    test('a delayed message arrives in the end', async () => {
      const { queue, receive } = await adapters.queue();
      await queue.send(tasks('crawl', 1), 20);
      await expect.poll(receive, { interval: 200, timeout: 60_000 }).toEqual(tasks('crawl', 1));
    });
  });
});
