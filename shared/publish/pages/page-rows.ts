/** How a packed page becomes rows. A column or a table that is added here reaches the collection with no other change. */
import { shortDigest } from '../../collection/digests.ts';
import { warcColumnsOf } from '../../collection/warc-records.ts';
import type { Area } from '../../page/layout/areas.ts';
import { finishPage } from '../../page/main-text/main-text.ts';
import { siteIdOf } from '../../schema/keys.ts';
import type { TableName, TableRow } from '../../schema/tables.ts';
import type { PackedPage, SiteKnowledge } from './site-knowledge.ts';

/** The tables whose rows come from one page each. */
export const PAGE_TABLES = ['cooked', 'areas', 'forms'] as const satisfies TableName[];

/** The columns of `documents` that come from comparing and linking documents. */
export const DERIVED_COLUMNS = [
  'duplicate_of',
  'duplicate_kind',
  'in_degree',
  'out_degree',
  'pagerank',
] as const;

export type DocumentFacts = Omit<TableRow<'documents'>, (typeof DERIVED_COLUMNS)[number]>;

export interface PageRows {
  /** A page is `changed` when both its `content_digest` and its `main_text_digest` are. */
  document: DocumentFacts;
  /** What near duplicates are found by. */
  mainText: string;
  tables: { [Name in (typeof PAGE_TABLES)[number]]: TableRow<Name>[] };
}

export function rowsOfPage(docId: string, page: PackedPage, { evidence }: SiteKnowledge): PageRows {
  const { head, content } = page;
  const { mainText, markdown } = finishPage(content.cooked, { evidence, templateId: head.templateId });
  return {
    document: documentRow(docId, page, mainText),
    mainText,
    tables: {
      cooked: [{ doc_id: docId, text: content.cooked.text, main_text: mainText, markdown }],
      areas: content.areas.map((area) => areaRow(docId, area)),
      forms: content.forms.map(({ index, kind, action, method, fields }) => {
        return { doc_id: docId, form_index: index, kind, action, method, fields };
      }),
    },
  };
}

function documentRow(docId: string, { head, content }: PackedPage, mainText: string): DocumentFacts {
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
