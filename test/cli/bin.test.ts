import { closeSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sitefold } from '../support/cli.ts';
import { tempFolder } from '../support/folders.ts';

test('a crawl reads its seeds from a descriptor that it inherits', async () => {
  const folder = tempFolder();
  const seeds = join(folder, 'seeds.txt');
  writeFileSync(seeds, 'not a url\n');
  const descriptor = openSync(seeds);

  const { stderr } = await sitefold(['crawl', '/dev/fd/3', '--out', join(folder, 'out')], {
    stdio: ['ignore', 'pipe', 'pipe', descriptor],
  });
  closeSync(descriptor);

  expect(stderr).toContain('"not a url" is not an http or https URL');
});
