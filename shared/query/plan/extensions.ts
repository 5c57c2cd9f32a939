import type { Page as BrowserPage } from 'puppeteer-core';
import { InputError } from '../../errors.ts';
import type { Json } from './plan.ts';

/** What a user's action can do. */
export interface ActionContext {
  /** A guarded, paced HTTP request with the chain's cookies. Redirects are followed. */
  fetch(
    url: string,
    init?: { method?: string; headers?: Record<string, string>; body?: string | Uint8Array },
  ): Promise<{ uri: string; status: number; contentType?: string; body: Uint8Array }>;
  /** The chain's tab, for an action defined with `browser: true`. */
  readonly tab: BrowserPage;
  /** Aborts when the action's time is up. */
  signal: AbortSignal;
}

export interface ActionOutput {
  body: string | Uint8Array;
  uri?: string;
  contentType?: string;
}

export type ActionCode<Args extends Json[] = never[]> = (
  context: ActionContext,
  ...args: Args
  // biome-ignore lint/suspicious/noConfusingVoidType: an action that exports no page returns nothing
) => Promise<ActionOutput | ActionOutput[] | undefined | void>;

export type Definition =
  | { kind: 'function'; name: string; code: (...args: never[]) => unknown }
  | { kind: 'action'; name: string; browser: boolean; code: ActionCode };

export interface Extensions {
  functions: Map<string, (...args: never[]) => unknown>;
  actions: Map<string, { browser: boolean; code: ActionCode }>;
}

/** Marks what `defineFunction` and `defineAction` make, and the parts of a plan that use it. JSON drops it. */
export const DEFINITION: unique symbol = Symbol.for('sitefold.query.definition');

/** The functions and actions that a module exports, or that a plan made in this process uses. */
export function extensionsOf(...holders: unknown[]): Extensions {
  const definitions = new Set<Definition>();
  const seen = new Set<unknown>(holders);
  for (const holder of seen) {
    if (Object(holder) !== holder) continue;
    const definition = (holder as { [DEFINITION]?: Definition })[DEFINITION];
    if (definition) definitions.add(definition);
    for (const value of Object.values(holder as object)) if (Object(value) === value) seen.add(value);
  }
  const extensions: Extensions = { functions: new Map(), actions: new Map() };
  for (const definition of definitions) {
    const { kind, name } = definition;
    if (extensions[`${kind}s`].has(name)) throw new InputError(`Two ${kind}s are named ${name}.`);
    if (kind === 'function') extensions.functions.set(name, definition.code);
    else extensions.actions.set(name, definition);
  }
  return extensions;
}
