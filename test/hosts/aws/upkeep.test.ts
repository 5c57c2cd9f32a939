import { expect, test } from 'vitest';
import { partitionOf } from '../../../shared/crawl/protocol/crawl-state.ts';
import { taskId } from '../../../shared/crawl/protocol/lease.ts';
import { isStalled } from '../../../shared/hosts/aws/upkeep.ts';
import { SqliteRecords } from '../../../shared/storage/local/sqlite-records.ts';

const MINUTE = 60_000;

test.each([
  ['whose step is young', false, 590, []],
  ['that no worker has taken up', true, 0, []],
  ['whose long step still has a task under lease', false, 0, [{ leasedUntil: 610, attempts: 1 }]],
  ['whose last lease is long over', true, 0, [{ leasedUntil: 500, attempts: 1 }]],
  ['whose task has died three times, and is under lease again', true, 0, [{ leasedUntil: 610, attempts: 4 }]],
])('a crawl %s: stalled is %s', async (_name, stalled, dueAt, tasks) => {
  const records = new SqliteRecords(':memory:');
  await records.put(partitionOf('c'), 'crawl', { version: 1, dueAt: dueAt * MINUTE }, 0);
  for (const [index, task] of tasks.entries()) {
    await records.put(
      partitionOf('c'),
      taskId(index),
      { ...task, leasedUntil: task.leasedUntil * MINUTE },
      0,
    );
  }
  expect(await isStalled({ records, clock: { now: () => 600 * MINUTE } }, 'c')).toBe(stalled);
});
