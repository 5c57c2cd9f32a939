import { expect, test } from 'vitest';
import { crawl, page, query } from '../support/crawls.ts';
import { servePages } from '../support/servers.ts';

test('a stage of several tasks is published in threads, with every link once', async () => {
  const outside = (name) =>
    Array.from({ length: 2500 }, (_, at) => `http://other.test/${name}/${at}/${'x'.repeat(950)}`);
  const site = await servePages({
    '/': page('home', ['/a', ...outside('home')]),
    '/a': page('a', ['/', ...outside('a')]),
  });
  const { out, manifest } = await crawl([`${site.origin}/`], {}, { workers: 2 });

  expect(manifest.files.filter(({ path }) => path.startsWith('tables/links/')).length).toBeGreaterThan(1);
  expect(
    await query(
      out,
      'SELECT count(*) AS links, count(DISTINCT target_url) AS targets, count(target_id) AS inside FROM links',
    ),
  ).toEqual([{ links: 5002, targets: 5002, inside: 2 }]);
});
