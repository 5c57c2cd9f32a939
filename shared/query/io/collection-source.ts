import { type Bookmark, isBookmark, type QueryHost } from '../actions/host.ts';
import type { Row, Source } from '../plan/plan.ts';
import { digestOf, type Page } from '../values/documents.ts';
import type { PageField, PageRef } from '../values/values.ts';
import { putWithRun } from './page-store.ts';
import type { Redaction } from './redaction.ts';

/** Pages are stored many to an object, since each write takes time. */
const BATCH_BYTES = 1 << 19;

/** A JSON list of each document's fields, in words that both DuckDB and Athena take. No name or value holds a tab. */
const FIELDS = `SELECT doc_id,
    CAST(array_agg(concat(CAST(record AS VARCHAR), chr(9), name, chr(9), value) ORDER BY "position") AS JSON) AS lines
  FROM fields GROUP BY doc_id`;

export interface SourceRow {
  values: Row;
  pages: PageRef[];
}

interface StoredDocument {
  doc_id: string;
  url: string;
  status: number;
  fetched_at: string;
  html: string | null;
  /** Absent where the query reads none, and null where the document has none. */
  fields?: string | null;
}

/** A row for each document, in the order of their URLs, with the page that the collection holds. */
export async function* collectionPages(
  { collection, where = 'true' }: Source & { source: 'collection' },
  host: QueryHost,
  redaction: Redaction,
  withFields: boolean,
  from?: Bookmark,
): AsyncIterable<SourceRow | Bookmark> {
  const sql = `SELECT d.doc_id, d.url, d.status, d.fetched_at, n.html ${withFields ? ', f.lines AS fields' : ''}
    FROM (SELECT * FROM documents WHERE (${where}\n)) d JOIN normalized n ON n.doc_id = d.doc_id
    ${withFields ? `LEFT JOIN (${FIELDS}) f ON f.doc_id = d.doc_id` : ''} ORDER BY d.url`;
  for await (const batch of batchesOf(
    host.sql(collection, sql, from) as AsyncIterable<StoredDocument | Bookmark>,
  )) {
    if (isBookmark(batch)) {
      yield batch;
      continue;
    }
    const key = await putWithRun(host.work, batch.map(pageOf), redaction);
    yield* batch.map(({ doc_id, url }, index) => {
      const id = digestOf(url);
      return { values: { doc_id, url }, pages: [{ key, index, uri: url, id, asked: id }] };
    });
  }
}

/** A bookmark ends a batch, since it stands for all that came before it. */
async function* batchesOf(
  items: AsyncIterable<StoredDocument | Bookmark>,
): AsyncIterable<StoredDocument[] | Bookmark> {
  let [batch, size] = [[] as StoredDocument[], 0];
  for await (const item of items) {
    if (!isBookmark(item)) {
      batch.push(item);
      size += item.html?.length ?? 0;
      if (size < BATCH_BYTES) continue;
    }
    if (batch.length > 0) yield batch;
    if (isBookmark(item)) yield item;
    [batch, size] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

function pageOf({ url, status, fetched_at: time, html, fields }: StoredDocument): Page {
  // Athena writes a time with a space and no zone.
  const fetchedAt =
    Date.parse(
      String(time)
        .replace(' ', 'T')
        .replace(/(?<=\d)$/, 'Z'),
    ) || undefined;
  const body = Buffer.from(html ?? '');
  return {
    uri: url,
    status: Number(status),
    contentType: 'text/html; charset=utf-8',
    fetchedAt,
    fields: fields === undefined ? undefined : fieldsOf(fields),
    body,
  };
}

function fieldsOf(json: string | null): PageField[] {
  return (JSON.parse(json ?? '[]') as string[]).map((line) => {
    const [record, name = '', value = ''] = line.split('\t');
    return { record: Number(record), name, value };
  });
}
