import { normalizeUrl, withoutRoute } from '../../web/urls.ts';
import { ActionError } from '../plan/errors.ts';
import type { Extensions } from '../plan/extensions.ts';
import type { Action, Expression } from '../plan/plan.ts';
import {
  actionsIn,
  literalOf,
  PAGE_PARAMETERS,
  parametersOf,
  ROW_PARAMETERS,
  readsPages,
} from '../plan/plan-walks.ts';
import { toJson, toText } from '../values/values.ts';
import { evaluate, type Scope } from './evaluation.ts';

const WITHOUT_BROWSER = new Set(['wget', 'submitForm', 'delay', 'assert', 'paginate', 'loop', 'try', 'if']);
const EXPORTING = new Set(['wget', 'submitForm', 'snapshot', 'screenshot', 'paginate']);

export interface Interpolation {
  scope: Scope;
  isCrawled(expression: Expression): boolean;
  /** What a relative URL is relative to. */
  base?: string;
  /** Throws for a URL from a page that must not be followed. */
  check?(url: string): void;
}

export function needsBrowser(chain: readonly Action[], { actions }: Extensions): boolean {
  return actionsIn(chain).some((action) =>
    action.action === 'custom' ? actions.get(action.name)?.browser : !WITHOUT_BROWSER.has(action.action),
  );
}

/** Throws for a URL, or the start of one, that the action cannot get. */
export function checkScheme(action: 'wget' | 'visit', url: string, isWhole: boolean): void {
  const scheme = /^\s*([a-z][a-z\d+-]*):(?!\d)/i.exec(url)?.[1]?.toLowerCase();
  const known = action === 'wget' ? ['http', 'https', 'ftp', 'file', 's3', 's3n'] : ['http', 'https'];
  if (scheme === 'hdfs')
    throw new ActionError('permanent', 'hdfs is not supported; copy the files to S3 or to a folder');
  if (scheme ? known.includes(scheme) : !isWhole) return;
  const shown = JSON.stringify(url.slice(0, 100));
  throw new ActionError(
    'permanent',
    `${action} needs a URL that starts with ${known.map((each) => `${each}:`).join(', ')} and got ${shown}`,
  );
}

/** Adds what a chain leaves unsaid: the snapshot at its end, and that a form's own page is no result. */
export function completed(chain: readonly Action[], extensions: Extensions): Action[] {
  const unkept = (actions: readonly Action[]): Action[] =>
    actions.map((action, index) => {
      if ('actions' in action) return { ...action, actions: unkept(action.actions) };
      const isForm =
        actions.slice(index + 1).find((next) => next.action !== 'delay' && next.action !== 'assert')
          ?.action === 'submitForm';
      const isFetch = action.action === 'wget' || action.action === 'submitForm';
      return isFetch && isForm && !action.alias ? { keep: false, ...action } : action;
    });
  const whole = unkept(chain);
  const exports = actionsIn(whole).some(
    (action) => EXPORTING.has(action.action) && !('keep' in action && action.keep === false),
  );
  if (exports || !needsBrowser(whole, extensions)) return whole;
  // Outside the try, the snapshot would stand beside its error page.
  const last = whole.at(-1);
  const snapshot: Action = { action: 'snapshot' };
  return last?.action === 'try'
    ? whole.with(-1, { ...last, actions: [...last.actions, snapshot] })
    : [...whole, snapshot];
}

/** The chain with the row's values in it. Gives nothing when a URL or a text is missing. */
export function interpolate(chain: readonly Action[], interpolation: Interpolation): Action[] | undefined {
  const actions = chain.map((action) => interpolateAction(action, interpolation));
  return actions.every((action) => action !== undefined) ? actions : undefined;
}

function interpolateAction(action: Action, interpolation: Interpolation): Action | undefined {
  const { scope } = interpolation;
  const filled: Record<string, unknown> = { ...action };
  for (const [key, expression] of parametersOf(action, PAGE_PARAMETERS))
    filled[key] = partly(expression, scope);
  for (const [key, expression] of parametersOf(action, ROW_PARAMETERS)) {
    const value =
      key === 'url' && 'url' in action ? urlOf(action, interpolation) : toJson(evaluate(expression, scope));
    if (value === null && (key === 'url' || key === 'text')) return undefined;
    filled[key] = { op: 'value', value };
  }
  for (const key of ['actions', 'otherwise']) {
    if (!(key in filled)) continue;
    filled[key] = interpolate(filled[key] as Action[], interpolation);
    if (!filled[key]) return undefined;
  }
  return filled as Action;
}

/** Fills in all but the chain's own page. */
function partly(expression: Expression, scope: Scope): Expression {
  if (!readsPages(expression)) return { op: 'value', value: toJson(evaluate(expression, scope)) };
  return 'args' in expression
    ? { ...expression, args: expression.args.map((arg) => partly(arg, scope)) }
    : expression;
}

function urlOf(
  action: Action & { action: 'wget' | 'visit' },
  { scope, isCrawled, base, check }: Interpolation,
): string | null {
  const value = toJson(evaluate(action.url, scope));
  if (Array.isArray(value) && value.length > 1)
    throw new Error(`${action.action} got ${value.length} URLs; join over them`);
  const text = toText(Array.isArray(value) ? value[0] : value).trim();
  if (text === '') return null;
  if (!isCrawled(action.url)) return canonical(text, action);
  const url = URL.parse(text, base && URL.canParse(base) ? base : undefined);
  if (url && (action.action === 'wget' ? /^(https?|ftp):$/ : /^https?:$/).test(url.protocol)) {
    check?.(url.href);
    return canonical(url.href, action);
  }
  // Links such as mailto: and javascript: lead to no page, and that is no news.
  if (!url || !/^(file|s3n?|hdfs):$/.test(url.protocol)) return null;
  throw new ActionError('refused', `a URL that comes from a page may not start with ${url.protocol}`);
}

/** A browser needs the fragment, and credentials stay with their URL. */
function canonical(url: string, { action }: Action): string {
  const parsed = URL.parse(url);
  if (parsed?.username) return url;
  const normal = normalizeUrl(url);
  return normal ? withoutRoute(normal) + (action === 'visit' ? (parsed?.hash ?? '') : '') : url;
}

/** The URL of a chain that only gets one page, which is then the same page however it is asked for. */
export function plainUrlOf(chain: readonly Action[]): string | undefined {
  const [first, ...rest] = actionsIn(chain).filter(
    ({ action }) => !['try', 'delay', 'snapshot', 'assert', 'waitFor'].includes(action),
  );
  if (!first || !('url' in first) || rest.length > 0) return undefined;
  const hasContent = first.action === 'wget' && (first.form ?? first.json ?? first.body ?? first.method);
  return hasContent ? undefined : toText(literalOf(first.url));
}
