/** One crawl, with default limits and under a memory cap, of pages that could each end it. Needs Linux. */
import assert from 'node:assert';
import { once } from 'node:events';
import { mkdtempDisposableSync, readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { soundRows, startCrawl } from '../../harness/commands.ts';
import { openCollection } from '../../shared/collection/reader.ts';

/** Resident memory, without Chromium's. Past it the crawl is killed, as a container would be. */
const CAP_KB = 1536 << 10;

const send =
  (body: string | Buffer, headers = {}): RequestListener =>
  (_request, response) =>
    response.writeHead(200, { 'content-type': 'text/html', ...headers }).end(body);
const page = (title: string, body: string): RequestListener =>
  send(`<!doctype html><title>${title}</title>${body}`);
const links = (paths: string[]): string => paths.map((path) => `<a href="${path}">link</a>`).join('\n');
const numbered = (count: number, prefix: string): string[] =>
  Array.from({ length: count }, (_, number) => `${prefix}${number}`);

function* endlessText(): Iterable<string> {
  for (;;) yield `<!-- ${'and so on '.repeat(6000)} -->`;
}

/** Each path, what it serves, and what must become of it. */
const CASES: [path: string, serve: RequestListener, outcome: RegExp][] = [
  [
    '/bomb',
    send(Buffer.concat(Array(640).fill(gzipSync(Buffer.alloc(16 << 20, ' ')))), {
      'content-encoding': 'gzip',
    }),
    /^too_large: decompresses/,
  ],
  [
    '/flood',
    (_request, response) =>
      Readable.from(endlessText()).pipe(response.writeHead(200, { 'content-type': 'text/html' })),
    /^too_large: length/,
  ],
  [
    '/trickle',
    (_request, response) => {
      const timer = setInterval(() => response.write('x'), 100);
      response.writeHead(200, { 'content-type': 'text/html' }).on('close', () => clearInterval(timer));
    },
    /^timeout/,
  ],
  ['/nested', page('Nested', '<div>'.repeat(1_000_000)), /^too_complex: .*nested/],
  ['/links', page('Links', links(numbered(100_000, '/deep/'))), /^ok/],
  [
    '/sitemap',
    send(numbered(1_000_000, 'http://elsewhere.localhost/').join('\n')),
    /^sitemap: 200000 URLs.*limit/,
  ],
  ['/word', page('Word', `<p>${'a'.repeat(1 << 20)}</p>`), /^ok/],
  [
    '/spin',
    page('Spin', '<div id="root"></div><script>for (;;) root.innerHTML = "";</script>'),
    /^scripts_failed: the page took over/,
  ],
  [
    '/killed',
    page('Killed', '<div id="app"></div><script src="/kill.js"></script>'),
    /^scripts_failed: the browser exited/,
  ],
  [
    '/last',
    page('Last', '<div id="root"></div><script>root.innerHTML = "<p>Still here.</p>"</script>'),
    /^ok$/,
  ],
];

const routes = new Map(CASES.map(([path, serve]) => [path, serve]));
routes.set('/', page('Home', links([...routes.keys()].filter((path) => path !== '/sitemap'))));
routes.set('/robots.txt', (request, response) => send(`Sitemap: ${site}/sitemap`)(request, response));
routes.set('/kill.js', () => {
  const browsers = readFileSync(`/proc/${crawl.child.pid}/task/${crawl.child.pid}/children`, 'utf8');
  for (const pid of browsers.match(/\d+/g) ?? []) process.kill(Number(pid), 'SIGKILL');
});
const server = createServer((request, response) => {
  const serve = routes.get(request.url ?? '');
  if (serve) serve(request, response);
  else response.writeHead(404).end();
}).unref();
await once(server.listen(0, '127.0.0.1'), 'listening');
const site = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

using out = mkdtempDisposableSync(join(tmpdir(), 'sitefold-hard-'));
const crawl = startCrawl([
  `${site}/`,
  '--out',
  out.path,
  '--delay',
  '0',
  '--max-depth',
  '1',
  '--workers',
  '1',
]);
let peakKb = 0;
const watch = setInterval(() => {
  const status = readFileSync(`/proc/${crawl.child.pid}/status`, 'utf8');
  peakKb = Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? peakKb);
  if (peakKb > CAP_KB) crawl.child.kill('SIGKILL');
}, 200);
crawl.child.on('exit', () => clearInterval(watch));
const { code, stderr } = await crawl.ended;
server.closeAllConnections();
console.log(`Peak memory without Chromium: ${peakKb >> 10} MB`);
assert.equal(code, 0, stderr);

await soundRows(out.path);
await using collection = await openCollection(out.path);
const rows = await collection.rows<{ url: string; result: string; layout: string; text: string }>(
  `SELECT url, concat_ws(': ', outcome, detail) AS result, concat_ws(': ', layout, layout_detail) AS layout, text
   FROM fetches LEFT JOIN documents USING (url) LEFT JOIN cooked ON cooked.doc_id = documents.doc_id
   WHERE outcome != 'too_deep'`,
);
const rowOf = (path: string): (typeof rows)[number] | undefined =>
  rows.find(({ url }) => url === site + path);
for (const [path] of CASES) console.log(`${path}\t${rowOf(path)?.result}\t${rowOf(path)?.layout}`);
for (const [path, , outcome] of CASES) assert.match(rowOf(path)?.result ?? '', outcome, path);
assert.equal(rowOf('/last')?.text, 'Still here.');
