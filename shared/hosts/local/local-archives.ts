import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isWarcName } from '../../crawl/import/build-settings.ts';
import type { CrawlStart } from '../../crawl/protocol/start.ts';
import { InputError } from '../../errors.ts';
import { readManifest } from '../../schema/manifest.ts';
import type { Settings } from '../../schema/settings.ts';
import { FileObjects } from '../../storage/local/file-objects.ts';

export type Archives = NonNullable<CrawlStart['archives']>;

/** The WARC files of a published collection, in the order in which they were written, and its settings. */
export async function archivesOfCollection(
  folder: string,
): Promise<{ archives: Archives; settings: Partial<Settings> }> {
  if (!isCollection(folder))
    throw new InputError(`${folder} is not a published collection: it has no manifest.json.`);
  const { files, settings } = await readManifest(new FileObjects(folder));
  const keys = files.map(({ path }) => path).filter((path) => path.startsWith('raw/'));
  return { archives: keys.sort().map((key) => describe(resolve(folder), key)), settings };
}

/** Each source is a WARC file, a collection or a folder of WARC files. The settings are the first collection's. */
export async function findArchives(
  sources: string[],
): Promise<{ archives: Archives; settings?: Partial<Settings> }> {
  const archives: Archives = [];
  let settings: Partial<Settings> | undefined;
  for (const source of sources) {
    if (!existsSync(source)) throw new InputError(`There is no file or folder ${source}.`);
    if (isCollection(source)) {
      const collection = await archivesOfCollection(source);
      archives.push(...collection.archives);
      settings ??= collection.settings;
    } else if (statSync(source).isDirectory()) {
      const names = readdirSync(source, { recursive: true, encoding: 'utf8' }).filter(isWarcName);
      if (names.length === 0) throw new InputError(`${source} holds no .warc or .warc.gz file.`);
      archives.push(...names.sort().map((name) => describe(resolve(source), name)));
    } else {
      archives.push(describe(dirname(resolve(source)), basename(source)));
    }
  }
  // Beside others, an empty file is one that its writer had only just opened.
  if (archives[0] && archives.every(({ size }) => size === 0))
    throw new InputError(`${archives[0].key}: not a WARC file: it is empty`);
  return { archives, settings };
}

function isCollection(folder: string): boolean {
  return existsSync(join(folder, 'manifest.json'));
}

function describe(location: string, key: string): Archives[number] {
  const path = join(location, key);
  if (!existsSync(path)) throw new InputError(`${path} is in its collection's manifest, but is missing.`);
  return { location, key, size: statSync(path).size };
}
