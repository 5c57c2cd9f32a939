import { createReadStream, existsSync, readdirSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pMap from 'p-map';
import { describeFile } from '../../shared/collection/digests.ts';
import { InputError } from '../../shared/errors.ts';
import type { AwsPlatform } from '../../shared/hosts/aws/aws-platform.ts';
import { requirePublished } from '../../shared/hosts/aws/published.ts';
import {
  type CollectionFile,
  MANIFEST_KEY,
  type Manifest,
  parseManifest,
  storedPath,
} from '../../shared/schema/manifest.ts';

/** The manifest's name until every file is there, so that a folder with a manifest is always whole. */
const PENDING = '.pulling.json';

/** Copies a collection into a folder, checking each file. Run again, it fetches only what is missing or damaged. */
export async function downloadCollection(
  platform: AwsPlatform,
  crawl: string,
  folder: string,
  onProgress: (done: number, files: number) => void,
): Promise<Manifest> {
  await requirePublished(platform, crawl);
  const collection = platform.collection(crawl);
  const text = Buffer.from(await collection.get(MANIFEST_KEY)).toString();
  const { stagedIn, ...manifest } = parseManifest(text, MANIFEST_KEY);
  await claimFolder(folder, Buffer.from(text.replace(/,\s*"stagedIn": "[^"]*"/, '')));

  let done = 0;
  const fetchFile = async (file: CollectionFile): Promise<void> => {
    const path = join(folder, file.path);
    if (!(await isIntact(path, file))) {
      await collection.download(storedPath({ stagedIn }, file.path), path);
      if (!(await isIntact(path, file)))
        throw new Error(`${file.path} in the bucket is not the file that was published.`);
    }
    onProgress(++done, manifest.files.length);
  };
  await pMap(manifest.files, fetchFile, { concurrency: 8 });
  await rename(join(folder, PENDING), join(folder, MANIFEST_KEY));
  return manifest;
}

async function claimFolder(folder: string, manifest: Buffer): Promise<void> {
  await mkdir(folder, { recursive: true }).catch((error: NodeJS.ErrnoException) => {
    throw new InputError(`${folder} cannot be made a folder (${error.code}).`);
  });
  const earlier = [PENDING, MANIFEST_KEY].map((name) => join(folder, name)).find(existsSync);
  const usable = earlier
    ? manifest.equals(await readFile(earlier))
    : readdirSync(folder).every((name) => name.startsWith('.'));
  if (!usable) throw new InputError(`${folder} holds other files. Choose an empty folder.`);
  await writeFile(join(folder, PENDING), manifest);
  await rm(join(folder, MANIFEST_KEY), { force: true });
}

export async function isIntact(path: string, { sha256 }: CollectionFile): Promise<boolean> {
  return (
    existsSync(path) &&
    (await describeFile(path, createReadStream(path, { highWaterMark: 1 << 20 }))).sha256 === sha256
  );
}
