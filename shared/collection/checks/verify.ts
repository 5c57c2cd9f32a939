import { messageOf } from '../../errors.ts';
import type { ObjectStore } from '../../storage/interfaces.ts';
import { openCollection, readFolderManifest } from '../reader.ts';
import { checkFiles } from './files.ts';
import { checkOrders } from './orders.ts';
import { checkRecords, checkReferences } from './references.ts';

/** Names each thing that is wrong with the collection in `dir`, whose files `store` holds. */
export async function* verifyCollection(dir: string, store: ObjectStore): AsyncGenerator<string> {
  const manifest = await readFolderManifest(dir);
  const faults = await checkFiles(store, manifest);
  for (const { path, problem } of faults) yield `${path}: ${problem}`;
  // Rows of a damaged table would only repeat the fault many times over.
  if (faults.some(({ path, isStray }) => !isStray && /\.(parquet|tsv\.gz)$/.test(path))) return;
  try {
    yield* checkOrders(store, manifest);
    await using collection = await openCollection(dir);
    yield* checkReferences(collection);
    yield* checkRecords(collection, store);
  } catch (error) {
    yield `a table or a list cannot be read: ${messageOf(error).split('\n')[0]}`;
  }
}
