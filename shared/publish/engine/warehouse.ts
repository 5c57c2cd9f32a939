import type { StoredObject } from '../../storage/interfaces.ts';
import type { Columns, Relation } from './relation.ts';

export interface Unload {
  select: string;
  inputs: Record<string, Relation & { columns: Columns }>;
  /** An empty folder of the work store, for the Parquet files. */
  prefix: string;
  /** Whether the last column is `part`, each of whose values gets a folder `part=N/`. */
  isPartitioned: boolean;
}

export type UnloadState =
  | { state: 'running' }
  | { state: 'failed'; reason: string; isRetryable: boolean; scannedBytes: number }
  | { state: 'done'; files: StoredObject[]; scannedBytes: number };

/** Runs the statements that are too large for one task. On AWS it is Athena. */
export interface Warehouse {
  /** Gives the statement's ID. */
  start(unload: Unload): Promise<string>;
  /** Waits for a minute at most. */
  wait(id: string, prefix: string): Promise<UnloadState>;
}
