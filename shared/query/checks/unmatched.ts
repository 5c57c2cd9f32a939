import { BUILTINS } from '../functions/functions.ts';
import { type Clause, clauseLabel, type Expression, type QueryPlan } from '../plan/plan.ts';
import { actionsIn, literalOf, mayBeEmpty, partsOf } from '../plan/plan-walks.ts';
import type { Findings } from './findings.ts';

export interface Unmatched {
  message: string;
  /** A list of one page has no link to a next one, and a stated `joinType` says that a join may find nothing. */
  isMistake: boolean;
}

/** The clauses whose selectors matched for no row. After a join that found nothing, later ones had no chance. */
export function unmatchedClauses(plan: QueryPlan, { matched, linked }: Findings): Unmatched[] {
  const all = plan.clauses.flatMap((clause, index): Unmatched[] => {
    const isUnlinked = linked?.[index] === false;
    const selectors = matched[index] === false || isUnlinked ? selectorsOf(clause) : [];
    if (selectors.length === 0) return [];
    const isJoin = 'over' in clause && clause.clause !== 'explore';
    const joinFault = isUnlinked ? 'matched, but gave no URL for any row' : 'matched nothing on any page';
    const fault = isJoin ? joinFault : 'led to no further page';
    return [
      {
        message: `${clauseLabel(index, clause.clause)}: ${selectors.join(' > ')} ${fault}`,
        isMistake: isJoin && (clause.joinType ?? 'inner') === 'inner' && !mayBeEmpty(plan),
      },
    ];
  });
  return all.slice(0, all.findIndex(({ isMistake }) => isMistake) + 1 || undefined);
}

function selectorsOf(clause: Clause): string[] {
  if ('over' in clause) return partsOf(clause.over).reverse().flatMap(selectorOf);
  const actions = 'chains' in clause ? clause.chains.flatMap(actionsIn) : [];
  return actions
    .flatMap((action) => (action.action === 'paginate' ? `paginate(${action.selector ?? ''})` : []))
    .slice(0, 1);
}

function selectorOf(part: Expression): string[] {
  if (part.op !== 'call') return [];
  const selector = BUILTINS[part.name]?.takes === 'selector' ? literalOf(part.args[1]) : null;
  return typeof selector === 'string' ? [selector] : part.name === 'records' ? [part.name] : [];
}
