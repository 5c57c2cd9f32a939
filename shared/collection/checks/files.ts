import { createReadStream } from 'node:fs';
import pMap from 'p-map';
import type { CollectionFile } from '../../schema/manifest.ts';
import { describeFile } from '../digests.ts';
import type { Edition } from '../edition.ts';

export async function checkFiles({
  manifest: { files },
  pathOf,
}: Edition): Promise<{ path: string; problem: string }[]> {
  const problems = await pMap(files, (file) => problemOf(pathOf(file.path), file), { concurrency: 4 });
  return files.flatMap(({ path }, at) => (problems[at] ? [{ path, problem: problems[at] }] : []));
}

async function problemOf(
  stored: string,
  { path, size, sha256 }: CollectionFile,
): Promise<string | undefined> {
  try {
    const found = await describeFile(path, createReadStream(stored, { highWaterMark: 1 << 20 }));
    if (found.size !== size) return `has ${found.size} bytes, and the manifest says ${size}`;
    return found.sha256 === sha256 ? undefined : "its SHA-256 is not the manifest's";
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return 'missing';
    throw error;
  }
}
