/** The one definition of the Parquet files, the SQL views, the Glue tables and the reference page. */
import { BUILT_IN } from '../page/extractors/built-in.ts';
import { type AnyExtractor, type ColumnType, columnsOf, type TypeOf } from '../page/extractors/extractor.ts';

/** Each type by its Hive name, which Glue and Athena use, with DuckDB's name for it. */
export const DUCKDB_TYPES = {
  string: 'VARCHAR',
  int: 'INTEGER',
  bigint: 'BIGINT',
  double: 'DOUBLE',
  boolean: 'BOOLEAN',
  timestamp: 'TIMESTAMP',
  'array<string>': 'VARCHAR[]',
  'array<struct<name:string,type:string,label:string,value:string,options:array<string>>>':
    'STRUCT("name" VARCHAR, "type" VARCHAR, "label" VARCHAR, "value" VARCHAR, "options" VARCHAR[])[]',
} as const satisfies Record<ColumnType, string>;

export interface Column {
  name: string;
  type: ColumnType;
  description: string;
}

export interface Table {
  /** Holds this table's files and no others. It has no slash at either end. */
  folder: string;
  /** `tsv` is gzipped, with no header and no quoting. */
  format: 'parquet' | 'tsv';
  description: string;
  columns: Column[];
}

type Columns = Record<string, readonly [type: Column['type'], description: string]>;

function define<const Shape extends Columns>(
  folder: string,
  description: string,
  shape: Shape,
): Table & { shape: Shape } {
  const columns = Object.entries(shape).map(([name, [type, description]]) => ({ name, type, description }));
  return { folder, format: folder.startsWith('lists/') ? 'tsv' : 'parquet', description, columns, shape };
}

const doc_id = ['string', 'Document ID, such as 0000001_0000001'] as const;
const site_id = ['string', 'Site ID, such as 0000001'] as const;
const site = ['string', 'Scheme, host and port'] as const;
const source_id = ['string', 'ID of the linking document'] as const;
const target_id = ['string', 'ID of the linked document, after redirects and folding'] as const;
const type = ['string', '`a,href`, `area,href`, `frame,src`, `iframe,src` or `meta,refresh`'] as const;
const anchor = ['string', "Anchor text with white space folded; an image link's is its `alt`"] as const;

const warcRecord = {
  warc_filename: ['string', 'The archive, relative to the collection'],
  warc_record_offset: ['bigint', "First byte of the record's gzip member"],
  warc_record_length: ['bigint', 'Length of that member'],
} as const;

const linklist = {
  source_id,
  source_url: ['string', 'URL of the linking document'],
  target_id,
  target_url: ['string', 'URL of the linked document'],
  type,
} as const;

/** An extractor without its code. */
export type ExtractorShape = Pick<AnyExtractor, 'table' | 'description' | 'columns'>;

type BuiltInTables = {
  [Each in (typeof BUILT_IN)[number] as Each['table']]: Table & {
    shape: { doc_id: typeof doc_id } & {
      [Name in keyof Each['columns']]: readonly [TypeOf<Each['columns'][Name]> & ColumnType, string];
    };
  };
};

function extractorTable({ table, description = '', columns }: ExtractorShape): [name: string, table: Table] {
  return [
    table,
    { folder: `tables/${table}`, format: 'parquet', description, columns: columnsOf({ doc_id, ...columns }) },
  ];
}

export const TABLES = {
  sites: define('tables/sites', 'One row per site that has documents', {
    site_id,
    site,
    pages: ['bigint', 'Number of documents'],
    bytes: ['bigint', "Sum of the documents' sizes"],
    pagerank: ['double', 'PageRank in the graph of sites; the column sums to 1'],
  }),
  documents: define('tables/documents', 'One row per document, in ID order', {
    doc_id,
    site_id,
    url: ['string', 'Normalized URL'],
    doc_key: ['string', 'The same in every crawl: the first 32 hex digits of the SHA-256 of `url`'],
    title: ['string', 'Title, or an empty string'],
    language: ['string', 'ISO 639-1 code of the text, or `und`'],
    charset: ['string', 'Encoding that the body was decoded from'],
    content_type: ['string', 'Media type'],
    status: ['int', 'HTTP status'],
    bytes: ['bigint', 'Size of the body'],
    text_bytes: ['bigint', 'Size of `cooked.text` in UTF-8'],
    fetched_at: ['timestamp', 'Time of the fetch, in UTC'],
    content_digest: ['string', 'Digest of the decompressed body'],
    main_text_digest: ['string', 'The first 32 hex digits of the SHA-256 of `cooked.main_text`'],
    ...warcRecord,
    truncated: ['string', 'Why the body is incomplete: `length`, `time`, `disconnect` or `unspecified`'],
    sequence: ['bigint', 'Place in the order in which its site was crawled'],
    depth: ['int', 'Links between a seed and the page when it was fetched'],
    template_id: ['string', 'The template that laid it out'],
    layout: ['string', 'Where its areas came from: `rendered`, `cached` or `dom`'],
    layout_detail: ['string', 'Why the layout is `dom`'],
    audit_agreement: ['double', 'For an audited cache hit, its agreement with a fresh render, from 0 to 1'],
    scripted: ['boolean', "Whether the text is what the page's scripts made"],
    duplicate_of: ['string', 'ID of the document that it repeats: the canonical one, or else an earlier one'],
    duplicate_kind: ['string', '`exact` (the same body) or `near` (nearly the same main text)'],
    description: ['string', 'Description, where the page states one'],
    author: ['string', 'Author, where the page states one'],
    published_at: ['string', 'Publication date as stated, in ISO 8601: a day, or a time with its offset'],
    modified_at: ['string', 'Date of the last change as stated, in the same form'],
    page_kind: [
      'string',
      "`article`, `documentation`, `forum`, `product`, `collection` (a shop's category), `listing` or `service`",
    ],
    word_count: [
      'int',
      'Words in `cooked.main_text`. In scripts written without spaces, each character is one',
    ],
    link_density: ['double', "Share of the main text's characters that are in links"],
    line_repetition: ['double', "Share of the main text's characters in lines that repeat an earlier line"],
    ngram_repetition: ['double', "Share of the main text's runs of five words that repeat an earlier run"],
    canonical_url: ['string', 'Canonical URL, where the page states one'],
    opt_outs: ['array<string>', 'Text-mining and AI opt-outs: `noai`, `noimageai`, `tdm`'],
    images: ['int', 'Number of `img` elements'],
    images_with_alt: ['int', 'Number of those with a non-blank `alt`'],
    embeds: ['array<string>', 'Media type of each embedded object'],
    in_degree: ['bigint', 'Lines of the linklist with this target'],
    out_degree: ['bigint', 'Lines of the linklist with this source'],
    pagerank: ['double', "PageRank within its site; each site's documents sum to 1"],
  }),
  normalized: define('normalized', 'Each document decoded to UTF-8', {
    doc_id,
    html: ['string', 'The markup'],
  }),
  cooked: define('cooked', 'The text of each document', {
    doc_id,
    text: ['string', 'All of the text'],
    main_text: ['string', 'The text without navigation and other boilerplate'],
    markdown: ['string', 'The main text as Markdown'],
  }),
  tokenized: define('tokenized', 'The words of each document', {
    doc_id,
    tokens: ['array<string>', 'The tokens of `cooked.text`'],
  }),
  links: define('tables/links', 'Each distinct link of each document, also those that leave the collection', {
    source_id,
    target_url: ['string', 'The normalized URL that the link names'],
    target_id: [
      'string',
      'ID of the linked document, after redirects and folding; null outside the collection',
    ],
    type,
    anchor,
    nofollow: ['boolean', 'Whether the link has `rel="nofollow"`'],
  }),
  fetches: define('tables/fetches', 'One row per URL that was tried or refused', {
    url: ['string', 'Normalized URL'],
    outcome: ['string', 'What became of it, from a closed list'],
    status: ['int', 'HTTP status, when there was an answer'],
    detail: ['string', 'The reason, the pattern of a trap, or the target'],
    target_url: ['string', 'Where it redirects to, or what it was folded into'],
    fetched_at: ['timestamp', 'Time of the fetch or the refusal, in UTC'],
  }),
  templates: define('tables/templates', 'One row per template of a site', {
    template_id: ['string', 'Unique within the site'],
    site_id: ['string', 'Site ID; null when the site has no documents'],
    site,
    pages: ['bigint', 'Number of documents that it laid out'],
    founder_url: ['string', 'The page whose render made it'],
    inherited: ['boolean', 'Whether it came from an earlier crawl'],
    ...warcRecord,
  }),
  stylesheets: define(
    'tables/stylesheets',
    'The archived stylesheets that renders used, and redirects to them',
    {
      url: ['string', 'Normalized URL'],
      ...warcRecord,
    },
  ),
  ...(Object.fromEntries(BUILT_IN.map(extractorTable)) as BuiltInTables),
  extractor_failures: define(
    'tables/extractor_failures',
    'Pages that have no rows in a table, since its extractor threw',
    {
      doc_id,
      extractor: ['string', 'The name of its table'],
      message: ['string', 'What it threw, or what was wrong with its rows'],
    },
  ),
  changes: define('tables/changes', 'With `--since`, one row per document of either collection; else empty', {
    url: ['string', 'Normalized URL'],
    change: ['string', '`new`, `changed` (in its own content), `unchanged`, `gone` or `unreachable`'],
    doc_key: ['string', 'As in `documents`'],
    doc_id: ['string', 'Its ID in this collection'],
    earlier_doc_id: ['string', 'Its ID in the earlier collection'],
  }),
  sitelist: define('lists/sitelist', 'The sites in ID order', { site_id, site }),
  doclist: define('lists/doclist', 'The documents in ID order', {
    doc_id,
    url: ['string', 'Normalized URL'],
  }),
  linklist_out: define('lists/linklist-out', 'Links within the collection, by source then target', linklist),
  linklist_in: define('lists/linklist-in', 'The same links, by target then source', linklist),
  anchorlist_out: define('lists/anchorlist-out', 'Non-empty anchor texts, by source then target', {
    source_id,
    target_id,
    anchor,
  }),
  anchorlist_in: define('lists/anchorlist-in', 'The same anchor texts, by target then source', {
    source_id,
    target_id,
    anchor,
  }),
};

export type TableName = keyof typeof TABLES;

export const TABLE_NAMES = Object.keys(TABLES) as TableName[];

/** The part of a crawl's settings that names its user's extractors. */
export interface WithExtractors {
  extractors?: readonly ExtractorShape[];
}

/** The tables that extractors fill, the user's included. Each row belongs to one document. */
export function extractedTables({ extractors = [] }: WithExtractors): Record<string, Table> {
  const { extractor_failures } = TABLES;
  return { ...Object.fromEntries([...BUILT_IN, ...extractors].map(extractorTable)), extractor_failures };
}

/** Every table and list of a crawl with these settings. */
export function tablesOf(settings: WithExtractors): Record<string, Table> {
  return { ...TABLES, ...extractedTables(settings) };
}

/** A timestamp is written as milliseconds, and a list of strings joined by spaces. */
type Value<Type> = Type extends 'string' | 'array<string>'
  ? string
  : Type extends 'boolean'
    ? boolean
    : Type extends `array<${string}`
      ? object[]
      : number;

type Values<Shape extends Columns> = { -readonly [Name in keyof Shape]: Value<Shape[Name][0]> };

/** A row's values where none is null. */
export type FullRow<Name extends TableName> = Values<(typeof TABLES)[Name]['shape']>;

/** A row to be written. It names every column. */
export type TableRow<Name extends TableName> = {
  [Key in keyof FullRow<Name>]: FullRow<Name>[Key] | null | undefined;
};
