// Packs Adobe's CMaps, which PDFs in Japanese, Chinese and Korean need, from an unpacked pdfjs-dist.
// That package and its canvas take 73 MB, of which these files are all that Sitefold uses.
// usage: node scripts/pages/cmaps.ts PDFJS_DIST_FOLDER > shared/page/documents/cmaps.model.json
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('usage: node scripts/pages/cmaps.ts PDFJS_DIST_FOLDER');

const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
const files = globSync('*.bcmap', { cwd: join(folder, 'cmaps') }).sort();
const packed = {
  source: `${name} ${version}`,
  license: readFileSync(join(folder, 'cmaps', 'LICENSE'), 'utf8'),
  files: Object.fromEntries(files.map((file) => [file, readFileSync(join(folder, 'cmaps', file), 'base64')])),
};
console.log(JSON.stringify(packed, null, 1));
