import { gunzipSync, gzipSync } from 'node:zlib';
import type { ObjectStore } from './interfaces.ts';

export function packText(text: string): Uint8Array {
  return gzipSync(text, { level: 1 });
}

export function unpackText(bytes: Uint8Array): string {
  return gunzipSync(bytes).toString();
}

export function writeJson(store: ObjectStore, key: string, value: unknown): Promise<void> {
  return store.put(key, packText(JSON.stringify(value)));
}

export async function readJson<T>(store: ObjectStore, key: string): Promise<T> {
  return JSON.parse(unpackText(await store.get(key)));
}
