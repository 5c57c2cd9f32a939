/** The counts behind statistics.json and the report. They are whole numbers, so that their sums are exact. */
import { STYLESHEET_DETAIL } from '../../schema/refusals.ts';

/** Extensions, domains and the like have no end, so a figure keeps this many of its most frequent names. */
const MOST_NAMES = 100;

/** Agreements are summed as whole millionths. */
export const AGREEMENT_SCALE = 1_000_000;
export const DAY_MS = 86_400_000;

/** A URL without its site and its query. */
const PATH = `regexp_extract(url, '^[^/]*//[^/]*([^?]*)', 1)`;

const HISTOGRAMS: Record<string, [value: string, relation: string]> = {
  fetchDay: [`fetched_at / ${DAY_MS}`, 'documents'],
  rawSize: ['bytes', 'documents'],
  cookedSize: ['text_bytes', 'documents'],
  inDegree: ['in_degree', 'documents'],
  outDegree: ['out_degree', 'documents'],
  urlLength: ['length(url)', 'documents'],
  urlDepth: [`length(${PATH}) - length(replace(${PATH}, '/', ''))`, 'documents'],
  images: ['images', 'documents'],
  imagesWithAlt: ['images_with_alt', 'documents'],
  siteSize: ['pages', 'sites'],
};

const wordsOf = (column: string): string => `
  SELECT DISTINCT doc, word FROM (SELECT doc, ${column} FROM documents WHERE ${column} <> '')
  CROSS JOIN UNNEST(split(${column}, ' ')) AS words (word) WHERE word <> ''`;

const EXTENSION = `CASE WHEN ${PATH} LIKE '%/' THEN '(dir)'
  ELSE coalesce(nullif(lower(regexp_extract(${PATH}, '\\.[^./]+$')), ''), '(empty)') END`;

const PAGE_FETCHES = `fetches WHERE coalesce(detail, '') NOT LIKE '${STYLESHEET_DETAIL}%'`;

const SHARES: Record<string, [name: string, rows: string]> = {
  extension: [EXTENSION, 'documents'],
  language: ['language', 'documents'],
  charset: ['charset', 'documents'],
  layout: ['layout', 'documents'],
  duplicate: ['duplicate_kind', 'documents WHERE duplicate_kind IS NOT NULL'],
  embed: ['word', `(${wordsOf('embeds')})`],
  optOut: ['word', `(${wordsOf('opt_outs')})`],
  outcome: ['outcome', 'fetches'],
  errorStatus: [
    'CAST(status AS VARCHAR)',
    `${PAGE_FETCHES} AND outcome = 'http_error' AND status IS NOT NULL`,
  ],
  pageOutcome: ['outcome', PAGE_FETCHES],
  trap: ["coalesce(detail, '')", "fetches WHERE outcome = 'trap'"],
  template: ["CASE WHEN inherited THEN 'inherited' ELSE 'founded' END", 'templates'],
  change: ['change', 'changes'],
};

function countsBy(figures: Record<string, [string, string]>): string {
  return Object.entries(figures)
    .map(
      ([figure, [value, rows]]) =>
        `SELECT '${figure}' AS figure, ${value} AS value, count(*) AS total FROM ${rows} GROUP BY 2`,
    )
    .join('\nUNION ALL\n');
}

function mostFrequent(select: string): string {
  return `
    SELECT * FROM (
      SELECT *, row_number() OVER (PARTITION BY figure ORDER BY total DESC, value) AS place FROM (${select})
    ) WHERE place <= ${MOST_NAMES}`;
}

const SUMS = 'CAST(sum(pages) AS BIGINT) AS total, count(*) AS sites, CAST(sum(bytes) AS BIGINT) AS bytes';

const DOMAINS = `
  WITH hosts AS (
    SELECT pages, bytes, host,
      CASE WHEN regexp_like(host, '^(\\[|[0-9.]+$)') THEN '(address)' ELSE '.' || regexp_extract(host, '[^.]*$') END AS top
    FROM (SELECT pages, bytes, regexp_extract(site, '//([^:]*)', 1) AS host FROM sites)
  )
  SELECT 'topLevel' AS figure, top AS value, ${SUMS}
  FROM hosts GROUP BY 2
  UNION ALL
  SELECT 'secondLevel' || top, regexp_extract(host, '([^.]*\\.)?[^.]*$'), ${SUMS}
  FROM hosts WHERE top <> '(address)' GROUP BY 1, 2`;

const AUDITS = `
  SELECT 'audit' AS figure, 'all' AS value, count(audit_agreement) AS total,
    coalesce(sum(floor(audit_agreement * ${AGREEMENT_SCALE} + 0.5)), 0) AS agreement
  FROM documents`;

export interface Count {
  figure: string;
  /** A number in a histogram, and else a name. */
  value: string | number;
  total: number;
  /** Of a domain, whose `total` is its pages. */
  sites?: number;
  bytes?: number;
  /** Of the audits. */
  agreement?: number;
  /** Of a name, from the most frequent. */
  place?: number;
}

/** Each gives rows of `Count`. */
export const COUNTS: string[] = [
  countsBy(HISTOGRAMS),
  mostFrequent(countsBy(SHARES)),
  mostFrequent(DOMAINS),
  AUDITS,
];
