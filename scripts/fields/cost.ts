/**
 * Times the default crawl of a site on disk with and without `fields`. Two runs differ by more than `fields` adds, so
 * each round runs both, in the other order than the round before, and the rounds' ratios are averaged.
 *
 *   npm run prepare && node scripts/fields/cost.ts FOLDER [ROUNDS]
 */
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { serveFolder } from '../../harness/folder-server.ts';
import { openCollection } from '../../index.ts';
import { describe, type Measurement, measure, SITEFOLD } from '../bench/measure.ts';

const [folder, rounds = '8'] = process.argv.slice(2);
if (!folder) throw new Error('Give the folder of a site that has an index.html.');
if (!(Number(rounds) >= 2)) throw new Error('Give at least two rounds.');
using server = await serveFolder(folder);
const hook = import.meta.resolve('./without-fields.ts');

async function crawl(withFields: boolean): Promise<Measurement> {
  using out = mkdtempDisposableSync(join(tmpdir(), 'sitefold-cost-'));
  const [node = '', ...program] = SITEFOLD;
  const seed = `http://127.0.0.1:${server.port}/index.html`;
  const flags = ['--network', 'loopback', '--delay', '0', '--out', out.path];
  // The hook takes time too, so both crawls load it.
  const run = await measure([
    node,
    '--import',
    withFields ? `${hook}?off` : hook,
    ...program,
    'crawl',
    seed,
    ...flags,
  ]);
  await using collection = await openCollection(out.path);
  const rows = await collection.rows('SELECT 1 FROM fields LIMIT 1');
  if (rows.length > 0 !== withFields)
    throw new Error(withFields ? 'The site gives no fields.' : 'The hook did not turn fields off.');
  console.log(`${withFields ? 'With fields' : 'Without'}: ${describe(run)}`);
  return run;
}

/** The mean, and its standard error. */
function added(ratios: number[]): string {
  const mean = ratios.reduce((sum, ratio) => sum + ratio, 0) / ratios.length;
  const variance = ratios.reduce((sum, ratio) => sum + (ratio - mean) ** 2, 0) / (ratios.length - 1);
  return `${(100 * mean - 100).toFixed(1)}% ± ${(100 * Math.sqrt(variance / ratios.length)).toFixed(1)}`;
}

console.log('To fill the caches:');
await crawl(true);
const [times, cpuTimes]: [number[], number[]] = [[], []];
for (let round = 0; round < Number(rounds); round++) {
  console.log(`Round ${round + 1}:`);
  const startsWithFields = round % 2 === 0;
  const [first, second] = [await crawl(startsWithFields), await crawl(!startsWithFields)];
  const [full, bare] = startsWithFields ? [first, second] : [second, first];
  times.push(full.seconds / bare.seconds);
  cpuTimes.push(full.cpuSeconds / bare.cpuSeconds);
}
console.log(`fields adds ${added(times)} to the wall time, and ${added(cpuTimes)} to the CPU time.`);
