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
const LONGEST_POLL_MS = 2000;

/** When the signal aborts, the query is cancelled in Athena, which would otherwise scan on at a price. */
export async function queryAthena(
  { workgroup, database }: Resources,
  sql: string,
  signal?: AbortSignal,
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
  const { StatementType } = await finished(client, QueryExecutionId, signal).catch((error: unknown) => {
    if (signal?.aborted) return cancel(client, QueryExecutionId);
    throw error;
  });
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

async function finished(
  client: AthenaClient,
  id: string | undefined,
  signal?: AbortSignal,
): Promise<QueryExecution> {
  for (let pause = 100; ; pause = Math.min(pause * 2, LONGEST_POLL_MS)) {
    const { QueryExecution: execution = {} } = await client.send(
      new GetQueryExecutionCommand({ QueryExecutionId: id }),
      { abortSignal: signal },
    );
    const { State, StateChangeReason = State, AthenaError } = execution.Status ?? {};
    if (State === 'SUCCEEDED') return execution;
    if (State === 'FAILED' || State === 'CANCELLED') {
      const message = `Athena: ${StateChangeReason}`;
      throw AthenaError?.ErrorCategory === USER_ERROR ? new InputError(message) : new Error(message);
    }
    await setTimeout(pause, undefined, { signal });
  }
}

async function cancel(client: AthenaClient, id: string | undefined): Promise<never> {
  await client.send(new StopQueryExecutionCommand({ QueryExecutionId: id })).catch((error: unknown) => {
    throw new Error(`Interrupted, but Athena's query ${id} could not be cancelled: ${messageOf(error)}`);
  });
  throw new Error("Interrupted. Athena's query is cancelled.");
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
