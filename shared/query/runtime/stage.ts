import { messageOf } from '../../errors.ts';
import type { QueryHost } from '../actions/host.ts';
import { type Findings, noteConversion } from '../checks/findings.ts';
import { evaluate, type Scope } from '../functions/evaluation.ts';
import type { PageStore } from '../io/page-store.ts';
import type { Spill, SpillMap, SpillQueue } from '../io/spill.ts';
import { ActionError } from '../plan/errors.ts';
import type { Expression, Row } from '../plan/plan.ts';
import { partsOf, readsPages } from '../plan/plan-walks.ts';
import type { QuerySettings } from '../plan/settings.ts';
import { JsonNode } from '../values/json-node.ts';
import { elementOf, MarkupNode } from '../values/markup-node.ts';
import { RecordNode } from '../values/record-node.ts';
import type { PageRef, Pivot, Value } from '../values/values.ts';
import type { ChainService } from './chain-service.ts';

/** A row on its way through the clauses. It is JSON, so that it can spill. */
export interface WorkRow {
  values: Row;
  pages: PageRef[];
  pivot?: Pivot;
  origins?: Scope['origins'];
  /** The ID of the cookies that its next chain starts with. */
  jar?: string;
}

export type RowQueue = SpillQueue<WorkRow>;

/** What the stages of one slice share, and the clause that a stage belongs to. */
export interface RunContext {
  /** `mayLogIn` holds if this clause or a later one may. */
  clause: { index: number; label: string; mayLogIn: boolean };
  findings: Findings;
  /** The columns that later expressions read, whose origins are worth keeping. */
  readColumns: ReadonlySet<string>;
  host: QueryHost;
  settings: QuerySettings;
  store: PageStore;
  chains: ChainService;
  spill: Spill;
  memory: SpillMap;
  /** Tells the runner that a stage may be able to go on. */
  wake(): void;
}

/** One step of the pipeline. It keeps the rows' order, and never waits for the network. */
export interface ClauseRunner {
  /** Takes rows while the output is shorter than `room`, and says whether anything moved. An `ActionError` loses no row. */
  advance(input: RowQueue, output: RowQueue, room: number): Promise<boolean>;
  /** Whether it holds rows that it has taken and not passed on. */
  readonly isBusy?: boolean;
  /** The rows that it will still let through. */
  readonly remaining?: number;
  /** Whether its errors come from requests, which may go better another time. */
  readonly fetches?: boolean;
  /** Called once all rows have passed. */
  finish?(): void;
  /** What the next slice needs, as JSON. */
  save?(): unknown;
}

/** Loads the pages that the expressions read, and no others. */
export function scopeLoader(expressions: Expression[], run: RunContext): (row: WorkRow) => Promise<Scope> {
  const usesPages = expressions.some(readsPages);
  const usesPivot = expressions.flatMap(partsOf).some(({ op }) => op === 'A');
  const { host, store } = run;
  const secret = (name: string): string | undefined => host.secret(name);
  const { locale } = run.settings;
  const onFailure = (name: string, text: string): void =>
    noteConversion(run.findings, run.clause.label, name, text);
  return async (row) => {
    const pages: Scope['pages'] = [];
    if (usesPages) for (const ref of row.pages) pages.push({ alias: ref.alias, node: await store.node(ref) });
    const pivot = usesPivot && row.pivot ? await pivotValue(row.pivot, store) : null;
    return {
      values: row.values,
      pages,
      pivot,
      extensions: host.extensions,
      secret,
      locale,
      origins: row.origins,
      onFailure,
    };
  };
}

async function pivotValue(pivot: Pivot, store: PageStore): Promise<Value> {
  if ('value' in pivot) {
    const { value, uri, page: ref } = pivot;
    return uri ? new JsonNode(value, { uri, ref, base: ref && (await store.baseOf(ref)) }) : value;
  }
  if ('html' in pivot) return elementOf(pivot.html, pivot.uri, pivot.language);
  const root = await store.node(pivot.page);
  if (!(root instanceof MarkupNode)) return root;
  const node = root.markup.nodeAt(pivot.node);
  return pivot.record === undefined ? node : new RecordNode(node, pivot.record);
}

/** What pure code throws is the query's own fault, unlike what a store throws. */
export function blamingQuery<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof ActionError ? error : new ActionError('permanent', messageOf(error));
  }
}

export function valueIn(scope: Scope, expression: Expression): Value {
  return blamingQuery(() => evaluate(expression, scope));
}
