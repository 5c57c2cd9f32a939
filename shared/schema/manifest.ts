import { z } from 'zod';
import { InputError } from '../errors.ts';
import { MissingObjectError, type ObjectStore } from '../storage/interfaces.ts';
import { completenessSchema } from './completeness.ts';
import { extractorShape } from './extractor-shapes.ts';
import { TABLES, tablesOf } from './tables.ts';

export const MANIFEST_KEY = 'manifest.json';
/** Holds the files of a second publish until they have been copied to their own paths. */
export const STAGED_FOLDER = 'staged';
export const FORMAT_VERSION = 1;

/** The names that Sitefold gives, also to files that a kill left half written. Any other is the user's. */
const OWN_FILE = /^raw\/.*\.warc\.gz(\.[\w-]+\.draft)?$|\/part-\d+\.[^/]*$/;

const STAGED_FILE = /^staged\/[0-9a-f-]{36}\//;

const tally = z.record(z.string(), z.number());

const fileSchema = z.object({
  path: z.string().regex(/^(?:\w[\w.+=-]*\/)*\w[\w.+=-]*$/, 'expected a path inside the collection'),
  size: z.number(),
  sha256: z.string(),
  /** Of a table or a list. */
  rows: z.number().optional(),
});

const manifestSchema = z.object({
  /** Absent from the collections of earlier releases. */
  completeness: completenessSchema.optional(),
  format: z.literal('sitefold-collection'),
  version: z.int(),
  crawl: z.string(),
  startedAt: z.iso.datetime(),
  endedAt: z.iso.datetime(),
  settings: z.looseObject({ extractors: z.array(extractorShape).optional() }),
  limitsReached: z.array(z.string()),
  /** Where the archives that it was built or refreshed from are cut or damaged, if any is. */
  damagedArchives: z.array(z.string()).optional(),
  counts: z.object({
    documents: z.number(),
    sites: z.number(),
    bytes: z.number(),
    /** Lines of the linklist. */
    links: z.number(),
    templates: z.number(),
    outcomes: tally,
    layouts: tally,
    duplicates: tally,
    changes: tally,
    audits: z.number(),
    meanAgreement: z.number().nullable(),
    /** The most frequent patterns, each with the number of URLs that it stopped. */
    traps: tally,
  }),
  /** What the crawl itself counted, before folding. */
  crawlCounts: tally,
  files: z.array(fileSchema),
  /** While a second publish is replacing files: the folder that stands before every path but an archive's. */
  stagedIn: z
    .string()
    .regex(/^staged\/[\w-]+\/$/)
    .optional(),
});

export type Manifest = z.output<typeof manifestSchema>;
export type CollectionFile = z.output<typeof fileSchema>;

/** Rejects with `MissingObjectError` when nothing is published there. */
export async function readManifest(store: ObjectStore): Promise<Manifest> {
  return parseManifest(Buffer.from(await store.get(MANIFEST_KEY)).toString(), MANIFEST_KEY);
}

export function isPublished(store: ObjectStore): Promise<boolean> {
  return store.get(MANIFEST_KEY, { offset: 0, length: 1 }).then(
    () => true,
    (error) => (error instanceof MissingObjectError ? false : Promise.reject(error)),
  );
}

export function parseManifest(text: string, name: string): Manifest {
  let value: { format?: unknown; version?: unknown } | null;
  try {
    value = JSON.parse(text);
  } catch {
    throw new InputError(`${name} is damaged: it is not JSON.`);
  }
  if (value?.format !== 'sitefold-collection')
    throw new InputError(`${name} is not a collection's manifest.`);
  if (Number(value.version) > FORMAT_VERSION) {
    throw new InputError(`${name} has format version ${value.version}. Upgrade Sitefold to read it.`);
  }
  const { data, error } = manifestSchema.safeParse(value);
  if (data) return data;
  const [issue] = error.issues;
  throw new InputError(`${name} is damaged at ${issue?.path.join('.')}: ${issue?.message}`);
}

export function isArchive(path: string): boolean {
  return path.startsWith('raw/');
}

/** Where one of the manifest's files is now. */
export function storedPath({ stagedIn = '' }: Pick<Manifest, 'stagedIn'>, path: string): string {
  return isArchive(path) ? path : stagedIn + path;
}

/** A table's or a list's files, in order, each with its `storedPath`. */
export function filesOf(
  { files, settings, stagedIn }: Pick<Manifest, 'files' | 'settings' | 'stagedIn'>,
  table: string,
): CollectionFile[] {
  const folder = tablesOf(settings)[table]?.folder;
  return files
    .filter(({ path }) => path.startsWith(`${folder}/`))
    .map((file) => ({ ...file, path: storedPath({ stagedIn }, file.path) }));
}

/** Archives and shards that are in the store but not among `files`. */
export async function strayFiles(store: ObjectStore, files: CollectionFile[]): Promise<string[]> {
  const listed = new Set(files.map(({ path }) => path));
  const ofUsers = files.flatMap(({ path }) => /^tables\/[^/]+/.exec(path) ?? []);
  const folders = [...new Set(['raw', ...Object.values(TABLES).map(({ folder }) => folder), ...ofUsers])];
  const found = await Promise.all(
    folders.map((folder) => Array.fromAsync(store.list(`${folder}/`), ({ key }) => key)),
  );
  return found.flat().filter((key) => !listed.has(key) && OWN_FILE.test(key));
}

/** For when no publish is under way, and the last has copied its files to their own paths. */
export async function deleteStaged(store: ObjectStore): Promise<void> {
  const keys = await Array.fromAsync(store.list(`${STAGED_FOLDER}/`), ({ key }) => key);
  await store.delete(keys.filter((key) => STAGED_FILE.test(key)));
}
