import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { ScratchDatabase } from '../../shared/publish/engine/scratch-database.ts';
import { Spool } from '../../shared/publish/jobs/spool.ts';

test('bytes of any length come back in any order, though their buffer has been used again', async () => {
  await using database = new ScratchDatabase();
  using spool = new Spool(database.newPath());
  const pieces = [5000, 0, 2047, 2048, 1, 3_000_000, 70_000].map((length) => randomBytes(length));
  const spooled = pieces.map((piece) => {
    const given = Buffer.from(piece);
    const kept = spool.add(given);
    given.fill(0);
    return kept;
  });
  for (const at of [6, 0, 3, 5, 1, 2, 4, 0]) expect(spooled[at].read().equals(pieces[at])).toBe(true);
});

test('a spool that is closed writes into no other file', async () => {
  await using database = new ScratchDatabase();
  const closed = new Spool(database.newPath());
  closed[Symbol.dispose]();
  using next = new Spool(database.newPath());

  expect(() => closed.add(Buffer.alloc(3000, 'x'))).toThrow();
  expect(String(next.add(Buffer.alloc(3000, 'o')).read())).toBe('o'.repeat(3000));
});
