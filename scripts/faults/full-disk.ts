/** Crawls into a tmpfs that grows a little after each failure. Needs Linux and the right to mount. */
import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempDisposableSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type RunningCrawl, soundRows, startCrawl } from '../../harness/commands.ts';
import { serveExampleSites } from '../example-sites.ts';

const GROWTH = 1.6;

using scratch = mkdtempDisposableSync(join(tmpdir(), 'sitefold-disk-'));
using web = await serveExampleSites();
const crawl = (out: string): RunningCrawl['ended'] =>
  startCrawl([...web.seeds, '--out', out, '--delay', '200', '--render', 'never', '--workers', '1']).ended;

const [unbroken, disk] = [join(scratch.path, 'unbroken'), join(scratch.path, 'disk')];
assert.equal((await crawl(unbroken)).code, 0);
mkdirSync(disk);
execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=8k', 'tmpfs', disk]);
try {
  const out = join(disk, 'collection');
  let failures = 0;
  for (let run = await crawl(out); run.code !== 0; run = await crawl(out)) {
    const { blocks, bsize } = statfsSync(disk);
    console.error(`${(blocks * bsize) >> 10} KB: ${run.stderr.trim().split('\n').at(-1)}`);
    assert.equal(run.code, 1);
    assert.match(run.stderr, /The disk is full/);
    failures++;
    execFileSync('mount', ['-o', `remount,size=${Math.ceil(blocks * bsize * GROWTH)}`, disk]);
  }
  assert(failures > 0);
  assert.deepEqual(await soundRows(out), await soundRows(unbroken));
  console.log(
    `The disk filled ${failures} times and was named each time. The crawl ended as the unbroken one did.`,
  );
} finally {
  execFileSync('umount', [disk]);
}
