import { existsSync, linkSync, mkdirSync, readFileSync } from 'node:fs';
import { readFile, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { InputError } from '../errors.ts';
import { isArchive, MANIFEST_KEY, type Manifest, parseManifest, storedPath } from '../schema/manifest.ts';
import { createTempFolder } from '../storage/temp-folders.ts';
import { STATE_FOLDER } from './state-folder.ts';

/** A folder's collection as one manifest names it. Its files stay as they are, even if the crawl publishes again. */
export interface Edition extends Disposable {
  manifest: Manifest;
  /** Where to read one of the manifest's files, or a table's folder. Absolute. */
  pathOf(path: string): string;
}

export async function openEdition(dir: string): Promise<Edition> {
  for (;;) {
    const text = await readManifestText(dir);
    const manifest = parseManifest(text, join(dir, MANIFEST_KEY));
    const folder = await realpath(dir);
    const links = existsSync(join(folder, STATE_FOLDER)) ? linkFiles(folder, manifest) : undefined;
    // No file is replaced while the manifest points to it.
    if (readFileSync(join(folder, MANIFEST_KEY), 'utf8') === text) {
      return {
        manifest,
        pathOf: (path) =>
          links && !isArchive(path) ? join(links.path, path) : join(folder, storedPath(manifest, path)),
        [Symbol.dispose]: () => links?.[Symbol.dispose](),
      };
    }
    links?.[Symbol.dispose]();
  }
}

export async function readFolderManifest(dir: string): Promise<Manifest> {
  return parseManifest(await readManifestText(dir), join(dir, MANIFEST_KEY));
}

function readManifestText(dir: string): Promise<string> {
  return readFile(join(dir, MANIFEST_KEY), 'utf8').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') throw error;
    if (!existsSync(dir)) throw new InputError(`There is no folder ${dir}.`);
    throw new InputError(
      `${dir} is not a published collection: it has no ${MANIFEST_KEY}. If a crawl is there, \`sitefold snapshot\` publishes what it has so far.`,
    );
  });
}

/** Hard links, which must be on the collection's own disk. Archives need none, since they are never replaced. */
function linkFiles(folder: string, manifest: Manifest): ({ path: string } & Disposable) | undefined {
  for (const parent of [tmpdir(), join(folder, STATE_FOLDER)]) {
    let links: ReturnType<typeof createTempFolder> | undefined;
    try {
      links = createTempFolder('edition', parent);
      for (const { path } of manifest.files.filter(({ path }) => !isArchive(path))) {
        mkdirSync(dirname(join(links.path, path)), { recursive: true });
        linkSync(join(folder, storedPath(manifest, path)), join(links.path, path));
      }
      return links;
    } catch {
      // Another disk, one that is read-only or has no links, or a missing file, which whoever reads it will report.
      links?.[Symbol.dispose]();
    }
  }
  return undefined;
}
