/** The job that reads the contents of one shard of pages. No other does. */
import { setImmediate } from 'node:timers/promises';
import { extractedRows } from '../../page/extractors/extraction.ts';
import { finishPage } from '../../page/main-text/main-text.ts';
import type { PackedDocument } from '../../schema/pack.ts';
import { extractedTables, TABLES } from '../../schema/tables.ts';
import { normalizeUrl } from '../../web/urls.ts';
import { columnsOf, type Relation } from '../engine/relation.ts';
import { DERIVED_COLUMNS, documentRow } from '../pages/document-row.ts';
import { hasSameContent } from '../pages/page-change.ts';
import { learnSite, type PackedPage, type SiteKnowledge } from '../pages/site-knowledge.ts';
import { type JobOutput, plainColumns } from './job-output.ts';
import { minHashOf } from './min-hash.ts';
import { type DecodedContent, loadContents } from './pack-contents.ts';
import type { RowFile } from './row-file.ts';
import { Spool } from './spool.ts';

/** A very large page takes much memory both to write and to finish, so its shard does one after the other. */
const LARGE_CONTENT = 16 << 20;
/** Of the analyses of one site's pages that are kept parsed. */
const PARSED_BYTES = 12 << 20;
const PAGES_BETWEEN_PAUSES = 16;

/** `documents`, as far as one page can tell. */
const FACTS = [
  ...plainColumns(TABLES.documents).filter(
    ({ name }) => !DERIVED_COLUMNS.some((derived) => derived === name),
  ),
  ...columnsOf({
    doc: 'bigint',
    shard: 'bigint',
    normalized_canonical: 'string',
    signature: 'string',
    has_same_content: 'boolean',
  }),
];
const BANDS = columnsOf({ doc: 'bigint', bucket: 'bigint' });
const PAGE_LINKS = columnsOf({
  source: 'bigint',
  source_site: 'bigint',
  shard: 'bigint',
  source_id: 'string',
  source_url: 'string',
  target_url: 'string',
  type: 'string',
  nofollow: 'boolean',
  anchor: 'string',
});

/** A row of `PAGE_SHARDS`. */
interface Page extends Pick<DecodedContent, 'analysis' | 'analysisBytes'> {
  doc: number;
  doc_id: string;
  site_number: number;
  shard: number;
  is_own: boolean;
  first_rank: number | null;
  spread_rank: number | null;
  head: PackedDocument;
  /** In a refresh: the `PageLines` that it had, as JSON. */
  earlier_lines?: string | null;
  /** Where its pack's texts have been swept: the `Locator` of the restored ones, as JSON. */
  restored: string | null;
}

export async function writePages(output: JobOutput, shard: Relation): Promise<void> {
  const pages = await output.database.rows<Page>({ select: 'FROM shard ORDER BY doc', inputs: { shard } });
  for (const page of pages) {
    page.head = JSON.parse(String(page.head));
    // A pack of version 1 has no separate texts, and so still has them.
    if (page.restored && page.head.texts) page.head.texts = JSON.parse(page.restored);
  }
  using spool = new Spool(output.database.newPath());
  const [normalized, tokenized] = await copyTexts(output, pages, spool);
  const addCopies = (): void => {
    output.addShard(TABLES.normalized, normalized);
    output.addShard(TABLES.tokenized, tokenized);
  };
  // These are the largest files, and another core writes them while this one chooses the main text.
  const isLarge = pages.some(({ head }) => head.content.size >= LARGE_CONTENT);
  if (!isLarge) addCopies();
  await finishPages(output, pages);
  if (isLarge) addCopies();
}

/** Gives the rows of `normalized` and `tokenized`, and leaves each page with its analysis. */
async function copyTexts(output: JobOutput, pages: Page[], spool: Spool): Promise<[RowFile, RowFile]> {
  const heads = pages.map(({ head }) => head);
  const decode = await loadContents(output.task.work, heads, spool);
  const normalized = output.rowFile(plainColumns(TABLES.normalized));
  const tokenized = output.rowFile(plainColumns(TABLES.tokenized));
  for (const page of pages) {
    const { html, tokens, analysis, analysisBytes } = decode(page.head);
    Object.assign(page, { analysis, analysisBytes });
    if (!page.is_own) continue;
    normalized.addText(page.doc_id, html);
    tokenized.addText(page.doc_id, tokens);
  }
  return [normalized, tokenized];
}

async function finishPages(output: JobOutput, pages: Page[]): Promise<void> {
  const tables = Object.entries({ cooked: TABLES.cooked, ...extractedTables(output.task.settings) });
  const files = new Map(tables.map(([name, table]) => [name, output.rowFile(plainColumns(table))]));
  const [facts, bands, links] = [output.rowFile(FACTS), output.rowFile(BANDS), output.rowFile(PAGE_LINKS)];
  for (const [{ doc, doc_id, site_number, shard, earlier_lines }, page, site] of withKnowledge(pages)) {
    const [{ url, templateId }, { cooked, extracted }] = [page.head, page.content];
    const main = finishPage(cooked, { evidence: site.evidence, templateId });
    const texts = { text: cooked.text, main_text: main.mainText, markdown: main.markdown };
    files.get('cooked')?.add(texts, doc_id);
    for (const [table, rows] of extractedRows(extracted, { url, templateId, cooked, main }, site.extractors))
      for (const row of rows) files.get(table)?.add(row, doc_id);
    const document = documentRow(doc_id, page, main);
    const { signature, buckets } = minHashOf(texts.main_text);
    const normalized_canonical = document.canonical_url && normalizeUrl(document.canonical_url);
    const has_same_content = !!earlier_lines && hasSameContent(JSON.parse(earlier_lines), cooked, texts);
    facts.add(Object.assign(document, { doc, shard, normalized_canonical, signature, has_same_content }));
    bands.addLines(`${doc}\t`, buckets);
    links.addLines(`${doc}\t${site_number}\t${shard}\t${doc_id}\t${url}\t`, page.content.links);
    // Lets the files that are being written take their next step.
    if (doc % PAGES_BETWEEN_PAUSES === 0) await setImmediate();
  }
  for (const [name, table] of tables) output.addShard(table, files.get(name) as RowFile);
  output.addRelation('facts', facts.close());
  output.addRelation('bands', bands.close());
  output.addRelation('page_links', links.close());
}

function* withKnowledge(pages: Page[]): Generator<[Page, PackedPage, SiteKnowledge]> {
  for (const ofSite of Map.groupBy(pages, ({ site_number }) => site_number).values()) {
    // A page of both samples is read three times, so while there is room it is parsed once.
    const parsed = new Map<Page, PackedPage>();
    let room = PARSED_BYTES;
    const unpack = (page: Page): PackedPage =>
      parsed.get(page) ?? { head: page.head, content: page.analysis() };
    for (const page of ofSite.filter((page) => page.first_rank ?? page.spread_rank)) {
      room -= page.analysisBytes;
      if (room > 0) parsed.set(page, unpack(page));
    }
    const sampleBy = (rank: 'first_rank' | 'spread_rank') => (): IteratorObject<PackedPage> =>
      ofSite
        .filter((page) => page[rank] !== null)
        .sort((a, b) => Number(a[rank]) - Number(b[rank]))
        .values()
        .map(unpack);
    const site = learnSite(ofSite.length, sampleBy('first_rank'), sampleBy('spread_rank'));
    for (const page of ofSite) if (page.is_own) yield [page, unpack(page), site];
  }
}
