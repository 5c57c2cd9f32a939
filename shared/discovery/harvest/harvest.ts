/** The harvest of one form: which result page to ask for next, and when to stop. */
import { hash } from 'node:crypto';
import type { Lead, Results, VisitedPage } from '../../crawl/analysis/policy.ts';
import { siteOf } from '../../web/urls.ts';
import type { Harvest, ResultsNote, Search } from '../sites/snapshot.ts';
import { nextTerm, withWordsOf } from './search-terms.ts';
import { resultLead, searchLead } from './searches.ts';

/** Pages in a row with no new result, after which a term is given up, and after which the form is. */
const PATIENCE = { term: 3, form: 40 };
const MAX_RESULTS_REMEMBERED = 20_000;
/** More than one, in case the crawl has already fetched a search through a link. */
const OPENING_TERMS = 3;
const HIGHLIGHT = /^(q|s|k|kw|hl)\b|query|search|term|word|highlight|hilit/i;

/** The terms that the merge sends, to start a harvest. */
export function openingTerms(topic: string[], budget: number): string[] {
  return topic.slice(0, Math.min(OPENING_TERMS, budget));
}

export function newHarvest(search: Search, sent: string[]): Harvest {
  return { search, sent, pages: sent.length, stalePages: 0, nextPages: [], results: [], words: [] };
}

export function readResultPage(harvest: Harvest, visit: VisitedPage, note: ResultsNote): void {
  harvest.isForbidden = visit.outcome === 'robots_disallowed' && harvest.results.length === 0;
  // Pages that may not be kept are no reason to ask for more.
  const { records = [], next } = (visit.outcome !== 'opted_out' && visit.page?.results) || {};
  const fresh = new Map(records.map((record) => [resultKey(record, note.term), record.text]));
  for (const known of harvest.results) fresh.delete(known);
  if (fresh.size > 0) {
    harvest.stalePages = 0;
    harvest.results = [...harvest.results, ...fresh.keys()].slice(-MAX_RESULTS_REMEMBERED);
    harvest.words = withWordsOf(harvest.words, [...fresh.values()]);
  }
  const stalePages = fresh.size > 0 ? 0 : note.stalePages + 1;
  if (next && stalePages < PATIENCE.term && continuesSearch(visit.url, next))
    harvest.nextPages.push(resultLead(next, { ...note, stalePages }));
}

/** A page counts when it is asked for, since one that is refused or redirects to a known page is never heard of. */
export function nextResultPage(harvest: Harvest, topic: string[], budget: number): Lead | undefined {
  if (harvest.isForbidden || harvest.pages >= budget || harvest.stalePages >= PATIENCE.form) return undefined;
  const lead = harvest.nextPages.shift() ?? newSearch(harvest, topic);
  if (!lead) return undefined;
  harvest.pages++;
  harvest.stalePages++;
  return lead;
}

function newSearch({ search, words, sent }: Harvest, topic: string[]): Lead | undefined {
  const term = nextTerm(topic, words, sent);
  if (term === undefined) return undefined;
  sent.push(term);
  return searchLead(search, term);
}

/** A result is known by its link, without a parameter that only asks for the term to be highlighted. */
function resultKey({ url, text }: Results['records'][number], term: string): string {
  const link = URL.parse(url ?? '');
  const parameters = [...(link?.searchParams ?? [])].filter(
    ([name, value]) => !(value.toLowerCase().includes(term) && HIGHLIGHT.test(name)),
  );
  return hash('sha1', link ? `${link.host}${link.pathname} ${parameters}` : text, 'base64url').slice(0, 8);
}

/** A search with one hit may redirect to it, and that page's "next" is another article. */
function continuesSearch(url: string, next: string): boolean {
  return siteOf(next) === siteOf(url) && (next.includes('?') || /\d\/?$/.test(next));
}
