import { createHash, hash } from 'node:crypto';
import type { CollectionFile } from '../schema/manifest.ts';

export function shortDigest(text: string): string {
  return hash('sha256', text).slice(0, 32);
}

export async function describeFile(
  path: string,
  bytes: AsyncIterable<Uint8Array> | Uint8Array[],
): Promise<CollectionFile> {
  const digest = createHash('sha256');
  let size = 0;
  for await (const chunk of bytes) {
    digest.update(chunk);
    size += chunk.length;
  }
  return { path, size, sha256: digest.digest('hex') };
}
