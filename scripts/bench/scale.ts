import assert from 'node:assert';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generatedSite, serveHosts } from './generated-web.ts';
import { describe, documentsIn, type Measurement, measure, SITEFOLD } from './measure.ts';

const PAGES_PER_SITE = 250;

/** A crawl and its publishing against one ten times as large, as many sites and as one site. */
export async function benchScale(scratch: string, pages = 20_000): Promise<void> {
  for (const shape of ['many sites', 'one site']) {
    const small = await crawlPages(scratch, shape, pages);
    const large = await crawlPages(scratch, shape, pages * 10);
    console.log(
      `${shape}: time per page × ${(large.seconds / 10 / small.seconds).toFixed(2)}, peak memory × ${(large.peakMb / small.peakMb).toFixed(2)}`,
    );
  }
}

async function crawlPages(scratch: string, shape: string, pages: number): Promise<Measurement> {
  const sites = shape === 'one site' ? 1 : Math.ceil(pages / PAGES_PER_SITE);
  using web = await serveHosts(sites, (host) => generatedSite(host, pages / sites, 3));
  const [seeds, out] = [join(scratch, 'seeds.txt'), join(scratch, 'scale')];
  writeFileSync(seeds, web.origins.map((origin) => `${origin}/0\n`).join(''));
  const budgets = ['--max-pages', String(pages * 2), '--max-pages-per-site', String(pages * 2)];
  const run = await measure([
    ...SITEFOLD,
    'crawl',
    seeds,
    '--out',
    out,
    '--network',
    'loopback',
    '--delay',
    '0',
    '--render',
    'never',
    ...budgets,
  ]);
  assert.equal(documentsIn(out), pages);
  console.log(`${shape}, ${pages} pages: ${describe(run)}`);
  rmSync(out, { recursive: true });
  return run;
}
