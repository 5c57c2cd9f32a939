/** Reading a query's source to its end, which may take several slices where the source has bookmarks. */
import { MissingObjectError } from '../../storage/interfaces.ts';
import { type Bookmark, isBookmark, type QueryHost } from '../actions/host.ts';
import type { Redaction } from '../io/redaction.ts';
import { sourceRows } from '../io/sources.ts';
import { type QueueState, type Spill, SpillQueue } from '../io/spill.ts';
import { rowChecker } from '../language/source-check.ts';
import type { QueryPlan } from '../plan/plan.ts';
import type { WorkRow } from './stage.ts';

export const CHECKPOINT_MS = 5000;

const READING = 'reading';
const READING_VERSION = 1;

export interface SourceRead {
  queue: QueueState<WorkRow>;
  columns: string[];
  /** The first that a row has. */
  mistake?: string;
}

type Reading = SourceRead & { version: typeof READING_VERSION; bookmark: Bookmark };

/** Gives nothing when the host's signal has asked for a pause. The next call goes on from there. */
export async function readSource(
  plan: QueryPlan,
  host: QueryHost,
  spill: Spill,
  redaction: Redaction,
): Promise<SourceRead | undefined> {
  const earlier = await lastReading(spill);
  const queue = new SpillQueue<WorkRow>(spill, earlier?.queue);
  const columns = new Set(earlier?.columns);
  const mistakeIn = rowChecker(plan, host.extensions);
  let mistake = earlier?.mistake;
  const soFar = (): SourceRead => ({ queue: queue.save(), columns: [...columns], mistake });
  // The first bookmark is saved at once, since it spares a second run of the SQL.
  let savedAt = Number.NEGATIVE_INFINITY;
  for await (const item of sourceRows(plan, host, columns, redaction, earlier?.bookmark)) {
    if (!isBookmark(item)) {
      await queue.push(item);
      mistake ??= mistakeIn(item.values, queue.length);
    } else if (host.signal?.aborted || performance.now() - savedAt >= CHECKPOINT_MS) {
      await spill.put(READING, { ...soFar(), version: READING_VERSION, bookmark: item } satisfies Reading);
      if (host.signal?.aborted) return undefined;
      savedAt = performance.now();
    }
  }
  return soFar();
}

async function lastReading(spill: Spill): Promise<Reading | undefined> {
  try {
    const reading = await spill.get<Reading>(READING);
    return reading.version === READING_VERSION ? reading : undefined;
  } catch (error) {
    if (error instanceof MissingObjectError) return undefined;
    throw error;
  }
}
