/** `npm run bench`. Run it on a machine that is doing nothing else. */
import { execFileSync } from 'node:child_process';
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { benchApplications } from './applications.ts';
import { ROOT } from './measure.ts';
import { benchPeers } from './peers.ts';
import { benchPolite } from './polite.ts';
import { benchScale } from './scale.ts';
import { benchStartup } from './startup.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    data: { type: 'string' },
    articles: { type: 'string' },
    sites: { type: 'string', default: 'postgresql,openjdk' },
    contenders: { type: 'string', default: 'sitefold,crawlee,wget' },
    rounds: { type: 'string', default: '1' },
    pages: { type: 'string' },
  },
});
using scratch = mkdtempDisposableSync(join(tmpdir(), 'sitefold-bench-'));
const pages = values.pages === undefined ? undefined : Number(values.pages);

const BENCHMARKS: Record<string, () => Promise<void>> = {
  startup: () => benchStartup(scratch.path),
  peers: async () => {
    if (!values.data)
      return console.log('Skipped: --data DIR names the folder with sites/ (docs/benchmarks.md).');
    const data = resolve(process.env.INIT_CWD ?? '.', values.data);
    for (const site of values.sites.split(','))
      await benchPeers(scratch.path, data, site, values.contenders.split(','), Number(values.rounds));
  },
  applications: async () => {
    if (!values.articles)
      return console.log('Skipped: --articles FILE lists the applications (docs/benchmarks.md).');
    const file = resolve(process.env.INIT_CWD ?? '.', values.articles);
    await benchApplications(scratch.path, file, values.contenders.split(','));
  },
  polite: () => benchPolite(scratch.path, undefined, pages),
  scale: () => benchScale(scratch.path, pages),
};

execFileSync('npm', ['run', '--silent', 'prepare'], { cwd: ROOT, stdio: ['ignore', 2, 2] });
for (const name of positionals.length > 0 ? positionals : Object.keys(BENCHMARKS)) {
  const benchmark = BENCHMARKS[name];
  if (!benchmark) throw new Error(`The benchmarks are ${Object.keys(BENCHMARKS).join(', ')}, not ${name}.`);
  console.log(`## ${name}`);
  await benchmark();
}
