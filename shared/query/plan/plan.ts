import { labelToName } from '@exodus/bytes/encoding.js';
import { z } from 'zod';
import { InputError } from '../../errors.ts';
import { type QuerySettings, querySettings } from './settings.ts';

export const PLAN_VERSION = 1;

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };
export type Row = Record<string, Json>;

export type Expression =
  | { op: 'value'; value: Json }
  | { op: 'S' | 'A' | 'pages' }
  | { op: 'column' | 'page' | 'secret'; name: string }
  | { op: 'template' | 'list'; args: Expression[] }
  | { op: 'object'; names: string[]; args: Expression[] }
  | { op: 'call' | 'custom'; name: string; args: Expression[] };

const name = z
  .string()
  .min(1)
  .refine((text) => text !== '__proto__', 'this name is reserved');
const count = z.int().min(0);
const milliseconds = count.max(600_000);
const selector = z.string().min(1);

const expression: z.ZodType<Expression> = z.lazy(() =>
  z.discriminatedUnion('op', [
    z.strictObject({ op: z.literal('value'), value: z.json() }),
    z.strictObject({ op: z.enum(['S', 'A', 'pages']) }),
    z.strictObject({ op: z.enum(['column', 'page', 'secret']), name }),
    z.strictObject({ op: z.enum(['template', 'list']), args: z.array(expression) }),
    z.strictObject({ op: z.literal('object'), names: z.array(z.string()), args: z.array(expression) }),
    z.strictObject({ op: z.enum(['call', 'custom']), name, args: z.array(expression) }),
  ]),
);

const timed = { timeout: milliseconds.min(1).optional() };
const exported = { ...timed, alias: name.optional(), filter: expression.optional() };
const requested = { ...exported, keep: z.boolean().optional(), login: z.literal(false).optional() };
const interacting = { ...timed, delay: milliseconds.optional(), blocking: z.boolean().optional() };

const simpleAction = z.discriminatedUnion('action', [
  z.strictObject({
    action: z.literal('wget'),
    url: expression,
    method: z
      .string()
      .regex(/^[a-z]+$/i)
      .optional(),
    headers: expression.optional(),
    form: expression.optional(),
    json: expression.optional(),
    body: expression.optional(),
    oauth: expression.optional(),
    ...requested,
  }),
  z.strictObject({
    action: z.literal('submitForm'),
    selector,
    fields: expression,
    button: selector.optional(),
    ...requested,
  }),
  z.strictObject({ action: z.literal('delay'), min: milliseconds, max: milliseconds }),
  z.strictObject({ action: z.literal('visit'), url: expression, ...interacting }),
  z.strictObject({ action: z.enum(['snapshot', 'screenshot']), ...exported }),
  z.strictObject({ action: z.literal('assert'), filter: expression, ...timed }),
  z.strictObject({ action: z.enum(['click', 'clickNext', 'submit', 'waitFor']), selector, ...interacting }),
  z.strictObject({
    action: z.enum(['textInput', 'dropDownSelect']),
    selector,
    text: expression,
    ...interacting,
  }),
  z.strictObject({
    action: z.literal('exeScript'),
    script: z.string(),
    selector: selector.optional(),
    args: expression.optional(),
    ...interacting,
  }),
  z.strictObject({
    action: z.literal('dragSlider'),
    selector,
    percentage: z.number().min(0).max(100),
    handle: selector,
    ...interacting,
  }),
  z.strictObject({
    action: z.literal('paginate'),
    selector: selector.optional(),
    limit: count.min(1).optional(),
    items: selector.optional(),
    total: expression.optional(),
    ...exported,
    ...interacting,
  }),
  z.strictObject({ action: z.literal('loadMore'), selector, limit: count.optional(), ...interacting }),
  z.strictObject({ action: z.literal('custom'), name, args: expression, ...exported }),
]);

export type Action =
  | z.output<typeof simpleAction>
  | { action: 'loop'; actions: Action[]; limit?: number }
  | { action: 'try'; actions: Action[]; retries?: number; cacheError?: boolean }
  | { action: 'if'; condition: Expression; actions: Action[]; otherwise: Action[] };

export type ActionOf<Name extends Action['action']> = Action & { action: Name };

const chain: z.ZodType<Action[]> = z.lazy(() =>
  z.array(
    z.discriminatedUnion('action', [
      simpleAction,
      z.strictObject({ action: z.literal('loop'), actions: chain, limit: count.optional() }),
      z.strictObject({
        action: z.literal('try'),
        actions: chain,
        retries: count.max(20).optional(),
        cacheError: z.boolean().optional(),
      }),
      z.strictObject({ action: z.literal('if'), condition: expression, actions: chain, otherwise: chain }),
    ]),
  ),
);

const joinType = z.enum(['inner', 'leftOuter', 'replace', 'append', 'merge']).optional();
const flattening = {
  over: expression,
  joinType,
  as: name.optional(),
  ordinalKey: name.optional(),
  maxOrdinal: count.optional(),
};
const fetching = {
  chains: z.array(chain).min(1),
  joinType,
  flattenPages: z.boolean().optional(),
  flattenPagesPattern: z.string().optional(),
  flattenPagesOrdinalKey: name.optional(),
  numPartitions: count.min(1).max(256).optional(),
  optimizer: z.enum(['wide', 'narrow']).optional(),
};
const selecting = { columns: z.record(name, expression), existing: z.enum(['replace', 'append']).optional() };

const clause = z.discriminatedUnion('clause', [
  z.strictObject({ clause: z.literal('fetch'), ...fetching }),
  z.strictObject({ clause: z.literal('select'), ...selecting }),
  z.strictObject({ clause: z.literal('remove'), names: z.array(name) }),
  z.strictObject({ clause: z.literal('flatten'), ...flattening }),
  z.strictObject({ clause: z.literal('flatSelect'), ...flattening, ...selecting }),
  z.strictObject({ clause: z.literal('join'), ...flattening, ...fetching }),
  z
    .strictObject({
      clause: z.literal('explore'),
      ...flattening,
      ...fetching,
      depthKey: name.optional(),
      maxDepth: count.optional(),
    })
    .omit({ as: true, flattenPages: true, flattenPagesPattern: true, flattenPagesOrdinalKey: true }),
  z.strictObject({ clause: z.literal('filter'), condition: expression }),
  z.strictObject({ clause: z.literal('distinctBy'), keys: z.array(expression).min(1) }),
  z.strictObject({
    clause: z.literal('expect'),
    required: z.array(name).optional(),
    minRows: count.optional(),
    unique: z.array(name).min(1).optional(),
  }),
  z.strictObject({ clause: z.literal('limit'), count }),
  z.strictObject({ clause: z.literal('savePages'), name: expression.optional(), pathKey: name.optional() }),
]);

const source = z.discriminatedUnion('source', [
  z.strictObject({ source: z.literal('rows'), rows: z.array(z.record(name, z.json())) }),
  z.strictObject({
    source: z.literal('csv'),
    location: z.string().min(1),
    separator: z.string().min(1).optional(),
    columns: z.array(name).min(1).optional(),
    encoding: z
      .string()
      .refine(labelToName, 'expected an encoding such as windows-1252 or shift_jis')
      .optional(),
    everyRow: z.boolean().optional(),
  }),
  z.strictObject({ source: z.literal('jsonl'), location: z.string().min(1) }),
  z.strictObject({ source: z.literal('sql'), collection: z.string().min(1), query: z.string().min(1) }),
  z.strictObject({
    source: z.literal('collection'),
    collection: z.string().min(1),
    where: z.string().min(1).optional(),
  }),
]);

const planSchema = z.strictObject({
  version: z.literal(PLAN_VERSION, `expected ${PLAN_VERSION}, the only version that this Sitefold reads`),
  from: source,
  clauses: z.array(clause).max(1000),
  settings: querySettings.prefault({}),
});

export type Source = z.output<typeof source>;
export type Clause = z.output<typeof clause>;
export type ClauseOf<Name extends Clause['clause']> = Clause & { clause: Name };

/** A whole query, as JSON. */
export interface QueryPlan {
  version: typeof PLAN_VERSION;
  from: Source;
  clauses: Clause[];
  settings: Partial<QuerySettings>;
}

export function clauseLabel(index: number, kind: unknown): string {
  return `clause ${index + 1} (${kind})`;
}

/** Checks a plan's shape and fills in its settings. `checkPlan` checks its sense. */
export function parsePlan(json: unknown): QueryPlan & { settings: QuerySettings } {
  const result = planSchema.safeParse(json);
  if (result.success) return result.data;
  const problems = result.error.issues.slice(0, 10).map(({ path, message }) => {
    const [key, index, ...rest] = path;
    const isClause = key === 'clauses' && typeof index === 'number';
    const place = isClause ? clauseLabel(index, (json as QueryPlan).clauses[index]?.clause) : 'the plan';
    return [place, (isClause ? rest : path).join('.'), message].filter(Boolean).join(': ');
  });
  throw new InputError(problems.join('; '));
}
