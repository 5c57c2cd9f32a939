/**
 * Publishes made-up crawls of several sizes, in which one page has a tenth of all links.
 *
 *   node scripts/bench/publish.ts [--links 2000000,20000000] [--one-site] [--words 12] [--largest-shards]
 *
 * `--words` is the length of a page. `--largest-shards` cuts as for a crawl of hundreds of millions of pages.
 * Each size runs in a process of its own, one task after another, as on one warm Lambda function.
 */
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { runPublishTask } from '../../shared/publish/publish.ts';
import {
  FIRST_PUBLISH_STEP,
  type PublishStep,
  type PublishTask,
} from '../../shared/publish/shuffle/publish-task.ts';
import { LARGEST_LIMITS } from '../../shared/publish/shuffle/stage.ts';
import { readManifest } from '../../shared/schema/manifest.ts';
import { settingsSchema } from '../../shared/schema/settings.ts';
import { FileObjects } from '../../shared/storage/local/file-objects.ts';
import { writeLinkedPacks } from './linked-packs.ts';

interface Cost {
  seconds: number;
  cpuSeconds: number;
  memoryMb: number;
  diskMb: number;
  reads: number;
}

/** Counts the reads that would be requests to S3. */
class CountedObjects extends FileObjects {
  reads = 0;

  override get(...args: Parameters<FileObjects['get']>): Promise<Uint8Array> {
    this.reads++;
    return super.get(...args);
  }
}

/** Samples the scratch folder whenever a file is published, which is when it is fullest. */
class WatchedObjects extends FileObjects {
  diskBytes = 0;

  override upload(key: string, path: string): Promise<void> {
    const folder = join(path, '..');
    const sizes = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map(
      (name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0,
    );
    this.diskBytes = Math.max(this.diskBytes, sum(sizes));
    return super.upload(key, path);
  }
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

async function measure(
  task: PublishTask,
  work: CountedObjects,
  collection: WatchedObjects,
): Promise<Cost & { output: unknown; next: PublishStep | null }> {
  [work.reads, collection.diskBytes] = [0, 0];
  // Linux: start the peak of resident memory afresh.
  writeFileSync('/proc/self/clear_refs', '5');
  const [began, usage] = [performance.now(), process.cpuUsage()];
  const result = await runPublishTask(task, values['largest-shards'] ? LARGEST_LIMITS : undefined);
  const { user, system } = process.cpuUsage(usage);
  return {
    ...result,
    seconds: (performance.now() - began) / 1000,
    cpuSeconds: (user + system) / 1e6,
    memoryMb: Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))?.[1]) / 1024,
    diskMb: collection.diskBytes / 2 ** 20,
    reads: work.reads,
  };
}

async function publish(root: string): Promise<Cost[]> {
  const [work, collection] = [
    new CountedObjects(join(root, 'work')),
    new WatchedObjects(join(root, 'collection')),
  ];
  const packs = JSON.parse(readFileSync(join(root, 'packs.json'), 'utf8'));
  const committed = new Map<string, unknown[]>();
  const shared = {
    crawl: 'bench',
    settings: settingsSchema.parse({}),
    work,
    collection,
    outputs: async (stage: string) => committed.get(stage) ?? [],
    crawled: async () => ({ packs, archives: [], startedAt: 0, endedAt: 0, limitsReached: [], counts: {} }),
  };
  const costs: Cost[] = [];
  for (let step: PublishStep | null = FIRST_PUBLISH_STEP; step; ) {
    const outputs: unknown[] = [];
    let following: PublishStep | null = null;
    for (let index = 0; index < step.tasks; index++) {
      const task: PublishTask = { ...shared, step, index, prefix: `publish/${costs.length}/` };
      const { output, next, ...cost } = await measure(task, work, collection);
      costs.push(cost);
      outputs.push(output);
      following = next;
    }
    committed.set(step.stage, outputs);
    step = following;
  }
  return costs;
}

async function runSize(links: number): Promise<Record<string, number>> {
  const root = mkdtempSync(join(tmpdir(), 'sitefold-bench-'));
  try {
    mkdirSync(join(root, 'collection'));
    const shape = { isOneSite: values['one-site'], words: Number(values.words) };
    const packs = await writeLinkedPacks(new FileObjects(join(root, 'work')), links, shape);
    writeFileSync(join(root, 'packs.json'), JSON.stringify(packs));
    const printed = execFileSync(process.execPath, [...process.argv.slice(1), '--publish', root], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const costs: Cost[] = JSON.parse(printed.toString());
    const { counts } = await readManifest(new FileObjects(join(root, 'collection')));
    if (counts.links !== links) throw new Error(`${counts.links} of ${links} links were published.`);
    const all = (name: keyof Cost): number[] => costs.map((cost) => cost[name]);
    return {
      links,
      pages: counts.documents,
      tasks: costs.length,
      seconds: sum(all('seconds')),
      'µs a link': (1e6 * sum(all('seconds'))) / links,
      'CPU µs a link': (1e6 * sum(all('cpuSeconds'))) / links,
      'longest task, s': Math.max(...all('seconds')),
      'most memory, MB': Math.max(...all('memoryMb')),
      'most disk, MB': Math.max(...all('diskMb')),
      'most reads': Math.max(...all('reads')),
    };
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

const { values } = parseArgs({
  options: {
    links: { type: 'string', default: '2000000,20000000' },
    'one-site': { type: 'boolean', default: false },
    words: { type: 'string', default: '12' },
    'largest-shards': { type: 'boolean', default: false },
    publish: { type: 'string' },
  },
});

if (values.publish) console.log(JSON.stringify(await publish(values.publish)));
else {
  const rows: Record<string, number>[] = [];
  for (const links of values.links.split(',')) rows.push(await runSize(Number(links)));
  console.table(
    rows.map((row) =>
      Object.fromEntries(Object.entries(row).map(([name, value]) => [name, Number(value.toFixed(1))])),
    ),
  );
  const [first, last] = [rows[0]?.['µs a link'] ?? 0, rows.at(-1)?.['µs a link'] ?? 0];
  console.log(`Time per link, last against first: ${(last / first).toFixed(2)}`);
}
