import { InputError } from '../../errors.ts';
import type { Builtin } from '../functions/builtin.ts';
import { BUILTINS } from '../functions/functions.ts';
import { DEFINITION, type Definition } from '../plan/extensions.ts';
import type { Expression, Json } from '../plan/plan.ts';
import type { Expr, Given, Node, Selectable, Typed } from './expression-types.ts';

const EXPRESSION = Symbol.for('sitefold.query.expression');
/** Quotes and colons are left out, so that a body of JSON is not taken for a column. */
const PLACEHOLDER = /\{\{|\}\}|\{([^{}"':\s][^{}"':]*)\}/g;

type Holder = { [EXPRESSION]: Expression };

const prototype = {
  [Symbol.toPrimitive](): never {
    throw new InputError(
      "An expression has no value until the query runs: tag the string with template, or write '{column}'.",
    );
  },
};

for (const [name, builtin] of Object.entries(BUILTINS)) {
  function call(this: Holder, ...args: unknown[]): unknown {
    return build({ op: 'call', name, args: [this[EXPRESSION], ...argumentsOf(builtin, args)] });
  }
  Object.defineProperty(prototype, name, builtin.arity === 'property' ? { get: call } : { value: call });
}

function argumentsOf({ takes }: Builtin, args: unknown[]): Expression[] {
  const [pattern, ...rest] = args;
  const given = takes === 'pattern' ? [...patternOf(pattern), ...rest] : args;
  const count = given.findLastIndex((arg) => arg !== undefined) + 1;
  return given.slice(0, count).map((arg) => expressionOf(arg === undefined ? '' : arg, false));
}

/** As in JavaScript's own `split` and `replaceAll`, a string stands for itself. */
function patternOf(pattern: unknown): unknown[] {
  if (pattern instanceof RegExp) return [pattern.source, pattern.flags.replace(/[gy]/g, '')];
  return [typeof pattern === 'string' ? RegExp.escape(pattern) : pattern, ''];
}

function build<T>(expression: Expression): Expr<T> {
  return Object.assign(Object.create(prototype), { [EXPRESSION]: expression });
}

function selectable<T>(expression: Expression): Selectable<T> {
  const findAll = (selector: Given<string>): Expr<Node[]> => build(expression).findAll(selector);
  Reflect.deleteProperty(findAll, 'length');
  return Object.assign(Object.setPrototypeOf(findAll, prototype), { [EXPRESSION]: expression });
}

/** The plan's form of what the user gave. Strings are templates, unless `interpolates` is false. */
export function expressionOf(given: unknown, interpolates = true): Expression {
  if (Object(given) === given && EXPRESSION in (given as object)) return (given as Holder)[EXPRESSION];
  if (typeof given === 'string' && interpolates) return parseTemplate(given);
  if (given === undefined || typeof given === 'function') {
    const kind = given ? 'a function; call it, or name your own with defineFunction' : 'undefined';
    throw new InputError(`expected a value or an expression, and got ${kind}`);
  }
  if (typeof given !== 'object' || given === null) return { op: 'value', value: given as Json };
  if (given instanceof Date || given instanceof URL) return { op: 'value', value: given.toJSON() };
  const args = Object.values(given).map((item) => expressionOf(item, interpolates));
  return Array.isArray(given) ? { op: 'list', args } : { op: 'object', names: Object.keys(given), args };
}

function parseTemplate(text: string): Expression {
  const args: Expression[] = [];
  let literal = '';
  let end = 0;
  for (const { 0: match, 1: name, index } of text.matchAll(PLACEHOLDER)) {
    if (name && isGraphQlSelection(text, index)) continue;
    // Two closing braces end nested JSON more often than they escape one.
    const isEscape = match === '{{' || text.includes('{{');
    literal += text.slice(end, index) + (name ? '' : isEscape ? match[0] : match);
    end = index + match.length;
    if (!name) continue;
    if (literal) args.push({ op: 'value', value: literal });
    args.push({ op: 'column', name });
    literal = '';
  }
  const last: Expression = { op: 'value', value: literal + text.slice(end) };
  return args.length === 0 ? last : { op: 'template', args: last.value ? [...args, last] : args };
}

/** In `{products(id: {id}){id}}` the last braces choose a field. GraphQL has none such in its arguments. */
function isGraphQlSelection(text: string, index: number): boolean {
  const before = text.slice(0, index);
  const count = (character: string): number => before.split(character).length;
  const isGraphQl = /\{(?:\s|\\[nt])*(?:[A-Za-z_#]|\.\.\.)[^{}]*\{/.test(text) && !text.includes('{{');
  const isNamedOperation = /^\s*(?:query|mutation) [A-Z]\w* *$/.test(before);
  return (isGraphQl || isNamedOperation) && count('(') === count(')') && /[\w)]\s*$/.test(before);
}

/** What a template puts after a `?` is percent-encoded, so that a term cannot add a parameter. */
export function urlExpressionOf(given: unknown): Expression {
  const expression = expressionOf(given);
  if (expression.op !== 'template') return expression;
  const query = expression.args.findIndex((part) => part.op === 'value' && String(part.value).includes('?'));
  const args = expression.args.map((part, index): Expression => {
    const isEncoded = part.op === 'value' || (part.op === 'call' && part.name === 'urlEncode');
    return query < 0 || index < query || isEncoded ? part : { op: 'call', name: 'urlEncode', args: [part] };
  });
  return { op: 'template', args };
}

/** The row's only page. */
export const S: Selectable<Node> = selectable({ op: 'S' });
/** The element or value that `flatten`, `flatSelect`, `join` or `explore` is at. */
export const A: Selectable<Node> = selectable({ op: 'A' });
export const allPages: Selectable<Node[]> = selectable({ op: 'pages' });

/** The row's pages that have this alias. */
export function page(alias: string): Selectable<Node[]> {
  return selectable({ op: 'page', name: alias });
}

export function column<T extends Json = Json>(name: string): Expr<T> {
  return build({ op: 'column', name });
}

/** A value from the environment, for an action. The plan holds only its name. */
export function secret(name: string): Typed<string> {
  return build({ op: 'secret', name });
}

/** Interpolates expressions: template`${column('shop')}/item/${A.attr('data-id')}`. */
export function template(strings: TemplateStringsArray, ...parts: unknown[]): Expr<string> {
  const args = strings.flatMap((value, index): Expression[] => [
    ...(value ? [{ op: 'value' as const, value }] : []),
    ...(index < parts.length ? [expressionOf(parts[index], false)] : []),
  ]);
  return build({ op: 'template', args });
}

/** A filter for actions that export a page. */
export const mustHaveTitle: Expr<boolean> = S('title').text.length.gt(0);

/** A function for expressions. It gets and gives JSON values; an element arrives as its text. */
export function defineFunction<Args extends unknown[], Result extends Json>(
  name: string,
  code: (...args: Args) => Result | undefined,
): (...args: { [I in keyof Args]: Args[I] | Typed<unknown> }) => Expr<NonNullable<Result>> {
  const mark = { [DEFINITION]: { kind: 'function', name, code: code as never } satisfies Definition };
  const call = (...args: unknown[]): Expr<NonNullable<Result>> =>
    build({ op: 'custom', name, args: args.map((arg) => expressionOf(arg, false)), ...mark });
  return Object.assign(call, mark);
}
