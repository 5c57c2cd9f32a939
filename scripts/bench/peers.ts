import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { serveFolder } from '../../harness/folder-server.ts';
import { readSites } from '../labelled/sites.ts';
import { describe, documentsIn, type Measurement, measure, median, ROOT, SITEFOLD } from './measure.ts';

type Contender = (url: string, folder: string) => Promise<Measurement & { pages?: number }>;

/** Kept out of the project's own packages, which every clone installs. */
const PEERS = join(ROOT, '.tools/peers');
const PACKAGES = ['@crawlee/cheerio@3', '@mozilla/readability@0.6', 'linkedom@0.18'];

function sitefold(...flags: string[]): Contender {
  return async (url, folder) => {
    const run = await measure([
      ...SITEFOLD,
      'crawl',
      url,
      '--out',
      folder,
      '--network',
      'loopback',
      '--delay',
      '0',
      ...flags,
    ]);
    return { ...run, pages: documentsIn(folder) };
  };
}

const CONTENDERS: Record<string, Contender> = {
  sitefold: sitefold(),
  never: sitefold('--render', 'never'),
  always: sitefold('--render', 'always', '--max-renders-per-site', '100000'),
  crawlee: async (url, folder) => {
    const run = await measure([process.execPath, installPeer(), url, join(folder, 'pages.jsonl')], {
      cwd: folder,
    });
    return { ...run, pages: Number(run.stdout) };
  },
  // It exits with 8 when a link answers 404.
  wget: (url, folder) =>
    measure(['wget', '-q', '-r', '-l', 'inf', '--warc-file', 'site', url], { cwd: folder, codes: [0, 8] }),
};

/** The named contenders in turn on one of the Debian sites, each against the first. */
export async function benchPeers(
  scratch: string,
  data: string,
  name: string,
  contenders: string[],
  rounds: number,
): Promise<void> {
  const site = readSites(data).find((known) => known.name === name);
  if (!site) throw new Error(`scripts/labelled/sites.ts names no site ${name}.`);
  using server = await serveFolder(site.root);
  const runs = new Map(contenders.map((contender) => [contender, [] as Awaited<ReturnType<Contender>>[]]));
  for (let round = 0; round < rounds; round++) {
    for (const [contender, done] of runs) {
      const run = CONTENDERS[contender];
      if (!run)
        throw new Error(`The contenders are ${Object.keys(CONTENDERS).join(', ')}, not ${contender}.`);
      const folder = mkdtempSync(join(scratch, `${contender}-`));
      done.push(await run(`http://127.0.0.1:${server.port}/${site.start}`, folder));
      rmSync(folder, { recursive: true });
    }
  }
  const [first = []] = runs.values();
  for (const [contender, done] of runs) {
    const pages = done[0]?.pages === undefined ? '' : `${done[0].pages} pages, `;
    console.log(
      `${name}, ${contender}: ${pages}${describe(median(done))}; × ${(median(done).seconds / median(first).seconds).toFixed(2)}`,
    );
  }
}

export function installPeer(): string {
  if (!existsSync(join(PEERS, 'node_modules/@crawlee/cheerio'))) {
    mkdirSync(PEERS, { recursive: true });
    execFileSync(
      'npm',
      ['install', '--prefix', PEERS, '--ignore-scripts', '--loglevel', 'error', ...PACKAGES],
      { stdio: ['ignore', 2, 2] },
    );
  }
  copyFileSync(join(import.meta.dirname, 'crawlee-peer.mjs'), join(PEERS, 'peer.mjs'));
  return join(PEERS, 'peer.mjs');
}
