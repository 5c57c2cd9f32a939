/** The job that turns what a crawl committed into relations. */
import { pMapIterable } from 'p-map';
import { shortDigest } from '../../collection/digests.ts';
import { warcColumnsOf } from '../../collection/warc-records.ts';
import { type Pack, type PackedDocument, type PackRows, readPackRows } from '../../schema/pack.ts';
import { siteOf } from '../../web/urls.ts';
import { type Columns, columnsOf } from '../engine/relation.ts';
import type { JobOutput } from './job-output.ts';

const INDEX_PAGE = /^([^?]*\/)(?:index\.html?|default\.htm)$/i;
/** No job reads more rows than this. */
const ENTRIES_PER_JOB = 2 ** 30;

/** What a page weighs besides its content, which bounds the number of small pages in a shard. */
const PAGE_WEIGHT = 6000;

/** Of every row. `entry` numbers the rows in the order in which they were committed. */
const ENTRY = { entry: 'bigint', site: 'string', url: 'string' } as const;
const FETCH = { ...ENTRY, status: 'int', fetched_at: 'bigint' } as const;
const RECORD = {
  ...ENTRY,
  warc_filename: 'string',
  warc_record_offset: 'bigint',
  warc_record_length: 'bigint',
} as const;

export const PACKED: Record<`packed_${keyof PackRows}`, Columns> = {
  packed_documents: columnsOf({
    ...FETCH,
    doc_key: 'string',
    // Of an index page: the URL that it may fold into.
    folder_url: 'string',
    content_digest: 'string',
    weight: 'bigint',
    bytes: 'bigint',
    sequence: 'bigint',
    template_id: 'string',
    // The `PackedDocument`, as JSON.
    head: 'string',
  }),
  packed_fetches: columnsOf({
    ...FETCH,
    outcome: 'string',
    detail: 'string',
    target_url: 'string',
    // Whether its pack has a document of that URL.
    has_document: 'boolean',
  }),
  packed_stylesheets: columnsOf(RECORD),
  packed_templates: columnsOf({
    ...RECORD,
    template_id: 'string',
    founder_url: 'string',
    inherited: 'boolean',
  }),
};

export async function readPacks(output: JobOutput, [batch, packs]: [number, Pack[]]): Promise<void> {
  const files = new Map(Object.entries(PACKED).map(([name, columns]) => [name, output.rowFile(columns)]));
  let entry = batch * ENTRIES_PER_JOB;
  const add = (name: keyof typeof PACKED, url: string, row: object): void =>
    files.get(name)?.add(Object.assign(row, { entry: entry++, site: siteOf(url), url }));
  const read = (pack: Pack): Promise<PackRows> => readPackRows(output.task.work, pack);
  for await (const rows of pMapIterable(packs, read, { concurrency: 16 })) {
    for (const document of rows.documents) add('packed_documents', document.url, documentRow(document));
    const documents = new Set(rows.documents.map(({ url }) => url));
    for (const { url, outcome, status, detail, target, at } of rows.fetches)
      add('packed_fetches', url, {
        outcome,
        status,
        detail,
        target_url: target,
        fetched_at: Math.round(at),
        has_document: documents.has(url),
      });
    for (const { url, warc } of rows.stylesheets) add('packed_stylesheets', url, warcColumnsOf(warc));
    for (const { id, site, founderUrl, inherited, warc } of rows.templates)
      add('packed_templates', site, {
        template_id: id,
        founder_url: founderUrl,
        inherited,
        ...warcColumnsOf(warc),
      });
  }
  for (const [name, file] of files) output.addRelation(name, file.close());
}

function documentRow(document: PackedDocument): object {
  return {
    doc_key: shortDigest(document.url),
    folder_url: INDEX_PAGE.exec(document.url)?.[1],
    content_digest: document.contentDigest,
    weight: document.content.size + PAGE_WEIGHT,
    bytes: document.bytes,
    status: document.status,
    fetched_at: Math.round(document.fetchedAt),
    sequence: document.sequence,
    template_id: document.templateId,
    head: JSON.stringify(document),
  };
}
