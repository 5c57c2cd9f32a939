import { html } from 'hono/html';
import { keyOf } from '../../../shared/discovery/search/items.ts';
import type { ProfileStore } from '../../../shared/discovery/search/profile-store.ts';
import { type CollectionSearch, resultAt } from '../../../shared/discovery/search/search.ts';
import { InputError } from '../../../shared/errors.ts';
import { address, hiddenFields, type Markup, type Query } from '../parts/markup.ts';

export type Action = keyof typeof ACTIONS;

/** What changes in the screen's address. `done` is the confirmation. */
type Change = Query;

/** Results that were ranked for the profile as it was are not shown again. */
const RANK_AGAIN = { search: '', page: '' };

/** What the screen's forms ask for. */
export const ACTIONS = {
  create({ profiles }, { name = '' }): Change {
    if (profiles.has(name)) throw new InputError(`There is a profile named “${name.trim()}” already.`);
    const profile = profiles.set(name).name;
    return { ...RANK_AGAIN, profile, done: `Created the profile “${profile}”.` };
  },
  profile({ profiles }, { profile, profession, interests }): Change {
    const { name } = profiles.set(existing(profiles, profile), {
      profession,
      interests: interests?.split(/[,;、，]/),
    });
    return { ...RANK_AGAIN, done: `Saved the profile “${name}”.` };
  },
  delete({ profiles }, { profile = '' }): Change {
    profiles.remove(profile);
    return { ...RANK_AGAIN, q: '', profile: '', done: `Deleted the profile “${profile}”.` };
  },
  bookmark({ profiles }, { search, rank }): Change {
    const past = profiles.pastSearch(Number(search));
    profiles.bookmark(past.profile, resultAt(past, Number(rank)));
    return {};
  },
  unbookmark({ profiles }, { profile = '', key }): Change {
    const item = profiles.bookmarks(profile).find((bookmark) => keyOf(bookmark) === key);
    if (item) profiles.unbookmark(profile, item);
    return { done: 'Removed the bookmark.' };
  },
  save({ profiles }, { search, label = '' }): Change {
    const earlier = profiles.save(Number(search), label);
    const moved = earlier ? ` Those that had this label are now “${earlier}”.` : '';
    return { done: `Saved the results as “${label.trim()}”.${moved}` };
  },
  unsave({ profiles }, { profile = '', label = '' }): Change {
    profiles.unsave(profile, label);
    return { done: `Removed the saved results “${label}”.` };
  },
  async unclick(search, { clicked, clickedRank }): Promise<Change> {
    await search.unclick(Number(clicked), Number(clickedRank));
    return { done: 'Forgot the click and what it taught.' };
  },
} satisfies Record<string, (search: CollectionSearch, form: Query) => Change | Promise<Change>>;

/** Does what a form asks, and gives the address to go back to. */
export async function act(search: CollectionSearch, action: Action, form: Query): Promise<string> {
  const { q, in: scope, profile, search: shown, page, rank } = form;
  const change = await ACTIONS[action](search, form);
  const path = address('/discovery', { q, in: scope, profile, search: shown, page, ...change });
  return rank ? `${path}#result-${Number(rank)}` : path;
}

export function actionForm(action: Action, values: Query, controls: Markup, style = 'controls'): Markup {
  return html`<form class="${style}" method="post" action="/_/discovery/${action}" autocomplete="off">${hiddenFields(values)}${controls}</form>`;
}

export function actionButton(action: Action, text: string, values: Query): Markup {
  return actionForm(action, values, html`<button class="plain">${text}</button>`, '');
}

/** A form may outlive its profile in another tab. */
function existing(profiles: ProfileStore, name = ''): string {
  if (!profiles.has(name)) throw new InputError(`There is no profile named “${name}”.`);
  return name;
}
