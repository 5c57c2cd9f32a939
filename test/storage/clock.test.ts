import { setTimeout } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { awakeTimeout } from '../../shared/storage/clock.ts';

test('time in which the process stands still counts as one tick of an awake timeout', async () => {
  const expire = vi.fn();
  using _timeout = awakeTimeout(1100, expire);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1200);
  await setTimeout(1);

  expect(expire).not.toHaveBeenCalled();
  await vi.waitFor(() => expect(expire).toHaveBeenCalledOnce(), 10_000);
});
