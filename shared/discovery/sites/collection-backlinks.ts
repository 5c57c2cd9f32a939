import { createInterface } from 'node:readline';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { siteIdOf } from '../../schema/keys.ts';
import { filesOf, readManifest } from '../../schema/manifest.ts';
import type { ObjectStore } from '../../storage/interfaces.ts';
import { siteName } from './snapshot.ts';

const MAX_PER_SITE = 50;

/** The pages of other sites that link to `sites`, from a collection's in-link list. */
export async function collectionBacklinks(collection: ObjectStore, sites: string[]): Promise<string[]> {
  const manifest = await readManifest(collection);
  const names = new Set(sites);
  const wanted = new Map<string, Set<string>>();
  for (const { path } of filesOf(manifest, 'sitelist')) {
    for await (const [id = '', site = ''] of rowsOf(collection, path)) {
      if (names.has(siteName(site))) wanted.set(id, new Set());
    }
  }
  // The list is sorted by target, so a shard matters only for the sites between its first line and the next one's.
  let upTo = [...wanted.keys()].at(-1);
  for (const { path } of filesOf(manifest, 'linklist_in').toReversed()) {
    let first: string | undefined;
    for await (const [sourceId = '', source = '', targetId = ''] of upTo ? rowsOf(collection, path) : []) {
      const target = siteIdOf(targetId);
      first ??= target;
      if (target > (upTo as string)) break;
      const sources = wanted.get(target);
      if (sources && sources.size < MAX_PER_SITE && siteIdOf(sourceId) !== target) sources.add(source);
    }
    if (first && upTo && first < upTo) upTo = [...wanted.keys()].findLast((id) => id <= first);
  }
  return [...wanted.values()].flatMap((sources) => [...sources]);
}

async function* rowsOf(collection: ObjectStore, path: string): AsyncGenerator<string[]> {
  // A failure reaches the reader through the last stream.
  const input = pipeline(Readable.from(collection.stream(path)), createGunzip(), () => undefined);
  try {
    for await (const line of createInterface({ input })) yield line.split('\t');
  } finally {
    input.destroy();
  }
}
