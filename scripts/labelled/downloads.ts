import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, sep } from 'node:path';
import { readSites, type Site, trainingSites } from './sites.ts';

/** No package registry carries these. */
const LABELLED_SETS = {
  wcxb: 'html/ and ground-truth/ of the dev split of github.com/Murrough-Foley/web-content-extraction-benchmark',
  'zyte-articles':
    'html/, unzipped, and ground-truth.json of github.com/scrapinghub/article-extraction-benchmark',
  'readability-pages': 'the folders in test/test-pages of github.com/mozilla/readability',
  'swde-sample':
    'book-booksamillion/, camera-amazon/, camera-beachaudio/ and groundtruth/ of the SWDE data set',
};

function unpack(data: string, { name, root, packages = [] }: Site): void {
  console.error(`Fetching ${name}: ${packages.join(', ')}`);
  const folder = join(data, relative(data, root).split(sep)[0] as string);
  const downloads = mkdtempSync(join(tmpdir(), 'sitefold-packages-'));
  try {
    execFileSync('apt-get', ['download', '-qq', ...packages], { cwd: downloads, stdio: 'pipe' });
    mkdirSync(folder, { recursive: true });
    for (const file of readdirSync(downloads)) execFileSync('dpkg', ['-x', join(downloads, file), folder]);
  } finally {
    rmSync(downloads, { recursive: true, force: true });
  }
  if (!existsSync(root))
    throw new Error(`${packages.join(', ')} did not give ${root}. Take those of Debian 12.`);
}

/** Unpacks the Debian manuals that `data` lacks into it. The labelled sets must be there already. */
export function fetchData(data: string): void {
  const missing = Object.entries(LABELLED_SETS).filter(([set]) => !existsSync(join(data, set)));
  if (missing.length > 0) {
    const lines = missing.map(([set, origin]) => `  ${join(data, set)}: ${origin}`);
    throw new Error(`Put these labelled sets in place first (docs/main-text.md):\n${lines.join('\n')}`);
  }
  for (const site of [...readSites(data), ...trainingSites(data)]) {
    if (site.packages && !existsSync(site.root)) unpack(data, site);
  }
}
