import type { Action, Clause, Expression, Json, QueryPlan } from './plan.ts';

/** Parameters that take their values from the row, before the chain runs. */
export const ROW_PARAMETERS = [
  'url',
  'headers',
  'form',
  'json',
  'body',
  'oauth',
  'fields',
  'text',
  'args',
] as const;

/** Parameters in which `S` is the chain's current page. */
export const PAGE_PARAMETERS = ['filter', 'condition', 'total'] as const;

type Parameter = (typeof ROW_PARAMETERS)[number] | (typeof PAGE_PARAMETERS)[number];

export function parametersOf(action: Action, keys: readonly Parameter[]): [Parameter, Expression][] {
  return keys.flatMap((key) => {
    const expression = (action as Partial<Record<Parameter, Expression>>)[key];
    return expression ? [[key, expression] as [Parameter, Expression]] : [];
  });
}

/** A chain's actions in order, with those inside `loop`, `try` and `if`. */
export function actionsIn(chain: readonly Action[]): Action[] {
  return chain.flatMap((action) => [
    action,
    ...('actions' in action ? actionsIn(action.actions) : []),
    ...('otherwise' in action ? actionsIn(action.otherwise) : []),
  ]);
}

/** The expression and all those inside it. */
export function partsOf(expression: Expression): Expression[] {
  return [expression, ...('args' in expression ? expression.args.flatMap(partsOf) : [])];
}

function expressionsIn(chain: readonly Action[]): Expression[] {
  return actionsIn(chain).flatMap((action) =>
    parametersOf(action, [...ROW_PARAMETERS, ...PAGE_PARAMETERS]).map(([, expression]) => expression),
  );
}

export function readsPages(expression: Expression): boolean {
  return partsOf(expression).some(({ op }) => op === 'S' || op === 'pages' || op === 'page');
}

/** The value of a parameter of an interpolated chain. */
export function literalOf(expression: Expression | undefined): Json {
  return expression?.op === 'value' ? expression.value : null;
}

/** What a URL's expression surely starts with. */
export function literalStart(expression: Expression): string {
  const first = expression.op === 'template' ? expression.args[0] : expression;
  const value = literalOf(first);
  return typeof value === 'string' ? value : '';
}

export function chainsIn({ clauses }: QueryPlan): Action[][] {
  return clauses.flatMap((clause) => ('chains' in clause ? clause.chains : []));
}

export function secretNames(plan: QueryPlan): string[] {
  const parts = chainsIn(plan).flatMap(expressionsIn).flatMap(partsOf);
  return [...new Set(parts.flatMap((part) => (part.op === 'secret' ? [part.name] : [])))];
}

/** The columns that a function of a later clause is called on, or that another column is made from. */
export function columnsRead({ clauses }: QueryPlan): Set<string> {
  const expressions = clauses.flatMap((clause) =>
    'columns' in clause ? Object.values(clause.columns) : 'condition' in clause ? [clause.condition] : [],
  );
  return new Set(expressions.flatMap(partsOf).flatMap((part) => (part.op === 'column' ? [part.name] : [])));
}

export function turnsPages(plan: QueryPlan): boolean {
  const paginates = (chain: Action[]): boolean =>
    actionsIn(chain).some(({ action }) => action === 'paginate');
  return plan.clauses.some(({ clause }) => clause === 'explore') || chainsIn(plan).some(paginates);
}

/** Whether a clause types, clicks or posts anything, as a login does. */
export function sendsInput(clause: Clause): boolean {
  return ('chains' in clause ? clause.chains : [])
    .flatMap(actionsIn)
    .some((action) =>
      action.action === 'wget'
        ? Boolean(action.form ?? action.json ?? action.body)
        : /^(submit|click|textInput|exeScript|custom)/.test(action.action),
    );
}

export function mayBeEmpty({ clauses }: QueryPlan): boolean {
  return clauses.some((clause) => clause.clause === 'expect' && clause.minRows === 0);
}

/** Whether any expression of the plan calls one of these functions. */
export function callsAny({ clauses }: QueryPlan, names: string[]): boolean {
  const parts = new Set<unknown>(clauses);
  for (const part of parts) {
    const { op, name } = part as { op?: string; name?: string };
    if (op === 'call' && names.includes(name ?? '')) return true;
    for (const inner of Object.values(part as object))
      if (typeof inner === 'object' && inner !== null) parts.add(inner);
  }
  return false;
}
