import type { FullRow } from '../../schema/tables.ts';

/** The columns of `documents` that go with a page's text: in JSONL, chunks, front matter and `extract`. */
export const METADATA = [
  'url',
  'title',
  'language',
  'doc_key',
  'fetched_at',
  'published_at',
  'modified_at',
  'author',
  'description',
  'canonical_url',
  'page_kind',
  'word_count',
] as const satisfies (keyof FullRow<'documents'>)[];

export type Metadata = Omit<Pick<FullRow<'documents'>, (typeof METADATA)[number]>, 'fetched_at'> & {
  fetched_at: string;
};

/** A column that a collection of an earlier version lacks is null. */
export function metadataOf(document: Metadata): Metadata {
  return Object.fromEntries(METADATA.map((name) => [name, document[name] ?? null])) as Metadata;
}
