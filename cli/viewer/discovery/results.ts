import { html } from 'hono/html';
import { type Item, keyOf, type Result } from '../../../shared/discovery/search/items.ts';
import {
  DEFAULT_PROFILE,
  type PastSearch,
  type ProfileStore,
} from '../../../shared/discovery/search/profile-store.ts';
import {
  address,
  type Content,
  crawled,
  hiddenFields,
  type Markup,
  moment,
  note,
  percent,
  plural,
  type Query,
  urlText,
} from '../parts/markup.ts';
import type { Action } from './actions.ts';

const RECENT_CLICKS = 8;

export function resultList(profiles: ProfileStore, search: PastSearch, query: Query): Content {
  if (search.results.length === 0) {
    return note(
      query.in === 'forms'
        ? 'No search form on the topic matches. Try all search forms, or pages.'
        : 'Nothing matches.',
    );
  }
  const state = { search: String(search.id), in: query.in };
  const bookmarked = new Set(profiles.bookmarks(search.profile).map(keyOf));
  const item = (result: Result): Markup => {
    const { rank, url, snippet, form } = result;
    const toggle = bookmarked.has(keyOf(result))
      ? actionButton('unbookmark', 'Remove bookmark', {
          ...state,
          rank: String(rank),
          profile: search.profile,
          key: keyOf(result),
        })
      : actionButton('bookmark', 'Bookmark', { ...state, rank: String(rank) });
    return html`<li id="result-${rank}">
      <a href="${address('/_/discovery/open', { search: search.id, rank })}">${titleOf(result)}</a>
      ${search.clicked.includes(rank) && html`<small>opened</small>`}${urlText(url)}
      <p>${crawled(snippet, 500)}</p>${form && describeForm(form)}${toggle}</li>`;
  };
  return html`${note(`${plural(search.results.length, 'result')}, as ranked at ${moment(search.at)}`)}
    <ol class="results card">${search.results.map(item)}</ol>
    ${actionForm(
      'save',
      state,
      html`<label class="grow">Keep these results as<input name="label" value="${search.query}" maxlength="100" required></label>
        <button>Save results</button>`,
    )}`;
}

export function profilePanel(profiles: ProfileStore, query: Query): Markup {
  const { name, profession, interests } = profiles.get(query.profile ?? DEFAULT_PROFILE);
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
  const clicks = profiles
    .history(name, { clickedOnly: true, limit: RECENT_CLICKS })
    .flatMap(({ query: words, results, clicked }) =>
      clicked
        .toReversed()
        .map((rank) => html`${itemLink(results[rank - 1] as Result)} <small>${words}</small>`),
    );
  const fields = html`<label class="whole">Profession<input name="profession" value="${profession}"></label>
    <label class="whole">Interests, with commas between<input name="interests" value="${interests.join(', ')}"></label>
    <button>Save profile</button>`;
  return html`<aside class="card" aria-label="Profile">
    <h2>Profile: ${name}</h2>
    ${actionForm('profile', query, fields)}
    <details><summary>New profile</summary>${actionForm(
      'profile',
      { ...query, profile: '' },
      html`<label class="whole">Name<input name="profile" maxlength="100" required></label><button>Create profile</button>`,
    )}</details>
    <details><summary>Delete this profile</summary>
      ${actionForm('forget', query, html`<button>Delete with all it keeps</button>`)}</details>
    ${shelf('Bookmarks', bookmarks)}${shelf('Saved results', saved)}${shelf('Recent clicks', clicks.slice(0, RECENT_CLICKS))}
  </aside>`;
}

function describeForm({ method, action, fields, pages, topic }: NonNullable<Item['form']>): Markup {
  return html`<p class="url">${method} ${crawled(action)} · fields: ${crawled(fields.join(', ') || 'none named')} ·
    on ${plural(pages, 'page')}${topic < 1 && ` · ${percent(topic)} on topic`}</p>`;
}

function titleOf({ title }: Item): Markup {
  return crawled(title.trim() || 'Untitled', 200);
}

/** By URL, as the item may be older than the collection's IDs. */
function itemLink(item: Item): Markup {
  return html`<a href="${address('/_/document', { url: item.url })}">${titleOf(item)}</a>`;
}

function shelf(heading: string, items: Markup[]): Markup {
  const list = html`<ul class="shelf" aria-label="${heading}">${items.map((item) => html`<li>${item}</li>`)}</ul>`;
  return html`<h2>${heading}</h2>${items.length > 0 ? list : note('None yet')}`;
}

function actionForm(action: Action, values: Query, controls: Markup, style = 'controls'): Markup {
  return html`<form class="${style}" method="post" action="/_/discovery/${action}">${hiddenFields(values)}${controls}</form>`;
}

function actionButton(action: Action, text: string, values: Query): Markup {
  return actionForm(action, values, html`<button class="plain">${text}</button>`, '');
}
