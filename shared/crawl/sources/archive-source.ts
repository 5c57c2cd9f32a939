import type { Refusal } from '../../schema/refusals.ts';
import { type Capture, FIELDS } from '../analysis/capture.ts';
import type { LaneTable } from '../lane-state/lane-table.ts';
import type { TurnOutput } from '../protocol/turn-output.ts';
import { captureKey, importedCapture, payloadKey } from './imported.ts';
import type { ResponseSource } from './source.ts';

const NOT_ARCHIVED: Refusal = { outcome: 'unreadable', detail: 'not in the archives' };

/** Answers from imported archives. They show the web as their crawl found it, and hold that crawl's rows. */
export function archiveSource(table: LaneTable, output: TurnOutput): ResponseSource {
  return {
    async fetch({ url }): Promise<Capture | Refusal> {
      const capture = await importedCapture(table, output, captureKey(url));
      if (!capture) return NOT_ARCHIVED;
      const digest = capture.fields[FIELDS.revisitOf];
      if (digest === undefined) return capture;
      const original = await importedCapture(table, output, payloadKey(digest));
      if (!original)
        return { outcome: 'unreadable', detail: 'a revisit record whose original is not in the archives' };
      // Only the original's headers are sure to describe its bytes, but an empty body is shared by any redirect.
      const { exchange } = capture;
      const same =
        original.exchange.body.length > 0 ? { ...original.exchange, request: exchange.request } : exchange;
      return { exchange: { ...same, url, date: exchange.date }, fields: {} };
    },
    robotsOf: async () => NOT_ARCHIVED,
    lendHost: async () => undefined,
    givenUp: async () => undefined,
    forgive: async () => undefined,
    repeatAfterFailure: (_url, work) => work(),
    store: () => undefined,
    scriptMode: ({ fields }) => (fields[FIELDS.scripted] ? 'always' : 'never'),
    recordResource: () => undefined,
    hasExpired: () => false,
  };
}
