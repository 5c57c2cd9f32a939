import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { Worker } from 'node:worker_threads';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createTempFolder } from '../../shared/storage/temp-folders.ts';
import { tempFolder } from '../support/folders.ts';

const MODULE = import.meta.resolve('../../shared/storage/temp-folders.ts');

test("a killed process's temporary folder is removed by the next, and a living one's is not", () => {
  vi.stubEnv('TMPDIR', tempFolder());
  onTestFinished(() => vi.unstubAllEnvs());
  using living = createTempFolder('publish');
  const script = `import { createTempFolder } from '${MODULE}';
    console.log(createTempFolder('publish').path); process.kill(process.pid, 'SIGKILL');`;
  const left = spawnSync(process.execPath, ['--input-type=module', '-e', script]).stdout.toString().trim();
  expect([existsSync(left), existsSync(living.path)]).toEqual([true, true]);

  // Lambda restarts a runtime that timed out at once, and under the same number.
  const namesake = left.replace(/-\d+(?=-\w+-\w+$)/, `-${process.pid}`);
  mkdirSync(namesake);
  using next = createTempFolder('sql');
  expect([left, namesake, living.path, next.path].map(existsSync)).toEqual([false, false, true, true]);
});

test("a thread leaves its own process's folders alone", async () => {
  vi.stubEnv('TMPDIR', tempFolder());
  onTestFinished(() => vi.unstubAllEnvs());
  using living = createTempFolder('publish');
  const script = `import('${MODULE}').then(({ createTempFolder }) => createTempFolder('publish'))`;
  await once(new Worker(script, { eval: true, execArgv: [] }), 'exit');
  expect(readdirSync(dirname(living.path))).toHaveLength(2);
});

const UNSHARE = ['--map-root-user', '--pid', '--fork'];

test.runIf(spawnSync('unshare', [...UNSHARE, 'true']).status === 0)(
  "a container leaves another's folder alone, though both have one host name",
  () => {
    vi.stubEnv('TMPDIR', tempFolder());
    onTestFinished(() => vi.unstubAllEnvs());
    using living = createTempFolder('publish');
    const script = `import('${MODULE}').then(({ createTempFolder }) => createTempFolder('publish'))`;
    spawnSync('unshare', [...UNSHARE, process.execPath, '-e', script]);
    expect(readdirSync(dirname(living.path))).toHaveLength(2);
  },
);
