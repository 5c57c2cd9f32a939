/**
 * The work that one task does for a whole crawl, at sizes that cannot be crawled here. The code is the real one, and the
 * store makes up what it is asked for.
 *
 * usage: node scripts/bench/single-tasks.ts start LINES [SHAPE] | inbox SEEDS LANES | round LANES
 *        | commits ROUNDS LANES [unskipped] | sweep ROUNDS LANES SHARDS | publish SHARDS | manifest SHARDS
 */
import { hash } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type { StepPlan } from '../../shared/crawl/protocol/crawl-state.ts';
import { nextPlan } from '../../shared/crawl/protocol/planning.ts';
import { finishCollection } from '../../shared/publish/finish.ts';
import { handOver } from '../../shared/publish/handover.ts';
import type { PublishTask } from '../../shared/publish/shuffle/publish-task.ts';
import { planRanges } from '../../shared/publish/shuffle/ranges.ts';
import type { Block, Run } from '../../shared/publish/shuffle/runs.ts';
import { LARGEST_LIMITS as LIMITS } from '../../shared/publish/shuffle/stage.ts';
import type { CollectionFile } from '../../shared/schema/manifest.ts';
import { settingsSchema } from '../../shared/schema/settings.ts';
import { compressJson, decompressJson } from '../../shared/storage/compression.ts';
import type { ObjectStore, StoredObject } from '../../shared/storage/interfaces.ts';
import { packText } from '../../shared/storage/stored-json.ts';
import { madeUpCommit, planFirstStage, sweep } from './single-tasks/commits.ts';
import { megabytes, peak, READ_MS, timed } from './single-tasks/figures.ts';
import { readInboxes, startDrop } from './single-tasks/seeds.ts';

const BLOCKS = 4 * LIMITS.fanIn;
/** Six for each shard of pages, and five for each of links. */
const FILES_PER_SHARD = 11;
/** Each leaves a pack and an archive. */
const TURNS_PER_SHARD = 6.4;
const PLACES = 1e12;

const keyAt = (place: number): string =>
  `http://www.site${String(Math.floor(place)).padStart(12, '0')}.example.jp /articles/page.html\t0000001_0000001\t`;
const placeOf = (key: string, otherwise: number): number => Number(/site(\d+)/.exec(key)?.[1] ?? otherwise);
const objectKey = (task: number): string =>
  `publish/000100-${String(task).padStart(6, '0')}-5f0c2a9e41b7/runs`;

/** A run of one shard's weight, spread evenly between two places. */
function runBetween(low: number, high: number, task: number): Run {
  const [first, last] = [keyAt(low), keyAt(high - 1)];
  return { key: objectKey(task), offset: low, length: high - low, first, last, weight: LIMITS.weight };
}

async function planStage(shards: number): Promise<void> {
  const files = compressJson(madeUpFiles(FILES_PER_SHARD * shards));
  let [makingMs, bytes] = [0, 0];
  const work = {
    async get(_key, { offset, length } = { offset: 0, length: 0 }): Promise<Uint8Array> {
      await setTimeout(READ_MS);
      const began = performance.now();
      const blockAt = (at: number): Block => {
        return [keyAt(offset + (length * at) / BLOCKS), at * 30_000, 30_000, LIMITS.weight / BLOCKS, 1000];
      };
      const index = compressJson(Array.from({ length: BLOCKS }, (_, at) => blockAt(at)));
      makingMs += performance.now() - began;
      return index;
    },
    async put(_key, body): Promise<void> {
      bytes = body.length;
    },
  } as ObjectStore;

  // The worst case: every task of the stage before wrote keys from the whole range.
  let runs = Array.from({ length: shards }, (_, task) => runBetween(task, PLACES, task));
  while (runs.length > 0) {
    const began = performance.now();
    makingMs = 0;
    const progress = { runs: decompressJson<Run[]>(compressJson(runs)), files: decompressJson(files) };
    const { ranges, isMerge } = await planRanges(work, progress.runs, { ...LIMITS, lead: 1 });
    await handOver({ work, prefix: '' } as PublishTask, { position: 0, isMerge, limits: LIMITS }, ranges, {
      files: progress.files,
    });
    const seconds = (performance.now() - began) / 1000;
    const spans = ranges.map(({ low, high }) => [placeOf(low, 0), placeOf(high, PLACES)] as const);
    const widest = spans.reduce((most, [low, high]) => Math.max(most, high - low), 0);
    const balance = isMerge ? '' : `, the largest ${((widest / PLACES) * shards).toFixed(1)} times a shard`;
    console.log(
      `${isMerge ? 'merge' : 'stage'} of ${ranges.length} tasks${balance}: ${seconds.toFixed(0)} s, of which ` +
        `${(makingMs / 1000).toFixed(0)} s made up the input; ${megabytes(bytes)} handed over; peak ${peak()}`,
    );
    runs = isMerge ? spans.map(([low, high], task) => runBetween(low, high, task)) : [];
  }
}

/** The worst case: every lane sent links to every other. */
function openRound(count: number): void {
  const lanes = [...Array(count).keys()];
  const plan = {
    step: { kind: 'round', tasks: lanes.map((lane) => ({ lane, pages: 1, renders: 1 })) },
    settings: settingsSchema.parse({}),
    lanes: lanes.map(() => ({ inbox: [], counts: {} })),
    startedAt: 0,
    round: 1,
  };
  const began = performance.now();
  let [current, json] = [plan as unknown as StepPlan, ''];
  for (let round = 0; round < 2; round++) {
    const finished = lanes.map((from) => {
      const mail = lanes.map((to) => [to, { key: objectKey(from), offset: 30_000 * to, length: 30_000 }]);
      return { key: '', result: JSON.parse(JSON.stringify({ mail, unread: [], state: { counts: {} } })) };
    });
    json = JSON.stringify(nextPlan(current, finished, { stop: false, generation: 0 }, 0));
    packText(json);
    current = JSON.parse(json);
  }
  const seconds = (performance.now() - began) / 2000;
  console.log(
    `a round of ${count} lanes: ${seconds.toFixed(1)} s; a plan of ${megabytes(json.length)}; peak ${peak()}`,
  );
}

function madeUpFiles(count: number): CollectionFile[] {
  return Array.from({ length: count }, (_, at) => ({
    path: `lists/anchorlist-out/part-${at}.tsv.gz`,
    size: 12_345_678,
    sha256: hash('sha256', String(at)),
    rows: 456_789,
  }));
}

async function writeManifest(shards: number): Promise<void> {
  const commits = Array.from({ length: TURNS_PER_SHARD * shards }, (_, round) => madeUpCommit(round, 0));
  const files = madeUpFiles(FILES_PER_SHARD * shards + commits.length);
  const [packs, archives] = [commits.map(({ pack }) => pack), commits.map(({ archive }) => archive)];
  const crawled = { packs, archives, startedAt: 0, endedAt: 0, limitsReached: [], counts: {} };
  let bytes = 0;
  const collection = {
    async *list(prefix): AsyncIterable<StoredObject> {
      for (const [at, { path, size }] of (prefix === 'raw/' ? files : []).entries()) {
        if (at % 1000 === 0) await setTimeout(READ_MS);
        yield { key: Buffer.from(path).toString(), size };
      }
    },
    async put(_key, body): Promise<void> {
      bytes = body.length;
    },
    async delete(_keys): Promise<void> {},
  } as ObjectStore;
  await timed(async () => {
    await finishCollection({ collection } as PublishTask, crawled, files, []);
    return `a manifest of ${files.length} files and ${megabytes(bytes)}`;
  });
}

const [step, ...given] = process.argv.slice(2);
const [size = 0, lanes = 1, shards = 0] = given.map(Number);
if (step === 'start') await startDrop(size, given[1]);
else if (step === 'inbox') await readInboxes(size, lanes);
else if (step === 'round') openRound(size);
else if (step === 'commits') await planFirstStage(size, lanes, given[2] !== 'unskipped');
else if (step === 'sweep') await sweep(size, lanes, shards);
else if (step === 'publish') await planStage(size);
else if (step === 'manifest') await writeManifest(size);
else throw new Error('Give start, inbox, round, commits, sweep, publish or manifest, and a size.');
