import { expect, test } from 'vitest';
import { readCrawl, readPlan } from '../../shared/crawl/protocol/crawl-state.ts';
import { runPublishMessage } from '../../shared/crawl/protocol/publish-step.ts';
import { openStep } from '../../shared/crawl/protocol/tick.ts';
import { LOCAL_CRAWL, openFolder } from '../../shared/hosts/local/folder-platform.ts';
import { driveCrawl } from '../../shared/hosts/local/local-crawl.ts';
import { runPublishTask } from '../../shared/publish/publish.ts';
import { FIRST_PUBLISH_STEP } from '../../shared/publish/publish-task.ts';
import { crawl, page, query } from '../support/crawls.ts';
import { servePages } from '../support/servers.ts';

test('a step of several jobs is published in threads, with every link once', async () => {
  const site = await servePages({ '/': page('home', ['/a', 'http://other.test/']), '/a': page('a', ['/']) });
  const { out } = await crawl([`${site.origin}/`]);

  // The limits of the first planner hold for the whole publish.
  using folder = openFolder(out);
  const record = await readCrawl(folder.records, LOCAL_CRAWL);
  const plan = await readPlan(folder.work(LOCAL_CRAWL), record.value);
  await openStep(
    folder,
    LOCAL_CRAWL,
    { ...plan, published: {}, step: { kind: 'publish', step: FIRST_PUBLISH_STEP } },
    record,
  );
  const message = { kind: 'publish', crawl: LOCAL_CRAWL, step: record.value.step + 1, task: 0 };
  await runPublishMessage({ ...folder, publish: (task) => runPublishTask(task, { pageBytes: 1 }) }, message);
  const { manifest } = await driveCrawl(folder, [], { workers: 1 });

  expect(manifest.files.filter(({ path }) => path.startsWith('tables/links/'))).toHaveLength(2);
  expect(await query(out, 'SELECT count(*) AS links, count(target_id) AS inside FROM links')).toEqual([
    { links: 3, inside: 2 },
  ]);
});
