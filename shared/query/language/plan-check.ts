import { Script } from 'node:vm';
import { InputError, messageOf } from '../../errors.ts';
import { checkScheme, needsBrowser } from '../functions/interpolation.ts';
import type { Extensions } from '../plan/extensions.ts';
import {
  type Action,
  type Clause,
  type ClauseOf,
  clauseLabel,
  type Expression,
  type QueryPlan,
} from '../plan/plan.ts';
import {
  actionsIn,
  literalStart,
  PAGE_PARAMETERS,
  parametersOf,
  partsOf,
  ROW_PARAMETERS,
} from '../plan/plan-walks.ts';
import { checkCall, checkCondition, checkSelection } from './call-check.ts';

/** What is known of the rows between two clauses. */
export interface Shape {
  /** Each column in order, and whether a page can have had a say in its value. */
  columns: Map<string, { isCrawled: boolean }>;
  pivot?: { isCrawled: boolean };
  /** The aliases of the rows' pages; absent while they have no pages. */
  aliases?: Set<string>;
}

export interface CheckContext {
  extensions: Extensions;
  secret(name: string): string | undefined;
}

/** The shape that a clause's actions see, and the shape after the last clause. */
export interface CheckedPlan {
  shapes: Shape[];
  columns: string[];
}

/** Finds the mistakes that show without a request, and throws for the first, naming its clause. */
export function checkPlan(
  plan: QueryPlan,
  sourceColumns: readonly string[],
  context: CheckContext,
): CheckedPlan {
  const { source } = plan.from;
  const isCrawled = source === 'sql' || source === 'collection';
  const aliases = source === 'collection' ? new Set<string>() : undefined;
  const checker = new Checker(
    { columns: new Map(sourceColumns.map((name) => [name, { isCrawled }])), aliases },
    context,
  );
  const shapes = plan.clauses.map((clause, index) => {
    try {
      return checker.check(clause);
    } catch (error) {
      throw new InputError(`${clauseLabel(index, clause.clause)}: ${messageOf(error)}`, { cause: error });
    }
  });
  return { shapes, columns: [...checker.shape.columns.keys()] };
}

/** The columns that a plan reads and does not make itself. */
export function assumedColumns(plan: QueryPlan, context: CheckContext): string[] {
  const assumed: string[] = [];
  for (;;) {
    try {
      checkPlan(plan, assumed, context);
      return assumed;
    } catch (error) {
      const { cause } = error as Error;
      if (!(cause instanceof UnknownColumnError) || assumed.includes(cause.column)) throw error;
      assumed.push(cause.column);
    }
  }
}

class UnknownColumnError extends Error {
  readonly column: string;

  constructor(column: string, known: string[]) {
    super(
      `there is no column ${column}; ${known.length > 0 ? `there are: ${known.join(', ')}` : 'the rows have none'}`,
    );
    this.column = column;
  }
}

export function isCrawled(expression: Expression, shape: Shape): boolean {
  return partsOf(expression).some((part) => {
    if (part.op === 'column') return shape.columns.get(part.name)?.isCrawled ?? true;
    if (part.op === 'A') return shape.pivot?.isCrawled ?? true;
    return part.op === 'S' || part.op === 'pages' || part.op === 'page';
  });
}

class Checker {
  readonly shape: Shape;
  readonly #context: CheckContext;

  constructor(shape: Shape, context: CheckContext) {
    this.shape = shape;
    this.#context = context;
  }

  check(clause: Clause): Shape {
    if ('over' in clause) this.#flatten(clause);
    const seenByActions = structuredClone(this.shape);
    if ('chains' in clause) this.#fetch(clause);
    if ('columns' in clause) this.#select(clause);
    switch (clause.clause) {
      case 'remove':
        for (const name of clause.names) this.shape.columns.delete(this.#column(name));
        break;
      case 'filter':
        this.#expression(clause.condition);
        checkCondition(clause.condition);
        break;
      case 'expect':
        for (const name of [...(clause.required ?? []), ...(clause.unique ?? [])]) this.#column(name);
        break;
      case 'distinctBy':
        for (const key of clause.keys) this.#expression(key);
        break;
      case 'savePages':
        this.#expression({ op: 'pages' });
        if (clause.name) this.#expression(clause.name);
        this.#add(clause.pathKey, true);
    }
    return seenByActions;
  }

  #flatten(clause: ClauseOf<'flatten' | 'flatSelect' | 'join' | 'explore'>): void {
    const { over } = clause;
    if (clause.clause === 'explore') {
      this.#expression({ op: 'S' });
      this.#add(clause.depthKey, false);
    }
    this.#expression(over);
    this.shape.pivot = { isCrawled: isCrawled(over, this.shape) };
    const as = 'as' in clause ? clause.as : undefined;
    if (over.op === 'column' && over.name === as) this.shape.columns.set(as, this.shape.pivot);
    else this.#add(as, this.shape.pivot.isCrawled);
    this.#add(clause.ordinalKey, false);
  }

  #fetch(clause: ClauseOf<'fetch' | 'join' | 'explore'>): void {
    const keepsPages =
      ['replace', 'append', 'merge'].includes(clause.joinType ?? '') || clause.clause === 'explore';
    const aliases = new Set(keepsPages ? this.shape.aliases : []);
    for (const chain of clause.chains) {
      this.#order(chain);
      for (const action of actionsIn(chain)) {
        this.#action(action);
        if ('alias' in action && action.alias) aliases.add(action.alias);
      }
    }
    this.shape.aliases = aliases;
    if (clause.clause === 'explore') this.shape.pivot = undefined;
    else {
      new RegExp(clause.flattenPagesPattern ?? '');
      this.#add(clause.flattenPagesOrdinalKey, false);
    }
  }

  #select({ columns, existing }: ClauseOf<'select' | 'flatSelect'>): void {
    for (const [name, expression] of Object.entries(columns)) {
      this.#expression(expression);
      const wasCrawled = existing === 'append' && this.shape.columns.get(name)?.isCrawled === true;
      if (!existing && this.shape.columns.has(name)) {
        throw new Error(`the column ${name} exists; give { existing: 'replace' } or { existing: 'append' }`);
      }
      this.shape.columns.set(name, { isCrawled: wasCrawled || isCrawled(expression, this.shape) });
    }
  }

  #add(name: string | undefined, isCrawled: boolean): void {
    if (name === undefined) return;
    if (this.shape.columns.has(name)) throw new Error(`the column ${name} exists`);
    this.shape.columns.set(name, { isCrawled });
  }

  #column(name: string): string {
    if (this.shape.columns.has(name)) return name;
    throw new UnknownColumnError(name, [...this.shape.columns.keys()]);
  }

  /** An action that works on a page must follow one that gets it. */
  #order(chain: Action[]): void {
    if (chain.length === 0) throw new Error('a chain has no action');
    let hasPage = false;
    let hasTab = false;
    for (const action of actionsIn(chain)) {
      const name = action.action;
      const usesTab = needsBrowser([action], this.#context.extensions) && !('actions' in action);
      if (name === 'visit' || (name === 'custom' && usesTab)) hasTab = true;
      else if (usesTab && !hasTab) throw new Error(`${name} needs visit(url) before it in the chain`);
      if (hasTab || name === 'wget' || name === 'custom') hasPage = true;
      else if (!hasPage && ['submitForm', 'paginate', 'assert', 'if'].includes(name)) {
        throw new Error(`${name} needs wget(url) or visit(url) before it in the chain`);
      }
    }
  }

  #action(action: Action): void {
    for (const [, expression] of parametersOf(action, ROW_PARAMETERS)) this.#expression(expression, 'action');
    for (const [key, expression] of parametersOf(action, PAGE_PARAMETERS)) {
      this.#expression(expression, 'page');
      if (key !== 'total') checkCondition(expression);
    }
    for (const [key, value] of Object.entries(action)) {
      // A JSON page may be paged too, and its fields can have any name.
      if (['selector', 'button', 'handle', 'items'].includes(key))
        checkSelection(value as string, action.action === 'paginate');
    }
    if ('url' in action) checkScheme(action.action, literalStart(action.url), action.url.op === 'value');
    if (action.action === 'wget' && [action.form, action.json, action.body].filter(Boolean).length > 1) {
      throw new Error('wget takes only one of form, json and body');
    }
    if (action.action === 'delay' && action.min > action.max)
      throw new Error('randomDelay has min above max');
    if (action.action === 'paginate' && action.total && !action.items)
      throw new Error('paginate needs items to count against total');
    if (action.action === 'exeScript') new Script(`(async function () {\n${action.script}\n})`);
    if (action.action === 'custom' && !this.#context.extensions.actions.has(action.name)) {
      throw new Error(`no action is defined with the name ${action.name}`);
    }
  }

  #expression(expression: Expression, place?: 'action' | 'page'): void {
    for (const part of partsOf(expression)) {
      if (part.op === 'column') this.#column(part.name);
      else if (part.op === 'call') checkCall(part);
      const mistake = this.#mistakeIn(part, place);
      if (mistake) throw new Error(mistake);
    }
  }

  #mistakeIn(part: Expression, place?: 'action' | 'page'): string | false {
    const { aliases, pivot } = this.shape;
    switch (part.op) {
      case 'A':
        return !pivot && 'A needs flatten, flatSelect or join before it';
      case 'S':
      case 'pages':
        return !aliases && place !== 'page' && 'the rows have no pages yet; fetch one first';
      case 'page':
        return (place === 'page' || !aliases?.has(part.name)) && `no page here has the alias ${part.name}`;
      case 'custom':
        return (
          !this.#context.extensions.functions.has(part.name) &&
          `no function is defined with the name ${part.name}`
        );
      case 'secret':
        if (place !== 'action') return `the secret ${part.name} can only be sent by an action`;
        return !this.#context.secret(part.name) && `the secret ${part.name} is not set in the environment`;
      default:
        return false;
    }
  }
}
