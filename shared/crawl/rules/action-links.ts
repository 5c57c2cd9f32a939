import { type Action, actionOf } from '../../page/access/action-links.ts';
import type { Refusal } from '../../schema/refusals.ts';
import { keysOf } from '../../storage/keyed-memory.ts';
import type { VisitRule } from '../visit/open-site.ts';

/** By URL, for one that only the look of a link gives away. */
const actionKey = keysOf<Action>('action');

/** Never follows a link that logs out or changes something. A seed is the user's own choice. */
export const actionLinks: VisitRule = {
  async skip({ turn, session }, { url, via }): Promise<Refusal | undefined> {
    if (via === 'seed' || via === 'sitemap') return undefined;
    const action = actionOf(url, session.credential !== undefined) ?? (await turn.table.get(actionKey(url)));
    return action && { outcome: 'action_link', detail: `by its look it ${action}` };
  },

  observe({ turn, session }, { facts }): void {
    const isLoggedIn = session.credential !== undefined;
    for (const [url, look] of facts?.looks ?? []) {
      const action = !actionOf(url, isLoggedIn) && actionOf(url, isLoggedIn, look);
      if (action) turn.table.set(actionKey(url), action);
    }
  },
};
