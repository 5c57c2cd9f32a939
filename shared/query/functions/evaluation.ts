import type { Extensions } from '../plan/extensions.ts';
import type { Expression, Json, Row } from '../plan/plan.ts';
import { JsonNode } from '../values/json-node.ts';
import { MarkupNode } from '../values/markup-node.ts';
import { PageNode, toJson, toList, toText, type Value } from '../values/values.ts';
import type { Call } from './builtin.ts';
import { BUILTINS } from './functions.ts';

/** What an expression can see. */
export interface Scope {
  values: Row;
  pages: { alias?: string; node: PageNode }[];
  pivot: Value;
  extensions: Extensions;
  secret?(name: string): string | undefined;
  /** The user's, which overrides any page's language. */
  locale?: string;
  /** Where the texts of columns came from, for those that came from a page. */
  origins?: Record<string, TextOrigin>;
  /** Told of each text that a function could not read. */
  onFailure?(name: string, text: string): void;
}

/** What decides how a text's numbers and dates are read: its page's language, or that programs wrote it. */
export type TextOrigin = { language?: string; isMachineText?: boolean; hasSplitDigits?: boolean };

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
      return (
        BUILTINS[expression.name]?.run(callOf(expression, scope), args[0] ?? null, ...args.slice(1)) ?? null
      );
    case 'custom':
      return asJson(scope.extensions.functions.get(expression.name)?.(...(args.map(toJson) as never[])));
  }
}

function callOf({ name, args: [subject] }: { name: string; args: Expression[] }, scope: Scope): Call {
  let known: TextOrigin | undefined;
  const origin = (): TextOrigin => (known ??= subject ? originOf(subject, scope) : {});
  return {
    locale: () => scope.locale ?? origin().language,
    isMachineText: () => origin().isMachineText === true,
    hasSplitDigits: () => origin().hasSplitDigits === true,
    base: () =>
      [columnOf(scope.values, 'url')].find(
        (url): url is string => typeof url === 'string' && URL.canParse(url),
      ),
    failed: (text) => scope.onFailure?.(name, text),
  };
}

/** Follows a chain of calls back to the element or the column that it starts from. */
export function originOf(expression: Expression, scope: Scope): TextOrigin {
  let part: Expression | undefined = expression;
  let isAttribute = false;
  for (; part && 'args' in part && !givesElements(part); part = part.args.find(({ op }) => op !== 'value')) {
    isAttribute ||= part.op === 'call' && /^attrs?$/.test(part.name);
  }
  if (!part) return {};
  if (part.op === 'column') return scope.origins?.[part.name] ?? {};
  const [node] = toList(evaluate(part, { ...scope, onFailure: undefined }));
  if (node instanceof JsonNode) return { isMachineText: true };
  // An attribute may be written for people or for programs, whatever the page's language.
  if (!(node instanceof PageNode) || isAttribute) return {};
  return {
    language: node.language(),
    hasSplitDigits: (node instanceof MarkupNode && node.hasSplitDigits()) || undefined,
  };
}

function givesElements(expression: Expression): boolean {
  const builtin = expression.op === 'call' ? BUILTINS[expression.name] : undefined;
  return builtin?.takes === 'selector';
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
