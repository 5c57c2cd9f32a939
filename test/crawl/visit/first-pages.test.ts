import { expect, test } from 'vitest';
import { stackBoxes } from '../../../harness/simulation/page-work.ts';
import { numbered, simulatedCrawl } from '../simulated-crawl.ts';

test('pages of many sites that wait for a slow renderer are fetched once, and not analysed in every turn', async () => {
  const seeds = numbered(60, (site) => `http://first-${site}.test/`);
  const { world, run } = simulatedCrawl((url) => (seeds.includes(url) ? `<p>The page at ${url}` : 404));
  world.render = async (html) => {
    await world.time.sleep(1000);
    return stackBoxes(html);
  };
  const { documents, requests } = await run(seeds, { render: 'miss', js: 'never', lanes: 1 });

  expect(documents).toHaveLength(seeds.length);
  expect(requests.filter(({ url }) => seeds.includes(url))).toHaveLength(seeds.length);
  // A miss takes two: one before its render and one after.
  expect(world.analyses / seeds.length).toBeLessThan(3.2);
});
