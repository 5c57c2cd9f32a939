import { messageOf } from '../../errors.ts';
import { evaluate } from '../functions/evaluation.ts';
import { checkScheme } from '../functions/interpolation.ts';
import type { Extensions } from '../plan/extensions.ts';
import { clauseLabel, type QueryPlan, type Row } from '../plan/plan.ts';
import { partsOf } from '../plan/plan-walks.ts';
import { toText } from '../values/values.ts';

/**
 * Gives what is wrong with a source's row whose first URL is sure to fail the query, hours later in a long list.
 * A limit may end the query before the row, and a collection's bad URL only leaves its row without a page.
 */
export function rowChecker(
  { from, clauses }: QueryPlan,
  extensions: Extensions,
): (values: Row, number: number) => string | undefined {
  const [first] = clauses;
  const isSure = !('collection' in from) && !clauses.some(({ clause }) => clause === 'limit');
  const actions = (isSure && first?.clause === 'fetch' ? first.chains : []).flatMap(([action]) =>
    action && 'url' in action && partsOf(action.url).every(({ op }) => op !== 'custom') ? [action] : [],
  );
  return (values, number) => {
    try {
      for (const { action, url } of actions) {
        const value = evaluate(url, { values, pages: [], pivot: null, extensions });
        const text = Array.isArray(value) ? '' : toText(value).trim();
        if (text) checkScheme(action, text, true);
      }
      return undefined;
    } catch (error) {
      return `${clauseLabel(0, 'fetch')}: row ${number} of the source: ${messageOf(error)}`;
    }
  };
}
