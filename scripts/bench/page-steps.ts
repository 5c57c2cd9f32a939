// CPU time of each step that every page takes, on the HTML files of a folder.
// usage: node scripts/bench/page-steps.ts FOLDER [PAGES]
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodePage } from '../../shared/page/dom/decode.ts';
import { parseHtml } from '../../shared/page/dom/dom.ts';
import { textOf } from '../../shared/page/inline/text-of.ts';
import { detectLanguage } from '../../shared/page/language/language.ts';
import { tokenize } from '../../shared/page/language/tokens.ts';
import { extractLinks } from '../../shared/page/metadata/links.ts';
import { readMetadata } from '../../shared/page/metadata/metadata.ts';
import { isBlockPage, looksMissing } from '../../shared/page/metadata/verdicts.ts';
import { sketchOf } from '../../shared/page/text/fingerprint.ts';

const [folder, wanted = '1200'] = process.argv.slice(2);
if (!folder) throw new Error('usage: node scripts/bench/page-steps.ts FOLDER [PAGES]');
const all = globSync('**/*.html', { cwd: folder }).sort();
const names = all.filter((_, index) => index % Math.ceil(all.length / Number(wanted)) === 0);
const micros = new Map<string, number>();

async function timed<T>(step: string, work: () => T): Promise<Awaited<T>> {
  const start = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(start);
  micros.set(step, (micros.get(step) ?? 0) + user + system);
  return result;
}

let size = 0;
for (const name of names) {
  const bytes = readFileSync(join(folder, name));
  const url = `http://site.test/${name}`;
  size += bytes.length;
  const { text: html, charset } = await timed('decode', () => decodePage(bytes, 'text/html', url));
  const dom = await timed('parse', () => parseHtml(html));
  const text = textOf(dom);
  await timed('links', () => extractLinks(dom, url, charset));
  const { title, declaredLanguage } = await timed('metadata', () => readMetadata(dom, url));
  const language = await timed('language', () => detectLanguage(text, declaredLanguage));
  await timed('tokens', () => tokenize(text, language));
  await timed('sketch', () => sketchOf(text));
  const page = { status: 200, headers: [], html, title, text };
  await timed('verdicts', () => isBlockPage(page) || looksMissing(page));
}

micros.set(
  'all',
  micros.values().reduce((sum, time) => sum + time, 0),
);
console.log(
  `${names.length} pages, ${(size / 1e6).toFixed(1)} MB, peak ${Math.round(process.resourceUsage().maxRSS / 1024)} MB`,
);
for (const [step, time] of micros)
  console.log(`${step.padEnd(9)} ${(time / 1000 / names.length).toFixed(2)} ms a page`);
