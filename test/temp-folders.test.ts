import { spawnSync } from 'node:child_process';
import { existsSync, utimesSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createTempFolder } from '../shared/temp-folders.ts';
import { tempFolder } from './support/folders.ts';

test("a killed process's temporary folder is removed by the next, and a living one's is not", () => {
  vi.stubEnv('TMPDIR', tempFolder());
  onTestFinished(() => vi.unstubAllEnvs());
  using living = createTempFolder('publish');
  const script = `import { createTempFolder } from '${import.meta.resolve('../shared/temp-folders.ts')}';
    console.log(createTempFolder('publish').path); process.kill(process.pid, 'SIGKILL');`;
  const left = spawnSync(process.execPath, ['--input-type=module', '-e', script]).stdout.toString().trim();
  expect([existsSync(left), existsSync(living.path)]).toEqual([true, true]);

  using namesake = createTempFolder('publish');
  utimesSync(namesake.path, 0, 0);
  using next = createTempFolder('sql');
  expect([left, namesake.path, living.path, next.path].map(existsSync)).toEqual([false, false, true, true]);
});
