import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { verifyCollection } from '../../shared/collection/checks/verify.ts';
import { openCollection } from '../../shared/collection/reader.ts';
import { snapshotLocally } from '../../shared/hosts/local/local-snapshot.ts';
import { hasUnfinishedCrawl } from '../../shared/hosts/local/local-stop.ts';
import { FileObjects } from '../../shared/storage/local/file-objects.ts';
import { crawl, page, pageRequests, query, respond } from '../support/crawls.ts';
import { tempFolder } from '../support/folders.ts';
import { servePages } from '../support/servers.ts';

const PAGES = {
  '/': page('home', ['/a']),
  '/a': page('a', ['/b']),
  '/b': page('b', ['/c']),
  '/c': page('c'),
};

const problemsOf = (out) =>
  Array.fromAsync(verifyCollection(out, new FileObjects(out), () => hasUnfinishedCrawl(out)));
const documentsIn = async (out) =>
  (await query(out, 'SELECT count(*) AS n FROM documents JOIN cooked USING (doc_id)'))[0].n;
const workFiles = (out) => readdirSync(join(out, '.sitefold/work'), { recursive: true });

/** Crawls on in another process, which is killed just before it replaces the nth file whose path matches. */
async function crawlUntilKilled(seed, out, pattern, nth) {
  const script = `
    const fs = require('node:fs/promises');
    const { rename } = fs;
    let seen = 0;
    fs.rename = (from, to) => (${pattern}.test(to) && ++seen === ${nth} ? process.kill(process.pid, 'SIGKILL') : rename(from, to));
    require('node:module').syncBuiltinESMExports();
    const { crawlLocally } = require(${JSON.stringify(join(import.meta.dirname, '../../shared/hosts/local/local-crawl.ts'))});
    const settings = JSON.parse(process.env.SETTINGS);
    crawlLocally({ seeds: [process.env.SEED], out: process.env.OUT, settings, workers: 1 });`;
  const { settings } = JSON.parse(readFileSync(join(out, 'manifest.json'), 'utf8'));
  const env = {
    ...process.env,
    SEED: seed,
    OUT: out,
    SETTINGS: JSON.stringify({ ...settings, maxPages: 100 }),
  };
  const child = spawn(process.execPath, ['--eval', script], { env, stdio: 'inherit' });
  expect(await once(child, 'exit')).toEqual([null, 'SIGKILL']);
}

test('SIGKILLs during a second publish leave the old collection or the new one, and a reader keeps the one it opened', async () => {
  const site = await servePages(PAGES);
  const seed = `${site.origin}/`;
  const { out } = await crawl([seed], { maxPages: 2 });
  await using opened = await openCollection(out);

  const kills = [
    // Every file is staged, and the manifest is still the old one.
    [/manifest\.json$/, 1, 2],
    // Half of the files at the documented paths are new.
    [/^(?!.*staged).*part-0/, 9, 4],
  ];
  for (const [pattern, nth, documents] of kills) {
    await crawlUntilKilled(seed, out, pattern, nth);
    expect([await problemsOf(out), await documentsIn(out)]).toEqual([[], documents]);
  }

  const { manifest } = await crawl([seed], { maxPages: 100 }, { out });
  expect([await problemsOf(out), manifest.counts.documents, manifest.stagedIn]).toEqual([[], 4, undefined]);
  expect(readdirSync(join(out, 'tables/documents'))).toEqual(['part-00000.parquet']);
  expect(existsSync(join(out, 'staged'))).toBe(false);
  expect(await opened.rows('SELECT count(*) AS n FROM doclist')).toEqual([{ n: 2 }]);
});

test('a snapshot publishes what an interrupted or a running crawl has, and the crawl goes on', async () => {
  const [out, interruption] = [tempFolder(), new AbortController()];
  let running;
  const site = await servePages({
    ...PAGES,
    '/a': (request, response) => {
      interruption.abort();
      respond(200, {}, PAGES['/a'])(request, response);
    },
    '/b': async (request, response) => {
      running ??= snapshotLocally(out);
      // Long enough for the turn to look at what is asked of it.
      await new Promise((resolve) => setTimeout(resolve, 2300));
      respond(200, {}, PAGES['/b'])(request, response);
    },
  });
  const seeds = [`${site.origin}/`];
  await crawl(seeds, {}, { out, signal: interruption.signal });
  const interrupted = await snapshotLocally(out);
  expect(interrupted).toMatchObject({ crawl: 'interrupted', manifest: { limitsReached: ['snapshot'] } });
  expect([await problemsOf(out), await documentsIn(out), pageRequests(site)]).toEqual([[], 2, ['/', '/a']]);

  const { manifest } = await crawl(seeds, {}, { out });
  expect(await running).toMatchObject({
    manifest: { limitsReached: ['snapshot'], counts: { documents: 3 } },
  });
  expect([manifest.limitsReached, manifest.counts.documents]).toEqual([[], 4]);
  expect(pageRequests(site)).toEqual(['/', '/a', '/b', '/c']);
});

test('a finished refresh keeps no copy of the earlier archive, and one that was cut short does', async () => {
  const site = await servePages(PAGES);
  const seeds = [`${site.origin}/`];
  const { out: since } = await crawl(seeds);
  const { out } = await crawl(seeds, { maxPages: 2 }, { since });
  const copies = () => workFiles(out).filter((path) => path.endsWith('responses'));
  expect(copies()).not.toEqual([]);
  const { manifest } = await crawl(seeds, { maxPages: 100 }, { since, out });
  expect([copies(), manifest.counts.changes]).toEqual([[], { unchanged: 4 }]);
});
