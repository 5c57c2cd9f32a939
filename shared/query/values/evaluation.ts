import type { Extensions } from '../plan/extensions.ts';
import type { Expression, Json, Row } from '../plan/plan.ts';
import { BUILTINS } from './functions.ts';
import { type PageNode, toJson, toText, type Value } from './values.ts';

/** What an expression can see. */
export interface Scope {
  values: Row;
  pages: { alias?: string; node: PageNode }[];
  pivot: Value;
  extensions: Extensions;
  secret?(name: string): string | undefined;
}

export function evaluate(expression: Expression, scope: Scope): Value {
  switch (expression.op) {
    case 'value':
      return expression.value;
    case 'column':
      return columnOf(scope.values, expression.name);
    case 'secret':
      return scope.secret?.(expression.name) ?? null;
    case 'A':
      return scope.pivot;
    case 'S':
      if (scope.pages.length <= 1) return scope.pages[0]?.node ?? null;
      throw new Error(`S needs one page, and the row has ${scope.pages.length}; use page(alias) or allPages`);
    case 'pages':
      return scope.pages.map(({ node }) => node);
    case 'page':
      return scope.pages.filter(({ alias }) => alias === expression.name).map(({ node }) => node);
  }
  const args = expression.args.map((arg) => evaluate(arg, scope));
  switch (expression.op) {
    case 'template':
      return args.some(isMissing) ? null : args.map(toText).join('');
    case 'list':
      return args;
    case 'object':
      return Object.fromEntries(expression.names.map((name, index) => [name, toJson(args[index])]));
    case 'call':
      return BUILTINS[expression.name]?.run(args[0] ?? null, ...args.slice(1)) ?? null;
    case 'custom':
      return asJson(scope.extensions.functions.get(expression.name)?.(...(args.map(toJson) as never[])));
  }
}

export function columnOf(values: Row, name: string): Json {
  return Object.hasOwn(values, name) ? (values[name] ?? null) : null;
}

function isMissing(value: Value): boolean {
  return toJson(value) === null;
}

/** A row that is spilled comes back as JSON, so one that is not must hold the same. */
function asJson(value: unknown): Json {
  if (value instanceof Promise) throw new Error('a function must give its value at once; define an action');
  return JSON.parse(JSON.stringify(value) ?? 'null');
}
