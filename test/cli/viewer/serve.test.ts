import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startViewer } from '../../../cli/viewer/server.ts';
import { launchUserBrowser } from '../../../harness/user-browser.ts';
import { sitefold } from '../../support/cli.ts';
import { crawl, page } from '../../support/crawls.ts';
import { tempFolder } from '../../support/folders.ts';
import { serve, servePages } from '../../support/servers.ts';

async function smallCollection() {
  const { origin } = await servePages({ '/': page('home') });
  return (await crawl([`${origin}/`])).out;
}

async function statusOf(url, headers) {
  const [response] = await once(get(url, { headers }), 'response');
  response.resume();
  return response.statusCode;
}

test('the command prints a loopback address, serves there, and ends on a signal even in an endless query', async () => {
  const run = sitefold(['serve', await smallCollection(), '--port', '0']);
  const url = String((await once(run.child.stdout, 'data'))[0]).trim();
  const endless = fetch(`${url}sql?format=csv&q=SELECT sum(hash(range)) FROM range(1e15::BIGINT)`).catch(
    () => 'cut',
  );
  expect(await (await fetch(`${url}documents`)).text()).toContain('Page home');
  run.child.kill('SIGINT');
  expect(await run).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/\n$/),
  });
  expect(await endless).toBe('cut');
});

test('a wrong folder or port is named', async () => {
  const empty = tempFolder();
  await expect(startViewer(join(empty, 'none'), { port: 0 })).rejects.toThrow(/There is no folder/);
  await expect(startViewer(empty, { port: 0 })).rejects.toThrow(/neither a collection nor a crawl/);
  const { port } = await serve(() => {});
  await expect(startViewer(await smallCollection(), { port })).rejects.toThrow(`Port ${port} is in use`);
  expect(await sitefold(['serve', empty, '--port', '70000'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('0 to 65535'),
  });
});

test('other hosts and origins are refused, and SQL reaches no other file', async () => {
  const out = await smallCollection();
  await using viewer = await startViewer(out, { port: 0 });
  const { host, port } = new URL(viewer.url);
  for (const [headers, status] of [
    [{ host: `localhost:${port}` }, 200],
    [{ origin: `http://${host}`, 'sec-fetch-site': 'same-origin' }, 200],
    [{ host: `rebound.test:${port}` }, 403],
    [{ host: `localhost.rebound.test:${port}`, origin: `http://localhost.rebound.test:${port}` }, 403],
    [{ origin: 'http://127.0.0.1:1' }, 403],
    [{ origin: 'null' }, 403],
    [{ 'sec-fetch-site': 'same-site' }, 403],
  ]) {
    expect(await statusOf(viewer.url, headers), JSON.stringify(headers)).toBe(status);
  }

  const beside = tempFolder();
  const [secret, made] = [join(beside, 'secret.csv'), join(beside, 'made')];
  writeFileSync(secret, 'word\nswordfish\n');
  for (const q of [
    `FROM '${secret}'`,
    `FROM read_text('${out}/tables/documents/../../../${secret.split('/').slice(-2).join('/')}')`,
    `FROM glob('${beside}/*')`,
    `FROM read_blob('${out}/.sitefold/records.sqlite')`,
    `COPY documents TO '${made}'`,
    `ATTACH '${made}'`,
    `FROM enable_logging(storage = 'file', storage_path = '${made}')`,
    `FROM enable_logging(storage = 'file', storage_path = '${out}/tables/documents/log')`,
    'SET enable_external_access = true',
    'SELECT 1; DROP VIEW documents',
  ]) {
    for (const format of ['', 'csv']) {
      const response = await fetch(`${viewer.url}sql?${new URLSearchParams({ q, format })}`);
      expect([response.status, (await response.text()).includes('swordfish')], q).toEqual([400, false]);
    }
  }
  expect(await statusOf(`${viewer.url}documents`)).toBe(200);
  expect([made, `${out}/tables/documents/log`].filter(existsSync)).toEqual([]);
});

test('a running crawl is followed until it is published, and again when it is reopened', async () => {
  const [asked, released] = [Promise.withResolvers(), Promise.withResolvers()];
  const { origin } = await servePages({
    '/': page('home', ['/slow', '/last']),
    '/slow': async (_, response) => {
      asked.resolve();
      await released.promise;
      response.writeHead(200, { 'content-type': 'text/html' }).end(page('slow'));
    },
    '/last': page('last'),
  });
  await using browser = await launchUserBrowser();
  const tab = await browser.newPage();
  const shows = (pattern) =>
    tab.waitForFunction(
      (source) => new RegExp(source).test(document.querySelector('main')?.textContent),
      {},
      pattern.source,
    );
  const out = tempFolder();
  const crawling = crawl([`${origin}/`], { maxPages: 2 }, { out });
  await asked.promise;
  await using viewer = await startViewer(out, { port: 0 });
  await tab.goto(viewer.url);
  await shows(/Crawling[\s\S]*Queued/);
  expect(await statusOf(`${viewer.url}documents`)).toBe(503);

  const other = await startViewer(out, { port: 0 });
  await tab.goto(other.url);
  await other[Symbol.asyncDispose]();
  await shows(/^(?![\s\S]*Crawling)[\s\S]*The viewer has stopped/);
  await tab.goto(viewer.url);

  released.resolve();
  await crawling;
  await shows(/Documents2Sites/);
  const { url: second } = await fetch(`${viewer.url}documents/0000001_0000002`);
  await crawl([`${origin}/`], { maxPages: 3 }, { out });
  await shows(/Documents3Sites/);
  expect(await (await fetch(`${viewer.url}documents?q=last&in=names`)).text()).toContain('Page last');
  expect(await (await fetch(`${viewer.url}documents/0000001_0000002`)).text()).toContain('Page last');
  expect(await (await fetch(second)).text()).toContain('Page slow');
});

test('a page that no browser can picture says so, and lists its areas', async () => {
  vi.stubEnv('SITEFOLD_CHROME', join(tempFolder(), 'none'));
  onTestFinished(() => vi.unstubAllEnvs());
  await using viewer = await startViewer(await smallCollection(), { port: 0 });
  const areas = await (await fetch(`${viewer.url}_/areas/0000001_0000001`)).text();
  expect(areas).toMatch(/The page has no picture: the browser did not start.*data-area/s);
});

test("a template's audits are shown", async () => {
  const { origin } = await servePages({
    '/': page('home', ['/a', '/b']),
    '/a': page('a', ['/']),
    '/b': page('b', ['/']),
  });
  const { out } = await crawl([`${origin}/`], { render: 'miss', js: 'never', auditPercent: 100 });
  await using viewer = await startViewer(out, { port: 0 });
  expect(await (await fetch(`${viewer.url}templates`)).text()).toContain('Audits</dt><dd>2: 100% agreement');
});
