import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { summarize } from '../../../cli/summary.ts';
import { verifyCollection } from '../../../shared/collection/checks/verify.ts';
import { FileObjects } from '../../../shared/storage/local/file-objects.ts';
import { sitefold } from '../../support/cli.ts';
import { crawl, page, query } from '../../support/crawls.ts';
import { tempFolder } from '../../support/folders.ts';
import { servePages } from '../../support/servers.ts';

function fileWith(name, text) {
  const path = join(tempFolder(), name);
  writeFileSync(path, text);
  return path;
}

test("a user's extractor adds a table, and a page that it throws on is kept and reported", async () => {
  const { origin } = await servePages({ '/': page('home', ['/bad']), '/bad': page('bad') });
  const extensions = fileWith(
    'order.ts',
    `import { defineExtractor } from 'sitefold';
    export const order = defineExtractor({
      table: 'order',
      columns: { from: 'array<string>', at: 'timestamp' },
      extract: (page) => [{ from: [page.findFirst('a').text, ''], at: '2026-03-01' }],
    });`,
  );
  const { out, urls, manifest } = await crawl([`${origin}/`], {}, { extensions });
  expect(urls).toHaveLength(2);
  expect(await query(out, 'SELECT doc_id, "from", year("at") AS year FROM "order"')).toEqual([
    { doc_id: '0000001_0000001', from: ['to /bad', ''], year: 2026 },
  ]);
  expect(await query(out, 'FROM extractor_failures')).toEqual([
    { doc_id: '0000001_0000002', extractor: 'order', message: expect.stringContaining("reading 'text'") },
  ]);
  expect(summarize(manifest)).toContain('1 failure, listed in the table extractor_failures; 1 row in order');
  expect(await Array.fromAsync(verifyCollection(out, new FileObjects(out)))).toEqual([]);
  await expect(crawl([`${origin}/`], {}, { out })).rejects.toThrow(/different crawl.*extractors/);
});

test("extract prints the rows of the example's extractor", async () => {
  const saved = fileWith('stool.html', '<h1>Oak stool</h1><p class="price">$1,040.50</p>');
  const flags = ['--render', 'never', '--format', 'json', '--extensions', 'examples/extractors/prices.ts'];
  const { stdout } = await sitefold(['extract', saved, ...flags]);
  expect(JSON.parse(stdout)).toMatchObject({ prices: [{ amount: 1040.5, currency: '$' }], forms: [] });
});
