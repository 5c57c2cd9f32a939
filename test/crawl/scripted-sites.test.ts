import { expect, test } from 'vitest';
import { summarize } from '../../cli/summary.ts';
import { buildLocally } from '../../shared/hosts/local/local-crawl.ts';
import { crawl, query, respond } from '../support/crawls.ts';
import { tempFolder } from '../support/folders.ts';
import { serve } from '../support/servers.ts';

const SHELL = '<title>Docs</title><div id=app></div><script src=/app.js></script>';
const words = (name) =>
  `<p>The ${name} keeper opened the gates at dawn, when the first boats were waiting.</p>`;
const VIEWS = {
  '/': `${words('home')}<a href=#/install>A</a> <a href=#/home>B</a> <a href=/learn>C</a> <a href=/lost>D</a> <a href=/old>E</a> <a href=/barred>F</a>`,
  '#/install': `<h2 id=use><a href="#/install?id=use">Use</a></h2>${words('install')}`,
  '/learn': words('learn'),
};
const APP = `const views = ${JSON.stringify(VIEWS)}, path = location.hash.replace('#/home', '/') || location.pathname;
  app.innerHTML = views[path] ?? '<p>Zut, there is nothing at all that we could show for ' + path + '</p>'`;

test('routes, shells with status 404 and redirects by script are crawled, and built again from the archive', async () => {
  const pages = {
    '/robots.txt': 'User-agent: *\nDisallow: /bundle',
    '/': SHELL,
    '/app.js': APP,
    '/old': '<script>location.replace("/learn")</script>',
    '/barred': SHELL.replace('app.js', 'bundle.js'),
  };
  const { origin, requests } = await serve((request, response) => {
    const type = request.url.endsWith('.js') ? { 'content-type': 'text/javascript' } : {};
    respond(request.url in pages ? 200 : 404, type, pages[request.url] ?? SHELL)(request, response);
  });
  const { out, paths, fetches } = await crawl([`${origin}/`], { js: 'always' });
  expect(paths(origin).sort()).toEqual(['/', '/#/install', '/learn']);
  expect(['/#/home', '/old', '/lost', '/barred'].map((path) => fetches[origin + path].outcome)).toEqual([
    'redirect',
    'redirect',
    'http_error',
    'scripts_disallowed',
  ]);
  expect(requests).not.toContain('/bundle.js');

  const built = tempFolder();
  await buildLocally({ sources: [out], out: built, workers: 1, settings: { render: 'never' } });
  const documents =
    'SELECT url, status, duplicate_of, main_text FROM documents JOIN cooked USING (doc_id) ORDER BY doc_id';
  expect((await query(out, documents)).map(({ duplicate_of }) => duplicate_of)).toEqual([null, null, null]);
  for (const sql of [documents, 'SELECT url, outcome, detail FROM fetches ORDER BY url'])
    expect(await query(built, sql)).toEqual(await query(out, sql));
});

test('a shell whose scripts crash or do not load makes the crawl incomplete, and the same command tries it again', async () => {
  const shell = (script) => `<title>Docs</title><div id=app></div><script>${script}</script>`;
  const broken = {
    '/crash': shell('app.innerHTML = missing.text'),
    '/bundle': SHELL,
    '/data': shell(
      'fetch("/api").then(() => { app.innerHTML = "Something went wrong. Please come back later." })',
    ),
  };
  const whole = shell(`app.innerHTML = ${JSON.stringify(words('noisy'))}; tracker.send()`);
  const links = [...Object.keys(broken), '/noisy'].map((path) => `<a href=${path}>${path}</a>`);
  const pages = { ...broken, '/': words('home') + links.join(' '), '/noisy': whole };
  const { origin } = await serve((request, response) => {
    const status = request.url === '/api' ? 403 : request.url in pages ? 200 : 404;
    respond(status, {}, pages[request.url] ?? '')(request, response);
  });
  const first = await crawl([`${origin}/`], { js: 'always' });
  expect(first.paths(origin).sort()).toEqual(['/', '/noisy']);
  expect(Object.keys(broken).map((path) => first.fetches[origin + path].detail)).toEqual([
    expect.stringContaining('missing is not defined'),
    expect.stringContaining('/app.js answers 404'),
    expect.stringContaining('/api answers 403'),
  ]);
  expect(summarize(first.manifest)).toMatch(/^Incomplete: 3 URLs are missing.*\n {2}3 scripts_failed/);

  for (const path of Object.keys(broken)) pages[path] = words(path);
  const second = await crawl([`${origin}/`], { js: 'always' }, { out: first.out });
  expect([second.paths(origin).length, second.manifest.completeness.complete]).toEqual([5, true]);
});
