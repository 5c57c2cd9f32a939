/**
 * Makes a collection of a site or of WebKB, and has recount.py count the same figures from the original files.
 *
 *   node scripts/collection/check-report.ts site FOLDER OUT     a static site that starts at index.html
 *   node scripts/collection/check-report.ts webkb FOLDER OUT    CMU's WebKB pages, one file each with its headers
 *
 * PYTHON names an interpreter that has html5lib, networkx and scipy.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { serveFolder } from '../../harness/folder-server.ts';
import { openCollection } from '../../shared/collection/reader.ts';
import { encodeRecord } from '../../shared/web/warc/warc.ts';

/** Where recount.py finds a page: the file, and the offset of the body in it. */
type Source = { url: string; path: string; start: number };

async function run(program: string, args: string[]): Promise<void> {
  const [code] = await once(spawn(program, args, { stdio: 'inherit' }), 'exit');
  if (code !== 0) process.exit(code ?? 1);
}

function sitefold(...args: string[]): Promise<void> {
  return run(process.execPath, [
    join(import.meta.dirname, '../../cli/main.ts'),
    ...args,
    '--render',
    'never',
  ]);
}

async function crawlSite(folder: string, collection: string): Promise<Source[]> {
  using server = await serveFolder(folder);
  const origin = `http://127.0.0.1:${server.port}/`;
  await sitefold('crawl', origin, '--out', collection, '--network', 'loopback', '--delay', '0');
  return ['', ...globSync('**/*.html', { cwd: folder })].map((name) => ({
    url: origin + name,
    path: join(folder, name || 'index.html'),
    start: 0,
  }));
}

async function buildWebkb(folder: string, collection: string): Promise<Source[]> {
  const sources: Source[] = [];
  const records = globSync(join(folder, '*/*/http_*'))
    .sort()
    .map((path) => {
      const bytes = readFileSync(path);
      const url = basename(path)
        .replaceAll('^', '/')
        .replace('_', ':')
        .replace(/^(http:\/\/[^/]*)_(\d+)/, '$1:$2');
      const start = /^(?:[\w-]+:.*\r?\n)+\r?\n/.exec(bytes.toString('latin1'))?.[0].length ?? 0;
      sources.push({ url, path, start });
      const block = Buffer.concat([
        Buffer.from('HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n'),
        bytes.subarray(start),
      ]);
      return encodeRecord({ type: 'response', url, date: Date.UTC(1997, 0), fields: {}, block });
    });
  writeFileSync(`${collection}.warc.gz`, Buffer.concat(records));
  await sitefold('build', `${collection}.warc.gz`, '--out', collection);
  return sources;
}

const [kind, folder, out] = process.argv.slice(2);
if ((kind !== 'site' && kind !== 'webkb') || !folder || !out)
  throw new Error('Usage: check-report.ts site|webkb FOLDER OUT');
mkdirSync(out, { recursive: true });
const dir = join(out, 'collection');
const sources = await (kind === 'site' ? crawlSite : buildWebkb)(folder, dir);
await using collection = await openCollection(dir);
const published = {
  documents: await collection.rows('SELECT url, pagerank, text FROM documents JOIN cooked USING (doc_id)'),
  sites: await collection.rows('SELECT site, pagerank FROM sites'),
  leftOut: await collection.rows(
    `SELECT url, outcome FROM fetches WHERE outcome IN ('soft_404', 'blocked', 'noindex')`,
  ),
};
writeFileSync(join(out, 'recount.json'), JSON.stringify({ sources, ...published }));
await run(process.env.PYTHON ?? 'python3', [
  join(import.meta.dirname, 'recount.py'),
  join(out, 'recount.json'),
  dir,
]);
