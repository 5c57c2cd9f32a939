import type { QueryPlan } from '../plan/plan.ts';
import { mayBeEmpty, partsOf } from '../plan/plan-walks.ts';
import type { Profile } from '../plan/profile.ts';

/** A column with fewer values than this may well have none another time, unless most rows had one. */
const FEW_VALUES = 5;
const FEW_ROWS = 3;

/** What a result has lost since an earlier one. A limit that was reached explains any number of rows. */
export function lossesSince(earlier: Profile, now: Profile, plan: QueryPlan, isLimited: boolean): string[] {
  const names = Object.keys(now.filled);
  const isAlike = Object.keys(earlier.filled).sort().join() === names.toSorted().join();
  if (isAlike && !isLimited && !mayBeEmpty(plan) && hasCollapsed(earlier, now))
    return [
      `there ${now.rows === 1 ? 'is 1 row' : `are ${now.rows} rows`}, and the last good run had ${earlier.rows}`,
    ];
  return names
    .filter((name) => Object.hasOwn(earlier.filled, name) && !holdsErrors(name, plan))
    .flatMap((name) => {
      const [before = 0, filled = 0] = [earlier.filled[name], now.filled[name]];
      const expected = (before / earlier.rows) * now.rows;
      const isEmptied = filled === 0 && now.rows > 0 && (expected >= FEW_VALUES || before > earlier.rows / 2);
      if (!isEmptied && !(expected >= 4 * FEW_VALUES && filled < expected / 4)) return [];
      const state = filled === 0 ? 'is empty' : `is filled in ${filled} of ${now.rows} rows`;
      return `the column ${name} ${state}, and the last good run filled ${before} of ${earlier.rows}`;
    });
}

/** A shorter source is expected to give fewer rows. */
function hasCollapsed(earlier: Profile, now: Profile): boolean {
  const share = earlier.sourceRows ? Math.min((now.sourceRows ?? Infinity) / earlier.sourceRows, 1) : 1;
  const expected = earlier.rows * share;
  return now.rows === 0 ? expected >= 1 : now.rows <= expected / 2 && expected - now.rows >= FEW_ROWS;
}

/** Such a column empties when things get better. */
function holdsErrors(name: string, { clauses }: QueryPlan): boolean {
  return clauses.some((clause) => {
    const expression = 'columns' in clause && Object.hasOwn(clause.columns, name) && clause.columns[name];
    return expression && partsOf(expression).some((part) => part.op === 'call' && part.name === 'error');
  });
}
