import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, onTestFinished, test } from 'vitest';
import { collectIfGrown, freeHeap } from '../../shared/storage/heap.ts';

test('a program that has not exposed the collector is left as it was', () => {
  freeHeap();
  expect(runInNewContext('typeof gc')).toBe('undefined');
});

test('with the collector exposed, the heap gives its garbage back', () => {
  setFlagsFromString('--expose-gc');
  onTestFinished(() => setFlagsFromString('--no-expose-gc'));
  const garbage = Array.from({ length: 2_000_000 }, (_, index) => ({ index }));
  const before = process.memoryUsage().heapTotal;
  garbage.length = 0;
  freeHeap();
  expect(before - process.memoryUsage().heapTotal).toBeGreaterThan(50 << 20);
});

test('what a huge page leaves is soon collected', async () => {
  collectIfGrown();
  const garbage = Array.from({ length: 5_000_000 }, (_, index) => ({ index }));
  const before = process.memoryUsage().heapUsed;
  garbage.length = 0;
  collectIfGrown();
  await expect
    .poll(() => before - process.memoryUsage().heapUsed, { timeout: 5000 })
    .toBeGreaterThan(100 << 20);
});
