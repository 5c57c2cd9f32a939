import { setTimeout } from 'node:timers/promises';
import {
  AthenaClient,
  type ColumnInfo,
  GetQueryExecutionCommand,
  GetQueryResultsCommand,
  type QueryExecution,
  type Row,
  StartQueryExecutionCommand,
  StopQueryExecutionCommand,
} from '@aws-sdk/client-athena';
import { InputError, messageOf } from '../../errors.ts';
import { clientOptions } from './clients.ts';
import type { Resources } from './resources.ts';

export interface AthenaResult {
  columns: string[];
  /** Fetched a page at a time. Lists and structs are text, as Athena prints them. */
  rows: AsyncIterable<Record<string, unknown>>;
}

/** Where a page of a finished query's result begins. It can be stored. */
export interface ResultPlace {
  id: string;
  token?: string;
  /** Only a SELECT repeats the column names as its first row. */
  isHeader?: boolean;
}

interface ResultPage {
  columns: string[];
  rows: Record<string, unknown>[];
  next?: ResultPlace;
}

interface Interruptions {
  signal?: AbortSignal;
  /** Called between polls. It throws when the query is not wanted any more. */
  checkWanted?: () => Promise<void>;
}

const USER_ERROR = 2;
const END_STATES = ['SUCCEEDED', 'FAILED', 'CANCELLED'];
const LONGEST_POLL_MS = 2000;

let shared: AthenaClient | undefined;

export function athena(): AthenaClient {
  // A page of large rows takes Athena a while.
  shared ??= new AthenaClient(clientOptions(60_000));
  return shared;
}

export async function queryAthena(
  resources: Resources,
  sql: string,
  signal?: AbortSignal,
): Promise<AthenaResult> {
  const first = await readResultPage(await runAthena(resources, sql, { signal }));
  async function* rows(): AsyncIterable<Record<string, unknown>> {
    for (
      let page: ResultPage | undefined = first;
      page;
      page = page.next && (await readResultPage(page.next))
    )
      yield* page.rows;
  }
  return { columns: first.columns, rows: rows() };
}

/**
 * Runs a query to its end. One that is no longer waited for is cancelled, since Athena would scan on at a price.
 * An `InputError` means that another try would only be charged again.
 */
export async function runAthena(
  { workgroup, database }: Resources,
  sql: string,
  { signal, checkWanted }: Interruptions,
): Promise<ResultPlace> {
  signal?.throwIfAborted();
  const { QueryExecutionId: id = '' } = await athena()
    .send(
      new StartQueryExecutionCommand({
        QueryString: sql,
        WorkGroup: workgroup,
        QueryExecutionContext: { Database: database },
      }),
    )
    .catch((error: Error) => {
      throw error.name === 'InvalidRequestException' ? new InputError(`Athena: ${error.message}`) : error;
    });
  const { StatementType, Status = {} } = await pollQuery(id, { signal, checkWanted }).catch(
    async (error: unknown) => {
      await cancel(id, signal?.aborted ? 'Interrupted' : messageOf(error));
      throw signal?.aborted ? new Error("Interrupted. Athena's query is cancelled.") : error;
    },
  );
  if (Status.State === 'SUCCEEDED') return { id, isHeader: StatementType === 'DML' };
  const reason = Status.StateChangeReason ?? Status.State;
  if (Status.State === 'CANCELLED') throw new InputError(`Athena cancelled the query: ${reason}`);
  const message = `Athena: ${reason}`;
  throw Status.AthenaError?.ErrorCategory === USER_ERROR ? new InputError(message) : new Error(message);
}

export async function readResultPage({ id, token, isHeader }: ResultPlace): Promise<ResultPage> {
  const { ResultSet, NextToken } = await athena().send(
    new GetQueryResultsCommand({ QueryExecutionId: id, NextToken: token }),
  );
  const infos = ResultSet?.ResultSetMetadata?.ColumnInfo ?? [];
  const columns = distinctNames(infos);
  const rowOf = ({ Data = [] }: Row): Record<string, unknown> =>
    Object.fromEntries(
      columns.map((name, index) => [name, parse(Data[index]?.VarCharValue, infos[index]?.Type)]),
    );
  const rows = (ResultSet?.Rows ?? []).slice(isHeader ? 1 : 0).map(rowOf);
  return { columns, rows, next: NextToken ? { id, token: NextToken } : undefined };
}

export function hasEnded({ Status }: QueryExecution): boolean {
  return END_STATES.includes(Status?.State ?? '');
}

/** Waits until the query has ended, or for about `mostMs`. */
export async function pollQuery(
  id: string,
  { signal, checkWanted, mostMs = Number.POSITIVE_INFINITY }: Interruptions & { mostMs?: number },
): Promise<QueryExecution> {
  for (let pause = 100, waited = 0; ; waited += pause, pause = Math.min(pause * 2, LONGEST_POLL_MS)) {
    const { QueryExecution: execution = {} } = await athena().send(
      new GetQueryExecutionCommand({ QueryExecutionId: id }),
      { abortSignal: signal },
    );
    if (hasEnded(execution) || waited >= mostMs) return execution;
    await checkWanted?.();
    await setTimeout(pause, undefined, { signal });
  }
}

async function cancel(id: string, cause: string): Promise<void> {
  await athena()
    .send(new StopQueryExecutionCommand({ QueryExecutionId: id }))
    .catch((error: unknown) => {
      const failure = `Athena's query ${id} could not be cancelled: ${messageOf(error)}`;
      throw new Error(`${cause.replace(/\.?$/, '.')} ${failure}`);
    });
}

function distinctNames(infos: ColumnInfo[]): string[] {
  const names = new Set<string>();
  for (const { Name = '' } of infos) {
    let name = Name;
    for (let copy = 1; names.has(name); copy++) name = `${Name}:${copy}`;
    names.add(name);
  }
  return [...names];
}

function parse(text: string | undefined, type = ''): unknown {
  if (text === undefined) return null;
  if (type === 'boolean') return text === 'true';
  if (type === 'bigint') return Number.isSafeInteger(Number(text)) ? Number(text) : text;
  return ['tinyint', 'smallint', 'integer', 'float', 'real', 'double'].includes(type) ? Number(text) : text;
}
