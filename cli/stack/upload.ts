import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import pMap from 'p-map';
import { InputError } from '../../shared/errors.ts';
import type { AwsPlatform } from '../../shared/hosts/aws/aws-platform.ts';
import { idOf } from '../../shared/hosts/aws/drops.ts';
import { registerCollection, storedSizes } from '../../shared/hosts/aws/published.ts';
import {
  type CollectionFile,
  MANIFEST_KEY,
  type Manifest,
  parseManifest,
} from '../../shared/schema/manifest.ts';
import { isIntact } from './download.ts';

export interface Upload {
  crawl: string;
  manifest: Manifest;
  /** Tables that are in the bucket but not in Athena. */
  leftOut: string[];
}

/**
 * Copies a collection to the stack, checking each file, and registers it. Its ID follows from its manifest, so that
 * a second run sends only what is missing, and never replaces another collection.
 */
export async function uploadCollection(
  platform: AwsPlatform,
  folder: string,
  onProgress: (done: number, files: number) => void,
): Promise<Upload> {
  const manifestPath = join(folder, MANIFEST_KEY);
  if (!existsSync(manifestPath))
    throw new InputError(`${folder} is not a published collection: it has no ${MANIFEST_KEY}.`);
  const bytes = await readFile(manifestPath);
  const manifest = parseManifest(bytes.toString(), manifestPath);
  if (manifest.stagedIn)
    throw new InputError(`${folder} is being published again. Let its crawl finish first.`);
  const crawl = idOf(basename(resolve(folder)), hash('sha256', bytes));
  const collection = platform.collection(crawl);
  const stored = await storedSizes(platform, crawl);

  let done = 0;
  const sendFile = async (file: CollectionFile): Promise<void> => {
    const path = join(folder, file.path);
    if (stored.get(file.path) !== file.size) {
      if (!(await isIntact(path, file)))
        throw new InputError(`${path} is missing, or is not the file that was published.`);
      await collection.upload(file.path, path);
    }
    onProgress(++done, manifest.files.length);
  };
  await pMap(manifest.files, sendFile, { concurrency: 8 });
  await collection.put(MANIFEST_KEY, bytes);
  return { crawl, manifest, leftOut: await registerCollection(platform, crawl, manifest) };
}
