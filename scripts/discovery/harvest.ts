/**
 * Harvests Xapian Omega over a manual, and prints the share of the manual's HTML pages that the exported table lists
 * after so many result pages. Needs Debian's xapian-omega. OUT must be new, and gets the index and the collection.
 *
 *   node scripts/discovery/harvest.ts PAGES "term, term, term" OUT [MOST_RESULT_PAGES]
 */
import { execFile } from 'node:child_process';
import { globSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { indexWithOmega, OMEGA, serveCgi } from './cgi.ts';

const CHECKPOINTS = [10, 25, 50, 100, 150, 200, 300, 400, 500, 750, 1000];

async function sitefold(...args: string[]): Promise<string> {
  const main = new URL('../../cli/main.ts', import.meta.url).pathname;
  return (await promisify(execFile)(process.execPath, [main, ...args], { maxBuffer: 1 << 28 })).stdout;
}

const [pages, topic, out, budget = '500'] = process.argv.slice(2);
if (!pages || !topic || !out)
  throw new Error(
    'Usage: node scripts/discovery/harvest.ts PAGES "term, term, term" OUT [MOST_RESULT_PAGES]',
  );
mkdirSync(out);
const collection = join(out, 'collection');
const { origin, requests, close } = await serveCgi([OMEGA], indexWithOmega(resolve(out), resolve(pages)));
const flags = `--harvest --harvest-pages ${budget} --render never --js never --network loopback --include ^${origin}/ --delay 0 --workers 1`;
console.log(
  await sitefold('discover', origin, '--topic', topic, '--out', collection, ...flags.split(' ')).finally(
    close,
  ),
);

const table = await sitefold('tables', collection, 'items', '--format', 'jsonl');
const rows: { page_url: string; url?: string }[] = table
  .split('\n')
  .flatMap((line) => (line ? JSON.parse(line) : []));
const listed = Map.groupBy(rows, ({ page_url }) => `GET ${page_url.slice(origin.length)}`);
const manual = globSync('**/*.html', { cwd: pages }).map((path) => `${origin}/pages/${path}`);
const missing = new Set(manual);
const searches = requests.filter((request) => /[?&]P=/.test(request));
console.log(`The table has ${rows.length} rows, and the manual ${manual.length} pages.\n`);
for (const [index, request] of searches.entries()) {
  for (const { url = '' } of listed.get(request) ?? []) missing.delete(url);
  const share = (100 * (1 - missing.size / manual.length)).toFixed(1);
  if (CHECKPOINTS.includes(index + 1) || index + 1 === searches.length)
    console.log(`${index + 1} result pages: ${share}%`);
}
