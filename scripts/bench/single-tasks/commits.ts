/** The tasks that read all of a crawl's commits, when every lane took a turn in every round. */
import { setTimeout } from 'node:timers/promises';
import { COMMITS_PER_READ } from '../../../shared/crawl/protocol/commits.ts';
import type { Commit, Step } from '../../../shared/crawl/protocol/crawl-state.ts';
import type { PublishPlatform } from '../../../shared/crawl/protocol/platform.ts';
import { runPublishMessage } from '../../../shared/crawl/protocol/publish-step.ts';
import { runPublishTask } from '../../../shared/publish/publish.ts';
import { FIRST_PUBLISH_STEP } from '../../../shared/publish/publish-task.ts';
import { systemClock } from '../../../shared/storage/clock.ts';
import type { ObjectStore, StoredObject } from '../../../shared/storage/interfaces.ts';
import { packText } from '../../../shared/storage/stored-json.ts';
import { READ_MS, timed } from './figures.ts';

const KEYS_PER_REQUEST = 1000;
const TURN_OBJECTS = ['attachments', 'pack', 'result'];
/** Results and relations, in all steps together. */
const OBJECTS_PER_SHARD = 100;

const attemptOf = (step: number, task: number): string =>
  `${String(step).padStart(6, '0')}-${String(task).padStart(6, '0')}-5f0c2a9e41b7`;
const keyOf = (round: number, lane: number): string => `round/${attemptOf(round, lane)}/result`;

export function madeUpCommit(round: number, lane: number): Required<Commit> {
  const attempt = attemptOf(round, lane);
  const rows = { offset: 40_000_000, length: 400_000, size: 3_000_000 };
  return {
    key: keyOf(round, lane),
    previous: round > 0 ? keyOf(round - 1, lane) : '',
    round,
    pack: { version: 1, key: `round/${attempt}/pack`, rows, documents: 4000 },
    archive: { key: `raw/${attempt}.warc.gz`, size: 40_000_000 },
  };
}

export function planFirstStage(rounds: number, lanes: number, skips: boolean): Promise<void> {
  return runTask({ kind: 'publish', step: FIRST_PUBLISH_STEP }, { rounds, lanes, shards: 0, skips });
}

export function sweep(rounds: number, lanes: number, shards: number): Promise<void> {
  return runTask({ kind: 'sweep' }, { rounds, lanes, shards, skips: true });
}

interface Size {
  rounds: number;
  lanes: number;
  shards: number;
  /** Whether results repeat earlier commits. */
  skips: boolean;
}

async function runTask(step: Step, size: Size): Promise<void> {
  const { rounds, lanes } = size;
  const summaries = Array.from({ length: lanes }, (_, lane) => ({ commit: keyOf(rounds - 1, lane) }));
  const plan = { step, lanes: summaries, published: {}, limitsReached: [] };
  const record = { kind: step.kind, step: rounds + 1, tasks: 1, plan: 'plan' };
  let requests = 0;
  const answer = (): Promise<void> => setTimeout(READ_MS, void requests++);
  const store = {
    async get(key): Promise<Uint8Array> {
      await answer();
      return packText(JSON.stringify(key === record.plan ? plan : resultAt(key, size)));
    },
    async *list(prefix): AsyncIterable<StoredObject> {
      let count = 0;
      for (const key of keysUnder(prefix, size)) {
        if (count++ % KEYS_PER_REQUEST === 0) await answer();
        yield { key, size: 1 };
      }
    },
    async delete(keys): Promise<void> {
      for (let at = 0; at < keys.length; at += KEYS_PER_REQUEST) await answer();
    },
    put: (_key, _body) => answer(),
  } as ObjectStore;
  const platform = {
    clock: systemClock,
    leaseMs: 3_600_000,
    records: {
      get: async (_partition: string, id: string) => (id === 'crawl' ? { value: record } : undefined),
      put: async () => true,
    },
    queue: { send: async () => undefined },
    work: () => store,
    collection: () => store,
    publish: runPublishTask,
  } as unknown as PublishPlatform;
  await timed(async () => {
    await runPublishMessage(platform, { kind: 'publish', crawl: 'crawl', step: record.step, task: 0 });
    return `${step.kind} after ${rounds} rounds of ${lanes} lanes, ${requests} requests`;
  });
}

/** With mail for every lane. */
function resultAt(key: string, { lanes, skips }: Size): object {
  const [round = 0, lane = 0] = key.match(/\d+/g)?.map(Number) ?? [];
  const repeated = skips ? round % COMMITS_PER_READ : 0;
  return {
    ...madeUpCommit(round, lane),
    earlier: Array.from({ length: repeated }, (_, back) => madeUpCommit(round - 1 - back, lane)),
    mail: Array.from({ length: lanes }, (_, to) => [to, { key, offset: 30_000 * to, length: 30_000 }]),
  };
}

function* keysUnder(prefix: string, { rounds, lanes, shards }: Size): Generator<string> {
  if (prefix === 'import/' || prefix === 'staged/') return;
  if (prefix === 'publish/') {
    for (let at = 0; at < shards * OBJECTS_PER_SHARD; at++) yield `publish/${attemptOf(rounds, at)}/runs`;
    return;
  }
  for (let round = 0; round < rounds; round++) {
    if (prefix === 'plans/') yield `plans/${round}-5f0c2a9e41b7`;
    else
      for (let lane = 0; lane < lanes; lane++)
        yield* TURN_OBJECTS.map((name) => `round/${attemptOf(round, lane)}/${name}`);
  }
}
