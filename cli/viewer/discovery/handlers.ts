/** Turns Discovery's requests into searches, clicks and screens. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { html } from 'hono/html';
import {
  DEFAULT_PROFILE,
  type PastSearch,
  type ProfileStore,
} from '../../../shared/discovery/search/profile-store.ts';
import { type CollectionSearch, MAX_RESULTS } from '../../../shared/discovery/search/search.ts';
import { InputError } from '../../../shared/errors.ts';
import type { Screen } from '../parts/frame.ts';
import { address, alert, note, type Query } from '../parts/markup.ts';
import { pageNumber } from '../parts/paging.ts';
import { type Action, act } from './actions.ts';
import { type Discovery, discoveryScreen } from './discovery.ts';
import { PER_PAGE } from './results.ts';

const PATIENCE_MS = 600;
const INTRODUCTION =
  'Pages are ranked by their titles, text and anchors. The profile decides what the words leave open.';

/** A new search is recorded and gets an address of its own, so that Back and paging show the same ranking. */
export async function showDiscovery(
  search: CollectionSearch,
  hasTopic: boolean,
  context: Context,
): Promise<Screen | Response> {
  const { profiles } = search;
  const { done, ...given } = context.req.query();
  const state = await recordedState(search, {
    in: hasTopic ? 'forms' : 'pages',
    ...given,
    profile: given.profile || lastProfile(profiles, context),
  });
  const { query } = state;
  const screen = (found = state.found): Screen => discoveryScreen(profiles, { query, found, done });
  context.header('cache-control', 'no-store');
  if (!profiles.has(query.profile as string)) return screen();
  rememberProfile(context, query.profile as string);
  if (query.search || (query.in === 'pages' && !query.q?.trim())) return screen();
  try {
    const found = await Promise.race([runSearch(search, query), sleep(PATIENCE_MS)]);
    if (found) return context.redirect(address('/discovery', { ...query, search: found.id, done }));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return screen({ instead: alert(error.message) });
  }
  // The browser keeps this on show while it waits for the next address.
  return screen({
    instead: html`<meta http-equiv="refresh" content="0; url=${address('/_/discovery/search', { ...query, done })}">
      <progress aria-label="Searching"></progress>${note('Searching. The first search of a collection also indexes it.')}`,
  });
}

export async function awaitSearch(search: CollectionSearch, context: Context): Promise<Response> {
  const query = context.req.query();
  const found = search.profiles.has(query.profile ?? DEFAULT_PROFILE)
    ? await runSearch(search, query)
    : undefined;
  return context.redirect(address('/discovery', { ...query, search: found?.id }));
}

/** Records the click, and gives the result's URL. */
export async function openResult(search: CollectionSearch, context: Context): Promise<string> {
  const id = Number(context.req.query('search'));
  const { url } = await search.click(id, Number(context.req.query('rank')));
  rememberProfile(context, search.profiles.pastSearch(id).profile);
  return url;
}

export async function submitForm(
  search: CollectionSearch,
  action: Action,
  context: Context,
): Promise<Screen | Response> {
  const typed = Object.fromEntries(new URLSearchParams(await context.req.text()));
  try {
    return context.redirect(await act(search, action, typed), 303);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const refusal = { message: error.message, typed };
    return discoveryScreen(search.profiles, { ...(await recordedState(search, typed)), refusal });
  }
}

/** The ranking that an address names, as far as its page. One that is no longer kept is dropped from the address. */
async function recordedState(
  search: CollectionSearch,
  given: Query,
): Promise<Pick<Discovery, 'query' | 'found'>> {
  const { profiles } = search;
  const past = profiles.findSearch(Number(given.search) || 0);
  if (!past) {
    const query = { q: given.q, in: given.in, profile: profiles.get(given.profile || DEFAULT_PROFILE).name };
    return {
      query,
      found: { instead: note(given.search ? 'That search is no longer kept.' : INTRODUCTION) },
    };
  }
  const isThere =
    (pageNumber(given) - 1) * PER_PAGE < Math.min(past.total ?? past.results.length, MAX_RESULTS);
  const page = isThere && pageNumber(given) > 1 ? given.page : undefined;
  const scope = past.pages ? 'pages' : past.offTopic ? 'all-forms' : 'forms';
  const query = { q: past.query, in: scope, profile: past.profile, search: String(past.id), page };
  return { query, found: { search: await search.extend(past.id, pageNumber(query) * PER_PAGE) } };
}

function runSearch(search: CollectionSearch, { q = '', profile, in: scope }: Query): Promise<PastSearch> {
  return search.search({
    query: q,
    profile,
    pages: scope === 'pages',
    offTopic: scope === 'all-forms',
    limit: PER_PAGE,
  });
}

function lastProfile(profiles: ProfileStore, context: Context): string {
  const name = getCookie(context, cookieName(context));
  return profiles.list().find((profile) => profile.name === name)?.name ?? DEFAULT_PROFILE;
}

function rememberProfile(context: Context, name: string): void {
  setCookie(context, cookieName(context), name, { path: '/discovery', httpOnly: true, sameSite: 'Strict' });
}

/** A cookie is shared by all ports of a host, and each viewer has its own profiles. */
function cookieName(context: Context): string {
  return `sitefold-profile-${new URL(context.req.url).port}`;
}
