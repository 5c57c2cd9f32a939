import { html } from 'hono/html';
import { type Item, keyOf, type Result } from '../../../shared/discovery/search/items.ts';
import type { PastSearch, ProfileStore } from '../../../shared/discovery/search/profile-store.ts';
import { MAX_RESULTS } from '../../../shared/discovery/search/search.ts';
import {
  address,
  type Content,
  crawled,
  type Markup,
  moment,
  note,
  percent,
  plural,
  type Query,
  urlText,
} from '../parts/markup.ts';
import { pageNumber, pagerOf } from '../parts/paging.ts';
import { actionButton, actionForm } from './actions.ts';

export const PER_PAGE = 30;

/** `query` is the screen's address, and `typed` a form that was refused. */
export function resultList(profiles: ProfileStore, search: PastSearch, query: Query, typed: Query): Content {
  const { id, profile, results, total = results.length } = search;
  if (results.length === 0) {
    return note(
      query.in === 'forms'
        ? 'No search form on the topic matches. Try all search forms, or pages.'
        : 'Nothing matches.',
    );
  }
  const bookmarked = new Set(profiles.bookmarks(profile).map(keyOf));
  const item = (result: Result): Markup => {
    const { rank, url, snippet, form } = result;
    const here = { ...query, rank: String(rank) };
    const toggle = bookmarked.has(keyOf(result))
      ? actionButton('unbookmark', 'Remove bookmark', { ...here, key: keyOf(result) })
      : actionButton('bookmark', 'Bookmark', here);
    const isOpened = search.clicked.includes(rank);
    const forget = actionButton('unclick', 'Forget the click', {
      ...here,
      clicked: String(id),
      clickedRank: here.rank,
    });
    return html`<li id="result-${rank}" value="${rank}">
      <a href="${address('/_/discovery/open', { search: id, rank })}">${titleOf(result)}</a>
      ${isOpened && html`<small>opened</small>`}${urlText(url)}
      <p>${crawled(snippet, 500)}</p>${form && describeForm(form)}<div class="actions">${toggle}${isOpened && forget}</div></li>`;
  };
  const skipped = (pageNumber(query) - 1) * PER_PAGE;
  const label = typed.label ?? profiles.freeLabel(profile, search.query);
  return html`${note(`${plural(total, 'result')} for the profile “${profile}”, as ranked at ${moment(search.at)}`)}
    ${actionForm(
      'save',
      query,
      html`<label class="grow">Keep the first ${plural(results.length, 'result')} as<input name="label" value="${label}" maxlength="100" required></label>
        <button>Save results</button>`,
      'controls keep',
    )}
    <ol class="results card">${results.slice(skipped, skipped + PER_PAGE).map(item)}</ol>
    ${pagerOf({ path: '/discovery', query, perPage: PER_PAGE }, Math.min(total, MAX_RESULTS))}`;
}

export function titleOf({ title }: Item): Markup {
  return crawled(title.trim() || 'Untitled', 200);
}

function describeForm({ method, action, fields, pages, topic }: NonNullable<Item['form']>): Markup {
  return html`<p class="url">${method} ${crawled(action)} · fields: ${crawled(fields.join(', ') || 'none named')} ·
    on ${plural(pages, 'page')}${topic < 1 && ` · ${percent(topic)} on topic`}</p>`;
}
