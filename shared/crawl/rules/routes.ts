import type { Refusal } from '../../schema/refusals.ts';
import { withoutRoute } from '../../web/urls.ts';
import type { VisitRule } from '../visit/open-site.ts';
import { copyKey } from './first-copies.ts';

/** A `#/` route that shows what its page already showed, under another route or none, is that document. */
export const repeatedRoutes: VisitRule = {
  async judge({ turn, site }, { entry: { url }, facts }): Promise<Refusal | undefined> {
    const first = (await turn.table.get(copyKey(site.name, facts)))?.url;
    if (!first || first === url || withoutRoute(first) !== withoutRoute(url)) return undefined;
    return { outcome: 'redirect', detail: first, target: first };
  },
};
