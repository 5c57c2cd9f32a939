/** The jobs that read a shard of a published collection: one that the crawl refreshes, or its own. */
import { createReadStream } from 'node:fs';
import type { DuckDBBlobValue } from '@duckdb/node-api';
import { sqlPath } from '../../collection/database.ts';
import { describeFile } from '../../collection/digests.ts';
import type { CollectionFile } from '../../schema/manifest.ts';
import { encodeTexts, TEXTS, type Texts } from '../../schema/pack.ts';
import { GrowingObject } from '../../storage/growing-object.ts';
import { MissingObjectError, type ObjectStore } from '../../storage/interfaces.ts';
import { type Columns, columnsOf } from '../engine/relation.ts';
import { type CookedTexts, pageLines } from '../pages/page-change.ts';
import type { JobOutput } from './job-output.ts';

/** What these jobs write. A publish that runs none of them has these relations with no rows. */
export const PUBLISHED: Record<'earlier' | 'earlier_lines' | 'restored', Columns> = {
  earlier: columnsOf({ url: 'string', doc_key: 'string', doc_id: 'string', content_digest: 'string' }),
  earlier_lines: columnsOf({ doc_id: 'string', lines: 'string' }),
  restored: columnsOf({ url: 'string', sequence: 'bigint', texts: 'string' }),
};

export const TEXT_TABLES: string[] = ['documents', 'normalized', 'tokenized', 'cooked'];

export function lostTexts(path: string): Error {
  return new Error(
    `The crawl cannot be published again, since ${path} is missing or has been changed. ` +
      'Put it back and repeat the command, or make a new collection from the archives in raw/ with `sitefold build`.',
  );
}

export async function readEarlier(output: JobOutput, { path }: CollectionFile): Promise<void> {
  const copy = await output.database.download(output.task.earlier as ObjectStore, path);
  const select = `SELECT url, doc_key, doc_id, content_digest FROM read_parquet(${sqlPath(copy)})`;
  output.addRelation('earlier', { select });
}

export async function readEarlierLines(
  output: JobOutput,
  { path, hasMedia }: { path: string; hasMedia: boolean },
): Promise<void> {
  const copy = await output.database.download(output.task.earlier as ObjectStore, path);
  const lines = output.rowFile(PUBLISHED.earlier_lines);
  const select = `FROM read_parquet(${sqlPath(copy)})`;
  for (const page of await output.database.rows<CookedTexts & { doc_id: string }>({ select }))
    lines.add({ doc_id: page.doc_id, lines: JSON.stringify(pageLines(page, hasMedia)) });
  output.addRelation('earlier_lines', lines.close());
}

/** Copies swept texts back into the work store, from one shard of each of the `TEXT_TABLES`. */
export async function restoreTexts(output: JobOutput, files: CollectionFile[]): Promise<void> {
  const { task, database } = output;
  const tables: string[] = [];
  for (const { path, sha256 } of files) {
    const copy = await database.download(task.collection, path).catch((error) => {
      throw error instanceof MissingObjectError ? lostTexts(path) : error;
    });
    if ((await describeFile(path, createReadStream(copy))).sha256 !== sha256) throw lostTexts(path);
    tables.push(`read_parquet(${sqlPath(copy)})`);
  }
  const [object, restored] = [new GrowingObject(task.prefix + TEXTS), output.rowFile(PUBLISHED.restored)];
  const select = `SELECT url, sequence::DOUBLE, encode(html), encode(array_to_string(tokens, ' ')), encode(text)
    FROM ${tables.join(' POSITIONAL JOIN ')}`;
  await database.eachChunk({ select }, ([urls = [], sequences = [], ...columns]) => {
    for (const [row, url] of urls.entries()) {
      const texts = columns.map((column) => Buffer.from((column[row] as DuckDBBlobValue).bytes));
      const locator = object.append(encodeTexts(texts as Texts));
      restored.add({ url, sequence: sequences[row], texts: JSON.stringify(locator) });
    }
  });
  await object.write(task.work);
  output.addRelation('restored', restored.close());
}
