import { existsSync } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../../errors.ts';
import { MANIFEST_KEY, parseManifest } from '../../schema/manifest.ts';
import { RECORDS_FILE, STATE_FOLDER } from '../state-folder.ts';

/** With symbolic links followed, as far as the path exists. */
function realPlace(path: string): Promise<string> {
  return realpath(path).catch(async () => join(await realPlace(dirname(path)), basename(path)));
}

/** A crawl that has not been published yet may come to need any name in its folder. */
async function isReserved(folder: string, name: string): Promise<boolean> {
  const path = join(folder, MANIFEST_KEY);
  const manifest = await readFile(path, 'utf8')
    .then((text) => parseManifest(text, path))
    .catch(() => undefined);
  if (!manifest) return existsSync(join(folder, STATE_FOLDER, RECORDS_FILE));
  return (
    name === STATE_FOLDER ||
    name === MANIFEST_KEY ||
    manifest.files.some((file) => file.path.split('/')[0] === name)
  );
}

/** Of any collection, not only the one that is exported. */
async function isCollectionFile(path: string): Promise<boolean> {
  for (let inner = await realPlace(resolve(path)); dirname(inner) !== inner; inner = dirname(inner)) {
    // On macOS and Windows `Tables` is `tables`.
    if (await isReserved(dirname(inner), basename(inner).toLowerCase())) return true;
  }
  return false;
}

export async function checkDestination(path: string, isFolder: boolean): Promise<void> {
  if (await isCollectionFile(path)) throw new InputError(`--out ${path} is among a collection's own files.`);
  const found = await stat(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOTDIR') throw new InputError(`--out ${path} lies under a file.`);
  });
  if (!found) return;
  if (!isFolder) {
    if (!found.isFile())
      throw new InputError(`--out ${path} is not a regular file. Leave --out out for standard output.`);
  } else if (!found.isDirectory() || (await readdir(path)).length > 0) {
    throw new InputError(`--out ${path} must be a new or an empty folder.`);
  }
}
