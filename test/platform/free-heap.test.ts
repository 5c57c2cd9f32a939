import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { freeHeap } from '../../shared/platform/local/free-heap.ts';

test('the heap gives its garbage back, and later contexts get no collector', () => {
  const garbage = Array.from({ length: 2_000_000 }, (_, index) => ({ index }));
  const before = process.memoryUsage().heapTotal;
  garbage.length = 0;
  freeHeap();
  expect(before - process.memoryUsage().heapTotal).toBeGreaterThan(50 << 20);
  expect(runInNewContext('typeof gc')).toBe('undefined');
});
