import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { InputError } from '../../errors.ts';
import { MissingObjectError } from '../../storage/interfaces.ts';
import { type Metrics, noMetrics, type QueryHost } from '../actions/host.ts';
import { type PolitenessRules, QueryClient } from '../actions/query-client.ts';
import { type Findings, noFindings, noteWarning, type QueryReport } from '../checks/findings.ts';
import { checkResult } from '../checks/result-check.ts';
import { columnOf } from '../functions/evaluation.ts';
import { PageStore } from '../io/page-store.ts';
import { Redaction } from '../io/redaction.ts';
import { type PartsState, PartWriter } from '../io/row-parts.ts';
import { Spill, SpillMap, type SpillQueue } from '../io/spill.ts';
import { assumedColumns, checkPlan } from '../language/plan-check.ts';
import type { Column } from '../plan/column-types.ts';
import { QueryError } from '../plan/errors.ts';
import { parsePlan, type QueryPlan, type Row } from '../plan/plan.ts';
import { columnsRead, turnsPages } from '../plan/plan-walks.ts';
import { noteRows } from '../plan/profile.ts';
import { ChainService } from './chain-service.ts';
import { Pipeline, type PipelineState } from './pipeline.ts';
import { BATCH } from './row-stages.ts';
import { CHECKPOINT_MS, readSource } from './source-reading.ts';
import type { WorkRow } from './stage.ts';

const CHECKPOINT = 'checkpoint';
const CHECKPOINT_VERSION = 1;
const HOUR_MS = 3_600_000;

export interface QueryResult {
  kind: 'done';
  rows: number;
  columns: Column[];
  metrics: Metrics;
  report: QueryReport;
}

/** A slice that has not `progressed` moved no row: a chain outlasts it. */
export type SliceOutcome = QueryResult | { kind: 'paused'; progressed: boolean };

/** `start` comes first, with the number of output parts that earlier slices committed. */
export type SliceEvent =
  | { kind: 'start'; columns: string[]; parts: number; metrics: Metrics }
  | { kind: 'rows'; rows: Row[] }
  | SliceOutcome;

interface Checkpoint {
  version: typeof CHECKPOINT_VERSION;
  id: string;
  startedAt: number;
  /** The time that its slices have taken. */
  ranMs?: number;
  loginsLost?: number;
  /** The tokens of its logins, sealed as its cookies are. */
  tokens?: string;
  sourceColumns: string[];
  pipeline: PipelineState;
  journal: string[];
  paces: PolitenessRules['paces'];
  output: PartsState;
  metrics: Metrics;
  findings: Findings;
  result?: QueryResult;
}

/** Runs a plan from its last checkpoint, until it is done or the host's signal asks for a pause. */
export async function runPlan(plan: QueryPlan, host: QueryHost): Promise<SliceOutcome> {
  let last: SliceEvent | undefined;
  for await (const event of runSlice(plan, host)) last = event;
  return last as SliceOutcome;
}

/** Like `runPlan`, and gives the rows as they come. */
export async function* runSlice(given: QueryPlan, place: QueryHost): AsyncGenerator<SliceEvent> {
  const plan = parsePlan(given);
  const redaction = new Redaction(plan, place);
  const spill = new Spill(place.work, redaction);
  const state =
    (await resumable(await lastCheckpoint(spill, redaction), plan, place)) ??
    (await firstCheckpoint(plan, place, spill, redaction));
  if (!state) return yield { kind: 'paused', progressed: true };
  const { findings } = state;
  const host: QueryHost = {
    ...place,
    notify(message: string): void {
      noteWarning(findings, redaction.hide(message));
      place.notify?.(redaction.hide(message));
    },
  };
  const { shapes, columns } = checkPlan(plan, state.sourceColumns, host);
  const { metrics } = state;
  yield { kind: 'start', columns, parts: state.output.parts, metrics };
  if (state.result) return yield state.result;

  const { settings } = plan;
  const client = new QueryClient({ ...host.network, ...host.access }, host.clock, { paces: state.paces });
  const store = new PageStore(host, settings, redaction, state);
  const memory = await SpillMap.open(spill, state.journal);
  const chains = new ChainService({
    host,
    client,
    store,
    redaction,
    memory,
    metrics,
    findings,
    retries: settings.retries,
    turnsPages: turnsPages(plan),
    run: state,
  });
  const alarm = new Alarm();
  const pipeline = new Pipeline(
    plan.clauses,
    shapes,
    {
      host,
      settings,
      store,
      chains,
      spill,
      memory,
      findings,
      readColumns: columnsRead(plan),
      wake: alarm.ring,
    },
    state.pipeline,
  );
  const writer = new PartWriter(host.output, columns, state.output);

  const resumedAt = host.clock.now();
  const checkpoint = async (): Promise<void> => {
    await writer.flush();
    const journal = await memory.save();
    await spill.put(CHECKPOINT, {
      ...state,
      ranMs: (state.ranMs ?? 0) + host.clock.now() - resumedAt,
      pipeline: pipeline.save(),
      journal,
      paces: client.paces(),
      tokens: redaction.sealTokens(redaction.sealingSecret),
    });
    await spill.deleteSpent();
  };

  host.signal?.addEventListener('abort', alarm.ring);
  try {
    let [progressed, isSaved, savedAt] = [false, true, performance.now()];
    while (!pipeline.isOver()) {
      if (host.signal?.aborted) {
        await checkpoint();
        return yield { kind: 'paused', progressed };
      }
      const hasMoved = await pipeline.advance();
      const rows = await takeRows(pipeline.output, columns);
      for (const row of rows) await writer.add(row);
      metrics.rows += rows.length;
      noteRows(findings, columns, rows);
      await memory.trim();
      if (rows.length > 0) yield { kind: 'rows', rows };
      const isMoving = hasMoved || rows.length > 0;
      progressed ||= isMoving;
      isSaved &&= !isMoving;
      if (!isSaved && performance.now() - savedAt >= CHECKPOINT_MS) {
        await checkpoint();
        [isSaved, savedAt] = [true, performance.now()];
      }
      await (isMoving ? nextTurn() : alarm.wait(CHECKPOINT_MS));
    }
    pipeline.finish();
    noteRows(findings, columns, []);
    await checkResult({ plan, findings, account: redaction.account, isLimited: pipeline.isLimited }, host);
    const report = reportOf(findings, redaction);
    const result: QueryResult = {
      kind: 'done',
      rows: metrics.rows,
      columns: await writer.finish(),
      metrics,
      report,
    };
    await spill.put(CHECKPOINT, { ...state, pipeline: { queues: [], stages: [] }, result });
    yield result;
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
    await checkpoint();
    // Rows hold a token as a value, so a new login cannot be given to them as its cookies can.
    const isStale = redaction.hasTokens && state.loginsLost !== undefined;
    throw new QueryError(redaction.hide(error.message), error.isResumable && !isStale);
  } finally {
    host.signal?.removeEventListener('abort', alarm.ring);
    await client.close();
    await chains.drain();
    memory.close();
  }
}

function reportOf(
  { matched: _matched, linked: _linked, gaps: _gaps, ...report }: Findings,
  redaction: Redaction,
): QueryReport {
  const conversions = report.conversions.map((each) => ({ ...each, example: redaction.hide(each.example) }));
  return { ...report, conversions };
}

async function lastCheckpoint(spill: Spill, redaction: Redaction): Promise<Checkpoint | undefined> {
  try {
    let state = await spill.get<Checkpoint>(CHECKPOINT);
    if (state.tokens) {
      redaction.learnSealed(state.tokens, redaction.sealingSecret);
      state = await spill.get<Checkpoint>(CHECKPOINT);
    }
    return state.version === CHECKPOINT_VERSION
      ? { ...state, findings: state.findings ?? noFindings() }
      : undefined;
  } catch (error) {
    if (error instanceof MissingObjectError) return undefined;
    throw error;
  }
}

/** A run may stand still for an hour, or for as long as it has run: its rows are then no older than twice their age. */
async function resumable(
  state: Checkpoint | undefined,
  plan: QueryPlan,
  host: QueryHost,
): Promise<Checkpoint | undefined> {
  if (!state || !host.dropsOldRuns) return state;
  const { startedAt, ranMs = 0 } = state;
  const stoodMs = host.clock.now() - startedAt - ranMs;
  if (stoodMs <= Math.max(HOUR_MS, ranMs, (plan.settings.cacheDays ?? 0) * 24 * HOUR_MS)) return state;
  const time = new Date(startedAt).toISOString().replace(/:\d\d\.\d+Z/, 'Z');
  host.notify?.(
    `starting again, since the rows of the unfinished run of ${time} are old; --resume takes up such a run`,
  );
  await host.work.delete([CHECKPOINT]);
  return undefined;
}

/** The source is read to its end first, so that its mistakes and its columns are known before any request. */
async function firstCheckpoint(
  plan: QueryPlan,
  host: QueryHost,
  spill: Spill,
  redaction: Redaction,
): Promise<Checkpoint | undefined> {
  const source = await readSource(plan, host, spill, redaction);
  if (!source) return undefined;
  const { queue, columns, mistake } = source;
  const state: Checkpoint = {
    version: CHECKPOINT_VERSION,
    id: randomUUID().slice(0, 8),
    startedAt: host.clock.now(),
    // A source with no rows may not say what columns it has, and then has whichever the plan reads.
    sourceColumns: columns.length === 0 && queue.length === 0 ? assumedColumns(plan, host) : columns,
    pipeline: { queues: [queue], stages: [] },
    journal: [],
    paces: [],
    output: { parts: 0, types: [] },
    metrics: noMetrics(),
    findings: noFindings(queue.length),
  };
  checkPlan(plan, state.sourceColumns, host);
  if (mistake) throw new InputError(mistake);
  await spill.put(CHECKPOINT, state);
  return state;
}

async function takeRows(queue: SpillQueue<WorkRow>, columns: string[]): Promise<Row[]> {
  const rows: Row[] = [];
  while (queue.length > 0 && rows.length < BATCH) {
    const { values } = await queue.shift();
    rows.push(Object.fromEntries(columns.map((name) => [name, columnOf(values, name)])));
  }
  return rows;
}

/** A ring that comes while nobody waits is kept for the next wait. */
class Alarm {
  #hasRung = false;
  #wake: (() => void) | undefined;

  readonly ring = (): void => {
    this.#hasRung = true;
    this.#wake?.();
  };

  async wait(limitMs: number): Promise<void> {
    if (!this.#hasRung) {
      const { promise, resolve } = Promise.withResolvers<void>();
      const timer = setTimeout(resolve, limitMs);
      this.#wake = resolve;
      await promise;
      clearTimeout(timer);
    }
    this.#hasRung = false;
  }
}
