/**
 * Checks discovery and its query against two real applications on loopback: Xapian Omega over a folder of
 * pages, and a Fossil repository with a login form. Needs Debian's xapian-omega and fossil.
 *
 *   node scripts/discovery/debian-app.ts PAGES TERM
 */
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { indexWithOmega, OMEGA, serveCgi } from './cgi.ts';

const NETWORK = ['--network', 'loopback', '--delay', '0'];
const WIKI_PAGES = 30;
const run = promisify(execFile);

interface Application {
  name: string;
  topic: string;
  term: string;
  start: string;
  /** The program that answers a request, as CGI. */
  cgi: [program: string, ...args: string[]];
  environment: Record<string, string>;
  /** From the application's own command line: the titles or the URL paths of the results. */
  expected: { column: 'title' | 'url'; values: string[] };
  hasLogin: boolean;
}

function omega(folder: string, pages: string, term: string): Application {
  const environment = indexWithOmega(folder, pages);
  const xml = execFileSync(OMEGA, [`P=${term}`, 'FMT=xml', 'HITSPERPAGE=1000'], {
    env: environment,
    encoding: 'utf8',
  });
  const values = Array.from(xml.matchAll(/\surl="([^"]+)"/g), ([, url = '']) => url);
  return {
    name: 'Xapian Omega',
    topic: term,
    term,
    start: '/',
    cgi: [OMEGA],
    environment,
    expected: { column: 'url', values },
    hasLogin: false,
  };
}

function fossil(folder: string): Application {
  const repository = join(folder, 'tides.fossil');
  const environment = { HOME: folder, USER: 'keeper' };
  const command = (args: string[], input?: string): string =>
    execFileSync('fossil', args, { env: { ...process.env, ...environment }, input, encoding: 'utf8' });
  command(['init', repository]);
  const names = Array.from({ length: WIKI_PAGES }, (_, number) => `Harbour ${number + 1}`);
  const matching = names.filter((_, number) => number % 3 > 0);
  for (const name of names) {
    command(
      ['wiki', 'create', name, '-R', repository],
      `Tide tables for this harbour, kept by its ${matching.includes(name) ? 'lighthouse' : 'pilot'}.`,
    );
  }
  command(['fts-config', 'enable', 'w', '-R', repository]);
  const script = join(folder, 'fossil.cgi');
  writeFileSync(script, `repository: ${repository}\n`);
  const values = matching.map((name) => `Wiki: ${name}`);
  return {
    name: 'Fossil',
    topic: 'tide harbour',
    term: 'lighthouse',
    start: '/',
    cgi: ['fossil', 'cgi', script],
    environment,
    expected: { column: 'title', values },
    hasLogin: true,
  };
}

async function sitefold(...args: string[]): Promise<string> {
  return (
    await run(process.execPath, [new URL('../../cli/main.ts', import.meta.url).pathname, ...args], {
      maxBuffer: 1 << 26,
    })
  ).stdout;
}

async function rowsOf(...args: string[]): Promise<Record<string, string>[]> {
  return (await sitefold(...args, '--format', 'jsonl'))
    .split('\n')
    .flatMap((line) => (line ? JSON.parse(line) : []));
}

async function check(
  { name, topic, term, start, cgi, environment, expected, hasLogin }: Application,
  folder: string,
): Promise<void> {
  const { origin, requests, close } = await serveCgi(cgi, environment);
  try {
    const [out, query] = [join(folder, 'collection'), join(folder, 'query.ts')];
    const seed = origin + start;
    console.log(
      await sitefold(
        'discover',
        seed,
        '--topic',
        topic,
        '--out',
        out,
        '--render',
        'never',
        '--js',
        'never',
        ...NETWORK,
      ),
    );
    assert(
      !requests.some((request) => request.startsWith('POST') || request.includes(term)),
      'discovery submitted a form',
    );
    const findings = await rowsOf('search', out);
    const logins = await rowsOf(
      'sql',
      out,
      `SELECT doc_id || ':' || form_index AS id FROM forms WHERE kind = 'login'`,
    );
    assert(findings.length > 0, 'no search form was found');
    assert.equal(logins.length > 0, hasLogin, 'the login form was not seen as one');
    assert(!findings.some(({ url }) => url?.includes('login')), 'the login form is a finding');

    await sitefold('discover', out, '--query-for', '1', '--terms', `${term}, zzyzx`, '--out', query);
    const rows = await rowsOf('query', query, '--cache-dir', join(folder, 'cache'), ...NETWORK);
    const values = rows.map((row) =>
      expected.column === 'url' ? URL.parse(row.url ?? '')?.pathname : row.title,
    );
    assert(expected.values.length > 0, `${name} has no results for ${term}`);
    assert.deepEqual(values.sort(), expected.values.sort());
    console.log(
      `${name}: the query gave all ${rows.length} results, from ${new Set(rows.map(({ page }) => page)).size} pages, and nothing else.\n`,
    );
  } finally {
    close();
  }
}

const [pages, term] = process.argv.slice(2);
if (!pages || !term) throw new Error('Usage: node scripts/discovery/debian-app.ts PAGES TERM');
for (const prepare of [(folder: string) => omega(folder, resolve(pages), term), fossil]) {
  const folder = mkdtempSync(join(tmpdir(), 'sitefold-app-'));
  try {
    await check(prepare(folder), folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
