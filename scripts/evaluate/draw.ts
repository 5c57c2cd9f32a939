// Draws the areas of saved pages over their screenshots, six pages to a sheet.
// Usage: scripts/with-node node scripts/evaluate/draw.ts OUT ROOT PAGE...   (each PAGE is a path under ROOT)
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Chromium } from '../../shared/browser/launch/chromium.ts';
import { escapeHtml } from '../../shared/page/dom/dom.ts';
import type { Area, Role } from '../../shared/page/layout/areas.ts';
import { VIEWPORT } from '../../shared/page/layout/box-tree.ts';
import { settingsSchema } from '../../shared/schema/settings.ts';
import { readSavedPage, requestFor, type SavedPage, SavedRenders } from '../labelled/saved-pages.ts';

const COLOURS: Record<Role, string> = {
  main: '#008000',
  title: '#e00000',
  navigation: '#0040ff',
  header: '#a000c0',
  footer: '#804000',
  sidebar: '#ff8000',
  comments: '#008b8b',
  advertisement: '#ff1493',
  form: '#606000',
};
const SHEET = { columns: 3, rows: 2, pageHeight: 1800, scale: 0.5 };

function outlineArea({ role, rect }: Area): string {
  if (!rect) return '';
  const place = `left:${rect.x}px;top:${rect.y}px;width:${rect.width}px;height:${rect.height}px`;
  const colour = COLOURS[role];
  return `<div style="position:absolute;${place};outline:4px solid ${colour};background:${colour}18">
    <b style="float:right;color:#fff;background:${colour}">${role.slice(0, 4)}</b></div>`;
}

async function drawPage(page: SavedPage, renders: SavedRenders): Promise<string> {
  const { areas } = (await renders.layOut(page, [], settingsSchema.parse({}))).areas;
  const parents = new Set(areas.map(({ parentId }) => parentId));
  const picture = Buffer.from(await renders.renderer.screenshot(await requestFor(page))).toString('base64');
  return `<div style="position:relative;overflow:hidden;height:${SHEET.pageHeight}px;outline:4px solid">
    <img src="data:image/png;base64,${picture}">${areas
      .filter(({ id }) => !parents.has(id))
      .map(outlineArea)
      .join('')}
    <b style="position:absolute;left:0;bottom:0;background:#ff0">${escapeHtml(page.url.slice(-70))}</b></div>`;
}

function photograph(chromium: Chromium, drawings: string[]): Promise<Uint8Array> {
  return chromium.withPage(120_000, async (tab) => {
    const height = SHEET.pageHeight * Math.ceil(drawings.length / SHEET.columns);
    await tab.setViewport({ width: VIEWPORT.width * SHEET.columns, height, deviceScaleFactor: SHEET.scale });
    const grid = `display:grid;grid-template-columns:repeat(${SHEET.columns},1fr)`;
    await tab.setContent(`<body style="margin:0;font:22px sans-serif;${grid}">${drawings.join('')}`);
    return tab.screenshot();
  });
}

const [out, root, ...paths] = process.argv.slice(2);
if (!out || !root || paths.length === 0) {
  console.error('Usage: draw.ts OUT ROOT PAGE...');
  process.exit(2);
}
const [renders, chromium] = [new SavedRenders(), new Chromium()];
try {
  await mkdir(out, { recursive: true });
  for (let sheet = 1; paths.length > 0; sheet++) {
    const drawings: string[] = [];
    for (const path of paths.splice(0, SHEET.columns * SHEET.rows)) {
      drawings.push(await drawPage(await readSavedPage(root, path), renders));
    }
    const file = join(out, `areas-${sheet}.png`);
    await writeFile(file, await photograph(chromium, drawings));
    console.log(file);
  }
} finally {
  await Promise.all([renders.close(), chromium.close()]);
}
