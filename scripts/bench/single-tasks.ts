/**
 * The work that one task does for a whole crawl, at sizes that cannot be crawled here. The code is the real one, and the
 * store makes up what it is asked for.
 *
 * usage: node scripts/bench/single-tasks.ts start SEEDS | round LANES | publish SHARDS
 */
import { hash } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { compressJson, decompressJson } from '../../shared/collection/compression.ts';
import { handOver } from '../../shared/collection/handover.ts';
import type { CollectionFile } from '../../shared/collection/manifest.ts';
import type { PublishTask } from '../../shared/collection/publish-task.ts';
import { planRanges } from '../../shared/collection/ranges.ts';
import type { Block, Run } from '../../shared/collection/runs.ts';
import { LARGEST_LIMITS as LIMITS } from '../../shared/collection/stage.ts';
import type { Plan } from '../../shared/crawl/crawl-state.ts';
import { readJob } from '../../shared/crawl/job.ts';
import { nextPlan } from '../../shared/crawl/planning.ts';
import { settingsSchema } from '../../shared/crawl/settings.ts';
import { startCrawl } from '../../shared/crawl/start.ts';
import { packText } from '../../shared/crawl/stored-json.ts';
import type { ObjectStore } from '../../shared/platform/interfaces.ts';
import { LOCAL_CRAWL, openFolder, prepareFolder } from '../../shared/platform/local/folder-platform.ts';
import { createTempFolder } from '../../shared/temp-folders.ts';

const READ_MS = 20;
const BLOCKS = 4 * LIMITS.fanIn;
/** Six for each shard of pages, five for each of links, and the archives. */
const FILES_PER_SHARD = 13;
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

async function planStage(shards: number, files: CollectionFile[]): Promise<void> {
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
    const progress = decompressJson<{ runs: Run[]; files: unknown }>(compressJson({ runs, files }));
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
  let [current, json] = [plan as unknown as Plan, ''];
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

async function start(seeds: number): Promise<void> {
  const file = Buffer.from(
    Array.from({ length: seeds }, (_, at) => `http://www.site${at}.co.jp/\n`).join(''),
  );
  using scratch = createTempFolder('bench');
  prepareFolder(scratch.path);
  using folder = openFolder(scratch.path);
  const began = performance.now();
  await startCrawl(folder, LOCAL_CRAWL, {
    seeds: readJob('seeds.txt', file).seeds,
    settings: settingsSchema.parse({}),
  });
  console.log(
    `a start with ${seeds} seeds: ${((performance.now() - began) / 1000).toFixed(0)} s; peak ${peak()}`,
  );
}

function madeUpFiles(shards: number): CollectionFile[] {
  return Array.from({ length: FILES_PER_SHARD * shards }, (_, at) => ({
    path: `lists/anchorlist-out/part-${at}.tsv.gz`,
    size: 12_345_678,
    sha256: hash('sha256', String(at)),
    rows: 456_789,
  }));
}

function writeManifest(files: CollectionFile[]): void {
  const manifest = Buffer.from(JSON.stringify({ files }, null, 2));
  console.log(`a manifest of ${files.length} files: ${megabytes(manifest.length)}; peak ${peak()}`);
}

function megabytes(bytes: number): string {
  return `${Math.round(bytes / 2 ** 20)} MB`;
}

function peak(): string {
  return megabytes(process.resourceUsage().maxRSS * 1024);
}

const [step, size] = [process.argv[2], Number(process.argv[3])];
if (step === 'start') await start(size);
else if (step === 'round') openRound(size);
else if (step === 'publish') {
  const files = madeUpFiles(size);
  await planStage(size, files);
  writeManifest(files);
} else throw new Error('Give start, round or publish, and a size.');
