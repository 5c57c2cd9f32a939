import { html } from 'parse5';
import { messageOf } from '../../errors.ts';
import type { Expression } from '../plan/plan.ts';
import { literalOf } from '../plan/plan-walks.ts';
import { BUILTINS } from '../values/functions.ts';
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
    throw new Error(`${name} needs an element, and ${subject.name} gives a plain value`);
  }
  const literal = literalOf(first);
  if (typeof literal !== 'string') return;
  if (builtin.takes === 'selector') checkSelection(literal, true);
  if (builtin.takes === 'pattern') new RegExp(literal, String(literalOf(flags) ?? ''));
}

export function checkSelection(selector: string, mayBeField: boolean): void {
  try {
    checkSelector(selector);
  } catch (error) {
    if (!mayBeField || !looksLikeField(selector))
      throw new Error(`${selector} is no selector: ${messageOf(error)}`);
  }
}

/** Names such as @type and dc:title are JSON's, where a:frist is a slip. */
function looksLikeField(selector: string): boolean {
  if (!/^[\p{L}\p{N}@$_][^[\]()]*$/u.test(selector) || /[:,>]\s*$/.test(selector)) return false;
  const [prefix = '', ...rest] = selector.split(':');
  return rest.length === 0 || (!/[ .#>]/.test(prefix) && html.getTagID(prefix) === html.TAG_ID.UNKNOWN);
}
