/** Writes a half-finished discovery, a half-finished query and a search profile, in today's formats. */
import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import { cpSync, globSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  discoverFixtureSites,
  FIXTURE_SITE,
  FIXTURES,
  queryFixtureSite,
} from '../../harness/fixture-site.ts';
import { A, from, S, wget } from '../../query.ts';
import { createTempFolder } from '../../shared/storage/temp-folders.ts';

const MAIN = join(import.meta.dirname, '../../cli/main.ts');

/** It stops in the second site, so that there is a snapshot as well as sites' states. */
async function writeDiscovery(out: string): Promise<void> {
  const interrupt = new AbortController();
  const { status } = await discoverFixtureSites({
    out,
    signal: interrupt.signal,
    onOutcome: (url) => url === 'http://ropes.localhost/' && interrupt.abort(),
  });
  assert.equal(status.state, 'crawling');
  rmSync(join(out, '.sitefold/lock'));
  // Under its own name, git would ignore it.
  renameSync(join(out, '.sitefold'), join(out, 'state'));
}

async function writeQuery(cacheDir: string): Promise<void> {
  const { plan } = from([{ site: FIXTURE_SITE }])
    .fetch(wget('{site}'))
    .join(S('main a[href$=".html"]'), wget(A.href), { ordinalKey: 'rank' })
    .select({ title: S('h1').text });
  const interrupt = new AbortController();
  await assert.rejects(
    queryFixtureSite(plan, { cacheDir, signal: interrupt.signal }, () => interrupt.abort()),
    { name: 'AbortError' },
  );
  for (const lock of globSync(join(cacheDir, 'runs/*.lock'))) rmSync(lock);
  writeFileSync(join(cacheDir, 'plan.json'), `${JSON.stringify(plan)}\n`);
}

function writeProfile(file: string): void {
  using collection = createTempFolder('fixture');
  cpSync(join(FIXTURES, 'format-1/collection'), collection.path, { recursive: true });
  const profile = [
    '--profile-file',
    file,
    '--profile',
    'sailor',
    '--profession',
    'rigger',
    '--interests',
    'rope',
  ];
  const search = ['reef', '--pages', '--click', '1', '--bookmark', '1', '--save', 'sails'];
  execFileSync(process.execPath, [MAIN, 'search', collection.path, ...search, ...profile]);
}

const name = process.argv[2] ?? '';
assert.match(name, /^state-\d+$/, 'Name the new set, such as state-2.');
const folder = join(FIXTURES, name);
// This fails for a set that exists, which is never written again.
mkdirSync(folder);
await writeDiscovery(join(folder, 'discovery'));
await writeQuery(join(folder, 'query'));
writeProfile(join(folder, 'profiles.sqlite'));
console.log(`Wrote ${folder}.`);
