import { expect, test } from 'vitest';
import { lanesFor } from '../../../shared/hosts/aws/lanes.ts';
import { settingsSchema } from '../../../shared/schema/settings.ts';

test.each([
  ['one site', 1, {}, 100, 1],
  ['120 sites', 120, {}, 100, 3],
  ['any site', 1, { scope: 'any' }, 100, 100],
  ['any site, on a very large stack', 1, { scope: 'any' }, 1000, 256],
  ['a topic', 1, { discovery: { topic: 'books' } }, 20, 20],
  ['any site, from many seeds on a small stack', 500, { scope: 'any' }, 3, 10],
])('the lanes of a crawl of %s', (_name, domains, settings, concurrency, lanes) => {
  const seeds = Array.from({ length: domains }, (_, at) => `http://site${at}.test/`);
  expect(lanesFor(seeds, settingsSchema.parse(settings), concurrency)).toBe(lanes);
});
