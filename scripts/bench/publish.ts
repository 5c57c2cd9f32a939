/**
 * Publishes made-up crawls of several sizes on one machine. One page has a tenth of all links.
 *
 *   node scripts/bench/publish.ts [--links 2000000,20000000] [--against CHECKOUT] [--keep FOLDER] [--one-site] [--words 12]
 *
 * `--against` also has another checkout publish the last size, and compares the rows. That checkout then writes the
 * packs, so that both read the same. `--keep` keeps the packs for the next run. `--words` is the length of a page.
 */
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { partitionOf } from '../../shared/crawl/protocol/crawl-state.ts';
import { noUsage } from '../../shared/crawl/protocol/usage.ts';
import { LOCAL_CRAWL, openFolder, prepareFolder } from '../../shared/hosts/local/folder-platform.ts';
import { FIRST_PUBLISH_STEP } from '../../shared/publish/publish-task.ts';
import { readManifest } from '../../shared/schema/manifest.ts';
import type { Pack } from '../../shared/schema/pack.ts';
import { FileObjects } from '../../shared/storage/local/file-objects.ts';
import { writeJson } from '../../shared/storage/stored-json.ts';
import { createTempFolder } from '../../shared/storage/temp-folders.ts';
import { differences } from './differences.ts';
import { describe, measure, ROOT } from './measure.ts';

const { values } = parseArgs({
  options: {
    links: { type: 'string', default: '2000000,20000000' },
    against: { type: 'string' },
    keep: { type: 'string' },
    'one-site': { type: 'boolean', default: false },
    words: { type: 'string', default: '12' },
  },
});

async function writePacks(folder: string, links: number): Promise<Pack[]> {
  const list = join(folder, 'packs.json');
  if (!existsSync(list)) {
    const { writeLinkedPacks } = await import(
      resolve(values.against ?? ROOT, 'scripts/bench/linked-packs.ts')
    );
    const shape = { isOneSite: values['one-site'], words: Number(values.words) };
    writeFileSync(list, JSON.stringify(await writeLinkedPacks(new FileObjects(folder), links, shape)));
  }
  return JSON.parse(readFileSync(list, 'utf8'));
}

/** A crawl that was interrupted as it began to publish, in the first version of the state, which every release reads. */
async function writeSealedCrawl(out: string, packFolder: string, packs: Pack[]): Promise<void> {
  prepareFolder(out);
  using folder = openFolder(out);
  const work = folder.work(LOCAL_CRAWL);
  let previous: string | undefined;
  for (const [round, pack] of packs.entries()) {
    await writeJson(work, `round/${round}/result`, {
      previous,
      round,
      pack,
      state: { runs: [], counts: {} },
      unread: [],
    });
    previous = `round/${round}/result`;
  }
  symlinkSync(join(packFolder, 'packs'), join(out, '.sitefold/work/packs'));
  const [step, lanes] = [packs.length, [{ commit: previous, inbox: [], counts: {} }]];
  const times = { startedAt: 0, sealedAt: 0, generation: 0 };
  await writeJson(work, `plans/${step}`, {
    step: { kind: 'publish', step: FIRST_PUBLISH_STEP },
    ...{
      settings: {},
      source: 'network',
      lanes,
      published: {},
      limitsReached: [],
      usage: noUsage(),
      ...times,
    },
  });
  const record = {
    version: 1,
    step,
    kind: 'publish',
    tasks: 1,
    plan: `plans/${step}`,
    dueAt: 0,
    sentAt: 0,
    generation: 0,
  };
  await folder.records.put(partitionOf(LOCAL_CRAWL), 'crawl', record, 0);
}

/** Gives the microseconds a link. */
async function publish(checkout: string, out: string, links: number): Promise<number> {
  const packFolder = resolve(values.keep ?? scratch.path, `packs-${links}`);
  mkdirSync(packFolder, { recursive: true });
  await writeSealedCrawl(out, packFolder, await writePacks(packFolder, links));
  const measured = await measure([process.execPath, resolve(checkout, 'cli/bin.cts'), 'stop', out]);
  const { counts } = await readManifest(new FileObjects(out));
  if (counts.links !== links) throw new Error(`${counts.links} of ${links} links were published.`);
  const [wall, cpu] = [(1e6 * measured.seconds) / links, (1e6 * measured.cpuSeconds) / links];
  const name = checkout === ROOT ? 'This checkout' : checkout;
  console.log(
    `${name}, ${links} links: ${describe(measured)}; ${wall.toFixed(1)} µs a link, ${cpu.toFixed(1)} of CPU`,
  );
  return wall;
}

using scratch = createTempFolder('bench');
const [ours, theirs] = [join(scratch.path, 'ours'), join(scratch.path, 'theirs')];
const sizes = values.links.split(',').map(Number);
const times: number[] = [];
for (const links of sizes) {
  rmSync(ours, { recursive: true, force: true });
  times.push(await publish(ROOT, ours, links));
}
const [first = 0, last = first] = [times[0], times.at(-1)];
console.log(`Time a link, last size against first: ${(last / first).toFixed(2)}`);
if (values.against) {
  const other = await publish(values.against, theirs, sizes.at(-1) as number);
  console.log(`This checkout is ${(other / last).toFixed(2)} times as fast.`);
  const found = await differences(ours, theirs);
  console.log(
    found.length > 0 ? `These differ: ${found.join(', ')}.` : 'Every row and figure that both have is equal.',
  );
}
