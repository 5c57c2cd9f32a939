/** Writes a collection and a half-finished crawl in today's formats. Once released, a set is never written again. */
import assert from 'node:assert';
import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { crawlFixtureSite, FIXTURES } from '../../harness/fixture-site.ts';
import { FORMAT_VERSION } from '../../shared/schema/manifest.ts';

const INTERRUPT_AFTER = 2;

const folder = join(FIXTURES, process.argv[2] ?? `format-${FORMAT_VERSION}`);
const [collection, crawl] = [join(folder, 'collection'), join(folder, 'crawl')];
mkdirSync(folder);

await crawlFixtureSite({ out: collection });
rmSync(join(collection, '.sitefold'), { recursive: true });

const interrupt = new AbortController();
let documents = 0;
const { status } = await crawlFixtureSite({
  out: crawl,
  signal: interrupt.signal,
  onOutcome: (_url, _outcome, isDocument) => {
    if (isDocument && ++documents === INTERRUPT_AFTER) interrupt.abort();
  },
});
assert.equal(status.state, 'crawling');
rmSync(join(crawl, '.sitefold/lock'));
// Under its own name, git would ignore it.
renameSync(join(crawl, '.sitefold'), join(crawl, 'state'));
console.log(`Wrote ${folder}. Its crawl has ${status.counts.documents} pages.`);
