import { messageOf } from '../../errors.ts';
import { strayFiles } from '../../schema/manifest.ts';
import type { ObjectStore } from '../../storage/interfaces.ts';
import { openEdition, readFolderManifest } from '../edition.ts';
import { openCollection } from '../reader.ts';
import { checkFiles } from './files.ts';
import { checkOrders } from './orders.ts';
import { checkRecords, checkReferences } from './references.ts';

/**
 * Names each thing that is wrong with the collection in `dir`, whose files `store` holds. A crawl that `isUnfinished`
 * has files that no manifest names yet.
 */
export async function* verifyCollection(
  dir: string,
  store: ObjectStore,
  isUnfinished: () => Promise<boolean> = async () => false,
): AsyncGenerator<string> {
  using edition = await openEdition(dir);
  const faults = await checkFiles(edition);
  for (const { path, problem } of faults) yield `${path}: ${problem}`;
  const findStrays = async (): Promise<string[]> => strayFiles(store, (await readFolderManifest(dir)).files);
  if ((await findStrays()).length > 0 && !(await isUnfinished())) {
    for (const path of await findStrays()) yield `${path}: not in the manifest`;
  }
  // Rows of a damaged table would only repeat the fault many times over.
  if (faults.some(({ path }) => /\.(parquet|tsv\.gz)$/.test(path))) return;
  try {
    yield* checkOrders(edition);
    await using collection = await openCollection(dir);
    yield* checkReferences(collection);
    yield* checkRecords(collection, store);
  } catch (error) {
    yield `a table or a list cannot be read: ${messageOf(error).split('\n')[0]}`;
  }
}
