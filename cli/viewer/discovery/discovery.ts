import { html } from 'hono/html';
import {
  DEFAULT_PROFILE,
  type PastSearch,
  type ProfileStore,
} from '../../../shared/discovery/search/profile-store.ts';
import type { Screen } from '../parts/frame.ts';
import { alert, type Content, choice, type Markup, type Query } from '../parts/markup.ts';
import { actionForm } from './actions.ts';
import { profilePanel } from './profile-panel.ts';
import { resultList } from './results.ts';

export interface Discovery {
  /** The screen's address, with its `profile`. */
  query: Query;
  /** The ranking to show, or what stands in its place. */
  found: { search: PastSearch } | { instead: Content };
  /** The confirmation of what was just done. */
  done?: string;
  /** A form that was refused, with what was typed into it. */
  refusal?: { message: string; typed: Query };
}

const SCOPES: [value: string, text: string][] = [
  ['forms', 'Search forms on the topic'],
  ['all-forms', 'All search forms'],
  ['pages', 'Pages'],
];

export function discoveryScreen(profiles: ProfileStore, { query, found, done, refusal }: Discovery): Screen {
  const top = html`<h1>Discovery</h1>${searchForm(profiles, query)}
    ${done && html`<p class="done" role="status">${done}</p>`}${refusal && alert(refusal.message)}`;
  const { profile = DEFAULT_PROFILE } = query;
  if (!profiles.has(profile)) {
    const create = actionForm(
      'create',
      { ...query, name: profile },
      html`<button>Create profile “${profile}”</button>`,
    );
    const missing =
      !refusal && alert(`There is no profile named “${profile}”. Choose another above, or create it.`);
    return { title: 'Discovery', status: 404, body: [top, missing, create] };
  }
  const typed = refusal?.typed ?? {};
  const results = 'search' in found ? resultList(profiles, found.search, query, typed) : found.instead;
  const isPanelWanted = !('search' in found) || (typed.name ?? typed.profession) !== undefined;
  const body = html`${top}<div class="beside">${profilePanel(profiles, query, typed, isPanelWanted)}
    <section id="results" aria-label="Results" tabindex="-1">${results}</section></div>`;
  return { title: 'Discovery', body, status: refusal && 400 };
}

function searchForm(profiles: ProfileStore, query: Query): Markup {
  const names = new Set([DEFAULT_PROFILE, ...profiles.list().map(({ name }) => name)]);
  const options = [...names].sort().map((name): [string, string] => [name, name]);
  if (!names.has(query.profile ?? DEFAULT_PROFILE)) options.unshift(['', 'Choose…']);
  return html`<form class="controls" role="search" action="/discovery" autocomplete="off">
    <label class="grow">Words<input type="search" name="q" value="${query.q}"></label>
    ${choice('Look for', 'in', SCOPES, query)}
    ${choice('Profile', 'profile', options, query, { submits: true })}
    <button class="primary">Search</button>
  </form>`;
}
