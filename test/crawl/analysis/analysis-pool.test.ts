import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { expect, onTestFinished, test } from 'vitest';
import { AnalysisPool, POOL_V8_FLAGS } from '../../../shared/crawl/analysis/analysis-pool.ts';
import { tempFolder } from '../../support/folders.ts';

function poolOf(options) {
  const workerFile = join(tempFolder(), 'worker.mjs');
  writeFileSync(
    workerFile,
    `import { getHeapStatistics } from 'node:v8';
    export default (task) => {
      if (task === 'limit') return getHeapStatistics().heap_size_limit;
      for (const kept = []; task === 'grow'; ) kept.push(new Array(100_000).fill({}));
      while (task === 'spin');
      return task;
    };`,
  );
  const pool = new AnalysisPool({ workers: 1, workerFile, ...options });
  onTestFinished(() => pool.close());
  return pool;
}

test.each([
  ['spin', { pageMs: 2500 }, /took more than/],
  ['grow', { pageMemoryMb: 32 }, /out of memory/],
])(
  'a page whose analysis would %s for ever costs that page, and not the one behind it',
  async (task, limits, detail) => {
    const pool = poolOf(limits);
    expect(await Promise.all([pool.analyse(task), pool.analyse('next')])).toEqual([
      { kind: 'refused', outcome: 'too_complex', detail: expect.stringMatching(detail) },
      'next',
    ]);
  },
);

test("with the pool's flags, a page's memory limit holds when Node was started with a larger one, as on Lambda", async () => {
  setFlagsFromString('--max-old-space-size=1593');
  setFlagsFromString(POOL_V8_FLAGS);
  expect(await poolOf({ pageMemoryMb: 32 }).analyse('limit')).toBeLessThanOrEqual((32 + 96) << 20);
});

test('everybody who waits for room gets it once the pool has drained', async () => {
  const pool = poolOf({});
  const work = Array.from({ length: 10 }, (_, index) => pool.analyse(index));
  const woken = await Promise.all(Array.from({ length: 50 }, () => pool.ready()));
  expect([woken.length, (await Promise.all(work)).length]).toEqual([50, 10]);
});
