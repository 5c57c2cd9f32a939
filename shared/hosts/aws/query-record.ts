import type { QueryReport } from '../../query/checks/findings.ts';
import type { RecordStore, StoredRecord } from '../../storage/interfaces.ts';
import type { Leased } from '../../storage/lease.ts';

export const QUERIES = 'queries';

/** Asks for the slice that follows the one with this epoch. It may be doubled or late. */
export interface QueryMessage {
  kind: 'query';
  query: string;
  epoch: number;
}

export interface QueryResult {
  version: 1;
  table: string;
  rows: number;
  columns: { name: string; type: string }[];
  metrics: Record<string, number>;
  report: QueryReport;
}

/** A query runs in slices, one at a time, each under a lease. */
export interface QueryRecord extends Leased {
  version: 1;
  state: 'running' | 'done' | 'failed';
  /** The key of the dropped file. */
  file: string;
  deadline: number;
  /** Slices since the last one that got somewhere. */
  attempts: number;
  error?: string;
}

export const RESULT_KEY = 'result.json';

export function readQuery(
  records: RecordStore,
  query: string,
): Promise<StoredRecord<QueryRecord> | undefined> {
  return records.get<QueryRecord>(QUERIES, query);
}

/** Ends a query when its current slice does. Says whether there is such a query. */
export async function stopQuery(records: RecordStore, query: string): Promise<boolean> {
  for (;;) {
    const record = await readQuery(records, query);
    if (!record) return false;
    if (await records.put(QUERIES, query, { ...record.value, deadline: 0 }, record.version)) return true;
  }
}
