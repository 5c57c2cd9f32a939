/** `npm run bench`. Run it on a machine that is doing nothing else. */
import { execFileSync } from 'node:child_process';
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { benchApplications } from './applications.ts';
import { ROOT } from './measure.ts';
import { benchModern } from './modern.ts';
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
    contenders: { type: 'string' },
    rounds: { type: 'string', default: '1' },
    pages: { type: 'string' },
  },
});
using scratch = mkdtempDisposableSync(join(tmpdir(), 'sitefold-bench-'));
const pages = values.pages === undefined ? undefined : Number(values.pages);
const contenders = values.contenders?.split(',');
const data = values.data && resolve(process.env.INIT_CWD ?? '.', values.data);

const CRAWLERS = ['sitefold', 'crawlee', 'wget'];

const BENCHMARKS: Record<string, () => Promise<void>> = {
  startup: () => benchStartup(scratch.path),
  modern: async () => {
    if (!data) return console.log('Skipped: --data DIR names the folder with wcxb/ (docs/benchmarks.md).');
    await benchModern(scratch.path, data, contenders, pages);
  },
  peers: async () => {
    if (!data) return console.log('Skipped: --data DIR names the folder with sites/ (docs/benchmarks.md).');
    for (const site of values.sites.split(','))
      await benchPeers(scratch.path, data, site, contenders ?? CRAWLERS, Number(values.rounds));
  },
  applications: async () => {
    if (!values.articles)
      return console.log('Skipped: --articles FILE lists the applications (docs/benchmarks.md).');
    const file = resolve(process.env.INIT_CWD ?? '.', values.articles);
    await benchApplications(scratch.path, file, contenders ?? CRAWLERS);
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
