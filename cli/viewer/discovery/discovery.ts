import { setTimeout as sleep } from 'node:timers/promises';
import { html } from 'hono/html';
import {
  DEFAULT_PROFILE,
  type PastSearch,
  type ProfileStore,
} from '../../../shared/discovery/search/profile-store.ts';
import type { CollectionSearch } from '../../../shared/discovery/search/search.ts';
import { InputError } from '../../../shared/errors.ts';
import type { Screen } from '../parts/frame.ts';
import { address, alert, type Content, choice, type Markup, note, type Query } from '../parts/markup.ts';
import { profilePanel, resultList } from './results.ts';

const SCOPES: [value: string, text: string][] = [
  ['forms', 'Search forms on the topic'],
  ['all-forms', 'All search forms'],
  ['pages', 'Pages'],
];
const RESULTS = 30;
const PATIENCE_MS = 600;

/** Shows the ranking recorded as `search`, or makes a new one. */
export async function discoveryScreen(
  search: CollectionSearch,
  hasTopic: boolean,
  given: Query,
): Promise<Screen> {
  const { profiles } = search;
  const past = given.search ? profiles.pastSearch(Number(given.search)) : undefined;
  const query = {
    q: past?.query ?? given.q,
    profile: profiles.get(past?.profile ?? (given.profile || DEFAULT_PROFILE)).name,
    in: past?.pages ? 'pages' : (given.in ?? (past || hasTopic ? 'forms' : 'pages')),
  };
  const results = past ? resultList(profiles, past, query) : await freshResults(search, query);
  const body = html`<h1>Discovery</h1>${searchForm(profiles, query)}
    <div class="beside"><section aria-label="Results">${results}</section>${profilePanel(profiles, query)}</div>`;
  return { title: 'Discovery', body };
}

export function runSearch(
  search: CollectionSearch,
  { q = '', profile, in: scope }: Query,
): Promise<PastSearch> {
  return search.search({
    query: q,
    profile,
    pages: scope === 'pages',
    offTopic: scope === 'all-forms',
    limit: RESULTS,
  });
}

async function freshResults(search: CollectionSearch, query: Query): Promise<Content> {
  if (query.in === 'pages' && !query.q?.trim()) {
    return note(
      'Pages are ranked by their text and anchors, and by what the profile states and has learned from its clicks.',
    );
  }
  try {
    const found = await Promise.race([runSearch(search, query), sleep(PATIENCE_MS)]);
    if (found) return resultList(search.profiles, found, query);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return alert(error.message);
  }
  // The browser keeps this on show while it waits for the next address.
  return html`<meta http-equiv="refresh" content="0; url=${address('/_/discovery/search', query)}">
    <progress aria-label="Indexing"></progress>${note('Indexing the collection, which is done once. The results will follow.')}`;
}

function searchForm(profiles: ProfileStore, query: Query): Markup {
  const names = new Set([query.profile ?? DEFAULT_PROFILE, ...profiles.list().map(({ name }) => name)]);
  return html`<form class="controls" role="search" action="/discovery">
    <label class="grow">Words<input type="search" name="q" value="${query.q}"></label>
    ${choice('Look for', 'in', SCOPES, query)}
    ${choice(
      'Profile',
      'profile',
      [...names].sort().map((name) => [name, name]),
      query,
    )}
    <button class="primary">Search</button>
  </form>`;
}
