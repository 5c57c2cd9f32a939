import { expect, test } from 'vitest';
import { TaskLease } from '../../../shared/crawl/protocol/lease.ts';
import { startCrawl } from '../../../shared/crawl/protocol/start.ts';
import { tick } from '../../../shared/crawl/protocol/tick.ts';
import { LOCAL_CRAWL, openFolder, prepareFolder } from '../../../shared/hosts/local/folder-platform.ts';
import { settingsSchema } from '../../../shared/schema/settings.ts';
import { tempFolder } from '../../support/folders.ts';

test('tasks that wait behind busy workers are not sent again until no worker is busy', async () => {
  const out = tempFolder();
  prepareFolder(out);
  using folder = openFolder(out);
  let [now, sent] = [0, []];
  const queue = { send: async (messages) => sent.push(...messages.map(({ task }) => task)) };
  const platform = { ...folder, queue, clock: { now: () => now }, leaseMs: 600_000 };
  const seeds = Array.from({ length: 40 }, (_, at) => `http://site${at}.test/`);
  await startCrawl(platform, LOCAL_CRAWL, { seeds, settings: settingsSchema.parse({ lanes: 3 }) });
  const lease = await TaskLease.take(platform, LOCAL_CRAWL, 1, 0);

  [now, sent] = [120_000, []];
  await tick(platform, LOCAL_CRAWL);
  expect(sent).toEqual([]);

  await lease.commit('result');
  await tick(platform, LOCAL_CRAWL);
  expect(sent).toEqual([1, 2]);
});
