import { keyOf } from '../../../shared/discovery/search/items.ts';
import type { ProfileStore } from '../../../shared/discovery/search/profile-store.ts';
import { resultAt } from '../../../shared/discovery/search/search.ts';
import { address, type Query } from '../parts/markup.ts';

export type Action = keyof typeof ACTIONS;

/** What the screen's forms ask for. */
export const ACTIONS = {
  profile(profiles, { profile = '', profession, interests }): void {
    profiles.set(profile, { profession, interests: interests?.split(/[,、，]/) });
  },
  forget(profiles, { profile = '' }): void {
    profiles.remove(profile);
  },
  bookmark(profiles, { search, rank }): void {
    const past = profiles.pastSearch(Number(search));
    profiles.bookmark(past.profile, resultAt(past, Number(rank)));
  },
  unbookmark(profiles, { profile = '', key }): void {
    const item = profiles.bookmarks(profile).find((bookmark) => keyOf(bookmark) === key);
    if (item) profiles.unbookmark(profile, item);
  },
  save(profiles, { search, label = '' }): void {
    profiles.save(Number(search), label);
  },
  unsave(profiles, { profile = '', label = '' }): void {
    profiles.unsave(profile, label);
  },
} satisfies Record<string, (profiles: ProfileStore, form: Query) => void>;

/** Does what a form asks, and gives the address to go back to. */
export function act(profiles: ProfileStore, action: Action, form: Query): string {
  ACTIONS[action](profiles, form);
  const { search, rank, q, profile, in: scope } = form;
  if (search)
    return `${address('/discovery', { search, in: scope })}${rank ? `#result-${Number(rank)}` : ''}`;
  return action === 'forget' ? '/discovery' : address('/discovery', { q, in: scope, profile });
}
