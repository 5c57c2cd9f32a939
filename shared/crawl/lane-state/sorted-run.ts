import { gunzipSync, gzipSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { GrowingObject } from '../../storage/growing-object.ts';
import type { Locator, ObjectStore } from '../../storage/interfaces.ts';
import { packText, unpackText } from '../../storage/stored-json.ts';
import { filterOf, hashKey, mayHold } from './key-filter.ts';

/** A key from `storedKey`, and its JSON text. */
export type Pair = [key: string, json: string];

/** An immutable map on objects: sorted pairs in compressed blocks, with a filter and an index at the end of each file. */
export interface SortedRun {
  pairs: number;
  /** Most keys that are looked up are new, and the filter says so with no read. A file may lack one. */
  files: { first: string; last: string; index: Locator; filter?: Locator }[];
}

const BLOCK_CHARACTERS = 32 << 10;
const FILE_BYTES = 8 << 20;

/** An object is never written twice, so what was read stays right from one turn to the next. */
const blocks = cacheOf<string>(64 << 20);
/** Apart from the blocks, which would push them out. */
const filters = cacheOf<Uint8Array>(128 << 20);

/** A key may be a page's text. A tab or a line feed would break its line, and UTF-8 would change half a surrogate pair. */
export function storedKey(key: string): string {
  return key.replace(/[\0\t\n\p{Cs}]/gu, (unit) => `\0${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export async function writeRun(
  store: ObjectStore,
  prefix: string,
  pairs: AsyncIterable<Pair> | Iterable<Pair>,
): Promise<SortedRun> {
  const run: SortedRun = { pairs: 0, files: [] };
  let file = new GrowingObject(`${prefix}0`);
  let index: Pair[] = [];
  let hashes: number[] = [];
  let last = '';

  async function endFile(): Promise<void> {
    if (!index[0]) return;
    // A filter does not shrink. It is wrapped for the checksum, since a changed bit would hide keys.
    const filter = file.append(gzipSync(filterOf(hashes), { level: 0 }));
    run.files.push({ first: index[0][0], last, filter, index: file.append(encodeBlock(index)) });
    await file.write(store);
    file = new GrowingObject(`${prefix}${run.files.length}`);
    [index, hashes] = [[], []];
  }

  for await (const block of inBlocks(pairs)) {
    const { offset, length } = file.append(encodeBlock(block));
    index.push([block[0]?.[0] ?? '', JSON.stringify({ offset, length })]);
    for (const [key] of block) hashes.push(hashKey(key));
    last = block.at(-1)?.[0] ?? '';
    run.pairs += block.length;
    if (file.size >= FILE_BYTES) await endFile();
  }
  await endFile();
  return run;
}

export async function findInRun(
  store: ObjectStore,
  run: SortedRun,
  key: string,
): Promise<string | undefined> {
  const file = run.files.find(({ first, last }) => first <= key && key <= last);
  if (!file) return undefined;
  const { key: object } = file.index;
  if (file.filter) {
    const filter = filters.get(object) ?? (await loadFilter(store, file.filter));
    if (!mayHold(filter, hashKey(key))) return undefined;
  }
  const index = blocks.get(object) ?? (await loadBlock(store, object, file.index));
  const range = lastUpTo(index, key)?.[1];
  if (range === undefined) return undefined;
  const name = object + range;
  const block = blocks.get(name) ?? (await loadBlock(store, name, { key: object, ...JSON.parse(range) }));
  const pair = lastUpTo(block, key);
  return pair?.[0] === key ? pair[1] : undefined;
}

export async function* readRun(store: ObjectStore, run: SortedRun): AsyncGenerator<Pair> {
  for (const { index } of run.files) {
    const file = await store.get(index.key);
    const blockAt = ({ offset, length }: Locator): Pair[] =>
      unpackText(file.subarray(offset, offset + length))
        .split('\n')
        .map(pairOf);
    for (const [, range] of blockAt(index)) yield* blockAt(JSON.parse(range));
  }
}

/** Both in key order. Where both have a key, the newer one's value holds. */
export async function* mergePairs(
  older: AsyncIterable<Pair>,
  newer: AsyncIterable<Pair> | Iterable<Pair>,
): AsyncGenerator<Pair> {
  const rest = older[Symbol.asyncIterator]();
  let old = await rest.next();
  for await (const pair of newer) {
    for (; !old.done && old.value[0] <= pair[0]; old = await rest.next()) {
      if (old.value[0] < pair[0]) yield old.value;
    }
    yield pair;
  }
  for (; !old.done; old = await rest.next()) yield old.value;
}

async function* inBlocks(pairs: AsyncIterable<Pair> | Iterable<Pair>): AsyncGenerator<Pair[]> {
  let block: Pair[] = [];
  let characters = 0;
  for await (const pair of pairs) {
    block.push(pair);
    characters += pair[0].length + pair[1].length;
    if (characters < BLOCK_CHARACTERS) continue;
    yield block;
    block = [];
    characters = 0;
  }
  if (block.length > 0) yield block;
}

function cacheOf<T extends { length: number }>(maxSize: number): LRUCache<string, T, () => Promise<T>> {
  return new LRUCache<string, T, () => Promise<T>>({
    maxSize,
    sizeCalculation: ({ length }, name) => length + name.length,
    ignoreFetchAbort: true,
    fetchMethod: (_name, _stale, { context: load }) => load(),
  });
}

function loadBlock(store: ObjectStore, name: string, locator: Locator): Promise<string> {
  return blocks.forceFetch(name, { context: async () => unpackText(await store.get(locator.key, locator)) });
}

function loadFilter(store: ObjectStore, locator: Locator): Promise<Uint8Array> {
  return filters.forceFetch(locator.key, {
    context: async () => new Uint8Array(gunzipSync(await store.get(locator.key, locator))),
  });
}

function encodeBlock(pairs: Pair[]): Uint8Array {
  return packText(pairs.map((pair) => pair.join('\t')).join('\n'));
}

function pairOf(line: string): Pair {
  const tab = line.indexOf('\t');
  return [line.slice(0, tab), line.slice(tab + 1)];
}

/** Searches the block as it is, since splitting it into lines would cost more than reading it did. */
function lastUpTo(block: string, key: string): Pair | undefined {
  let found: string | undefined;
  for (let low = 0, high = block.length; low < high; ) {
    const start = block.lastIndexOf('\n', ((low + high) >>> 1) - 1) + 1;
    if (block.slice(start, block.indexOf('\t', start)) > key) high = start;
    else {
      low = block.indexOf('\n', start) + 1 || block.length + 1;
      found = block.slice(start, low - 1);
    }
  }
  return found === undefined ? undefined : pairOf(found);
}
