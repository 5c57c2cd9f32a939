import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { buildLocally } from '../../shared/hosts/local/local-crawl.ts';
import { sitefold } from '../support/cli.ts';
import { crawl, page, pageRequests, query, readLists, redirect, respond } from '../support/crawls.ts';
import { tempFolder } from '../support/folders.ts';
import { serve, servePages } from '../support/servers.ts';

const DOCUMENTS = `SELECT * EXCLUDE (fetched_at, warc_filename, warc_record_offset, warc_record_length)
  FROM documents JOIN cooked USING (doc_id) JOIN tokenized USING (doc_id) ORDER BY doc_id`;

function tree(size, onPage = () => undefined) {
  return serve(async (request, response) => {
    const number = Number(request.url.slice(1));
    if (!(number < size)) return respond(404)(request, response);
    await onPage(number);
    const children = [1, 2, 3].map((child) => number * 3 + child).filter((child) => child < size);
    respond(200, {}, page(number, ['/0', ...children.map((child) => `/${child}`)]))(request, response);
  });
}

test('four lanes give what one gives, when shortcuts between 20 domains bring pages within the depth limit', async () => {
  const web = await serve((request, response) => {
    const [domain, step] = [Number(/\d+/.exec(request.headers.host)), Number(request.url.slice(1))];
    const at = (other, path) => `http://d${other % 20}.localhost:${web.port}/${path}`;
    const links = [
      `/${step + 1}`,
      ...(step === 0 ? [at(domain + 1, 0), at(domain + 7, 3)] : []),
      ...(step === 3 ? [at(domain + 3, 8)] : []),
    ];
    respond(step < 14 ? 200 : 404, {}, page(`${domain} ${step}`, links))(request, response);
  });
  const seeds = Array.from({ length: 20 }, (_, domain) => `http://d${domain}.localhost:${web.port}/0`);
  const one = await crawl(seeds, { maxDepth: 4, lanes: 1 });
  web.requests.length = 0;
  const four = await crawl(seeds, { maxDepth: 4, lanes: 4 }, { workers: 2 });

  expect(four.paths(`http://d5.localhost:${web.port}`).toSorted()).toEqual(
    [0, 1, 2, 3, 4, 5, 6, 8, 9, 10].map((step) => `/${step}`).toSorted(),
  );
  expect(pageRequests(web)).toHaveLength(200);
  expect(readLists(four.out)).toEqual(readLists(one.out));
  expect(four.fetches).toEqual(one.fetches);
  expect(four.manifest.limitsReached).toEqual(['maxDepth']);
});

test('a crawl that is killed, then interrupted, then finished gives what an unbroken one gives', async () => {
  let onPage = () => undefined;
  const site = await tree(200, (number) => onPage(number));
  const unbroken = await crawl([`${site.origin}/0`]);
  const out = tempFolder();
  const run = () =>
    sitefold([
      'crawl',
      `${site.origin}/0`,
      '--out',
      out,
      '--network',
      'loopback',
      '--delay',
      '0',
      '--render',
      'never',
    ]);

  const killed = run();
  // The pause outlasts the first turn, so the kill comes after a commit and in the middle of a request.
  onPage = (number) => (number === 30 ? setTimeout(1500) : number === 60 && killed.child.kill('SIGKILL'));
  expect((await killed).code).toBeNull();

  site.requests.length = 0;
  const interrupted = run();
  onPage = (number) => number === 120 && interrupted.child.kill('SIGINT');
  expect(await interrupted).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(
      /with 1\d\d pages committed. The same command resumes.\n.*: sitefold stop /,
    ),
  });
  expect(await run()).toMatchObject({ code: 0, stdout: expect.stringContaining('200 from 1 site') });

  const requests = pageRequests(site);
  expect(requests).not.toContain('/0');
  expect(new Set(requests).size).toBe(requests.length);
  expect(readLists(out)).toEqual(readLists(unbroken.out));
  expect(await query(out, DOCUMENTS)).toEqual(await query(unbroken.out, DOCUMENTS));
});

test('larger budgets reopen a crawl with no page fetched twice, and other changes are refused', async () => {
  const site = await tree(40);
  const [seeds, options] = [[`${site.origin}/0`], { out: tempFolder() }];
  const counts = [];
  for (const budgets of [
    { maxPages: 2, maxPagesPerSite: 3, maxDepth: 1 },
    { maxPagesPerSite: 3, maxDepth: 1 },
    { maxDepth: 1 },
    {},
  ]) {
    const { urls, manifest } = await crawl(seeds, budgets, options);
    counts.push([urls.length, ...manifest.limitsReached]);
  }

  expect(counts).toEqual([[2, 'maxPages'], [3, 'maxPagesPerSite'], [4, 'maxDepth'], [40]]);
  expect(pageRequests(site)).toHaveLength(40);
  await expect(crawl(seeds, { scope: 'any', maxPages: 5 }, options)).rejects.toThrow(
    /here: scope was "site" and is now "any"\. /,
  );
  await expect(crawl([`${site.origin}/1`], {}, options)).rejects.toThrow(
    `this command lacks its seed ${site.origin}/`,
  );
});

function styledSite(etags = {}) {
  const article = (
    name,
    links,
  ) => `<!doctype html><title>${name}</title><link rel="stylesheet" href="/site.css">
    <div class="top"><a href="/">Home</a> <a href="/old">News</a></div>
    <div class="body"><h1>${name}</h1><p>${`What there is to know about ${name}. `.repeat(12)}</p>
    <p class="aside">Hidden aside</p><p>${links.map((link) => `<a href="${link}">${link}</a>`).join(' ')}</p></div>`;
  const names = [...'abcdefghi'].map((letter) => `/${letter}`);
  const pages = {
    '/': article('home', [...names.slice(0, 7), '/missing', '/app']),
    ...Object.fromEntries(
      names.map((name) => [name, article(name, { '/a': ['/h'], '/b': ['/i'] }[name] ?? [])]),
    ),
    '/app':
      '<!doctype html><title>App</title><div id="root"></div><script>root.innerHTML = "<p>Made by a " + "script.</p>"</script>',
    '/site.css': '.top { background: #036 } .aside { display: none }',
  };
  const bodies = [];
  const server = serve((request, response) => {
    const body = pages[request.url];
    if (request.url === '/old') return redirect('/a')(request, response);
    if (typeof body !== 'string') return (body ?? respond(404))(request, response);
    const headers = {
      etag: `"${etags[request.url] ?? 1}"`,
      'content-type': request.url.endsWith('.css') ? 'text/css' : 'text/html',
    };
    if (request.headers['if-none-match'] === headers.etag) return respond(304)(request, response);
    bodies.push(request.url);
    respond(200, headers, body)(request, response);
  });
  return server.then((host) => ({ ...host, pages, bodies }));
}

test("build gives the crawl's own rows from its archive, on one worker or two, with no request", async () => {
  const site = await styledSite();
  const crawled = await crawl([`${site.origin}/`], { render: 'miss' }, { workers: 2 });
  const documents = await query(crawled.out, DOCUMENTS);
  expect(documents.filter(({ layout }) => layout === 'cached').length).toBeGreaterThanOrEqual(8);
  expect(documents[1].main_text).not.toContain('Hidden aside');
  expect(documents.find(({ title }) => title === 'App').text).toBe('Made by a script.');
  expect(site.bodies.filter((path) => path === '/site.css')).toHaveLength(1);

  site.requests.length = 0;
  const raw = join(crawled.out, 'raw');
  for (const [workers, sources] of [
    [1, [crawled.out]],
    [2, readdirSync(raw).map((name) => join(raw, name))],
  ]) {
    const out = tempFolder();
    await buildLocally({ sources, out, workers });
    expect(await query(out, DOCUMENTS)).toEqual(documents);
    expect(readLists(out)).toEqual(readLists(crawled.out));
    const outcomes = 'SELECT url, outcome, fetched_at FROM fetches ORDER BY url';
    expect(await query(out, outcomes)).toEqual(await query(crawled.out, outcomes));
  }
  expect(site.requests).toEqual([]);
});

test('a re-crawl downloads and renders only what changed, and loses no page behind a hub that fails', async () => {
  const etags = {};
  const site = await styledSite(etags);
  delete site.pages['/app'];
  const settings = { render: 'miss', auditPercent: 0, fetchTimeout: 1000 };
  const first = await crawl([`${site.origin}/`], settings);

  site.bodies.length = 0;
  Object.assign(site.pages, {
    '/b': () => undefined,
    '/c': respond(410),
    '/d': site.pages['/d'].replaceAll('know', 'say'),
  });
  etags['/d'] = 2;
  const second = await crawl([`${site.origin}/`], settings, { since: first.out });

  expect(site.bodies).toEqual(['/d']);
  expect(second.status.usage.renders).toBe(0);
  const changes = await query(
    second.out,
    `SELECT right(url, 2) AS path, change FROM changes WHERE change != 'unchanged' ORDER BY url`,
  );
  expect(changes).toEqual([
    { path: '/b', change: 'unreachable' },
    { path: '/c', change: 'gone' },
    { path: '/d', change: 'changed' },
  ]);
  expect(second.paths(site.origin)).toEqual(['/', '/a', '/d', '/e', '/f', '/g', '/h', '/i']);

  const rebuilt = tempFolder();
  await buildLocally({ sources: [second.out], out: rebuilt, workers: 1 });
  expect(await query(rebuilt, DOCUMENTS)).toEqual(await query(second.out, DOCUMENTS));

  site.pages['/b'] = respond(404);
  site.pages['/site.css'] += ' h1 { color: red }';
  etags['/site.css'] = 2;
  expect(
    (await crawl([`${site.origin}/`], settings, { since: second.out })).status.usage.renders,
  ).toBeGreaterThan(0);
});

test("a site's credentials reach that site and no file of the collection", async () => {
  const site = await servePages({
    '/': (request, response) =>
      respond(request.headers['x-key'] === 'opensesame' ? 200 : 401, {}, page('home'))(request, response),
  });
  const secrets = { credentials: { [site.origin]: { headers: { 'X-Key': 'opensesame' } } } };
  const { urls, out } = await crawl([`${site.origin}/`], {}, { secrets });

  expect(urls).toHaveLength(1);
  for (const file of readdirSync(out, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  )) {
    const bytes = readFileSync(join(file.parentPath, file.name));
    expect(
      (bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes).includes('opensesame'),
      file.name,
    ).toBe(false);
  }
});
