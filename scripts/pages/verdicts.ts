// Lists the saved pages that would be taken for block pages or soft 404s, and counts what their metadata gives.
// usage: node scripts/pages/verdicts.ts FOLDER...
import { globSync, readFileSync } from 'node:fs';
import { decodePage } from '../../shared/page/dom/decode.ts';
import { parseHtml } from '../../shared/page/dom/dom.ts';
import { detectLanguage } from '../../shared/page/language/language.ts';
import { domAreas } from '../../shared/page/layout/dom-areas.ts';
import { cookPage } from '../../shared/page/main-text/cook.ts';
import { readMetadata } from '../../shared/page/metadata/metadata.ts';
import { isBlockPage, looksMissing } from '../../shared/page/metadata/verdicts.ts';

const files = process.argv.slice(2).flatMap((folder) => globSync(`${folder}/**/*.html`));
if (files.length === 0) throw new Error('usage: node scripts/pages/verdicts.ts FOLDER...');

const url = 'http://site.test/';
const counts: Record<string, number> = {};
for (const file of files) {
  const html = decodePage(readFileSync(file), 'text/html', url).text;
  const dom = parseHtml(html);
  const { title, declaredLanguage, author, publishedAt } = readMetadata(dom, url);
  const page = { status: 200, headers: [], html, title, text: cookPage(dom, domAreas(dom), url).text };
  const facts = {
    pages: true,
    blocked: isBlockPage(page),
    missing: looksMissing(page),
    'with an author': author,
    'with a date': publishedAt,
    'with a declared language': declaredLanguage,
    'detected as declared': declaredLanguage?.toLowerCase().startsWith(await detectLanguage(page.text)),
  };
  if (facts.blocked || facts.missing)
    console.log(facts.blocked ? 'blocked' : 'missing', file, JSON.stringify(title));
  for (const [fact, holds] of Object.entries(facts))
    counts[fact] = (counts[fact] ?? 0) + Number(Boolean(holds));
}
console.table(counts);
