import { html } from 'hono/html';
import { type Item, keyOf } from '../../../shared/discovery/search/items.ts';
import { DEFAULT_PROFILE, type ProfileStore } from '../../../shared/discovery/search/profile-store.ts';
import { resultAt } from '../../../shared/discovery/search/search.ts';
import { address, type Markup, note, type Query } from '../parts/markup.ts';
import { actionButton, actionForm } from './actions.ts';
import { titleOf } from './results.ts';

/** `query` is the screen's address, and `typed` a form that was refused. On a phone the script folds the panel unless it is wanted. */
export function profilePanel(profiles: ProfileStore, query: Query, typed: Query, isWanted: boolean): Markup {
  const { name, profession, interests } = profiles.get(query.profile ?? DEFAULT_PROFILE);
  const fields = html`<label class="whole">Profession<input name="profession" value="${typed.profession ?? profession}"></label>
    <label class="whole">Interests, with commas between<input name="interests" value="${typed.interests ?? interests.join(', ')}"></label>
    <button>Save profile “${name}”</button>`;
  const naming = html`<label class="whole">Name<input name="name" value="${typed.name}" maxlength="100" required></label><button>Create profile</button>`;
  return html`<aside aria-label="Profile"><details class="profile card" open ${isWanted && 'data-wanted'}>
    <summary><h2>Profile: ${name}</h2></summary>
    <a class="skip" href="#results">Skip to the results</a>
    ${actionForm('profile', query, fields)}
    <details ${typed.name !== undefined && 'open'}><summary>New profile</summary>${actionForm('create', query, naming)}</details>
    <details><summary>Delete this profile</summary>
      ${actionForm('delete', query, html`<button>Delete “${name}” with all it keeps</button>`)}</details>
    ${shelves(profiles, name, query)}
  </details></aside>`;
}

function shelves(profiles: ProfileStore, name: string, query: Query): Markup[] {
  const bookmarks = profiles
    .bookmarks(name)
    .map(
      (item) =>
        html`${itemLink(item)} ${actionButton('unbookmark', 'Remove', { ...query, key: keyOf(item) })}`,
    );
  const saved = profiles
    .saved(name)
    .map(
      ({ id, label }) =>
        html`<a href="${address('/discovery', { search: id })}">${label}</a> ${actionButton('unsave', 'Remove', { ...query, label })}`,
    );
  const clicks = profiles.history(name, { clickedOnly: true }).flatMap((search) =>
    search.clicked.toReversed().map((rank) => {
      const click = { ...query, clicked: String(search.id), clickedRank: String(rank) };
      return html`<span>${itemLink(resultAt(search, rank))} <small>${search.query}</small></span> ${actionButton('unclick', 'Forget', click)}`;
    }),
  );
  return [shelf('Bookmarks', bookmarks), shelf('Saved results', saved), shelf('Recent clicks', clicks)];
}

/** By URL, as the item may be older than the collection's IDs. */
function itemLink(item: Item): Markup {
  return html`<a href="${address('/_/document', { url: item.url })}">${titleOf(item)}</a>`;
}

function shelf(heading: string, items: Markup[]): Markup {
  const list = html`<ul class="shelf" aria-label="${heading}">${items.map((item) => html`<li>${item}</li>`)}</ul>`;
  return html`<h3>${heading}</h3>${items.length > 0 ? list : note('None yet')}`;
}
