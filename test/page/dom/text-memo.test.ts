import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test, vi } from 'vitest';
import { textMemo } from '../../../shared/page/dom/text-memo.ts';

test('a text is worked on once, until the memo is full', () => {
  const compute = vi.fn((text) => (text === 'none' ? undefined : text.length));
  const lengthOf = textMemo(1000, compute);
  expect(['menu', 'none', 'menu', 'none'].map(lengthOf)).toEqual([4, undefined, 4, undefined]);
  expect(compute).toHaveBeenCalledTimes(2);
  lengthOf('x'.repeat(900));
  expect(lengthOf('menu')).toBe(4);
  expect(compute).toHaveBeenCalledTimes(4);
});

test('a remembered class name does not keep its page in memory', () => {
  setFlagsFromString('--expose-gc');
  const heap = () => {
    runInNewContext('gc')();
    return process.memoryUsage().heapUsed;
  };
  const remember = textMemo(100_000, (text) => text);
  const before = heap();
  for (let page = 0; page < 100; page++) remember(`class-of-page-${page}`.padEnd(500_000).slice(0, 20));
  expect(heap() - before).toBeLessThan(10_000_000);
  expect(remember('menu')).toBe('menu');
});
