import { pMapIterable } from 'p-map';
import { messageOf } from '../../errors.ts';
import { filesOf, type Manifest } from '../../schema/manifest.ts';
import { extractedTables, tablesOf } from '../../schema/tables.ts';
import { MissingObjectError, type ObjectStore } from '../../storage/interfaces.ts';
import { normalizeUrl } from '../../web/urls.ts';
import type { Collection } from '../reader.ts';
import { recordAt, type WarcColumns } from '../warc-records.ts';

const MOST_RECORDS_NAMED = 20;

/** A fault, and a query for the rows that have it. */
type Rule = [problem: string, query: string];

function within(rows: string, others: string, problem: string): Rule {
  return [problem, `(${rows}) EXCEPT (${others})`];
}

function equal(name: string, rows: string, otherName: string, otherRows: string): Rule[] {
  return [
    [`in ${name} but not in ${otherName}`, `(${rows}) EXCEPT ALL (${otherRows})`],
    [`in ${otherName} but not in ${name}`, `(${otherRows}) EXCEPT ALL (${rows})`],
  ];
}

const DOC_IDS = 'SELECT doc_id FROM documents';

const RULES: Rule[] = [
  ...equal('sitelist', 'FROM sitelist', 'sites', 'SELECT site_id, site FROM sites'),
  ...equal('doclist', 'FROM doclist', 'documents', 'SELECT doc_id, url FROM documents'),
  ...['normalized', 'cooked', 'tokenized'].flatMap((name) =>
    equal(name, `SELECT doc_id FROM ${name}`, 'documents', DOC_IDS),
  ),
  ...['linklist', 'anchorlist'].flatMap((list) =>
    equal(`${list}-out`, `FROM ${list}_out`, `${list}-in`, `FROM ${list}_in`),
  ),
  ...equal(
    'linklist-out',
    'SELECT source_id, target_id, type FROM linklist_out',
    'links',
    'SELECT DISTINCT source_id, target_id, type FROM links WHERE target_id IS NOT NULL',
  ),
  ...equal(
    'anchorlist-out',
    'FROM anchorlist_out',
    'links',
    `SELECT DISTINCT source_id, target_id, anchor FROM links WHERE target_id IS NOT NULL AND anchor <> ''`,
  ),
  ...equal(
    'sites',
    'SELECT site_id, site, pages, bytes FROM sites',
    'the sums of documents',
    `SELECT site_id, regexp_extract(url, '^https?://[^/]*'), count(*), sum(bytes) FROM documents GROUP BY ALL`,
  ),
  within(
    'SELECT source_id, source_url FROM linklist_out',
    'FROM doclist',
    'a source in linklist-out is not in doclist',
  ),
  within(
    'SELECT target_id, target_url FROM linklist_out',
    'FROM doclist',
    'a target in linklist-out is not in doclist',
  ),
  within('SELECT source_id FROM links', DOC_IDS, 'a source in links is not a document'),
  within(
    'SELECT duplicate_of FROM documents WHERE duplicate_of IS NOT NULL',
    DOC_IDS,
    'a duplicate_of is not a document',
  ),
  within('SELECT url FROM documents', 'SELECT url FROM fetches', 'a document has no row in fetches'),
  within(
    'SELECT site_id, template_id FROM documents WHERE template_id IS NOT NULL',
    'SELECT site_id, template_id FROM templates',
    "a document's template is not in templates",
  ),
  [
    "a site's ID does not follow the order of the names",
    `SELECT site_id FROM sites QUALIFY site_id <> printf('%07d', row_number() OVER (ORDER BY site))`,
  ],
  [
    "a document's ID does not follow the order of the URLs",
    `SELECT doc_id FROM documents
     QUALIFY doc_id <> printf('%s_%07d', site_id, row_number() OVER (PARTITION BY site_id ORDER BY url))`,
  ],
];

export async function* checkReferences(collection: Collection): AsyncGenerator<string> {
  yield* checkCounts(collection);
  const extracted = tablesIn(collection.manifest)
    .filter((name) => name in extractedTables(collection.manifest.settings))
    .map((name) => within(`SELECT doc_id FROM "${name}"`, DOC_IDS, `an ID in ${name} is not a document`));
  for (const [problem, query] of [...RULES, ...extracted]) {
    const [found] = await collection.rows<{ rows: number; example: string }>(
      `SELECT count(*) AS rows, min(concat_ws(' ', *COLUMNS(*))) AS example FROM (${query})`,
    );
    if (found?.rows)
      yield `${problem}: ${JSON.stringify(found.example)}${found.rows > 1 ? ` and ${found.rows - 1} more` : ''}`;
  }
}

/** A collection lacks the tables of extractors that came after it. */
function tablesIn(manifest: Manifest): string[] {
  const extracted = extractedTables(manifest.settings);
  return Object.keys(tablesOf(manifest.settings)).filter(
    (name) => !(name in extracted) || filesOf(manifest, name).length > 0,
  );
}

async function* checkCounts({ manifest, rows }: Collection): AsyncGenerator<string> {
  const { documents, sites, templates, links } = manifest.counts;
  const totals: Record<string, number> = { documents, sites, templates, linklist_out: links };
  for (const table of tablesIn(manifest)) {
    const [found] = await rows<{ count: number }>(`SELECT count(*) AS count FROM "${table}"`);
    const inFiles = filesOf(manifest, table).reduce((sum, file) => sum + (file.rows ?? 0), 0);
    const stated = [inFiles, totals[table] ?? inFiles].find((count) => count !== found?.count);
    if (stated !== undefined) yield `${table} has ${found?.count} rows, and the manifest says ${stated}`;
  }
}

/** Each document's byte range must be one whole WARC record, of its URL. */
export async function* checkRecords(collection: Collection, store: ObjectStore): AsyncGenerator<string> {
  type Row = WarcColumns & { doc_id: string; url: string };
  const check = async (row: Row): Promise<string | undefined> => {
    const place = `${row.doc_id} at ${row.warc_record_offset} in ${row.warc_filename}`;
    try {
      const { url = '' } = await recordAt(store, row);
      return normalizeUrl(url) === row.url ? undefined : `${place}: the WARC record is of another URL`;
    } catch (error) {
      return `${place}: ${error instanceof MissingObjectError ? 'the archive is missing' : messageOf(error)}`;
    }
  };
  const documents = collection.sql<Row>(`SELECT doc_id, url, COLUMNS('^warc_') FROM documents`);
  let damaged = 0;
  for await (const problem of pMapIterable(documents, check, { concurrency: 8 })) {
    if (problem && ++damaged <= MOST_RECORDS_NAMED) yield problem;
  }
  if (damaged > MOST_RECORDS_NAMED)
    yield `${damaged - MOST_RECORDS_NAMED} more documents have no sound WARC record`;
}
