import { createWriteStream } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { InputError } from '../../errors.ts';
import type { ObjectStore } from '../../storage/interfaces.ts';
import type { Collection } from '../reader.ts';
import { checkDestination } from './destination.ts';
import { type ExportContext, FORMATS, type Format } from './formats.ts';
import { CHUNK_CHARS, type ExportOptions } from './options.ts';
import { type Selected, selectDocuments } from './selection.ts';

type Pieces = AsyncIterable<string | Uint8Array>;

interface ExportSummary {
  documents: number;
  /** What the format could not hold as it was, and how often. */
  notes: Map<string, number>;
}

/** `destination` is the path of a file or a folder, or takes the stream. `store` holds the collection's files. */
export async function exportCollection(
  collection: Collection,
  store: ObjectStore,
  options: ExportOptions,
  destination: string | ((pieces: Pieces) => Promise<void>),
): Promise<ExportSummary> {
  const format = FORMATS[options.format];
  const path = typeof destination === 'string' ? destination : undefined;
  checkOptions(options, format, path);
  if (path !== undefined) await checkDestination(path, format.extensionOf !== undefined);

  const text = options.text ?? format.text;
  const documents = await selectDocuments(collection, {
    ...options,
    text,
    sortKey: format.sortKey,
    headings: options.format === 'chunks',
  });
  const summary: ExportSummary = { documents: 0, notes: new Map() };
  const context: ExportContext = {
    store,
    manifest: collection.manifest,
    text,
    chunkChars: options.chunkChars ?? CHUNK_CHARS.usual,
    isCompressed: path?.endsWith('.gz') ?? false,
    note: (what, count) => summary.notes.set(what, (summary.notes.get(what) ?? 0) + count),
  };
  const write = (document: Selected): ReturnType<Format['write']> => {
    summary.documents++;
    return format.write(document, context);
  };
  async function* pieces(): Pieces {
    if (format.start) yield format.start(context);
    for await (const document of documents) yield write(document);
  }

  if (typeof destination !== 'string') await destination(pieces());
  else if (format.extensionOf) await writeFolder(destination, format.extensionOf(text), documents, write);
  else await writeWholeFile(destination, pieces(), context.isCompressed && !format.compressesItself);
  return summary;
}

function checkOptions(
  { format: name, text, anchors, chunkChars }: ExportOptions,
  format: Format,
  path: string | undefined,
): void {
  if (anchors && name !== 'jsonl') throw new InputError('--anchors goes with --format jsonl.');
  if (chunkChars !== undefined && name !== 'chunks')
    throw new InputError('--chunk-chars goes with --format chunks.');
  if (chunkChars !== undefined && !(Number.isInteger(chunkChars) && chunkChars >= CHUNK_CHARS.least))
    throw new InputError(`--chunk-chars takes a whole number from ${CHUNK_CHARS.least} up.`);
  if (name === 'chunks' && text && text !== 'markdown')
    throw new InputError('--format chunks cuts the Markdown, so --text does not apply.');
  if (text && !format.text) throw new InputError(`--format ${name} holds no text, so --text does not apply.`);
  if (format.extensionOf && path === undefined)
    throw new InputError(`--format ${name} writes a folder: give --out.`);
}

async function writeFolder(
  root: string,
  extension: string,
  documents: AsyncIterable<Selected>,
  write: (document: Selected) => ReturnType<Format['write']>,
): Promise<void> {
  await mkdir(root, { recursive: true });
  for await (const document of documents) {
    // The names come from a file, and a collection may be somebody else's.
    if (!/^\d+_\d+$/.test(document.doc_id)) throw new Error('The collection has a malformed document ID.');
    const folder = join(root, document.doc_id.split('_')[0] as string);
    await mkdir(folder, { recursive: true });
    await writeFile(join(folder, `${document.doc_id}.${extension}`), await write(document));
  }
}

/** A failed export leaves an earlier file of that name as it was. */
export async function writeWholeFile(path: string, pieces: Pieces, compress: boolean): Promise<void> {
  const draft = `${path}.${process.pid}.draft`;
  await mkdir(dirname(path), { recursive: true });
  try {
    const file = createWriteStream(draft, { highWaterMark: 1 << 20 });
    await (compress ? pipeline(pieces, createGzip(), file) : pipeline(pieces, file));
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
