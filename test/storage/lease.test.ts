import { expect, test } from 'vitest';
import { memoryRecords } from '../../harness/simulation/memory-stores.ts';
import { Lease, LostLeaseError } from '../../shared/storage/lease.ts';

const direct = { read: async (effect) => effect(), write: async (effect) => effect() };

async function leaseOn(records) {
  const stored = await records.get('work', 'one');
  return new Lease({ records, partition: 'work', id: 'one' }, stored, { ...stored?.value, leasedUntil: 1 });
}

test('of two who found a record free one gets it, and a later holder shuts the earlier one out', async () => {
  const records = memoryRecords(new Map(), direct);
  const [first, second] = [await leaseOn(records), await leaseOn(records)];
  expect([await first.take(), await second.take()]).toEqual([true, false]);

  await (await leaseOn(records)).take();
  await expect(first.update({ done: true })).rejects.toThrow(LostLeaseError);
});

test('an update holds through a write that only seems to fail, and keeps what others have changed', async () => {
  const all = new Map();
  const records = memoryRecords(all, direct);
  const write = async (effect) => effect() && Promise.reject(new Error('no answer'));
  const lease = await leaseOn(memoryRecords(all, { ...direct, write }));
  expect(await lease.take()).toBe(true);

  await records.put('work', 'one', { ...lease.record, deadline: 0 }, 1);
  await lease.update({ done: true });
  expect((await records.get('work', 'one')).value).toMatchObject({ deadline: 0, done: true });
});
