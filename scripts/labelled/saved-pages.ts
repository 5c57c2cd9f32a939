import { createHash } from 'node:crypto';
import { mkdir, readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { ChromiumRenderer } from '../../shared/browser/render/chromium-renderer.ts';
import type { RenderRequest, RenderResult } from '../../shared/browser/renderer.ts';
import { decodePage } from '../../shared/page/dom/decode.ts';
import { type Document, parseHtml } from '../../shared/page/dom/dom.ts';
import { BOX_TREE_VERSION } from '../../shared/page/layout/box-tree.ts';
import { type LayoutSettings, layOutPage, type PageLayout } from '../../shared/templates/page-layout.ts';
import { pageStyles, stylesheetImports } from '../../shared/templates/stylesheets.ts';
import type { Template } from '../../shared/templates/template.ts';

export interface SavedPage {
  url: string;
  html: string;
  dom: Document;
  /** The folder that the URL's path starts in. */
  root: string;
}

const ORIGIN = 'http://saved.localhost';
const FOLDER = join(tmpdir(), `sitefold-boxes-${BOX_TREE_VERSION}`);

export async function readSavedPage(root: string, path: string): Promise<SavedPage> {
  const url = `${ORIGIN}/${path.split('/').map(encodeURIComponent).join('/')}`;
  const html = decodePage(await readFile(join(root, path)), undefined, url).text;
  return { url, html, dom: parseHtml(html), root };
}

/** Spread evenly over the whole site, which meets more kinds of page than the start of a crawl does. */
export async function samplePaths(root: string, most: number): Promise<string[]> {
  const paths = (await readdir(root, { recursive: true })).filter((path) => /\.html?$/.test(path)).sort();
  const count = Math.min(most, paths.length);
  return Array.from(
    { length: count },
    (_, index) => paths[Math.floor((index * paths.length) / count)] as string,
  );
}

/** Lays saved pages out. Box trees are kept in the temporary folder, so only a first run needs the browser. */
export class SavedRenders {
  readonly renderer: ChromiumRenderer = new ChromiumRenderer();

  /** As a crawl does it: a template that the page founds is added to `templates`. */
  async layOut(page: SavedPage, templates: Template[], settings: LayoutSettings): Promise<PageLayout> {
    const input = { url: page.url, dom: page.dom, templates, settings };
    let result = layOutPage(input);
    while (result.kind === 'render') result = layOutPage({ ...input, rendering: await this.render(page) });
    if (result.founded) templates.push(result.founded);
    return result;
  }

  async render(page: SavedPage): Promise<RenderResult> {
    const request = await requestFor(page);
    const file = join(FOLDER, createHash('sha256').update(JSON.stringify(request)).digest('hex'));
    const kept = await readFile(file).catch(() => undefined);
    if (kept) return JSON.parse(zstdDecompressSync(kept).toString());
    const result = await this.renderer.render(request);
    if (result.kind === 'boxes') {
      await mkdir(FOLDER, { recursive: true });
      await writeFile(`${file}.${process.pid}`, zstdCompressSync(JSON.stringify(result)));
      await rename(`${file}.${process.pid}`, file);
    }
    return result;
  }

  close(): Promise<void> {
    return this.renderer.close();
  }
}

export async function requestFor({ url, html, dom, root }: SavedPage): Promise<RenderRequest> {
  const stylesheets: Record<string, string> = {};
  const wanted = new Set(pageStyles(dom, url).urls);
  for (const sheet of wanted) {
    if (!sheet.startsWith(`${ORIGIN}/`)) continue;
    const read = async (): Promise<string> =>
      readFile(join(root, decodeURIComponent(new URL(sheet).pathname)), 'utf8');
    const css = await read().catch(() => undefined);
    if (css === undefined) continue;
    stylesheets[sheet] = css;
    for (const imported of stylesheetImports(css, sheet)) wanted.add(imported);
  }
  return { url, html, stylesheets };
}
