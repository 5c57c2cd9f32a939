import { once } from 'node:events';
import { expect, test } from 'vitest';
import { VirtualTime } from '../../../harness/simulation/virtual-time.ts';
import { TimeSlice } from '../../../shared/crawl/protocol/time-slice.ts';

test('a turn waits for a request from before its deadline, and no longer for a later one that is slow', async () => {
  const time = new VirtualTime();
  const began = time.now();
  const slice = new TimeSlice(time, 10_000, 60_000);
  const request = async (startMs, lengthMs) => {
    await time.sleep(startMs);
    return slice.track(async (signal) => {
      await Promise.race([time.sleep(lengthMs), once(signal, 'abort')]);
      return [time.now() - began, signal.aborted ? 'cut' : 'whole'];
    });
  };
  const ends = Promise.all([
    request(9000, 11_000),
    request(12_000, 30_000),
    request(19_950, 100),
    request(19_000, 30_000),
  ]);
  await time.run(100_000);

  expect(await ends).toEqual([
    [20_000, 'whole'],
    [20_000, 'cut'],
    [20_050, 'whole'],
    [21_000, 'cut'],
  ]);
});
