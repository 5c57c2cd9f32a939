/** Answers "what happened to this URL?" from a collection's tables, for the viewer and for `status`. */
import { InputError } from '../errors.ts';
import { OUTCOMES, type Outcome } from '../schema/outcomes.ts';
import { withoutTracking } from '../web/tracking.ts';
import { normalizeUrl, siteOf } from '../web/urls.ts';
import type { Collection } from './reader.ts';

export interface DocumentName {
  doc_id: string;
  doc_key: string;
  url: string;
  title: string;
}

/** What became of one URL. */
export interface Fate {
  url: string;
  /** Null for a URL that is not in `fetches`. */
  outcome: string | null;
  /** The outcome in words, with its status and detail. */
  reason: string;
}

export interface UrlReport {
  url: string;
  /** The URL's fate, and that of each URL that it was redirected to or folded into. */
  fates: Fate[];
  document: DocumentName | null;
  /** The first of the pages that link to it, and how many do. */
  linkedFrom: (DocumentName & { anchors: string[] })[];
  linkingPages: number;
  /** For a URL that was never seen: known URLs that differ in scheme, `www`, case, a last slash or the query. */
  similar: string[];
}

interface Facts {
  url: string;
  outcome: string | null;
  status: number | null;
  detail: string | null;
  target_url: string | null;
  is_linked: boolean;
  is_followable: boolean;
  is_site_crawled: boolean;
}

const MOST_HOPS = 20;
const MOST_LINKING_PAGES = 50;
const MOST_SIMILAR = 5;
const SCHEME = /^https?:\/\//i;
const STARTS_WITH_HOST = /^(?:localhost|[\p{L}\d-]+(?:\.[\p{L}\d-]+)+)(?::\d+)?(?:[/?#]|$)/u;

/** The list's URLs are normalized, so they hold no line break. */
const FACTS = `
  WITH asked AS (SELECT DISTINCT unnest(string_split($1, chr(10))) AS url),
    linked AS (SELECT target_url AS url, bool_or(NOT nofollow) AS is_followable FROM links WHERE target_url IN (FROM asked) GROUP BY 1)
  SELECT url, outcome, status, detail, target_url, is_followable IS NOT NULL AS is_linked, is_followable,
    regexp_extract(url, '^[a-z]+://[^/]*') IN (SELECT site FROM sites) AS is_site_crawled
  FROM asked LEFT JOIN fetches USING (url) LEFT JOIN linked USING (url)`;

/** An outcome's description, less what it says about the columns of `fetches`. */
export function meaningOf(outcome: string): string {
  const description: string = OUTCOMES[outcome as Outcome] ?? outcome;
  return description.replace(/[;.] `(detail|target_url)`.*/, '').replaceAll('`', '');
}

/** Takes a URL as it is pasted or typed: in any spelling, with a fragment, or without its scheme. */
export async function reportUrl(collection: Collection, typed: string): Promise<UrlReport> {
  const spellings = spellingsOf(typed);
  const [first] = spellings;
  if (first === undefined) throw new InputError(`${typed.slice(0, 200)} is not an http or https URL.`);
  const facts = await readFacts(collection, spellings);
  const url = spellings.find((spelling) => isSeen(facts.get(spelling))) ?? first;
  const fates = (await fatesOf(collection, [url])).get(url) ?? [];
  const [document = null] = await collection.rows<DocumentName>(
    'SELECT doc_id, doc_key, url, title FROM documents WHERE url = ?',
    [fates.at(-1)?.url ?? url],
  );
  // Links to any of a document's addresses lead to it.
  const rows = await collection.rows<UrlReport['linkedFrom'][number] & { total: number }>(
    `SELECT doc_id, doc_key, url, title, anchors, count(*) OVER () AS total FROM documents JOIN (
       SELECT source_id AS doc_id, coalesce(list_sort(list(DISTINCT anchor) FILTER (anchor <> '')), []) AS anchors
       FROM links WHERE target_url = ? OR target_id = ? GROUP BY 1
     ) USING (doc_id) ORDER BY doc_id LIMIT ${MOST_LINKING_PAGES}`,
    [url, document?.url === url ? document.doc_id : ''],
  );
  return {
    url,
    fates,
    document,
    linkedFrom: rows.map(({ total: _, ...page }) => page),
    linkingPages: rows[0]?.total ?? 0,
    similar: isSeen(facts.get(url)) ? [] : await similarUrls(collection, url),
  };
}

/** Whether a search is for a URL: with its scheme, or one that the collection has seen. In quotes it is a phrase. */
export async function isUrl(collection: Collection, typed: string): Promise<boolean> {
  const text = typed.trim().replace(/^</, '').replace(/>$/, '');
  if (SCHEME.test(text)) return true;
  if (!STARTS_WITH_HOST.test(text)) return false;
  return (await readFacts(collection, spellingsOf(text))).values().some(isSeen);
}

/** For each normalized URL: its fate, and those along its redirects. */
export async function fatesOf(collection: Collection, urls: string[]): Promise<Map<string, Fate[]>> {
  const facts = new Map<string, Facts>();
  for (let [hop, wanted] = [0, urls]; hop < MOST_HOPS && wanted.length > 0; hop++) {
    const found = await readFacts(collection, wanted);
    for (const [url, row] of found) facts.set(url, row);
    wanted = [...found.values()].flatMap(({ target_url: next }) => (next && !facts.has(next) ? next : []));
  }
  const chainOf = (url: string): Fate[] => {
    const chain = new Set<Facts>();
    for (let at = facts.get(url); at && !chain.has(at); at = facts.get(at.target_url ?? '')) chain.add(at);
    return [...chain].map((row, hop) => ({
      url: row.url,
      outcome: row.outcome,
      reason: row.outcome ? outcomeInWords(row, row.outcome) : whyUnfetched(collection, row, hop > 0),
    }));
  };
  return new Map(urls.map((url) => [url, chainOf(url)]));
}

function outcomeInWords({ status, detail, target_url }: Facts, outcome: string): string {
  const particulars = [status && status !== 200 && `HTTP ${status}`, detail !== target_url && detail];
  const given = particulars.filter(Boolean).join('; ');
  return given ? `${meaningOf(outcome)} (${given})` : meaningOf(outcome);
}

function whyUnfetched({ manifest }: Collection, facts: Facts, isTarget: boolean): string {
  if (!facts.is_linked && !isTarget) return 'Never seen: no page of the collection links to it';
  if (facts.is_linked && !facts.is_followable) return 'Not fetched: every link to it says nofollow';
  const { scope, discovery } = manifest.settings;
  if (!facts.is_site_crawled && scope !== 'any' && !discovery)
    return "Not fetched: its site is outside the crawl's scope";
  const waiting = manifest.limitsReached.length > 0 ? ', or was still waiting when a limit was reached' : '';
  return `Not fetched: it is outside what the crawl was to follow${waiting}`;
}

function isSeen(facts: Facts | undefined): boolean {
  return Boolean(facts?.outcome || facts?.is_linked);
}

async function readFacts(collection: Collection, urls: string[]): Promise<Map<string, Facts>> {
  const rows = await collection.rows<Facts>(FACTS, [urls.join('\n')]);
  return new Map(rows.map((row) => [row.url, row]));
}

/** Without the quotes or angle brackets that a URL has in running text. */
function unwrapped(typed: string): string {
  return typed.trim().replace(/^[<"“](.*)[>"”]$/, '$1');
}

/** The crawl's own spelling first. An older collection may keep what the crawl now takes out of a URL. */
function spellingsOf(typed: string): string[] {
  const text = unwrapped(typed);
  if (!SCHEME.test(text) && !STARTS_WITH_HOST.test(text)) return [];
  const wholes = SCHEME.test(text) ? [text] : [`https://${text}`, `http://${text}`];
  return wholes.flatMap((whole) => {
    const [url, bare] = [normalizeUrl(whole), whole.replace(/#.*/s, '')];
    return url ? [url, withoutTracking(url), normalizeUrl(bare) ?? url, URL.parse(bare)?.href ?? url] : [];
  });
}

async function similarUrls(collection: Collection, url: string): Promise<string[]> {
  const loose = (column: string): string =>
    `regexp_replace(lower(${column}), '^https?://(www\\.)?|/?(index\\.html?)?([?#].*)?$', '', 'g')`;
  const rows = await collection.rows<{ url: string }>(
    `SELECT url FROM fetches WHERE ${loose('url')} = ${loose('$1')}
     ORDER BY starts_with(url, $2) DESC, length(url), url LIMIT ${MOST_SIMILAR}`,
    [url, siteOf(url)],
  );
  return rows.map((row) => row.url);
}
