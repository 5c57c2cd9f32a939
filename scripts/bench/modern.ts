import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, documentsIn, type Measurement, measure, SITEFOLD } from './measure.ts';
import { serveModernWeb, wcxbPages } from './modern-web.ts';
import { installPeer } from './peers.ts';

/** The lists of the pages' files and of their URLs, and an empty folder. */
type Contender = (paths: {
  files: string;
  seeds: string;
  out: string;
}) => Promise<Measurement & { pages?: number }>;

function sitefold(...flags: string[]): Contender {
  return async ({ seeds, out }) => {
    const options = ['--network', 'loopback', '--delay', '0', '--max-depth', '0', '--max-pages', '1000000'];
    const run = await measure([...SITEFOLD, 'crawl', seeds, '--out', out, ...options, ...flags]);
    return { ...run, pages: documentsIn(out) };
  };
}

function baseline(library: string): Contender {
  return ({ files }) =>
    measure([process.execPath, join(import.meta.dirname, 'baselines.ts'), library, files]);
}

const CONTENDERS: Record<string, Contender> = {
  parse5: baseline('parse5'),
  readability: baseline('readability'),
  crawlee: async ({ seeds, out }) => {
    const run = await measure([process.execPath, installPeer(), seeds, join(out, 'pages.jsonl')], {
      cwd: out,
    });
    return { ...run, pages: Number(run.stdout) };
  },
  never: sitefold('--render', 'never', '--js', 'never'),
  sitefold: sitefold(),
};

/** wcxb's pages as many sites, most of one page, so that nearly every page is a miss. */
export async function benchModern(
  scratch: string,
  data: string,
  contenders: string[] = Object.keys(CONTENDERS),
  count?: number,
): Promise<void> {
  const pages = wcxbPages(data, count);
  using web = await serveModernWeb(pages);
  const [files, seeds] = [join(scratch, 'files.txt'), join(scratch, 'seeds.txt')];
  writeFileSync(files, pages.map(({ file }) => file).join('\n'));
  writeFileSync(seeds, web.urls.join('\n'));
  const bytes = pages.reduce((sum, { file }) => sum + statSync(file).size, 0);
  console.log(
    `${pages.length} pages of ${Math.round(bytes / 1000 / pages.length)} KB on ${web.origins.length} sites`,
  );

  const runs = new Map<string, Measurement>();
  for (const name of contenders) {
    const contender = CONTENDERS[name];
    if (!contender) throw new Error(`The contenders are ${Object.keys(CONTENDERS).join(', ')}, not ${name}.`);
    const [out, before] = [mkdtempSync(join(scratch, `${name}-`)), web.requests()];
    const run = await contender({ files, seeds, out });
    rmSync(out, { recursive: true });
    runs.set(name, run);
    const [parse, readability] = [runs.get('parse5'), runs.get('readability')];
    const figures = [
      run.pages !== undefined && `${run.pages} pages, ${web.requests() - before} requests`,
      describe(run),
      `${((run.cpuSeconds * 1000) / pages.length).toFixed(1)} CPU-ms a page`,
      parse && `× ${(run.cpuSeconds / parse.cpuSeconds).toFixed(2)} parse5's CPU time`,
      readability && `× ${(run.seconds / readability.seconds).toFixed(2)} Readability's wall time`,
    ];
    console.log(`${name}: ${figures.filter(Boolean).join('; ')}`);
  }
}
