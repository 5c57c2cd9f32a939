import { expect, test } from 'vitest';
import { commitsToRepeat, readCommits } from '../../../shared/crawl/protocol/commits.ts';
import { packText } from '../../../shared/storage/stored-json.ts';

test('a lane of many turns is read in few requests, also when its first results repeat nothing', async () => {
  const results = new Map();
  const keys = Array.from({ length: 105 }, (_, round) => `turn-${round}`);
  for (const [round, key] of keys.entries()) {
    const previous = keys[round - 1];
    const earlier = round < 5 ? undefined : commitsToRepeat(previous, results.get(previous));
    results.set(key, { previous, round, pack: { key: `pack-${round}` }, earlier });
  }
  let reads = 0;
  const work = {
    async get(key) {
      reads++;
      return packText(JSON.stringify(results.get(key)));
    },
  };

  const commits = await readCommits(work, { lanes: [{}, { commit: keys.at(-1) }] });
  expect(commits.map(({ key, pack }) => [key, pack.key])).toEqual(keys.map((key, at) => [key, `pack-${at}`]));
  expect(reads).toBe(8);
});
