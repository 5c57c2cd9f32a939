/** `npm start`: crawls the bundled example sites on loopback. */
import { rm } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { runInFolder } from '../cli/folder-run.ts';
import { crawlLocally } from '../shared/hosts/local/local-crawl.ts';
import { serveExampleSites } from './example-sites.ts';

const out = relative('.', join(import.meta.dirname, '../out/example'));
using sites = await serveExampleSites();
console.error(`Crawling ${sites.seeds.join(', ')}`);
// The sites get a new port in each run, so an earlier run cannot be resumed.
await rm(out, { recursive: true, force: true });
const settings = { network: 'loopback', delay: 0 } as const;

if (await runInFolder(out, (hooks) => crawlLocally({ ...hooks, seeds: sites.seeds, out, settings }))) {
  console.log(`
Try next:
  npm start -- sql ${out} "SELECT url, language, layout, title FROM documents LIMIT 10"
  npm start -- sql ${out} "SELECT anchor, count(*) AS n FROM links GROUP BY 1 ORDER BY n DESC LIMIT 10"
  npm start -- serve ${out}
  npm start -- crawl https://your-site.example --out out/mine --max-pages 50`);
}
