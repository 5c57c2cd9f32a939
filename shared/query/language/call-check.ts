import { html } from 'parse5';
import { messageOf } from '../../errors.ts';
import { BUILTINS } from '../functions/functions.ts';
import type { Expression } from '../plan/plan.ts';
import { literalOf, partsOf } from '../plan/plan-walks.ts';
import { checkJsonPath, isDottedPath, isJsonPath } from '../values/json-paths.ts';
import { checkSelector } from '../values/markup-node.ts';

export function checkCall({ name, args }: { name: string; args: Expression[] }): void {
  const builtin = Object.hasOwn(BUILTINS, name) ? BUILTINS[name] : undefined;
  if (!builtin) throw new Error(`there is no function ${name}`);
  const [least, most] = builtin.arity === 'property' ? [0, 0] : builtin.arity;
  const [subject, first, flags] = args;
  if (args.length - 1 < least || args.length - 1 > most)
    throw new Error(`${name} has the wrong number of arguments`);
  if (
    builtin.traverses &&
    subject?.op === 'call' &&
    BUILTINS[subject.name]?.givesNodes !== true &&
    !/^(text|href|src)s?$/.test(name)
  ) {
    throw new Error(
      `${name} needs an element, and ${subject.name} gives a plain value; see parseHtml() and parseJson()`,
    );
  }
  builtin.check?.(...args.slice(1).map((arg) => (arg.op === 'value' ? String(arg.value) : undefined)));
  const literal = literalOf(first);
  if (typeof literal !== 'string') return;
  if (builtin.takes === 'selector') checkSelection(literal, true);
  if (builtin.takes === 'pattern') new RegExp(literal, String(literalOf(flags) ?? ''));
}

/** JavaScript works out `column('n') === 'x'` as the query is built, and gives false. */
export function checkCondition(condition: Expression): void {
  const isConstant = partsOf(condition).every(({ op }) => /^(value|list|object|template|call)$/.test(op));
  if (isConstant)
    throw new Error(
      'the condition is the same for every row; write .eq(), .ne() and .not() for ===, !== and !',
    );
}

export function checkSelection(selector: string, mayBeField: boolean): void {
  if (mayBeField && isJsonPath(selector)) checkJsonPath(selector);
  else checkFieldOrSelector(selector, mayBeField);
}

function checkFieldOrSelector(selector: string, mayBeField: boolean): void {
  try {
    checkSelector(selector);
  } catch (error) {
    if (!mayBeField || !looksLikeField(selector))
      throw new Error(`${selector} is no selector: ${messageOf(error)}`);
  }
}

/** Names such as @type, dc:title and items[0] are JSON's and "Price (EUR)" a table's, where a:frist is a slip. */
function looksLikeField(selector: string): boolean {
  if (isDottedPath(selector) && !selector.includes(':')) return true;
  const name = selector.replace(/(?<!:[\w-]*)\([^()]*\)| \[[^[\]]*\]|: /g, '');
  if (!/^(?:[\p{L}\p{N}\p{Sc}@_%±+][^[\]()]*|#)$/u.test(name) || /[:,>]\s*$/.test(name)) return false;
  const [prefix = '', ...rest] = name.split(':');
  return rest.length === 0 || (!/[ .#>]/.test(prefix) && html.getTagID(prefix) === html.TAG_ID.UNKNOWN);
}
