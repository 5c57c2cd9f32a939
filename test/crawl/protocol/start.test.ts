import { hash } from 'node:crypto';
import { expect, test } from 'vitest';
import { readCrawl, readPlan } from '../../../shared/crawl/protocol/crawl-state.ts';
import { reopenCrawl } from '../../../shared/crawl/protocol/reopen.ts';
import { startCrawl } from '../../../shared/crawl/protocol/start.ts';
import { LOCAL_CRAWL, openFolder, prepareFolder } from '../../../shared/hosts/local/folder-platform.ts';
import { settingsSchema } from '../../../shared/schema/settings.ts';
import { unpackText } from '../../../shared/storage/stored-json.ts';
import { tempFolder } from '../../support/folders.ts';

test('a long list reaches its lane in small bundles and in order, with the digest that stored crawls have', async () => {
  const out = tempFolder();
  prepareFolder(out);
  using folder = openFolder(out);
  const seeds = Array.from({ length: 6000 }, (_, at) => `http://site${at}.localhost/`);
  const archives = [{ location: out, key: 'a.warc', size: 7 }];
  await startCrawl(folder, LOCAL_CRAWL, { seeds, archives, settings: settingsSchema.parse({ lanes: 1 }) });

  const work = folder.work(LOCAL_CRAWL);
  const { lanes, inputs } = await readPlan(work, (await readCrawl(folder.records, LOCAL_CRAWL)).value);
  const read = async (bundle) => JSON.parse(unpackText(await work.get(bundle.key, bundle)));
  const bundles = await Promise.all(lanes[0].inbox.map(read));
  expect(bundles.map(({ length }) => length)).toEqual([2500, 2500, 1000]);
  expect(bundles.flat().map(({ url }) => url)).toEqual(seeds);
  expect(inputs).toBe(hash('sha256', JSON.stringify([seeds.toSorted(), [['a.warc', 7]]])));
});

test('a crawl from before a setting existed has that setting at its default, and keeps an earlier default', async () => {
  const out = tempFolder();
  prepareFolder(out);
  using folder = openFolder(out);
  const settings = settingsSchema.parse({});
  const withOffice = (office) => ({ seeds: ['http://site.localhost/'], settings: { ...settings, office } });
  await startCrawl(folder, LOCAL_CRAWL, {
    ...withOffice(),
    settings: { ...settings, office: undefined, sitemaps: 'listed' },
  });

  await expect(reopenCrawl(folder, LOCAL_CRAWL, withOffice(false))).resolves.toBe(false);
  await expect(reopenCrawl(folder, LOCAL_CRAWL, withOffice(true))).rejects.toThrow('office was false');
});
