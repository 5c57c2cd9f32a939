import { execFileSync } from 'node:child_process';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, onTestFinished, test } from 'vitest';
import { freeHeap } from '../../../shared/hosts/local/free-heap.ts';

test('the heap gives its garbage back, and later contexts get no collector', () => {
  const garbage = Array.from({ length: 2_000_000 }, (_, index) => ({ index }));
  const before = process.memoryUsage().heapTotal;
  garbage.length = 0;
  freeHeap();
  expect(before - process.memoryUsage().heapTotal).toBeGreaterThan(50 << 20);
  expect(runInNewContext('typeof gc')).toBe('undefined');
});

test('a program that has exposed the collector keeps it', () => {
  setFlagsFromString('--expose-gc');
  onTestFinished(() => setFlagsFromString('--no-expose-gc'));
  freeHeap();
  expect(runInNewContext('typeof gc')).toBe('function');
});

test('a program with no collector of that name goes on', () => {
  const module = new URL('../../../shared/hosts/local/free-heap.ts', import.meta.url);
  const program = `(await import('${module}')).freeHeap(); console.log('went on');`;
  const output = execFileSync(process.execPath, [
    '--expose-gc-as=other',
    '--input-type=module',
    '--eval',
    program,
  ]);
  expect(String(output)).toBe('went on\n');
});
