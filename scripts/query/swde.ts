// Checks selectors against the labels of the SWDE sample: node scripts/query/swde.ts FOLDER
import { mkdtempDisposableSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Expr, from, runQuery, S } from '../../query.ts';
import { foldSpace } from '../../shared/page/dom/dom.ts';
import { readSwdeLabels } from '../labelled/swde-labels.ts';

const detail = (label: string): Expr<string> =>
  S(`.overview-details li:has(strong:contains(${label}))`).ownText;

const SITES: Record<string, Record<string, Expr<string> | Expr<string[]>>> = {
  'book-booksamillion': {
    title: S('.details h2').ownText,
    author: S('.details h3.author a').texts,
    isbn_13: detail('ISBN-13'),
    publisher: detail('Publisher'),
    publication_date: detail('Date'),
  },
  'camera-amazon': {
    model: S('#btAsinTitle').text,
    manufacturer: S('h1.parseasinTitle + span a').text,
    price: S('.priceLarge').text,
  },
  'camera-beachaudio': {
    model: S('.box1-itemtemplate h5').text,
    manufacturer: S('.tentoe_spec_item_label:contains(Brand Name) + td').text,
    price: S('.price2 .stock .mapprice').orElse(S('.price2 .stock span')).text,
  },
};

function agrees(value: unknown, labels: string[]): boolean {
  if (Array.isArray(value)) return [...new Set(value)].sort().join('\t') === labels.toSorted().join('\t');
  return value === null ? labels.length === 0 : labels.includes(foldSpace(String(value)));
}

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Give the folder of the SWDE sample.');
using cache = mkdtempDisposableSync(join(tmpdir(), 'sitefold-swde-'));
let [agreed, checked] = [0, 0];
for (const [site, columns] of Object.entries(SITES)) {
  const ids = readdirSync(join(folder, site)).map((name) => ({ id: name.replace('.htm', '') }));
  const query = from(ids).wget(`file:${site}/{id}.htm`).select(columns);
  const rows = await Array.fromAsync(
    runQuery(query, { baseDir: folder, cacheDir: cache.path, offline: true }),
  );
  for (const name of Object.keys(columns)) {
    const labels = readSwdeLabels(join(folder, 'groundtruth', `${site}-${name}.txt`));
    const wrong = rows.filter((row) => !agrees(row[name], labels.get(String(row.id)) ?? []));
    console.log(`${site} ${name}: ${rows.length - wrong.length} of ${rows.length}`);
    for (const row of wrong.slice(0, 5))
      console.log(
        `  ${row.id}: ${JSON.stringify(row[name])}, labelled ${JSON.stringify(labels.get(String(row.id)))}`,
      );
    agreed += rows.length - wrong.length;
    checked += rows.length;
  }
}
console.log(`${agreed} of ${checked} values agree`);
process.exitCode = agreed === checked ? 0 : 1;
