import { shortDigest } from '../../collection/digests.ts';
import { warcColumnsOf } from '../../collection/warc-records.ts';
import type { FinishedPage } from '../../page/main-text/main-text.ts';
import { textQuality } from '../../page/main-text/text-quality.ts';
import { siteIdOf } from '../../schema/keys.ts';
import type { TableRow } from '../../schema/tables.ts';
import type { PackedPage } from './site-knowledge.ts';

/** The columns of `documents` that come from comparing and linking documents. */
export const DERIVED_COLUMNS = [
  'duplicate_of',
  'duplicate_kind',
  'in_degree',
  'out_degree',
  'pagerank',
] as const;

type DocumentFacts = Omit<TableRow<'documents'>, (typeof DERIVED_COLUMNS)[number]>;

/** A column that is added here and in `TABLES` reaches the collection with no other change. */
export function documentRow(
  docId: string,
  { head, content }: PackedPage,
  { mainText, linkDensity }: FinishedPage,
): DocumentFacts {
  const quality = textQuality(mainText);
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
    modified_at: metadata.modifiedAt,
    page_kind: content.cooked.kind,
    word_count: quality.words,
    link_density: linkDensity,
    line_repetition: quality.lineRepetition,
    ngram_repetition: quality.ngramRepetition,
    canonical_url: metadata.canonicalUrl,
    opt_outs: head.optOuts.join(' '),
    images: metadata.images,
    images_with_alt: metadata.imagesWithAlt,
    embeds: metadata.embeds.map((type) => type.replaceAll(' ', '')).join(' '),
    ...warcColumnsOf(head.warc),
  };
}
