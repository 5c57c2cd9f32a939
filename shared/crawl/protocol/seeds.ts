/** A crawl's seeds, as messages to its lanes. They stay stored, so that a later run can tell which are new. */
import { createHash, randomUUID } from 'node:crypto';
import { GrowingObject } from '../../storage/growing-object.ts';
import type { ObjectStore } from '../../storage/interfaces.ts';
import { unpackText } from '../../storage/stored-json.ts';
import { bundleMessages, type Entry, type Outbox } from '../lane-state/messages.ts';

const FOLDERS = { first: 'seeds/', added: 'added-seeds/' };
const SEEDS_AT_ONCE = 100_000;
/** A turn takes in whole bundles, and a seed costs it more than a link. */
const SEEDS_PER_BUNDLE = 2500;

export async function storeSeeds(
  work: ObjectStore,
  kind: keyof typeof FOLDERS,
  seeds: string[],
  lanes: number,
): Promise<Outbox> {
  const bundles = new GrowingObject(FOLDERS[kind] + randomUUID());
  const outbox: Outbox = [];
  const atOnce = Math.min(SEEDS_AT_ONCE, SEEDS_PER_BUNDLE * lanes);
  for (let at = 0; at < seeds.length; at += atOnce) {
    const entries = seeds.slice(at, at + atOnce).map((url): Entry => ({ url, depth: 0, via: 'seed' }));
    outbox.push(...bundleMessages(entries, lanes, bundles));
  }
  await bundles.write(work);
  return outbox;
}

/** The seeds that the crawl began with, whose digest `isFirst` knows, and those that were added. */
export async function readSeeds(
  work: ObjectStore,
  isFirst: (seeds: string[]) => boolean,
  added: Outbox,
): Promise<string[] | undefined> {
  // A start that failed may have left an object of its own.
  for await (const { key } of work.list(FOLDERS.first)) {
    let seeds = seedsIn(await work.get(key));
    if (!isFirst(seeds)) continue;
    for (const [, bundle] of added) seeds = seeds.concat(seedsIn(await work.get(bundle.key, bundle)));
    return seeds;
  }
  return undefined;
}

/** The digest of the JSON `[seeds, archives]`. Paths are left out, so that a folder can be moved between runs. */
export function digestOfInputs(seeds: string[], archives: { key: string; size: number }[] = []): string {
  const digest = createHash('sha256').update('[[');
  for (const [at, seed] of seeds.toSorted().entries())
    digest.update(`${at > 0 ? ',' : ''}${JSON.stringify(seed)}`);
  return digest.update(`],${JSON.stringify(archives.map(({ key, size }) => [key, size]))}]`).digest('hex');
}

/** Of one bundle or of several in a row, which unpack to one array after another. */
function seedsIn(bundles: Uint8Array): string[] {
  const entries: Entry[] = JSON.parse(unpackText(bundles).replaceAll('"seed"}][', '"seed"},'));
  return entries.map(({ url }) => url);
}
