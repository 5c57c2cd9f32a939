/** The job that turns what a crawl committed into relations. */
import { pMapIterable } from 'p-map';
import { shortDigest } from '../../collection/digests.ts';
import { warcColumnsOf } from '../../collection/warc-records.ts';
import { type Pack, type PackedDocument, readPackRows } from '../../schema/pack.ts';
import { siteOf } from '../../web/urls.ts';
import { type Columns, columnsOf } from '../engine/relation.ts';
import type { JobOutput } from './job-output.ts';

const INDEX_PAGE = /^([^?]*\/)(?:index\.html?|default\.htm)$/i;
/** No job reads more rows than this. */
const ENTRIES_PER_JOB = 2 ** 30;

/** What a page weighs besides its content, which bounds the number of small pages in a shard. */
const PAGE_WEIGHT = 6000;

const warcRecord = {
  warc_filename: 'string',
  warc_record_offset: 'bigint',
  warc_record_length: 'bigint',
} as const;

/** `entry` numbers the rows in the order in which they were committed. */
const PACKED = {
  packed_documents: columnsOf({
    entry: 'bigint',
    site: 'string',
    url: 'string',
    doc_key: 'string',
    // Of an index page: the URL that it may fold into.
    folder_url: 'string',
    content_digest: 'string',
    weight: 'bigint',
    bytes: 'bigint',
    status: 'int',
    fetched_at: 'bigint',
    sequence: 'bigint',
    template_id: 'string',
    // The `PackedDocument`, as JSON.
    head: 'string',
  }),
  packed_fetches: columnsOf({
    entry: 'bigint',
    site: 'string',
    url: 'string',
    outcome: 'string',
    status: 'int',
    detail: 'string',
    target_url: 'string',
    fetched_at: 'bigint',
  }),
  packed_stylesheets: columnsOf({ entry: 'bigint', site: 'string', url: 'string', ...warcRecord }),
  packed_templates: columnsOf({
    entry: 'bigint',
    site: 'string',
    template_id: 'string',
    founder_url: 'string',
    inherited: 'boolean',
    ...warcRecord,
  }),
} satisfies Record<string, Columns>;

export async function readPacks(
  output: JobOutput,
  { packs, batch }: { packs: Pack[]; batch: number },
): Promise<void> {
  const documents = output.rowFile(PACKED.packed_documents);
  const fetches = output.rowFile(PACKED.packed_fetches);
  const stylesheets = output.rowFile(PACKED.packed_stylesheets);
  const templates = output.rowFile(PACKED.packed_templates);
  let entry = batch * ENTRIES_PER_JOB;
  for await (const rows of pMapIterable(packs, (pack) => readPackRows(output.task.work, pack), {
    concurrency: 16,
  })) {
    for (const document of rows.documents) documents.add(documentRow(entry++, document));
    for (const { url, outcome, status, detail, target: target_url, at } of rows.fetches) {
      fetches.add({
        entry: entry++,
        site: siteOf(url),
        url,
        outcome,
        status,
        detail,
        target_url,
        fetched_at: Math.round(at),
      });
    }
    for (const { url, warc } of rows.stylesheets) {
      stylesheets.add({ entry: entry++, site: siteOf(url), url, ...warcColumnsOf(warc) });
    }
    for (const { id, site, founderUrl, inherited, warc } of rows.templates) {
      templates.add({
        entry: entry++,
        site,
        template_id: id,
        founder_url: founderUrl,
        inherited,
        ...warcColumnsOf(warc),
      });
    }
  }
  output.addRelation('packed_documents', documents);
  output.addRelation('packed_fetches', fetches);
  output.addRelation('packed_stylesheets', stylesheets);
  output.addRelation('packed_templates', templates);
}

function documentRow(entry: number, document: PackedDocument): object {
  const { url } = document;
  return {
    entry,
    site: siteOf(url),
    url,
    doc_key: shortDigest(url),
    folder_url: INDEX_PAGE.exec(url)?.[1],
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
