import { expect, test } from 'vitest';
import { filterOf, hashKey, mayHold } from '../../../shared/crawl/lane-state/key-filter.ts';

const hashes = (first, count) =>
  Array.from({ length: count }, (_, at) => hashKey(`url http://example.com/${first + at}`));

test('a filter passes every key that it holds, and about one in a hundred others', () => {
  const held = hashes(0, 50_000);
  const filter = filterOf(held);

  expect(held.filter((hash) => !mayHold(filter, hash))).toEqual([]);
  expect(hashes(50_000, 50_000).filter((hash) => mayHold(filter, hash)).length).toBeLessThan(500);
});

test('the same keys give the bytes that earlier crawls stored', () => {
  expect(Buffer.from(filterOf(hashes(0, 8))).toString('hex')).toBe('231444739db103446449');
});
