/** What the import step has stored for a lane, by the keys of its table. */
import type { Locator } from '../../storage/interfaces.ts';
import { type Key, keysOf } from '../../storage/keyed-memory.ts';
import type { Capture } from '../analysis/capture.ts';
import type { LaneTable } from '../lane-state/lane-table.ts';
import type { TurnOutput } from '../protocol/turn-output.ts';

/** By URL. */
export const captureKey = keysOf<Locator>('capture');
/** By digest, for revisit records. */
export const payloadKey = keysOf<Locator>('payload');
/** By URL: the DOM that a page's scripts left. */
export const scriptedDomKey = keysOf<Locator>('dom');
/** By site. */
export const templatesKey = keysOf<Locator[]>('templates');

export async function importedCapture(
  table: LaneTable,
  output: TurnOutput,
  key: Key<Locator>,
): Promise<Capture | undefined> {
  const locator = await table.get(key);
  return locator && output.storedResponse(locator);
}
