import pMap from 'p-map';
import { type CollectionFile, type Manifest, strayFiles } from '../../schema/manifest.ts';
import { MissingObjectError, type ObjectStore } from '../../storage/interfaces.ts';
import { describeFile } from '../digests.ts';

interface FileFault {
  path: string;
  problem: string;
  isStray?: boolean;
}

export async function checkFiles(store: ObjectStore, { files }: Manifest): Promise<FileFault[]> {
  const problems = await pMap(files, (file) => problemOf(store, file), { concurrency: 4 });
  const strays = await strayFiles(store, files);
  return [
    ...files.flatMap(({ path }, at) => (problems[at] ? [{ path, problem: problems[at] }] : [])),
    ...strays.map((path) => ({ path, problem: 'not in the manifest', isStray: true })),
  ];
}

async function problemOf(
  store: ObjectStore,
  { path, size, sha256 }: CollectionFile,
): Promise<string | undefined> {
  try {
    const found = await describeFile(path, store.stream(path));
    if (found.size !== size) return `has ${found.size} bytes, and the manifest says ${size}`;
    return found.sha256 === sha256 ? undefined : "its SHA-256 is not the manifest's";
  } catch (error) {
    if (error instanceof MissingObjectError) return 'missing';
    throw error;
  }
}
