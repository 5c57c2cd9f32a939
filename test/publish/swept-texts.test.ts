import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TEXTS } from '../../shared/schema/pack.ts';
import { crawl, page as linkedPage, pageRequests } from '../support/crawls.ts';
import { tempFolder } from '../support/folders.ts';
import { contentsOf, page, publish, query, web } from '../support/publishing.ts';
import { servePages } from '../support/servers.ts';

const ODD = '\ufeff<p>\x02a\x02\x02 \0 "b"\t\\n\r\n\r語😀\x02';

test('a second publish takes swept texts from the collection, and gives the rows of a single one', async () => {
  const first = [
    ...web().slice(20, 60),
    { url: 'http://odd.jp/', html: ODD },
    { url: 'http://odd.jp/empty', html: '' },
    { url: 'http://odd.jp/folded/', html: 'Not found' },
    { url: 'http://odd.jp/folded/index.html', html: 'Not found' },
    page('http://odd.jp/retracted'),
    { url: 'http://odd.jp/retracted', outcome: 'blocked' },
    page('http://odd.jp/grown'),
    { url: 'http://odd.jp/grown', outcome: 'login_lost' },
    page('http://odd.jp/back'),
    { url: 'http://odd.jp/back', outcome: 'login_lost' },
  ];
  const all = [
    ...first,
    ...web().slice(0, 20),
    { url: 'http://odd.jp/folded/', outcome: 'soft_404' },
    { url: 'http://odd.jp/retracted', outcome: 'timeout' },
    { url: 'http://odd.jp/grown', outcome: 'too_large' },
    { url: 'http://odd.jp/back', outcome: 'login_lost' },
    { url: 'http://odd.jp/back', html: 'A' },
    { ...page('http://big.jp/copy'), url: 'http://big.jp/p30' },
  ];
  const [twice, once] = [tempFolder(), tempFolder()];
  const options = { perPack: first.length, limits: { pageBytes: 200_000 } };
  await publish(twice, first, options);
  const swept = ({ texts }, index) => index === 0 && rmSync(join(twice, '.work', texts));
  await publish(twice, all, { ...options, afterPack: swept });
  await publish(once, all, { perPack: first.length });

  expect(await contentsOf(twice)).toEqual(await contentsOf(once));
  const odd = `SELECT url, hex(html) FROM documents JOIN normalized USING (doc_id) WHERE url LIKE '%odd%' ORDER BY 1`;
  expect(await query(twice, odd)).toEqual([
    ['http://odd.jp/', Buffer.from(ODD).toString('hex').toUpperCase()],
    ['http://odd.jp/back', '41'],
    ['http://odd.jp/empty', ''],
  ]);
});

test('a published crawl keeps no texts, names a table that was changed since, and goes on once it is back', async () => {
  const site = await servePages({ '/': linkedPage('home', ['/a']), '/a': linkedPage('a') });
  const seeds = [`${site.origin}/`];
  const { out } = await crawl(seeds, { maxPages: 1 });
  const stored = readdirSync(join(out, '.sitefold'), { recursive: true });
  expect(stored.filter((path) => path.endsWith(TEXTS))).toEqual([]);

  const path = join(out, 'cooked/part-00000.parquet');
  const sound = readFileSync(path);
  writeFileSync(path, 'edited');
  await expect(crawl(seeds, { maxPages: 9 }, { out })).rejects.toThrow(
    'cooked/part-00000.parquet is missing or has been changed',
  );
  writeFileSync(path, sound);
  await crawl(seeds, { maxPages: 9 }, { out });
  expect(await query(out, 'SELECT tokens[6] FROM tokenized')).toEqual([['home'], ['a']]);
  expect(pageRequests(site)).toEqual(['/', '/a']);
});
