import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeStatus, readStatus } from '../../cli/crawl-status.ts';
import { summarize } from '../../cli/summary.ts';
import { partitionOf, readCrawl, readPlan } from '../../shared/crawl/protocol/crawl-state.ts';
import { LOCAL_CRAWL, openCrawlFolder } from '../../shared/hosts/local/folder-platform.ts';
import { buildLocally } from '../../shared/hosts/local/local-crawl.ts';
import { readJson, writeJson } from '../../shared/storage/stored-json.ts';
import { crawl, fastClock, page, query, respond } from '../support/crawls.ts';
import { tempFolder } from '../support/folders.ts';
import { servePages } from '../support/servers.ts';

const FETCHES = 'SELECT url, outcome, status, detail FROM fetches ORDER BY url';

/** Version 1 had no backlogs. */
async function turnIntoVersion1(out) {
  using folder = openCrawlFolder(out);
  const work = folder.work(LOCAL_CRAWL);
  const { value, version } = await readCrawl(folder.records, LOCAL_CRAWL);
  const [{ commit }] = (await readPlan(work, value)).lanes;
  const {
    state: {
      backlogs,
      counts: { failed, excluded, ...counts },
      ...state
    },
    ...result
  } = await readJson(work, commit);
  await writeJson(work, commit, { ...result, state: { ...state, counts } });
  await folder.records.put(partitionOf(LOCAL_CRAWL), 'crawl', { ...value, version: 1 }, version);
}

test('an incomplete crawl says so first everywhere, a build agrees, and a later run mends it even from version 1', async () => {
  const pages = {
    '/': page('home', ['/broken', '/gone', '/left-out', '/a', '/b', '/c']),
    '/broken': respond(500),
    '/behind': page('behind'),
    '/left-out': page('left out'),
    ...Object.fromEntries([...'abc'].map((name) => [`/${name}`, page(name)])),
  };
  const seeds = [`${(await servePages(pages)).origin}/`];
  const options = { out: tempFolder(), clock: fastClock(10) };
  const { manifest, out } = await crawl(seeds, { maxPages: 3, exclude: ['left'] }, options);

  const verdict = [
    'Incomplete: 2 URLs are missing, and any pages behind them.',
    '  1 queued: --max-pages was reached; raise it.',
    '  1 http_error: the server answered with an error of its own; run the same command again.',
  ];
  const textOf = (file) => readFileSync(join(out, file), 'utf8');
  expect(summarize(manifest).split('\n', 3)).toEqual(verdict);
  expect(describeStatus(await readStatus(out)).split('\n', 3)).toEqual(verdict);
  expect(textOf('report.html')).toContain(`</h1>\n<p><strong>${verdict[0]}`);
  expect(textOf('manifest.json')).toMatch(/^\{\s+"completeness": \{\s+"complete": false,\s+"missing": 2,/);

  const rebuilt = tempFolder();
  const built = await buildLocally({ sources: [out], out: rebuilt, workers: 1 });
  expect(await query(rebuilt, FETCHES)).toEqual(await query(out, FETCHES));
  expect(built.manifest.completeness.missing).toBe(2);

  await crawl(seeds, { exclude: ['left'] }, options);
  await turnIntoVersion1(out);
  pages['/broken'] = page('mended', ['/behind']);
  const mended = await crawl(seeds, {}, options);
  expect(mended.urls).toHaveLength(7);
  expect(summarize(mended.manifest)).toMatch(/^Complete: /);
});
