import { InputError } from '../../errors.ts';
import { type ActionCode, DEFINITION, type Definition } from '../plan/extensions.ts';
import type { Action, Json } from '../plan/plan.ts';
import { PAGE_PARAMETERS, ROW_PARAMETERS } from '../plan/plan-walks.ts';
import { expressionOf, mustHaveTitle, S, secret, urlExpressionOf } from './expression-builders.ts';
import type { Given, Typed } from './expression-types.ts';

/** Chains that run side by side, each with its own copy of the row's cookies. */
export interface Chains {
  readonly chains: Action[][];
}

/** An array is a sequence. */
export type Actions = Chains | readonly Actions[];

type Text = string | Typed<unknown>;
type Data = Json | Typed<unknown> | readonly Data[] | { [key: string]: Data };

interface Timed {
  /** Milliseconds; 60,000 by default. */
  timeout?: number;
}

interface Exporting extends Timed {
  alias?: string;
  /** Must hold of the page, which is `S`, or the action fails. */
  filter?: Typed<unknown>;
}

interface Requesting extends Exporting {
  /** False leaves the page out of the rows, as for a login. */
  keep?: boolean;
  /** False for a password that is no login, or a site on which a login is wrongly taken for lost. */
  login?: false;
}

interface Interacting extends Timed {
  /** Milliseconds to wait after the page has come to rest. */
  delay?: number;
  /** False goes on without waiting for the page to come to rest. */
  blocking?: boolean;
}

interface WgetOptions extends Requesting {
  /** GET by default, or POST with `form`, `json` or `body`. */
  method?: string;
  headers?: Record<string, Text>;
  form?: Record<string, Data>;
  json?: Data;
  body?: Text;
}

interface PaginateOptions extends Exporting, Interacting {
  /** Most pages; 500 by default. */
  limit?: number;
  /** Selects a page's results. A page without any is asked for again. */
  items?: string;
  /** The number of results that the first page states. A shortfall is reported. */
  total?: Typed<unknown>;
}

type OAuthKeys = Partial<Record<'consumerKey' | 'consumerSecret' | 'token' | 'tokenSecret', Text | null>>;

const EXPRESSION_KEYS: string[] = [...ROW_PARAMETERS, ...PAGE_PARAMETERS];

function single(action: Action['action'], parameters: object, options: object = {}): Chains {
  const given = Object.entries({ ...options, ...parameters }).filter(([, value]) => value !== undefined);
  const entries = given.map(([key, value]) => {
    if (!EXPRESSION_KEYS.includes(key)) return [key, value];
    return [key, key === 'url' ? urlExpressionOf(value) : expressionOf(value)];
  });
  return { chains: [[{ action, ...Object.fromEntries(entries) }]] };
}

export function chainsOf(actions: Actions): Action[][] {
  if (Array.isArray(actions)) return cross(...actions).chains;
  if (Array.isArray((actions as Chains | undefined)?.chains)) return (actions as Chains).chains;
  throw new InputError('expected an action such as wget(url), or an array of actions');
}

function onlyChain(actions: Actions, within: string): Action[] {
  const [chain = [], ...more] = chainsOf(actions);
  if (more.length > 0) throw new InputError(`${within} takes one chain; put parallel() around it instead`);
  return chain;
}

export function parallel(...branches: Actions[]): Chains {
  return { chains: branches.flatMap(chainsOf) };
}

/** Every chain of the first, followed by every chain of the next. */
export function cross(...factors: Actions[]): Chains {
  const product = (heads: Action[][], tails: Action[][]): Action[][] =>
    heads.flatMap((head) => tails.map((tail) => [...head, ...tail]));
  return { chains: factors.map(chainsOf).reduce(product, [[]]) };
}

/** Gets a document by http, https, ftp, file, s3 or s3n. */
export function wget(url: Text, options?: WgetOptions): Chains {
  return single('wget', { url }, options);
}

/** Signs requests with OAuth 1.0a. The keys are the secrets OAUTH_CONSUMER_KEY and so on, unless given. */
export function oauthSign(request: Chains, keys: OAuthKeys = {}): Chains {
  const oauth = expressionOf({
    consumerKey: secret('OAUTH_CONSUMER_KEY'),
    consumerSecret: secret('OAUTH_CONSUMER_SECRET'),
    token: keys.consumerKey ? null : secret('OAUTH_TOKEN'),
    tokenSecret: keys.consumerKey ? null : secret('OAUTH_TOKEN_SECRET'),
    ...keys,
  });
  const sign = (action: Action): Action => {
    if (action.action !== 'wget') throw new InputError(`oauthSign signs wget, not ${action.action}`);
    return { ...action, oauth };
  };
  return { chains: chainsOf(request).map((chain) => chain.map(sign)) };
}

/** Fills and sends a form of the chain's current page over plain HTTP. */
export function submitForm(
  selector: string,
  fields: Record<string, Data> = {},
  options?: Requesting & { button?: string },
): Chains {
  return single('submitForm', { selector, fields }, options);
}

export function delay(milliseconds = 1000): Chains {
  return randomDelay(milliseconds, milliseconds);
}

export function randomDelay(min = 0, max = min + 1000): Chains {
  return single('delay', { min, max });
}

export function visit(url: Text, options?: Interacting): Chains {
  return single('visit', { url }, options);
}

export function snapshot(options?: Exporting): Chains {
  return single('snapshot', {}, options);
}

export function screenshot(options?: Exporting): Chains {
  return single('screenshot', {}, options);
}

/** Fails unless the filter holds of the current page. A string is a selector that must match. */
export function assert(filter: Text = mustHaveTitle, options?: Timed): Chains {
  return single('assert', { filter: conditionOf(filter) }, options);
}

function conditionOf(condition: Text): Typed<unknown> {
  return typeof condition === 'string' ? S(condition).exists : condition;
}

export function click(selector: string, options?: Interacting): Chains {
  return single('click', { selector }, options);
}

/** Clicks the first match that this chain has not clicked yet. */
export function clickNext(selector: string, options?: Interacting): Chains {
  return single('clickNext', { selector }, options);
}

export function submit(selector: string, options?: Interacting): Chains {
  return single('submit', { selector }, options);
}

export function textInput(selector: string, text: Text, options?: Interacting): Chains {
  return single('textInput', { selector, text }, options);
}

/** Chooses the option with this value, or else with this label. */
export function dropDownSelect(selector: string, text: Text, options?: Interacting): Chains {
  return single('dropDownSelect', { selector, text }, options);
}

/** Runs a script, which sees `element` and `args`. It is never interpolated: pass a row's values in `args`. */
export function exeScript(
  script: string,
  options?: Interacting & { selector?: string; args?: Data },
): Chains {
  return single('exeScript', { script }, options);
}

/** Drags the handle to a percentage, from 0 to 100, of the track. */
export function dragSlider(
  selector: string,
  percentage: number,
  handle = selector,
  options?: Interacting,
): Chains {
  return single('dragSlider', { selector, percentage, handle }, options);
}

export function waitFor(selector: string, options?: Timed): Chains {
  return single('waitFor', { selector }, options);
}

/** Repeats until the first error, or `limit` times (500), and keeps the pages. */
export function loop(actions: Actions, options?: { limit?: number }): Chains {
  return single('loop', { actions: onlyChain(actions, 'loop') }, options);
}

/** Gives an error page when the actions still fail after `retries` (3) more tries. */
export function try_(actions: Actions, options?: { retries?: number; cacheError?: boolean }): Chains {
  return parallel(...chainsOf(actions).map((chain) => single('try', { actions: chain }, options)));
}

/** The condition is about the chain's current page. A string is a selector that must match. */
export function if_(condition: Text, ifTrue: Actions, ifFalse: Actions = []): Chains {
  const branches = { actions: onlyChain(ifTrue, 'if_'), otherwise: onlyChain(ifFalse, 'if_') };
  return single('if', { condition: conditionOf(condition), ...branches });
}

/**
 * Keeps the current page, turns to the next, and so on. After `wget` or `submitForm` it needs no browser.
 * Without a selector it follows the `Link` header, or else `:next-page`, or in JSON the field `next`.
 */
export function paginate(next?: string | PaginateOptions, options?: PaginateOptions): Chains {
  return typeof next === 'object'
    ? single('paginate', {}, next)
    : single('paginate', { selector: next }, options);
}

/** Clicks until the element is gone or adds nothing, or `limit` times (500). */
export function loadMore(selector: string, options?: Interacting & { limit?: number }): Chains {
  return single('loadMore', { selector }, options);
}

/** An action of the user's own. What its code returns is exported as pages. */
export function defineAction<Args extends Json[]>(
  name: string,
  code: ActionCode<Args>,
  { browser = false, ...options }: Exporting & { browser?: boolean } = {},
): (...args: { [I in keyof Args]: Given<Args[I]> }) => Chains {
  const mark = { [DEFINITION]: { kind: 'action', name, browser, code: code as never } satisfies Definition };
  const call = (...args: unknown[]): Chains => ({
    chains: single('custom', { name, args }, options).chains.map((chain) =>
      chain.map((action) => ({ ...action, ...mark })),
    ),
  });
  return Object.assign(call, mark);
}
