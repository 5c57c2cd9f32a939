/** What goes into a collection's two indexes. Only building one needs DuckDB. */
import { openCollection } from '../../collection/reader.ts';
import { readFindings } from '../findings/findings.ts';
import { visibleFields } from '../sites/search-forms.ts';
import type { Entry } from './text-index.ts';

const MAX_ANCHORS = 200;

export async function* pageEntries(folder: string): AsyncGenerator<Entry> {
  await using collection = await openCollection(folder);
  const rows = collection.sql<{ id: string; url: string } & Omit<Entry, 'item'>>(
    `SELECT doc_id AS id, url, title, text, left(coalesce(nullif(main_text, ''), text), 2000) AS excerpt, coalesce(anchors, '') AS anchors
     FROM documents JOIN cooked USING (doc_id) LEFT JOIN (
       SELECT target_id AS doc_id, array_to_string(min(anchor, ${MAX_ANCHORS}), ' ') AS anchors
       FROM (SELECT DISTINCT target_id, anchor FROM links WHERE target_id <> source_id) GROUP BY ALL
     ) USING (doc_id) ORDER BY doc_id`,
  );
  for await (const { id, url, ...entry } of rows) yield { ...entry, item: { id, url, title: entry.title } };
}

export async function* findingEntries(folder: string): AsyncGenerator<Entry> {
  await using collection = await openCollection(folder);
  for (const { id, url, title, form, words, text, ...figures } of await readFindings(collection)) {
    const fields = visibleFields(form).map(({ name, label, type }) => name || label || type);
    const { index, action, method } = form;
    const item = { id, url, title, form: { index, action, method, fields, ...figures } };
    yield { item, title, text, anchors: words, excerpt: text };
  }
}
