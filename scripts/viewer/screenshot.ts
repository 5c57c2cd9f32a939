// Takes the README's picture of the viewer, on a crawl of the example sites.
// Usage: scripts/with-node node scripts/viewer/screenshot.ts
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { address } from '../../cli/viewer/parts/markup.ts';
import { startViewer } from '../../cli/viewer/server.ts';
import { launchUserBrowser } from '../../harness/user-browser.ts';
import { crawlLocally } from '../../shared/hosts/local/local-crawl.ts';
import { serveExampleSites } from '../example-sites.ts';

await using scratch = await mkdtempDisposable(join(tmpdir(), 'sitefold-screenshot-'));
using sites = await serveExampleSites();
const out = join(scratch.path, 'example');
await crawlLocally({ seeds: sites.seeds, out, settings: { network: 'loopback', delay: 0 } });

await using viewer = await startViewer(out, { port: 0 });
await using browser = await launchUserBrowser();
const tab = await browser.newPage();
await tab.setViewport({ width: 1280, height: 780 });
const url = `http://stars.localhost:${sites.port}/posts/orion.html`;
await tab.goto(new URL(address('/_/document', { url }), viewer.url).href);
await tab.waitForSelector('.picture img');
await tab.$eval('.picture img', (image) => (image as HTMLImageElement).decode());
await tab.hover('rect.role-main');
await tab.screenshot({ path: join(import.meta.dirname, '../../docs/images/viewer.png') as `${string}.png` });
