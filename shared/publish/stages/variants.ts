import { setImmediate } from 'node:timers/promises';
import { shortDigest } from '../../collection/digests.ts';
import { warcColumnsOf } from '../../collection/warc-records.ts';
import type { Area } from '../../page/layout/areas.ts';
import { finishPage } from '../../page/main-text/main-text.ts';
import { EVIDENCE_PAGES, gatherEvidence } from '../../page/main-text/site-evidence.ts';
import { docIdOf, siteIdOf, urlKey } from '../../schema/keys.ts';
import type { PackedDocument, StoredContent } from '../../schema/pack.ts';
import type { TableRow } from '../../schema/tables.ts';
import { type Contents, loadContents } from '../shuffle/pack-contents.ts';
import { groupOf, type Range } from '../shuffle/runs.ts';
import type { Shard } from '../shuffle/shard.ts';
import type { Stage } from '../shuffle/stage.ts';
import type { DocumentFacts } from './documents.ts';
import { emitBuckets } from './duplicates.ts';
import { type PageCount, type Position, positionsBefore } from './numbering.ts';
import { isPageLine } from './settle.ts';

type Sample = Pick<PackedDocument, 'content' | 'templateId'>;

interface SitePages {
  documents: { docId: string; head: PackedDocument }[];
  sample: Sample[];
}

interface Page {
  docId: string;
  head: PackedDocument;
  content: StoredContent;
  mainText: string;
  markdown: string;
}

/** A very large page takes much memory both to write and to finish, so its shard does one after the other. */
const LARGE_CONTENT = 16 << 20;

/** Gives the documents their IDs and writes everything that comes from their contents, which are read only here. */
export const writeVariants: Stage<{ range: Range; before: Position }, void, PageCount> = {
  plan: ({ previous }) => positionsBefore(previous),

  async run(shard, { range, before }): Promise<void> {
    const sites = await readSites(shard, range, before);
    const wanted = sites.flatMap(({ documents, sample }) => [
      ...documents.map(({ head }) => head),
      ...sample,
    ]);
    const contents = await loadContents(
      shard.work,
      wanted.map(({ content }) => content),
    );
    writeCopies(shard, sites, contents);
    // These are the largest files, and another core writes them while this one chooses the main text.
    if (wanted.every(({ content }) => content.size < LARGE_CONTENT)) shard.closeFiles();
    await writeFinished(shard, finishPages(sites, contents));
  },
};

async function readSites(shard: Shard, range: Range, before: Position): Promise<SitePages[]> {
  const [lead, lines] = await Promise.all([shard.readLead('pages', range), shard.read(range)]);
  const sampleLines = Map.groupBy(
    [...lead, ...lines].filter((line) => !isPageLine(line)),
    groupOf,
  );
  let siteNumber = before.siteNumber;
  return [...Map.groupBy(lines.filter(isPageLine), groupOf)].map(([site, pageLines]) => {
    if (site !== before.site) siteNumber++;
    const firstPage = site === before.site ? before.pageNumber + 1 : 1;
    return {
      documents: pageLines.map((line, at) => ({
        docId: docIdOf(siteNumber, firstPage + at),
        head: payloadOf<PackedDocument>(line),
      })),
      sample: (sampleLines.get(site) ?? []).slice(0, EVIDENCE_PAGES).map(payloadOf<Sample>),
    };
  });
}

function writeCopies(shard: Shard, sites: SitePages[], contents: Contents): void {
  const [normalized, tokenized] = [shard.open('normalized'), shard.open('tokenized')];
  for (const { docId, head } of sites.flatMap(({ documents }) => documents)) {
    const { htmlJson, tokensJson } = contents.lines(head.content);
    normalized.addEncoded(docId, 'html', htmlJson);
    tokenized.addEncoded(docId, 'tokens', tokensJson);
  }
}

function* finishPages(sites: SitePages[], contents: Contents): Generator<Page> {
  for (const { documents, sample } of sites) {
    const evidence = gatherEvidence(
      sample
        .values()
        .map(({ content, templateId }) => ({ cooked: contents.parsed(content).cooked, templateId })),
    );
    for (const { docId, head } of documents) {
      const content = contents.parsed(head.content);
      yield {
        docId,
        head,
        content,
        ...finishPage(content.cooked, { evidence, templateId: head.templateId }),
      };
    }
  }
}

async function writeFinished(shard: Shard, pages: Iterable<Page>): Promise<void> {
  const [cooked, doclist] = [shard.open('cooked'), shard.open('doclist')];
  const [areas, forms] = [shard.open('areas'), shard.open('forms')];
  for (const page of pages) {
    const { docId: doc_id, head, content, mainText, markdown } = page;
    doclist.addLine(`${doc_id}\t${head.url}`);
    cooked.add({ doc_id, text: content.cooked.text, main_text: mainText, markdown });
    for (const area of content.areas) areas.add(areaRow(doc_id, area));
    for (const { index, kind, action, method, fields } of content.forms) {
      forms.add({ doc_id, form_index: index, kind, action, method, fields });
    }
    emitPage(shard, page);
    // Lets the writing of the closed files take its next step.
    await setImmediate();
  }
}

function payloadOf<T>(line: string): T {
  return JSON.parse(line.split('\t')[2] as string);
}

function emitPage(shard: Shard, page: Page): void {
  const { docId, head, content, mainText } = page;
  const key = urlKey(head.url);
  const facts = factsOf(page);
  shard.emit('facts', `${docId}\trow\t${JSON.stringify(facts)}`);
  shard.emit('names', `${key}\t\t${docId}`);
  shard.emit('outlinks', `${docId}\t\t${head.url}`);
  for (const link of content.links) {
    const end = link.indexOf('\t');
    shard.emit('targets', `${urlKey(link.slice(0, end))}\t${docId}${link.slice(end)}`);
  }
  emitBuckets(shard, docId, head.contentDigest, mainText);
  if (shard.earlier)
    shard.emit('history', `${key}\tnow\t${docId}\t${head.contentDigest}\t${facts.main_text_digest}`);
}

function factsOf({ docId, head, content, mainText }: Page): DocumentFacts {
  const { metadata } = content;
  return {
    doc_id: docId,
    site_id: siteIdOf(docId),
    url: head.url,
    doc_key: shortDigest(head.url),
    title: metadata.title,
    language: content.language,
    charset: content.charset,
    content_type: head.contentType,
    status: head.status,
    bytes: head.bytes,
    text_bytes: Buffer.byteLength(content.cooked.text),
    fetched_at: Math.round(head.fetchedAt),
    content_digest: head.contentDigest,
    main_text_digest: shortDigest(mainText),
    ...warcColumnsOf(head.warc),
    truncated: head.truncated,
    sequence: head.sequence,
    depth: head.depth,
    template_id: head.templateId,
    layout: head.layout,
    layout_detail: head.layoutDetail,
    audit_agreement: head.auditAgreement,
    scripted: head.scripted,
    description: metadata.description,
    author: metadata.author,
    published_at: metadata.publishedAt,
    canonical_url: metadata.canonicalUrl,
    opt_outs: head.optOuts.join(' '),
    images: metadata.images,
    images_with_alt: metadata.imagesWithAlt,
    embeds: metadata.embeds.map((type) => type.replaceAll(' ', '')).join(' '),
  };
}

function areaRow(docId: string, { id, parentId, role, rect, cell, font, ...area }: Area): TableRow<'areas'> {
  return {
    doc_id: docId,
    area_id: id,
    parent_id: parentId,
    role,
    x: rect?.x,
    y: rect?.y,
    width: rect?.width,
    height: rect?.height,
    grid_column: cell?.column,
    grid_row: cell?.row,
    grid_columns: cell?.columns,
    grid_rows: cell?.rows,
    background: area.background,
    font_size: font?.size,
    font_weight: font?.weight,
    italic: font?.italic,
    underlined: font?.underlined,
    coherence: area.coherence,
  };
}
