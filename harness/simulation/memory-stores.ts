import { readFileSync, writeFileSync } from 'node:fs';
import {
  MissingObjectError,
  type ObjectStore,
  type RecordStore,
  type StoredObject,
  type StoredRecord,
} from '../../shared/storage/interfaces.ts';

export type Objects = Map<string, Uint8Array>;
export type Records = Map<string, Map<string, { version: number; json: string }>>;

/** Every call of a store goes through one of these, which may delay it, repeat it or fail. */
export interface Channel {
  read<T>(effect: () => T): Promise<T>;
  write<T>(effect: () => T): Promise<T>;
}

export function memoryObjects(objects: Objects, channel: Channel): ObjectStore {
  const get: ObjectStore['get'] = (key, range) =>
    channel.read(() => {
      const body = objects.get(key);
      if (!body) throw new MissingObjectError(key);
      return range ? body.subarray(range.offset, range.offset + range.length) : body;
    });
  const put: ObjectStore['put'] = (key, body) => channel.write(() => void objects.set(key, body));
  return {
    get,
    put,
    upload: (key, path) => put(key, readFileSync(path)),
    download: async (key, path) => writeFileSync(path, await get(key)),
    async *stream(key): AsyncIterable<Uint8Array> {
      yield await get(key);
    },
    async *list(prefix): AsyncIterable<StoredObject> {
      yield* await channel.read(() =>
        [...objects.keys()]
          .filter((key) => key.startsWith(prefix))
          .sort()
          .map((key) => ({ key, size: objects.get(key)?.length ?? 0 })),
      );
    },
    delete: async (keys) => {
      if (keys.length === 0) return;
      await channel.write(() => {
        for (const key of keys) objects.delete(key);
      });
    },
  };
}

export function memoryRecords(records: Records, channel: Channel): RecordStore {
  const find = <T>(partition: string, id: string): StoredRecord<T> | undefined => {
    const found = records.get(partition)?.get(id);
    return found && { id, version: found.version, value: JSON.parse(found.json) };
  };
  return {
    get: (partition, id) => channel.read(() => find(partition, id)),
    list: <T>(partition: string, prefix = '') =>
      channel.read(() =>
        [...(records.get(partition)?.keys() ?? [])]
          .filter((id) => id.startsWith(prefix))
          .sort()
          .flatMap((id) => find<T>(partition, id) ?? []),
      ),
    put: (partition, id, value, version) => {
      const json = JSON.stringify(value);
      return channel.write(() => {
        const all = records.get(partition) ?? new Map();
        if ((all.get(id)?.version ?? 0) !== version) return false;
        records.set(partition, all.set(id, { version: version + 1, json }));
        return true;
      });
    },
    delete: (partition, id) => channel.write(() => void records.get(partition)?.delete(id)),
  };
}
