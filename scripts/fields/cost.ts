// Times the crawl of a site on disk with and without `fields`: npm run prepare && node scripts/fields/cost.ts FOLDER [ROUNDS]
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { serveFolder } from '../../harness/folder-server.ts';
import { describe, type Measurement, measure, median, SITEFOLD } from '../bench/measure.ts';

const [folder, rounds = '5'] = process.argv.slice(2);
if (!folder) throw new Error('Give the folder of a site that has an index.html.');
using server = await serveFolder(folder);

async function crawl(...nodeFlags: string[]): Promise<Measurement> {
  using out = mkdtempDisposableSync(join(tmpdir(), 'sitefold-cost-'));
  const [node = '', ...program] = SITEFOLD;
  const flags = ['--network', 'loopback', '--delay', '0', '--out', out.path];
  return await measure([
    node,
    ...nodeFlags,
    ...program,
    'crawl',
    `http://127.0.0.1:${server.port}/index.html`,
    ...flags,
  ]);
}

const hook = import.meta.resolve('./without-fields.ts');
const [withFields, without]: [Measurement[], Measurement[]] = [[], []];
for (let round = 0; round < Number(rounds); round++) {
  without.push(await crawl('--import', hook));
  // The hook takes time too, so both crawls load it.
  withFields.push(await crawl('--import', `${hook}?off`));
}
const [a, b] = [median(withFields), median(without)];
const more = (share: number): string => `${(100 * share - 100).toFixed(1)}%`;
console.log(`With fields: ${describe(a)}\nWithout: ${describe(b)}`);
console.log(
  `Added: ${more(a.seconds / b.seconds)} of the time, ${more(a.cpuSeconds / b.cpuSeconds)} of the CPU time`,
);
