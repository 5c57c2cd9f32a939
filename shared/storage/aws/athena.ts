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

const USER_ERROR = 2;
const END_STATES = ['SUCCEEDED', 'FAILED', 'CANCELLED'];
const LONGEST_POLL_MS = 2000;

/**
 * A query that is no longer waited for is cancelled, since Athena would scan on at a price: when the signal aborts,
 * when a poll fails, or when `checkWanted`, which is called between polls, throws.
 */
export async function queryAthena(
  { workgroup, database }: Resources,
  sql: string,
  signal?: AbortSignal,
  checkWanted?: () => Promise<void>,
): Promise<AthenaResult> {
  signal?.throwIfAborted();
  const client = new AthenaClient(clientOptions(60_000));
  const { QueryExecutionId } = await client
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
  const { StatementType, Status = {} } = await pollQuery(client, QueryExecutionId, {
    signal,
    checkWanted,
  }).catch(async (error: unknown) => {
    await cancel(client, QueryExecutionId, signal?.aborted ? 'Interrupted' : messageOf(error));
    throw signal?.aborted ? new Error("Interrupted. Athena's query is cancelled.") : error;
  });
  if (Status.State !== 'SUCCEEDED') {
    const message = `Athena: ${Status.StateChangeReason ?? Status.State}`;
    throw Status.AthenaError?.ErrorCategory === USER_ERROR ? new InputError(message) : new Error(message);
  }
  const first = await client.send(new GetQueryResultsCommand({ QueryExecutionId }));
  const infos = first.ResultSet?.ResultSetMetadata?.ColumnInfo ?? [];
  const columns = distinctNames(infos);
  const rowOf = ({ Data = [] }: Row): Record<string, unknown> =>
    Object.fromEntries(
      columns.map((name, index) => [name, parse(Data[index]?.VarCharValue, infos[index]?.Type)]),
    );

  async function* rows(): AsyncIterable<Record<string, unknown>> {
    // Only a SELECT repeats the column names as its first row.
    yield* (first.ResultSet?.Rows ?? []).slice(StatementType === 'DML' ? 1 : 0).map(rowOf);
    for (let { NextToken } = first; NextToken; ) {
      const page = await client.send(new GetQueryResultsCommand({ QueryExecutionId, NextToken }));
      yield* (page.ResultSet?.Rows ?? []).map(rowOf);
      NextToken = page.NextToken;
    }
  }
  return { columns, rows: rows() };
}

export function hasEnded({ Status }: QueryExecution): boolean {
  return END_STATES.includes(Status?.State ?? '');
}

/** Waits until the query has ended, or for about `mostMs`. */
export async function pollQuery(
  client: AthenaClient,
  id: string | undefined,
  {
    signal,
    checkWanted,
    mostMs = Number.POSITIVE_INFINITY,
  }: { signal?: AbortSignal; checkWanted?: () => Promise<void>; mostMs?: number },
): Promise<QueryExecution> {
  for (let pause = 100, waited = 0; ; waited += pause, pause = Math.min(pause * 2, LONGEST_POLL_MS)) {
    const { QueryExecution: execution = {} } = await client.send(
      new GetQueryExecutionCommand({ QueryExecutionId: id }),
      { abortSignal: signal },
    );
    if (hasEnded(execution) || waited >= mostMs) return execution;
    await checkWanted?.();
    await setTimeout(pause, undefined, { signal });
  }
}

async function cancel(client: AthenaClient, id: string | undefined, cause: string): Promise<void> {
  await client.send(new StopQueryExecutionCommand({ QueryExecutionId: id })).catch((error: unknown) => {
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
